#include "core/limits.h"
#include "tests/cli/harness.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>

#define GZIP_START "\x1f\x8b"
#define ZSTD_START "\x28\xb5\x2f\xfd"
#define FXT_START "\x10"
#define JSON_START "{"
#define PERFETTO_START "\n"

CLI_SUITE(cli_convert);

static void expect_start(contents output, const char *start)
{
    cr_expect(strncmp(output.text, start, strlen(start)) == 0, "starts with %#x and not %#x",
              output.text[0], start[0]);
}

Test(cli_convert, the_extension_picks_format_and_compression)
{
    static const char *const cases[][2] = {
        {"a.fxt", FXT_START},       {"b.FTF", FXT_START},
        {"c.fxt.Json", JSON_START}, {"d.pftrace", PERFETTO_START},
        {"e.pb", PERFETTO_START},   {"f.Perfetto-Trace", PERFETTO_START},
        {"g.json.gz", GZIP_START},  {"h.FXT.ZST", ZSTD_START},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        EXPECT_STATUS(RUN(DEMO, "-o", cases[i][0]), 0);
        expect_start(read_file(cases[i][0]), cases[i][1]);
    }
    expect_same_bytes(RUN("fxt", "h.FXT.ZST")->out, DEMO);
}

Test(cli_convert, to_overrides_the_extension)
{
    EXPECT_STATUS(RUN(DEMO, "--to", "JSON", "-o", "a.fxt"), 0);
    expect_start(read_file("a.fxt"), JSON_START);
    EXPECT_STATUS(RUN(DEMO, "--to", "json", "-o", "b.gz"), 0);
    expect_start(read_file("b.gz"), GZIP_START);
    expect_start(RUN(DEMO, "--to", "json.zst", "-o", "-")->out, ZSTD_START);
}

Test(cli_convert, a_dash_is_a_standard_stream)
{
    const ending *result = RUN_WITH(ARGS("-", "--to", "fxt", "-o", "-"),
                                    .in = open_file(FIXTURE("demo.ftf.gz"), O_RDONLY));
    EXPECT_STATUS(result, 0);
    expect_same_bytes(result->out, DEMO);
    EXPECT_HAS(result->err.text, "standard input");
    cr_expect_eq(count_files(), 0);
}

Test(cli_convert, the_format_may_come_first)
{
    EXPECT_STATUS(RUN("json", DEMO, "out"), 0);
    expect_start(read_file("out"), JSON_START);
    expect_same_bytes(RUN("json", DEMO)->out, "out");
    expect_start(RUN("perfetto", DEMO)->out, PERFETTO_START);
}

Test(cli_convert, the_summary_is_one_line_unless_quiet)
{
    const ending *result = RUN(DEMO, "-o", "a.fxt");
    cr_expect_eq(count_lines(result->err.text), 1);
    EXPECT_HAS(result->err.text, "B) -> a.fxt (");
    EXPECT_HAS(result->err.text, " events in ");
    cr_expect_eq(result->out.size, 0);
    cr_expect_eq(RUN(DEMO, "-qo", "a.fxt")->err.size, 0);
}

Test(cli_convert, damage_is_status_3_and_said_even_when_quiet)
{
    const ending *result = RUN(DAMAGED, "-qo", "a.fxt");
    EXPECT_STATUS(result, 3);
    cr_expect_eq(count_lines(result->err.text), 1);
    EXPECT_HAS(result->err.text, "damaged-garbage.fxt: damage: ");
    EXPECT_HAS(result->err.text, " at offset ");
    EXPECT_HAS(result->err.text, " bytes)");
    expect_same_bytes(read_file("a.fxt"), DAMAGED);
}

Test(cli_convert, many_faults_of_one_kind_are_one_line)
{
    append_copies("many.fxt", FIXTURE("damaged-bad-argument.fxt"), 100);
    const ending *result = RUN("many.fxt", "-qo", "a.json");
    cr_expect_eq(count_lines(result->err.text), 1);
    EXPECT_HAS(result->err.text, "00 times, first at offset ");
}

Test(cli_convert, a_quirk_is_a_warning)
{
    const ending *result = RUN(QUIRKY, "-o", "a.json");
    EXPECT_STATUS(result, 0);
    EXPECT_HAS(result->err.text, "no-magic.fxt: warning: ");
    EXPECT_HAS(result->err.text, "(once, at offset 0)");
    cr_expect_eq(RUN(QUIRKY, "-qo", "a.json")->err.size, 0);
}

Test(cli_convert, strict_fails_with_no_output)
{
    EXPECT_STATUS(RUN(DAMAGED, "--strict", "-o", "a.json"), 1);
    const ending *result = RUN(QUIRKY, "--strict", "-qo", "a.json");
    EXPECT_STATUS(result, 1);
    EXPECT_HAS(result->err.text, "magic record");
    EXPECT_HAS(result->err.text, "--strict");
    cr_expect_eq(count_files(), 0);
    EXPECT_STATUS(RUN(DEMO, "--strict", "-o", "a.json"), 0);
}

Test(cli_convert, repair_writes_what_check_passes)
{
    EXPECT_STATUS(RUN(DAMAGED, "--repair", "-o", "clean.fxt"), 3);
    EXPECT_STATUS(RUN("check", "--strict", "clean.fxt"), 0);
}

Test(cli_convert, stream_and_no_rebase_reach_the_writer)
{
    const contents ordered = RUN("json", FIXTURE("late-begins.fxt"))->out;
    cr_expect_str_eq(RUN("json", FIXTURE("late-begins.fxt"), "--sort")->out.text, ordered.text);
    const ending *result = RUN("json", FIXTURE("late-begins.fxt"), "--stream");
    EXPECT_STATUS(result, 0);
    cr_expect_str_neq(result->out.text, ordered.text);
    EXPECT_HAS(result->err.text, "--sort puts it right");
    EXPECT_STATUS(RUN("fxt", FIXTURE("late-begins.fxt"), "--stream"), 2);
    EXPECT_STATUS(RUN("json", FIXTURE("late-begins.fxt"), "--stream", "--end", "1s"), 2);

    result = RUN("json", FIXTURE("epoch.fxt"));
    EXPECT_HAS(result->err.text, "an offset is subtracted");
    result = RUN("json", FIXTURE("epoch.fxt"), "--no-rebase");
    EXPECT_STATUS(result, 0);
    cr_expect_null(strstr(result->err.text, "an offset is subtracted"));
}

Test(cli_convert, a_bad_input_gets_one_line_and_leaves_the_output_alone)
{
    write_file("empty", "");
    write_file("notes", "These are some notes, and no trace at all.\n");
    write_file("old.json", "old");
    cr_assert(mkdir("folder", 0777) == 0 && mkdir("Run.trace", 0777) == 0);
    static const char *const cases[][2] = {
        {"missing", "No such file"},
        {"empty", "is empty"},
        {"notes", "not "},
        {"folder", "is a directory"},
        {"Run.trace/", "xcrun xctrace export"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        expect_failure(RUN(cases[i][0], "-o", "old.json"), cases[i][0], cases[i][1]);
        expect_failure(RUN(cases[i][0], "-o", "new.json"), cases[i][0], cases[i][1]);
        cr_expect_eq(RUN("json", cases[i][0])->out.size, 0);
    }
    expect_file_text("old.json", "old");
    cr_expect_eq(count_files(), 5);
}

Test(cli_convert, a_limit_is_reported_with_its_offset)
{
    /* The magic record, and then the sections of too many providers. */
    static uint64_t words[TC_MAX_PROVIDERS + 2];
    words[0] = 0x0016547846040010;
    for (uint64_t id = 1; id < sizeof words / sizeof *words; id++)
        words[id] = 0x20010 | id << 20;
    const int fd = open_file("many.fxt", O_WRONLY | O_CREAT);
    cr_assert(write(fd, words, sizeof words) == sizeof words && close(fd) == 0);

    expect_failure(RUN("many.fxt", "-o", "a.json"), "many.fxt: ", "providers (at offset ");
    cr_expect_eq(count_files(), 1);
    const ending *result = RUN("check", "--json", "many.fxt");
    EXPECT_HAS(result->out.text, "\"offset\":");
}

Test(cli_convert, file_names_are_escaped_in_messages)
{
    expect_failure(RUN("a\n\033[2J\xff", "-o", "a.json"), "a\\n\\x1b[2J\\xff: ", "No such file");
    expect_failure(RUN(DEMO, "-o", "b\n/a.json"), "b\\n/a.json: ", "No such file");
}

Test(cli_convert, a_spill_failure_names_its_folder_and_not_the_output)
{
    append_copies("long.fxt", DEMO, 10000);
    cr_assert(setenv("TMPDIR", "nowhere", 1) == 0);
    const ending *result = RUN("long.fxt", "--sort", "--memory", "1M", "-o", "a.json");
    expect_failure(result, "nowhere", "temporary file");
    cr_expect_null(strstr(result->err.text, "a.json"));
    cr_expect_eq(count_files(), 1);
}

Test(cli_convert, dump_prints_a_line_for_each_record)
{
    const ending *result = RUN("dump", FIXTURE("every-record.fxt"));
    EXPECT_STATUS(result, 0);
    expect_start(result->out, "0 magic\n8 ");
    static const char *const kinds[] = {
        " instant ",        " counter ",          " begin ",         " end ",
        " complete ",       " async_begin ",      " flow_end ",      " log ",
        " context_switch ", " wakeup ",           " module ",        " mapping ",
        " backtrace ",      " blob_event ",       " large_blob ",    " blob_piece ",
        " blob ",           " userspace_object ", " kernel_object ", " clock ",
        " provider_info ",  " string ",           " thread ",
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        EXPECT_HAS(result->out.text, kinds[i]);

    result = RUN("dump", DAMAGED);
    EXPECT_STATUS(result, 3);
    EXPECT_HAS(result->out.text, " unparsed bytes=[");
}
