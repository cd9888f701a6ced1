/* Merged inputs start together, and stay apart though their ids are the same. */
#include "tests/support/shown.h"

#include <criterion/criterion.h>
#include <string.h>

static tc_trial merging(const char *events)
{
    return (tc_trial){.merge_with = {(const uint8_t *)events, strlen(events)}};
}

Test(merge, the_second_input_moves_to_the_start_of_the_first)
{
    const char *events = COMPLETE(1, 100, 10, "a");
    const char *other = COMPLETE(2, 530, 5, "c") COMPLETE(2, 500, 20, "b");
    tc_expect_shown(events, merging(other), TC_SHOWN_SLICES,
                    "a 100..110 depth 0, b 100..120 depth 0, c 130..135 depth 0");
}

Test(merge, threads_of_one_id_keep_their_own_stacks)
{
    const char *events = BEGIN(1, 0, "a") END(1, 10);
    const char *other = BEGIN(1, 0, "b") BEGIN(1, 5, "c") END(1, 20) END(1, 30);
    tc_expect_shown(events, merging(other), TC_SHOWN_SLICES,
                    "a 0..10 depth 0, b 0..30 depth 0, c 5..20 depth 1");
    cr_expect_eq(tc_times_found(events, merging(other), TC_FOUND_OVERLAP), 0);
}

Test(merge, an_end_does_not_close_a_slice_of_another_input)
{
    const char *events = BEGIN(1, 0, "a");
    const char *other = COMPLETE(1, 0, 5, "b") END(1, 10);
    tc_expect_shown(events, merging(other), TC_SHOWN_SLICES, "a 0..open depth 0, b 0..5 depth 0");
    cr_expect_eq(tc_times_found(events, merging(other), TC_FOUND_LOST_END), 1);
}

Test(merge, processes_of_one_id_say_where_they_came_from)
{
    const char *events = PROCESS_NAME("app") THREAD_NAME(1, "main") COMPLETE(1, 0, 10, "a");
    const char *other = PROCESS_NAME("db") THREAD_NAME(2, "query") COMPLETE(2, 0, 10, "b");
    tc_expect_shown(events, merging(other), TC_SHOWN_OWNERS,
                    "a in app (first)/main, b in db (second, pid 1)/query");
}

Test(merge, async_spans_of_one_id_do_not_join)
{
    const char *events = ASYNC("b", 1, 0, "x", 1, "a") ASYNC("e", 1, 20, "x", 1, "a");
    const char *other =
        COUNTER(0, "heap", 1) ASYNC("b", 1, 10, "x", 1, "a") ASYNC("e", 1, 30, "x", 1, "a");
    tc_expect_shown(events, merging(other), TC_SHOWN_SLICES, "a 0..20 async, a 10..30 async");
}

Test(merge, flows_of_one_id_do_not_join)
{
    const char *events =
        COMPLETE(1, 0, 10, "a") FLOW("s", 1, 2, 7) COMPLETE(1, 20, 10, "b") FLOW("f", 1, 25, 7);
    const char *other = COUNTER(0, "heap", 1) COMPLETE(1, 4, 6, "c") FLOW("s", 1, 6, 7)
        COMPLETE(1, 40, 10, "d") FLOW("f", 1, 45, 7);
    tc_expect_shown(events, merging(other), TC_SHOWN_ARROWS, "a -> b, c -> d");
}

Test(merge, counters_move_with_their_input)
{
    const char *events = COUNTER(100, "heap", 1) COUNTER(120, "heap", 2);
    const char *other = COUNTER(0, "heap", 3) COUNTER(10, "heap", 4);
    tc_expect_shown(events, merging(other), TC_SHOWN_COUNTERS,
                    "1 at 100, 3 at 100, 4 at 110, 2 at 120");
}

Test(merge, filters_go_by_the_original_ids)
{
    const char *events = COMPLETE(1, 0, 10, "a") COMPLETE(2, 0, 10, "b");
    const char *other = COMPLETE(1, 0, 20, "c") COMPLETE(2, 0, 20, "d");
    const tc_glob glob = {TC_BY_TID, false, "2"};
    const tc_selection selection = {.globs = &glob, .glob_count = 1};
    tc_trial trial = merging(other);
    trial.selection = &selection;
    tc_expect_shown(events, trial, TC_SHOWN_SLICES, "b 0..10 depth 0, d 0..20 depth 0");
}

Test(merge, a_cut_applies_after_aligning)
{
    const char *events = COMPLETE(1, 100, 30, "a");
    const char *other = COMPLETE(1, 500, 15, "b") COMPLETE(1, 540, 10, "c");
    const tc_selection selection = {.begin = {true, false, 10000}, .end = {true, false, 20000}};
    tc_trial trial = merging(other);
    trial.selection = &selection;
    tc_expect_shown(events, trial, TC_SHOWN_SLICES, "a 110..120 depth 0, b 110..115 depth 0");
}
