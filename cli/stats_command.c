#include "cli/commands.h"
#include "cli/inquiry.h"
#include "cli/stats_report.h"

typedef struct gathering {
    const options *given;
    tc_stats stats;
} gathering;

static tc_status pool_input(void *state, size_t index, tc_byte_source source)
{
    gathering *g = state;
    (void)index;
    return tc_stats_add(&g->stats, source, &g->given->reading);
}

static bool report(const tc_stats *stats, const options *given)
{
    if (!given->json) {
        print_stats(stats, given);
    } else if (!print_stats_as_json(stats, given)) {
        say("out of memory");
        return false;
    }
    if (!flush_standard_output())
        return true;
    if (stats->timings.timings.size == 0)
        say_nothing_picked(given);
    if (given->rate && !given->quiet && stats->rankings[TC_RANK_BY_AMOUNT].size == 0)
        say("%s: warning: no slice has a numeric argument named '%s'",
            inputs_name(given->operands, given->operand_count).text, printable(given->rate).text);
    return true;
}

exit_status run_stats(const options *given)
{
    if (!check_inputs(given->operands, given->operand_count))
        return STATUS_USAGE;
    if (!spares_inputs(given->operands, given->operand_count))
        return STATUS_FAILED;
    tc_context context = {.threads = given->jobs, .sort_memory = given->sort_memory};
    const tc_stats_options wanted = {.top = top_of(given),
                                     .rate = given->rate,
                                     .selection = selection_of(given),
                                     .only = rows_of(given)};
    gathering g = {.given = given};
    tc_stats_init(&g.stats, &context, &wanted);
    const inquiry job = {.given = given, .context = &context, .state = &g, .read = pool_input};
    const exit_status result = read_each_input(&job);
    const bool is_reported = result != STATUS_FAILED &&
                             conclude_inquiry(&job, tc_stats_finish(&g.stats)) &&
                             report(&g.stats, given);
    tc_stats_free(&g.stats);
    tc_context_free(&context);
    return is_reported ? result : STATUS_FAILED;
}
