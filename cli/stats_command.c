#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/stats_report.h"
#include "core/files/input_file.h"

enum {
    DEFAULT_TOP = 10
};

static tc_status gather(tc_context *context, const options *given, tc_stats *stats)
{
    const tc_stats_options wanted = {
        .top = given->top ? given->top : DEFAULT_TOP,
        .rate = given->rate,
        .selection = tc_selects_everything(&given->selection) ? NULL : &given->selection};
    tc_input_file input;
    TC_TRY(tc_open_input(context, given->operands[0], &input));
    progress_line *progress =
        given->quiet ? NULL : start_progress(&context->progress, tc_input_size(&input));
    const tc_status status =
        tc_gather_stats(context, tc_source_from_fd(&input.fd), &given->reading, &wanted, stats);
    stop_progress(progress);
    tc_close_input(&input);
    return status;
}

static bool report(const tc_stats *stats, const options *given)
{
    if (!given->json) {
        print_stats(stats, given);
    } else if (!print_stats_as_json(stats, given)) {
        say("out of memory");
        return false;
    }
    if (flush_standard_output() && given->rate && !given->quiet &&
        stats->rankings[TC_RANK_BY_AMOUNT].size == 0)
        say("%s: warning: no slice has a numeric argument named '%s'",
            input_name(given->operands[0]).text, printable(given->rate).text);
    return true;
}

exit_status run_stats(const options *given)
{
    if (given->operand_count > 1) {
        usage_error("stats takes one input");
        return STATUS_USAGE;
    }
    if (!spares_inputs(given->operands, 1))
        return STATUS_FAILED;
    const char *path = given->operands[0];
    tc_context context = {.threads = given->jobs, .sort_memory = given->sort_memory};
    tc_stats stats = {0};
    const tc_status status = gather(&context, given, &stats);
    exit_status result = judge(&context, status, given);
    const bool is_reported = result != STATUS_FAILED && report(&stats, given);
    if (status == TC_OK)
        say_findings(&context.report, path, given);
    if (result == STATUS_FAILED)
        say("%s: %s", input_name(path).text, describe_error(&context.error).text);
    tc_stats_free(&stats);
    tc_context_free(&context);
    return is_reported ? result : STATUS_FAILED;
}
