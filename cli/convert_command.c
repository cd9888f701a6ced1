#include "cli/commands.h"
#include "cli/merging.h"
#include "convert/format_names.h"

#include <string.h>

/* `traceconv json IN [OUT]`, as Perfetto's tool of the same name is used. */
static bool starts_with_format(const options *given)
{
    return given->operand_count > 1 && !given->first_operand_is_file &&
           tc_format_by_name(given->operands[0]);
}

static bool take_format_and_files(const options *given, conversion *job)
{
    if (given->writing.format)
        return usage_error("the output format is given twice");
    if (given->operand_count > 3 && !given->output)
        return usage_error("too many files; to merge several, name the output with -o");
    job->writing.format = tc_format_by_name(given->operands[0]);
    job->writing.compression = tc_compression_by_extension(given->operands[0]);
    job->inputs++;
    job->input_count--;
    if (job->input_count == 2 && !given->output)
        job->output = job->inputs[--job->input_count];
    return true;
}

static bool take_files(const options *given, conversion *job)
{
    if (starts_with_format(given))
        return take_format_and_files(given, job);
    if (given->operand_count > 1 && !given->output && !given->writing.format)
        return usage_error("several files are given; put -o before the output");
    if (!given->output && !given->writing.format)
        return usage_error("no output is given; name one with -o, such as -o trace.json");
    return true;
}

static bool check_streaming(const conversion *job, bool is_merge)
{
    if (!job->writing.stream)
        return true;
    if (job->writing.format != tc_format_by_name("json"))
        return usage_error("--stream applies only to JSON output");
    if (is_merge || job->writing.sort || job->writing.repair ||
        !tc_selects_everything(&job->given->selection))
        return usage_error(
            "--stream keeps the input's order, so it cannot sort, cut, filter or merge");
    return true;
}

exit_status run_convert(const options *given)
{
    conversion job = {
        .given = given,
        .inputs = given->operands,
        .input_count = given->operand_count,
        .output = given->output ? given->output : "-",
        .writing = given->writing,
        .summarise = true,
    };
    if (!take_files(given, &job) || !choose_output_format(&job) || !check_merge(&job))
        return STATUS_USAGE;
    const bool is_merge = needs_merging(&job);
    if (!check_streaming(&job, is_merge))
        return STATUS_USAGE;
    return run_conversion(&job, is_merge ? merge_files : convert_file);
}
