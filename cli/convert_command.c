#include "cli/commands.h"
#include "cli/conversion.h"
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
    if (given->operand_count > (given->output ? 2U : 3U))
        return usage_error("too many files; one input and one output are converted at a time");
    job->writing.format = tc_format_by_name(given->operands[0]);
    job->writing.compression = tc_compression_by_extension(given->operands[0]);
    job->input = given->operands[1];
    if (given->operand_count == 3)
        job->output = given->operands[2];
    return true;
}

static bool take_files(const options *given, conversion *job)
{
    if (starts_with_format(given))
        return take_format_and_files(given, job);
    if (given->operand_count > 1)
        return usage_error("several inputs are given; convert one at a time, with -o before the "
                           "output");
    if (!given->output && !given->writing.format)
        return usage_error("no output is given; name one with -o, such as -o trace.json");
    return true;
}

static bool choose_format(conversion *job)
{
    tc_write_options *writing = &job->writing;
    if (!writing->format)
        writing->format = tc_format_by_extension(job->output);
    if (writing->compression == TC_PLAIN)
        writing->compression = tc_compression_by_extension(job->output);
    if (!writing->format)
        return usage_error("cannot tell a format from '%s'; use an extension such as .json, "
                           ".pftrace or .fxt, or --to",
                           printable(job->output).text);
    if (writing->repair && strcmp(writing->format->name, "fxt") != 0)
        return usage_error("--repair applies only to FXT output");
    return true;
}

exit_status run_convert(const options *given)
{
    conversion job = {
        .input = given->operands[0],
        .output = given->output ? given->output : "-",
        .writing = given->writing,
        .summarise = true,
    };
    if (!take_files(given, &job) || !choose_format(&job))
        return STATUS_USAGE;
    return run_conversion(&job, given);
}
