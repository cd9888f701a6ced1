#include "cli/commands.h"
#include "cli/edit_options.h"
#include "cli/open/viewers.h"
#include "cli/quantity.h"
#include "convert/format_names.h"
#include "parser/probes/reader.h"

#include <limits.h>

static bool set_output(options *given, const char *value)
{
    given->output = value;
    return *value != '\0';
}

static bool set_output_format(options *given, const char *value)
{
    given->writing.format = tc_format_by_name(value);
    given->writing.compression = tc_compression_by_extension(value);
    return given->writing.format != NULL;
}

static bool set_input_format(options *given, const char *value)
{
    given->reading.format = tc_find_input_format(value);
    return given->reading.format != NULL;
}

static bool set_table(options *given, const char *value)
{
    given->writing.table = tc_find_table_kind(value);
    return given->writing.table != NULL;
}

static bool set_tick_rate(options *given, const char *value)
{
    return parse_frequency(value, &given->reading.tick_rate);
}

static bool set_jobs(options *given, const char *value)
{
    uint64_t count = 0;
    if (!parse_count(value, &count) || count > UINT_MAX)
        return false;
    given->jobs = (unsigned)count;
    return true;
}

static bool set_memory(options *given, const char *value)
{
    return parse_size(value, &given->sort_memory);
}

static bool set_top(options *given, const char *value)
{
    uint64_t count = 0;
    if (!parse_count(value, &count))
        return false;
    given->top = count < SIZE_MAX ? (size_t)count : SIZE_MAX;
    return true;
}

static bool set_rate(options *given, const char *value)
{
    given->rate = value;
    return *value != '\0';
}

static bool set_metric(options *given, const char *value)
{
    for (given->metric = 0; given->metric < TC_METRICS; given->metric++) {
        if (strcmp(tc_metric_names[given->metric], value) == 0)
            return true;
    }
    return false;
}

static bool set_gate(options *given, const char *value)
{
    given->criteria.has_gate = true;
    return parse_percentage(value, &given->criteria.gate);
}

static bool set_min_change(options *given, const char *value)
{
    given->min_change = value;
    return true;
}

static bool set_weight(options *given, const char *value)
{
    given->reading.weight = value;
    return *value != '\0';
}

static bool set_viewer(options *given, const char *value)
{
    viewer found;
    given->viewer = value;
    return find_viewer(value, &found);
}

static bool set_port(options *given, const char *value)
{
    uint64_t port = 0;
    if (!parse_count(value, &port) || port > UINT16_MAX)
        return false;
    given->port = (uint16_t)port;
    return true;
}

static bool set_timeout(options *given, const char *value)
{
    return parse_time(value, &given->timeout) && given->timeout > 0;
}

static bool set_columns(options *given, const char *value)
{
    given->reading.columns = value;
    given->fault = tc_fault_in_columns(value);
    return !given->fault;
}

static bool add_pair(options *given, const char *value)
{
    _Static_assert(TC_MAX_PROBE_PAIRS == 64, "the message gives the number");
    tc_read_options *reading = &given->reading;
    given->fault = reading->pair_count < TC_MAX_PROBE_PAIRS ? tc_fault_in_pair(value)
                                                            : "there are more than 64 pairs";
    if (!given->fault)
        reading->pairs[reading->pair_count++] = value;
    return !given->fault;
}

#define EVERY_COMMAND UINT_MAX
#define WRITING (COMMAND_CONVERT | COMMAND_SPLIT)
#define ANSWERING (COMMAND_STATS | COMMAND_SLOWEST | COMMAND_DIFF)
#define SELECTING (WRITING | ANSWERING | COMMAND_OPEN)
#define FLAG(field) .flag = offsetof(options, field)
#define VALUE(name, function, what) .value_name = (name), .set = (function), .expected = (what)
#define GLOB(by) VALUE("GLOB", add_glob, "a glob"), .field = (by)
#define MOMENT "a time with a unit, such as 1.5s, 200us or @1700000000s"
#define DURATION "a time with a unit, such as 100ms or 20us"

const option_entry option_table[] = {
    {"output", 'o', WRITING | COMMAND_DUMP | COMMAND_DIFF, VALUE("OUT", set_output, "a file name"),
     .help = "where to write; its extension picks the format"},
    {"to", 0, WRITING,
     VALUE("FORMAT", set_output_format, "an output format, such as json or perfetto.zst"),
     .help = "the output format, perhaps with .gz or .zst"},
    {"from", 0, EVERY_COMMAND,
     VALUE("FORMAT", set_input_format,
           "an input format: fxt, json, perfetto, log, xctrace, probes, ftrace, perf, cpuprofile, "
           "pprof, folded or speedscope"),
     .help = "the input format (default: told by content)"},
    {"table", 0, COMMAND_CONVERT,
     VALUE("TABLE", set_table, "a table: slices, counters, instants, flows, samples or sched"),
     .help = "for .parquet and .jsonl (default: slices)"},
    {"sort", 0, WRITING | COMMAND_OPEN, FLAG(writing.sort),
     .help = "order and pair events instead of copying them"},
    {"stream", 0, COMMAND_CONVERT, FLAG(writing.stream),
     .help = "write JSON in input order, without sorting"},
    {"no-rebase", 0, WRITING, FLAG(writing.no_rebase),
     .help = "keep JSON times as they are, however large"},
    {"repair", 0, COMMAND_CONVERT, FLAG(writing.repair),
     .help = "write a clean trace instead of a copy"},
    {"tick-rate", 0, EVERY_COMMAND,
     VALUE("HZ", set_tick_rate, "a whole number of ticks a second, such as 2.4e9 or 24MHz"),
     .help = "ticks a second, for a trace that states none"},
    {"strict", 0, EVERY_COMMAND, FLAG(strict), .help = "fail on any damage or quirk"},
    {"timeline", 0, COMMAND_CHECK, FLAG(checks_timeline),
     .help = "also check how slices and flows pair up"},
    {"json", 0, COMMAND_CHECK | ANSWERING, FLAG(json), .help = "print the results as JSON"},
    {"jobs", 'j', EVERY_COMMAND, VALUE("N", set_jobs, "a number of threads, from 1"),
     .help = "threads to use (default: one for each CPU)"},
    {"memory", 0, SELECTING | COMMAND_CHECK,
     VALUE("SIZE", set_memory, "a size, such as 512M or 2G"),
     .help = "what sorting may hold before using $TMPDIR"},
    {"quiet", 'q', EVERY_COMMAND, FLAG(quiet),
     .help = "report only errors, damage and great losses"},
    {"help", 'h', EVERY_COMMAND, FLAG(help), .help = "show this help"},
    {"version", 'V', EVERY_COMMAND, FLAG(version), .help = "show the version"},

    {"viewer", 0, COMMAND_OPEN,
     VALUE("VIEWER", set_viewer, "perfetto, magic-trace, speedscope or an http or https URL"),
     .help = "perfetto, magic-trace, speedscope or a URL", .heading = "For open"},
    {"no-browser", 0, COMMAND_OPEN, FLAG(no_browser), .help = "print the local page's URL instead"},
    {"port", 0, COMMAND_OPEN, VALUE("N", set_port, "a port, from 1 to 65535"),
     .help = "listen on this port (default: any free one)"},
    {"timeout", 0, COMMAND_OPEN, VALUE("T", set_timeout, "a time with a unit, such as 30s or 1h"),
     .help = "how long to wait for the browser (default: 10m)"},

    {"only", 0, ANSWERING, VALUE("GLOB", add_row_glob, "a glob"),
     .help = "show these names, and leave the trace whole",
     .heading = "For stats, slowest and diff"},
    {"top", 0, ANSWERING, VALUE("N", set_top, "a number of rows, from 1"),
     .help = "rows in each list (default: 10)"},
    {"rate", 0, COMMAND_STATS, VALUE("ARG", set_rate, "the name of an argument"),
     .help = "in stats, each name's sum of ARG, and its rate"},
    {"vs", 0, COMMAND_DIFF, FLAG(has_vs), .help = "the runs that follow are from after the change"},
    {"metric", 0, COMMAND_DIFF, VALUE("WHAT", set_metric, "self, total, count, p50 or p99"),
     .help = "self (default), total, count, p50 or p99"},
    {"fail-above", 0, COMMAND_DIFF, VALUE("PERCENT", set_gate, "a percentage, such as 10%"),
     .help = "give status 4 if a name got that much worse"},
    {"min-change", 0, COMMAND_DIFF, VALUE("T", set_min_change, DURATION),
     .help = "ignore smaller changes (default: 0.1% of a run)"},

    {"begin", 0, SELECTING, VALUE("T", set_begin, MOMENT),
     .help = "start T after the earliest event, or at @T",
     .heading = "Cutting and filtering (each GLOB option can be repeated)"},
    {"end", 0, SELECTING, VALUE("T", set_end, MOMENT),
     .help = "stop at T; slices across an edge are clipped"},
    {"for", 0, SELECTING, VALUE("T", set_window_length, DURATION),
     .help = "stop T after --begin, or start T before --end"},
    {"slowest", 0, SELECTING, GLOB(TC_BY_SLOWEST),
     .help = "the longest such slice, its inside and parents"},
    {"inside", 0, SELECTING, GLOB(TC_BY_INSIDE), .help = "keep such slices and all beneath them"},
    {"pid", 0, SELECTING, GLOB(TC_BY_PID), .help = "keep processes with this id"},
    {"exclude-pid", 0, SELECTING, GLOB(TC_BY_PID), .help = "leave them out"},
    {"tid", 0, SELECTING, GLOB(TC_BY_TID), .help = "keep threads with this id"},
    {"exclude-tid", 0, SELECTING, GLOB(TC_BY_TID), .help = "leave them out"},
    {"thread", 0, SELECTING, GLOB(TC_BY_THREAD), .help = "keep threads with this name"},
    {"exclude-thread", 0, SELECTING, GLOB(TC_BY_THREAD), .help = "leave them out"},
    {"category", 0, SELECTING, GLOB(TC_BY_CATEGORY), .help = "keep events in this category"},
    {"exclude-category", 0, SELECTING, GLOB(TC_BY_CATEGORY), .help = "leave them out"},
    {"name", 0, SELECTING, GLOB(TC_BY_NAME), .help = "keep events with this name"},
    {"exclude-name", 0, SELECTING, GLOB(TC_BY_NAME), .help = "leave them out"},
    {"min-duration", 0, SELECTING, VALUE("T", set_min_duration, DURATION),
     .help = "leave out shorter slices"},
    {"max-depth", 0, SELECTING, VALUE("N", set_max_depth, "a number of levels, from 1"),
     .help = "keep the outer N levels of slices"},
    {"no-args", 0, SELECTING, FLAG(selection.no_args), .help = "leave out arguments"},
    {"name-by", 0, SELECTING, VALUE("ARG", add_naming_argument, "the name of an argument"),
     .help = "add the value of ARG to each event's name"},

    {"every", 0, COMMAND_SPLIT, VALUE("T", set_piece_duration, DURATION),
     .help = "split into pieces of this length", .heading = "Splitting and merging"},
    {"size", 0, COMMAND_SPLIT, VALUE("SIZE", set_piece_size, "a size, such as 200M"),
     .help = "split into pieces of at most this size"},
    {"align", 0, COMMAND_CONVERT | COMMAND_OPEN, VALUE("HOW", set_alignment, "start or none"),
     .help = "start or none (default: by wall clock)"},
    {"shift", 0, COMMAND_CONVERT | COMMAND_OPEN,
     VALUE("FILE=T", add_shift, "an input and a time, such as b.json=-1.5ms"),
     .help = "move that input by T, once it is aligned"},

    {"samples", 0, SELECTING, FLAG(reading.prefers_samples),
     .help = "use samples, not slices; or draw a flame chart", .heading = "Sampled profiles"},
    {"weight", 0, SELECTING, VALUE("NAME", set_weight, "a weight's name, such as alloc_space"),
     .help = "what samples weigh: cpu, alloc_space, cycles"},

    {"columns", 0, EVERY_COMMAND,
     VALUE("LIST", set_columns, "a list of columns, such as time:us,pid,tid,probe,bytes"),
     .help = "a line's fields, such as time:us,_,tid,probe", .heading = "Reading probes"},
    {"pair", 0, EVERY_COMMAND, VALUE("START=END", add_pair, "two probes, such as lock=unlock"),
     .help = "make slices of these two probes; repeatable"},
    {0},
};

_Static_assert(TC_COUNT_OF(option_table) <= MAX_OPTIONS, "options.c keeps one bit for each option");
