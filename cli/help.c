#include "cli/help.h"

#include "cli/commands.h"

#include <stdio.h>

static const char input_text[] =
    "\n"
    "The input's format is told by content, and so is gzip or zstd:\n"
    "  fxt         the Fuchsia Trace Format, as magic-trace writes it\n"
    "  json        Chrome JSON\n"
    "  perfetto    Perfetto protobuf\n"
    "  log         signposts from `log show` or `log stream`\n"
    "  xctrace     signposts from `xctrace export`\n"
    "  probes      what dtrace, bpftrace or `perf script` prints\n"
    "  ftrace      ftrace text, `trace-cmd report`, atrace and systrace\n"
    "  perf        the samples that `perf script` prints\n"
    "  cpuprofile  V8's profiles, from Node, Deno, Bun and Chrome\n"
    "  pprof       pprof's profiles, as Go writes them\n"
    "  folded      folded stacks\n"
    "  speedscope  speedscope's JSON, as py-spy writes it\n";

static const char example_text[] =
    "\n"
    "Examples:\n"
    "  traceconv open trace.fxt                    look at it in Perfetto\n"
    "  traceconv trace.fxt.zst -o trace.json.gz    convert; or .pb, .svg, .parquet\n"
    "  traceconv big.pb -o cut.pb --end 1.5s       the first one and a half seconds\n"
    "  traceconv split big.fxt -o p.pb --size 200M all of it, in pieces\n"
    "  traceconv a.json b.fxt -o all.pftrace       merge\n"
    "  traceconv trace.fxt -o flames.svg           a flame graph\n"
    "  perf script | traceconv - -o cpu.pprof      samples, for go tool pprof\n"
    "  traceconv slowest trace.fxt --only malloc   why some calls are slow\n"
    "  traceconv diff old/* --vs new/* -o d.md     what a change has done\n"
    "  traceconv crash.fxt --repair -o clean.fxt   a clean copy of a damaged trace\n"
    "  traceconv check --strict *.fxt              in continuous integration\n"
    "  traceconv json trace.fxt trace.json         in the manner of Perfetto's tool\n"
    "  cat trace.fxt | traceconv - --to json -o -  as a filter\n";

static const char closing_text[] =
    "\n"
    "Exit status:\n"
    "  0  all of the input was decoded\n"
    "  1  failed; an existing output file is untouched\n"
    "  2  wrong usage\n"
    "  3  part of the input could not be decoded, and the rest was written\n"
    "  4  in diff, a name got worse by more than --fail-above\n";

static void print_commands(void)
{
    printf("Usage:\n");
    for (const command *entry = commands; entry->run; entry++)
        printf("  traceconv %-17s %s\n", entry->usage, entry->purpose);
}

static void print_formats(void)
{
    printf("%s", input_text);
    printf("\nThe output's extension picks its format:\n");
    for (const tc_output_format *const *format = tc_output_formats; *format; format++) {
        printf("  %-11s", (*format)->name);
        for (const char *const *extension = (*format)->extensions; *extension; extension++)
            printf(" %s", *extension);
        printf("\n");
    }
    printf("A further .gz or .zst compresses it. '-' is standard input or output.\n");
}

static void print_options(void)
{
    printf("\nOptions:\n");
    for (const option_entry *entry = option_table; entry->name; entry++) {
        if (entry->heading)
            printf("\n%s:\n", entry->heading);
        char spelling[64];
        (void)snprintf(spelling, sizeof spelling, "--%s %s", entry->name,
                       entry->value_name ? entry->value_name : "");
        if (entry->letter)
            printf("  -%c, %-24s %s\n", entry->letter, spelling, entry->help);
        else
            printf("      %-24s %s\n", spelling, entry->help);
    }
}

void print_help(void)
{
    print_commands();
    printf("%s", example_text);
    print_formats();
    print_options();
    printf("%s", closing_text);
}
