/* What cuts and filters keep. */
#include "tests/support/shown.h"

#include <criterion/criterion.h>

#define US(count) ((int64_t)(count)*1000)
#define AFTER(count) ((tc_moment){.is_set = true, .time = US(count)})
#define AT(count) ((tc_moment){.is_set = true, .is_on_trace_clock = true, .time = US(count)})
#define KEEPING(...) ((tc_trial){.selection = &(const tc_selection){__VA_ARGS__}})
#define GLOBS(...)                                                                                 \
    .globs = (const tc_glob[]){__VA_ARGS__},                                                       \
    .glob_count = sizeof((const tc_glob[]){__VA_ARGS__}) / sizeof(tc_glob)

Test(select, slices_across_an_edge_are_clipped)
{
    const char *events = BEGIN(1, 0, "around") COMPLETE(1, 10, 15, "early") BEGIN(1, 35, "late")
        END(1, 50) END(1, 60);
    const tc_trial cut = KEEPING(.begin = AT(20), .end = AT(40));
    tc_expect_shown(events, cut, TC_SHOWN_SLICES,
                    "around 20..40 depth 0, early 20..25 depth 1, late 35..40 depth 1");
}

Test(select, the_window_holds_its_begin_but_not_its_end)
{
    const char *events = COMPLETE(1, 0, 10, "before") COMPLETE(1, 20, 0, "first")
        COMPLETE(1, 40, 0, "last") COMPLETE(1, 40, 10, "after");
    const tc_trial cut = KEEPING(.begin = AT(20), .end = AT(40));
    tc_expect_shown(events, cut, TC_SHOWN_SLICES, "first 20..20 depth 0");
}

Test(select, times_count_from_the_earliest_event)
{
    const char *events = COMPLETE(1, 150, 50, "b") COMPLETE(1, 100, 50, "a");
    const tc_trial cut = KEEPING(.begin = AFTER(20), .end = AFTER(60));
    tc_expect_shown(events, cut, TC_SHOWN_SLICES, "a 120..150 depth 0, b 150..160 depth 0");
}

Test(select, an_open_slice_is_clipped_unless_the_trace_ends_first)
{
    const char *events = BEGIN(1, 0, "open") COMPLETE(2, 50, 10, "later");
    tc_expect_shown(events, KEEPING(.end = AT(40)), TC_SHOWN_SLICES, "open 0..40 depth 0");
    tc_expect_shown(events, KEEPING(.end = AT(90)), TC_SHOWN_SLICES,
                    "open 0..open depth 0, later 50..60 depth 0");
}

Test(select, async_spans_are_clipped)
{
    const char *events = ASYNC("b", 1, 0, "x", 1, "a") ASYNC("b", 1, 30, "x", 2, "b")
        ASYNC("e", 1, 35, "x", 1, "a") ASYNC("e", 1, 60, "x", 2, "b");
    const tc_trial cut = KEEPING(.begin = AT(20), .end = AT(40));
    tc_expect_shown(events, cut, TC_SHOWN_SLICES, "a 20..35 async, b 30..40 async");
}

Test(select, a_counter_starts_with_its_last_value)
{
    const char *events =
        COUNTER(0, "heap", 1) COUNTER(10, "heap", 2) COUNTER(30, "heap", 3) COUNTER(40, "heap", 4);
    const tc_trial cut = KEEPING(.begin = AT(20), .end = AT(40));
    tc_expect_shown(events, cut, TC_SHOWN_COUNTERS, "2 at 20, 3 at 30");
}

Test(select, names_are_carried_in)
{
    const char *events =
        PROCESS_NAME("app") COMPLETE(1, 25, 5, "a") COMPLETE(1, 50, 5, "b") THREAD_NAME(1, "main");
    const tc_trial cut = KEEPING(.begin = AT(20), .end = AT(40));
    tc_expect_shown(events, cut, TC_SHOWN_OWNERS, "a in app/main");
}

Test(select, an_arrow_needs_both_of_its_slices)
{
    const char *events = COMPLETE(1, 0, 10, "a") COMPLETE(2, 20, 10, "b") COMPLETE(1, 40, 10, "c")
        FLOW("s", 1, 5, 7) FLOW("t", 2, 25, 7) FLOW("f", 1, 45, 7);
    tc_expect_shown(events, KEEPING(.begin = AT(15)), TC_SHOWN_ARROWS, "b -> c");
    tc_expect_shown(events, KEEPING(.end = AT(35)), TC_SHOWN_ARROWS, "a -> b");
    tc_expect_shown(events, KEEPING(GLOBS({TC_BY_NAME, true, "a"})), TC_SHOWN_ARROWS, "b -> c");
}

Test(select, children_of_a_slice_that_is_left_out_move_up)
{
    const char *events = BEGIN(1, 0, "outer") BEGIN(1, 10, "middle") BEGIN(1, 20, "inner")
        END(1, 30) END(1, 40) END(1, 50);
    tc_expect_shown(events, KEEPING(GLOBS({TC_BY_NAME, true, "middle"})), TC_SHOWN_SLICES,
                    "outer 0..50 depth 0, inner 20..30 depth 1");
}

Test(select, a_glob_that_excludes_wins)
{
    const char *events = COMPLETE(1, 0, 5, "read") COMPLETE(1, 10, 5, "readv")
        COMPLETE(1, 20, 5, "write") COMPLETE(1, 30, 5, "close");
    tc_expect_shown(events,
                    KEEPING(GLOBS({TC_BY_NAME, false, "read*"}, {TC_BY_NAME, false, "wr?te"},
                                  {TC_BY_NAME, true, "*v"})),
                    TC_SHOWN_SLICES, "read 0..5 depth 0, write 20..25 depth 0");
}

Test(select, any_category_of_a_list_counts)
{
    const char *events = EVENT("X", 1, 0, "a", ",\"dur\":5,\"cat\":\"io,net\"")
        EVENT("X", 1, 10, "b", ",\"dur\":5,\"cat\":\"io\"");
    tc_expect_shown(events, KEEPING(GLOBS({TC_BY_CATEGORY, false, "net"})), TC_SHOWN_SLICES,
                    "a 0..5 depth 0");
}

Test(select, threads_go_by_id_or_by_a_name_that_comes_last)
{
    const char *events = COMPLETE(1, 0, 5, "a") COMPLETE(2, 10, 5, "b") THREAD_NAME(2, "worker");
    tc_expect_shown(events, KEEPING(GLOBS({TC_BY_TID, false, "1"})), TC_SHOWN_SLICES,
                    "a 0..5 depth 0");
    tc_expect_shown(events, KEEPING(GLOBS({TC_BY_THREAD, false, "work*"})), TC_SHOWN_SLICES,
                    "b 10..15 depth 0");
}

Test(select, the_least_duration_is_judged_before_clipping)
{
    const char *events = BEGIN(1, 0, "long") END(1, 22) BEGIN(1, 25, "short") END(1, 34)
        COMPLETE(1, 40, 10, "enough") BEGIN(1, 60, "open");
    const tc_trial cut = KEEPING(.begin = AT(20), .min_duration = US(10));
    tc_expect_shown(events, cut, TC_SHOWN_SLICES,
                    "long 20..22 depth 0, enough 40..50 depth 0, open 60..open depth 0");
}

Test(select, depth_counts_the_slices_that_are_kept)
{
    const char *events = COMPLETE(1, 0, 70, "a") COMPLETE(1, 10, 50, "b") COMPLETE(1, 20, 30, "c")
        COMPLETE(1, 30, 10, "d");
    tc_expect_shown(events, KEEPING(.max_depth = 2), TC_SHOWN_SLICES,
                    "a 0..70 depth 0, b 10..60 depth 1");
    tc_expect_shown(events, KEEPING(.max_depth = 2, GLOBS({TC_BY_NAME, true, "b"})),
                    TC_SHOWN_SLICES, "a 0..70 depth 0, c 20..50 depth 1");
}

Test(select, counters_keep_their_values_without_arguments)
{
    const char *events =
        EVENT("B", 1, 0, "a", WITH_ARGS("\"size\":1")) COUNTER(5, "heap", 7) END(1, 10);
    const tc_trial bare = KEEPING(.no_args = true);
    tc_expect_shown(events, bare, TC_SHOWN_ARGUMENTS, "a {}");
    tc_expect_shown(events, bare, TC_SHOWN_COUNTERS, "7 at 5");
}

Test(select, keeping_nothing_is_reported)
{
    const char *events = COMPLETE(1, 0, 5, "a");
    cr_expect_eq(
        tc_times_found(events, KEEPING(GLOBS({TC_BY_PID, false, "2"})), TC_FOUND_NOTHING_LEFT), 1);
    cr_expect_eq(
        tc_times_found(events, KEEPING(GLOBS({TC_BY_PID, false, "1"})), TC_FOUND_NOTHING_LEFT), 0);
}
