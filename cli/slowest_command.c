#include "cli/commands.h"
#include "cli/inquiry.h"
#include "cli/slowest_report.h"

typedef struct search {
    const options *given;
    tc_context context;
    tc_slowest slowest;
} search;

static tc_status search_input(void *state, size_t index, tc_byte_source source)
{
    search *s = state;
    (void)index;
    return tc_find_slowest(&s->context, source, &s->given->reading, &s->slowest);
}

static bool report(const tc_slowest *slowest, const options *given)
{
    if (!(given->json ? print_slowest_as_json : print_slowest)(slowest, given)) {
        say("out of memory");
        return false;
    }
    if (flush_standard_output() && slowest->longest.picked_count == 0)
        say_nothing_picked(given);
    return true;
}

exit_status run_slowest(const options *given)
{
    if (given->operand_count > 1) {
        usage_error("slowest takes one input");
        return STATUS_USAGE;
    }
    if (!spares_inputs(given->operands, 1))
        return STATUS_FAILED;
    search s = {.given = given,
                .context = {.threads = given->jobs, .sort_memory = given->sort_memory},
                .slowest.selection = selection_of(given)};
    s.slowest.longest = tc_longest_new(&s.context, top_of(given), rows_of(given));
    const inquiry job = {.given = given, .context = &s.context, .state = &s, .read = search_input};
    const exit_status result = read_each_input(&job);
    const bool is_reported = result != STATUS_FAILED && report(&s.slowest, given);
    tc_slowest_free(&s.slowest);
    tc_context_free(&s.context);
    return is_reported ? result : STATUS_FAILED;
}
