/* The depth of each slice, and the extra rows of those that do not nest. */
#include "tests/support/shown.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

static const tc_trial plain = {0};

Test(nesting, children_may_come_before_their_parents)
{
    const char *events =
        COMPLETE(1, 20, 10, "inner") COMPLETE(1, 10, 30, "middle") COMPLETE(1, 0, 50, "outer");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "outer 0..50 depth 0, middle 10..40 depth 1, inner 20..30 depth 2");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_OVERLAP), 0);
}

Test(nesting, the_longest_of_one_start_is_outermost)
{
    const char *events =
        COMPLETE(1, 0, 10, "inner") COMPLETE(1, 0, 40, "outer") COMPLETE(1, 0, 30, "middle");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "outer 0..40 depth 0, middle 0..30 depth 1, inner 0..10 depth 2");
}

Test(nesting, a_complete_event_fits_between_begins_of_its_start)
{
    const char *events = BEGIN(1, 0, "outer") COMPLETE(1, 0, 30, "middle") BEGIN(1, 0, "inner")
        END(1, 10) END(1, 40);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "outer 0..40 depth 0, middle 0..30 depth 1, inner 0..10 depth 2");
}

Test(nesting, of_two_equal_pairs_the_first_is_outer)
{
    const char *events = BEGIN(1, 0, "outer") BEGIN(1, 0, "inner") END(1, 10) END(1, 10);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "outer 0..10 depth 0, inner 0..10 depth 1");
}

Test(nesting, a_child_may_end_with_its_parent)
{
    const char *events = COMPLETE(1, 0, 30, "parent") BEGIN(1, 10, "child") END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "parent 0..30 depth 0, child 10..30 depth 1");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_OVERLAP), 0);
}

Test(nesting, slices_that_touch_are_siblings)
{
    const char *events =
        COMPLETE(1, 10, 10, "b") COMPLETE(1, 0, 10, "a") BEGIN(1, 20, "c") END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "a 0..10 depth 0, b 10..20 depth 0, c 20..30 depth 0");
}

Test(nesting, a_partial_overlap_goes_on_an_extra_row)
{
    const char *events = COMPLETE(1, 0, 20, "a") COMPLETE(1, 10, 20, "b") COMPLETE(1, 40, 10, "c");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "a 0..20 depth 0, b 10..30 depth 0 row 1, c 40..50 depth 0");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_OVERLAP), 1);
}

Test(nesting, a_pair_that_outlasts_a_complete_event_keeps_its_times)
{
    const char *events = COMPLETE(1, 0, 20, "a") BEGIN(1, 10, "b") END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 depth 0, b 10..30 depth 0 row 1");
}

Test(nesting, a_complete_event_that_outlasts_a_pair_keeps_its_times)
{
    const char *events = BEGIN(1, 0, "a") COMPLETE(1, 10, 20, "b") END(1, 20);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 depth 0, b 10..30 depth 0 row 1");
}

Test(nesting, extra_rows_are_added_as_needed)
{
    const char *events = COMPLETE(1, 0, 30, "a") COMPLETE(1, 10, 30, "b") COMPLETE(1, 20, 30, "c");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "a 0..30 depth 0, b 10..40 depth 0 row 1, c 20..50 depth 0 row 2");
}

Test(nesting, an_extra_row_is_used_again)
{
    const char *events = COMPLETE(1, 0, 20, "a") COMPLETE(1, 10, 20, "b") COMPLETE(1, 60, 20, "c")
        COMPLETE(1, 70, 20, "d");
    tc_expect_shown(
        events, plain, TC_SHOWN_SLICES,
        "a 0..20 depth 0, b 10..30 depth 0 row 1, c 60..80 depth 0, d 70..90 depth 0 row 1");
}

Test(nesting, an_extra_row_is_named_after_its_thread)
{
    const char *events =
        PROCESS_NAME("app") THREAD_NAME(1, "main") COMPLETE(1, 0, 20, "a") COMPLETE(1, 10, 20, "b");
    tc_expect_shown(events, (tc_trial){.to = "fxt"}, TC_SHOWN_OWNERS,
                    "a in app/main, b in app/main (overlap 1)");
    tc_expect_shown(events, (tc_trial){.to = "json"}, TC_SHOWN_OWNERS,
                    "a in app/main, b in app/main (overlap 1)");
}

Test(nesting, slices_of_different_threads_do_not_overlap)
{
    const char *events = COMPLETE(1, 0, 20, "a") COMPLETE(2, 10, 20, "b");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 depth 0, b 10..30 depth 0");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_OVERLAP), 0);
}

Test(nesting, self_time_leaves_out_children_but_not_overlaps)
{
    tc_buffer trace = {0};
    tc_start_trace(&trace);
    TC_APPEND(&trace, TC_COMPLETE, 0, .name = "a", .extra = 100);
    TC_APPEND(&trace, TC_COMPLETE, 10, .name = "child", .extra = 40);
    TC_APPEND(&trace, TC_COMPLETE, 90, .name = "overlap", .extra = 110);
    tc_outcome stacks = {0};
    tc_try_converting(&stacks, &trace, (tc_trial){.to = "folded"});
    cr_expect_str_eq((const char *)stacks.output.data, "a 70\na;child 30\noverlap 20\n");
    tc_outcome_free(&stacks);
    tc_buffer_free(&trace);
}
