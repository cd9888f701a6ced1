/* Which end closes which begin, and which slices a flow joins. */
#include "tests/support/shown.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

static const tc_trial plain = {0};

Test(pairing, an_end_closes_the_innermost_slice)
{
    const char *events = BEGIN(1, 0, "outer") BEGIN(1, 10, "inner") END(1, 20) END(1, 50);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "outer 0..50 depth 0, inner 10..20 depth 1");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_LOST_END), 0);
}

Test(pairing, each_thread_has_its_own_stack)
{
    const char *events = BEGIN(1, 0, "a") BEGIN(2, 10, "b") END(1, 20) END(2, 50);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 depth 0, b 10..50 depth 0");
}

Test(pairing, events_pair_in_time_order)
{
    const char *events = END(1, 50) BEGIN(1, 10, "inner") END(1, 20) BEGIN(1, 0, "outer");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "outer 0..50 depth 0, inner 10..20 depth 1");
}

Test(pairing, an_end_and_then_a_begin_at_one_time_make_siblings)
{
    const char *events = BEGIN(1, 0, "a") END(1, 10) BEGIN(1, 10, "b") END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..10 depth 0, b 10..30 depth 0");
}

Test(pairing, a_begin_and_then_an_end_at_one_time_make_a_slice_of_no_length)
{
    const char *events = BEGIN(1, 0, "a") BEGIN(1, 10, "b") END(1, 10) END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..30 depth 0, b 10..10 depth 1");
}

Test(pairing, fxt_ends_pair_whatever_their_names)
{
    tc_buffer trace = {0};
    tc_start_trace(&trace);
    TC_APPEND(&trace, TC_BEGIN, 0, .name = "outer");
    TC_APPEND(&trace, TC_BEGIN, 10000, .name = "inner");
    TC_APPEND(&trace, TC_END_SLICE, 20000, .name = "outer");
    TC_APPEND(&trace, TC_END_SLICE, 50000, .name = "another");
    tc_expect_trace_shows(&trace, plain, TC_SHOWN_SLICES,
                          "outer 0..50 depth 0, inner 10..20 depth 1");
    tc_buffer_free(&trace);
}

Test(pairing, an_end_with_no_begin_is_counted)
{
    const char *events = END(1, 0) BEGIN(1, 10, "a") END(1, 20) END(1, 30);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 10..20 depth 0");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_LOST_END), 2);
}

Test(pairing, an_end_does_not_close_a_complete_event)
{
    const char *events = BEGIN(1, 0, "pair") COMPLETE(1, 10, 10, "whole") END(1, 20);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "pair 0..20 depth 0, whole 10..20 depth 1");
}

Test(pairing, a_begin_with_no_end_stays_open)
{
    const char *events = BEGIN(1, 0, "open") BEGIN(1, 10, "closed") END(1, 20);
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "open 0..open depth 0, closed 10..20 depth 1");
    cr_expect_eq(tc_times_found(events, (tc_trial){.to = "jsonl"}, TC_FOUND_UNFINISHED), 1);
}

Test(pairing, a_slice_has_the_arguments_of_both_halves)
{
    const char *events =
        EVENT("B", 1, 0, "a", WITH_ARGS("\"in\":1")) EVENT("E", 1, 10, "a", WITH_ARGS("\"out\":2"));
    tc_expect_shown(events, plain, TC_SHOWN_ARGUMENTS, "a {\"in\":1,\"out\":2}");
}

Test(pairing, async_spans_match_on_category_and_id)
{
    const char *events = ASYNC("b", 1, 0, "x", 1, "a") ASYNC("b", 1, 10, "x", 2, "a")
        ASYNC("b", 1, 20, "y", 1, "a") ASYNC("e", 1, 30, "x", 1, "a") ASYNC("e", 1, 40, "x", 2, "a")
            ASYNC("e", 1, 50, "y", 1, "a");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES,
                    "a 0..30 async, a 10..40 async, a 20..50 async");
}

Test(pairing, an_async_span_may_end_on_another_thread)
{
    const char *events = ASYNC("b", 1, 0, "x", 1, "a") ASYNC("e", 2, 30, "x", 1, "a");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..30 async");
}

Test(pairing, async_spans_of_one_id_match_on_name)
{
    const char *events = ASYNC("b", 1, 0, "x", 1, "a") ASYNC("b", 1, 10, "x", 1, "b")
        ASYNC("e", 1, 20, "x", 1, "a") ASYNC("e", 1, 40, "x", 1, "b");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 async, b 10..40 async");
}

Test(pairing, an_async_end_that_matches_nothing_is_counted)
{
    const char *events =
        ASYNC("b", 1, 0, "x", 1, "a") ASYNC("e", 1, 10, "x", 2, "a") ASYNC("e", 1, 20, "x", 1, "a");
    tc_expect_shown(events, plain, TC_SHOWN_SLICES, "a 0..20 async");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_LOST_END), 1);
}

Test(pairing, a_flow_joins_the_innermost_slices)
{
    const char *events = COMPLETE(1, 0, 30, "outer") COMPLETE(1, 10, 10, "send") FLOW("s", 1, 15, 7)
        BEGIN(2, 40, "receive") FLOW("f", 2, 45, 7) END(2, 50);
    tc_expect_shown(events, plain, TC_SHOWN_ARROWS, "send -> receive");
}

Test(pairing, a_flow_passes_through_its_steps_in_time_order)
{
    const char *events = COMPLETE(1, 0, 10, "a") COMPLETE(2, 20, 10, "b") COMPLETE(1, 40, 10, "c")
        FLOW("f", 1, 45, 7) FLOW("s", 1, 5, 7) FLOW("t", 2, 25, 7);
    tc_expect_shown(events, plain, TC_SHOWN_ARROWS, "a -> b, b -> c");
}

Test(pairing, a_flow_id_can_be_used_again)
{
    const char *events = COMPLETE(1, 0, 10, "a") COMPLETE(2, 20, 10, "b") COMPLETE(1, 40, 10, "c")
        COMPLETE(2, 60, 10, "d") FLOW("s", 1, 5, 7) FLOW("f", 2, 25, 7) FLOW("s", 1, 45, 7)
            FLOW("f", 2, 65, 7);
    tc_expect_shown(events, plain, TC_SHOWN_ARROWS, "a -> b, c -> d");
}

Test(pairing, a_flow_end_without_a_binding_point_goes_to_the_next_slice)
{
    const char *events = COMPLETE(1, 0, 10, "send") FLOW("s", 1, 5, 7) COMPLETE(2, 0, 20, "around")
        EVENT("f", 2, 15, "flow", ",\"id\":7") COMPLETE(2, 30, 10, "next");
    tc_expect_shown(events, plain, TC_SHOWN_ARROWS, "send -> next");
}

Test(pairing, a_flow_end_with_no_start_is_counted)
{
    const char *events = COMPLETE(1, 0, 10, "a") FLOW("f", 1, 5, 7);
    tc_expect_shown(events, plain, TC_SHOWN_ARROWS, "");
    cr_expect_eq(tc_times_found(events, plain, TC_FOUND_LOST_FLOW_END), 1);
}
