#include "tests/support/perfetto_text.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>

static tc_buffer trace;
static tc_outcome got;
static tc_perfetto_text shown;

static void start_trace(void)
{
    tc_start_trace(&trace);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
}

TestSuite(perfetto, .init = start_trace, .fini = free_buffers);

static void expect_events(const char *expected)
{
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto"});
    tc_show_perfetto(&got.output, &shown);
    cr_expect_str_eq(shown.events.chars, expected, "got:\n%s", shown.events.chars);
}

Test(perfetto, begins_and_ends_pair_by_stack_and_come_in_time_order)
{
    TC_APPEND(&trace, TC_BEGIN, 200, .name = "inner");
    TC_APPEND(&trace, TC_END_SLICE, 300, .name = "another name",
              .args = TC_ARGS(TC_NUMBER_ARG("result", TC_ARG_INT32, 1)));
    TC_APPEND(&trace, TC_END_SLICE, 400);
    TC_APPEND(&trace, TC_BEGIN, 500, .name = "never ends");
    TC_APPEND(&trace, TC_BEGIN, 100, .category = "io", .name = "late");
    expect_events("100 [10/11] begin io:late\n"
                  "200 [10/11] begin inner\n"
                  "300 [10/11] end result=1\n"
                  "400 [10/11] end\n"
                  "500 [10/11] begin never ends\n");
}

Test(perfetto, a_parent_begins_before_its_child_of_the_same_start)
{
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 150, .name = "child");
    TC_APPEND(&trace, TC_BEGIN, 100, .name = "middle");
    TC_APPEND(&trace, TC_END_SLICE, 170);
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 200, .name = "parent");
    expect_events("100 [10/11] begin parent\n"
                  "100 [10/11] begin middle\n"
                  "100 [10/11] begin child\n"
                  "150 [10/11] end\n"
                  "170 [10/11] end\n"
                  "200 [10/11] end\n");
}

Test(perfetto, a_partial_overlap_goes_on_an_extra_track_of_its_thread)
{
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 200, .name = "first");
    TC_APPEND(&trace, TC_COMPLETE, 150, .extra = 250, .name = "second");
    TC_APPEND(&trace, TC_COMPLETE, 250, .extra = 300, .name = "third");
    expect_events("100 [10/11] begin first\n"
                  "150 [10/11/overlap 1] begin second\n"
                  "200 [10/11] end\n"
                  "250 [10/11/overlap 1] end\n"
                  "250 [10/11] begin third\n"
                  "300 [10/11] end\n");
}

Test(perfetto, instants_logs_and_marks_find_their_tracks)
{
    TC_APPEND(&trace, TC_INSTANT, 100, .name = "thread", .thread = {20, 21});
    TC_APPEND(&trace, TC_INSTANT, 200, .name = "process", .extra = TC_SCOPE_PROCESS);
    TC_APPEND(&trace, TC_INSTANT, 300, .name = "global", .extra = TC_SCOPE_GLOBAL);
    TC_APPEND(&trace, TC_LOG, 400, .name = "a message");
    TC_APPEND(&trace, TC_BLOB_EVENT, 500, .name = "screenshot", .payload = TC_BYTES("pixels"));
    tc_append_provider_event(&trace, 7, 0);
    expect_events("100 [20/21] instant thread\n"
                  "200 [10/11] instant process instant_scope='process'\n"
                  "300 [/Global events] instant global\n"
                  "400 [10/11] instant log 'a message'\n"
                  "500 [10/11] instant screenshot\n"
                  "500 [/Global events] instant buffer full: records were dropped provider=7u\n");
}

Test(perfetto, every_argument_type_keeps_its_value)
{
    TC_APPEND(&trace, TC_INSTANT, 100, .name = "all",
              .args = TC_ARGS(
                  TC_NUMBER_ARG("a", TC_ARG_NULL, 0), TC_NUMBER_ARG("b", TC_ARG_INT32, INT32_MIN),
                  TC_NUMBER_ARG("c", TC_ARG_UINT32, UINT32_MAX),
                  TC_NUMBER_ARG("d", TC_ARG_INT64, INT64_MIN),
                  TC_NUMBER_ARG("e", TC_ARG_UINT64, UINT64_MAX),
                  TC_NUMBER_ARG("f", TC_ARG_DOUBLE, 0x4004000000000000),
                  TC_TEXT_ARG("g", TC_ARG_STRING, "bad \xff"),
                  TC_NUMBER_ARG("h", TC_ARG_POINTER, 0xabc), TC_NUMBER_ARG("i", TC_ARG_KOID, 42),
                  TC_NUMBER_ARG("j", TC_ARG_BOOL, 1), TC_TEXT_ARG("k", TC_ARG_BLOB, "\x01\xfe")));
    expect_events("100 [10/11] instant all a='null' b=-2147483648 c=4294967295u "
                  "d=-9223372036854775808 e=18446744073709551615u f=2.5d g='bad \xef\xbf\xbd' "
                  "h=0xabc i=42u j=true k='01fe'\n");
}

Test(perfetto, each_counter_series_and_id_has_a_track)
{
    const tc_test_arg *both = TC_ARGS(TC_NUMBER_ARG("used", TC_ARG_INT64, -5),
                                      TC_NUMBER_ARG("load", TC_ARG_DOUBLE, 0x3fd0000000000000));
    const tc_test_arg *huge = TC_ARGS(TC_NUMBER_ARG("used", TC_ARG_UINT64, UINT64_MAX));
    TC_APPEND(&trace, TC_COUNTER, 100, .name = "memory", .args = both);
    TC_APPEND(&trace, TC_COUNTER, 200, .name = "memory", .args = huge, .thread = {10, 12});
    TC_APPEND(&trace, TC_COUNTER, 300, .name = "memory", .args = huge, .extra = 6);
    expect_events("100 [10/memory used] counter -5\n"
                  "100 [10/memory load] counter 0.25d\n"
                  "200 [10/memory used] counter 1.84467e+19d\n"
                  "300 [10/memory used #6] counter 1.84467e+19d\n");
}

Test(perfetto, async_spans_share_a_track_only_one_after_another)
{
    TC_APPEND(&trace, TC_ASYNC_BEGIN, 100, .name = "load", .extra = 1);
    TC_APPEND(&trace, TC_ASYNC_BEGIN, 200, .name = "load", .extra = 2);
    TC_APPEND(&trace, TC_ASYNC_INSTANT, 250, .name = "mark", .extra = 2);
    TC_APPEND(&trace, TC_ASYNC_END, 300, .name = "load", .extra = 1, .thread = {20, 21});
    TC_APPEND(&trace, TC_ASYNC_BEGIN, 400, .name = "load", .extra = 3);
    TC_APPEND(&trace, TC_ASYNC_END, 450, .name = "load", .extra = 2, .category = "another");
    TC_APPEND(&trace, TC_ASYNC_END, 500, .name = "load", .extra = 2);
    expect_events("100 [10/load] begin load\n"
                  "200 [10/load'] begin load\n"
                  "250 [10/load'] instant mark\n"
                  "300 [10/load] end\n"
                  "400 [10/load] begin load\n"
                  "500 [10/load'] end\n");
}

Test(perfetto, flows_bind_to_the_innermost_enclosing_slice)
{
    TC_APPEND(&trace, TC_FLOW_BEGIN, 160, .name = "flow", .extra = 9);
    TC_APPEND(&trace, TC_COMPLETE, 150, .extra = 170, .name = "source");
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 200, .name = "outer");
    TC_APPEND(&trace, TC_BEGIN, 300, .name = "relay", .thread = {20, 21});
    TC_APPEND(&trace, TC_FLOW_STEP, 310, .name = "flow", .extra = 9, .thread = {20, 21});
    TC_APPEND(&trace, TC_END_SLICE, 320, .thread = {20, 21});
    TC_APPEND(&trace, TC_FLOW_END, 400, .name = "unbound", .extra = 9);
    expect_events("100 [10/11] begin outer\n"
                  "150 [10/11] begin source out1\n"
                  "170 [10/11] end\n"
                  "200 [10/11] end\n"
                  "300 [20/21] begin relay in1 out2\n"
                  "320 [20/21] end\n"
                  "400 [10/11] instant unbound in2\n");
}

Test(perfetto, an_arrow_from_a_later_slice_arrives_at_the_end)
{
    TC_APPEND(&trace, TC_COMPLETE, 100, .extra = 400, .name = "waiter");
    TC_APPEND(&trace, TC_COMPLETE, 200, .extra = 250, .name = "worker", .thread = {20, 21});
    TC_APPEND(&trace, TC_FLOW_BEGIN, 210, .extra = 9, .thread = {20, 21});
    TC_APPEND(&trace, TC_FLOW_END, 300, .extra = 9);
    expect_events("100 [10/11] begin waiter\n"
                  "200 [20/21] begin worker out1\n"
                  "250 [20/21] end\n"
                  "400 [10/11] end in1\n");
}

Test(perfetto, scheduling_becomes_ftrace_events_with_thread_names)
{
    TC_APPEND(&trace, TC_WAKEUP, 100, .cpu = 2, .thread.tid = 12,
              .args = TC_ARGS(TC_NUMBER_ARG("weight", TC_ARG_INT32, 3),
                              TC_NUMBER_ARG("waker", TC_ARG_KOID, 11)));
    TC_APPEND(&trace, TC_CONTEXT_SWITCH, 200, .cpu = 2, .extra = 12, .type = TC_THREAD_BLOCKED,
              .args = TC_ARGS(TC_NUMBER_ARG("incoming_weight", TC_ARG_INT32, 3),
                              TC_NUMBER_ARG("outgoing_weight", TC_ARG_INT32, -1)));
    tc_append_thread_name(&trace, (tc_thread){10, 11}, "main");
    tc_append_thread_name(&trace, (tc_thread){10, 12}, "a helper");
    expect_events("100 [cpu 2 tid 11] waking 1='a helper' 2=12 3=3 4=1 5=2\n"
                  "200 [cpu 2 tid 11] switch 1='main' 2=11 3=-1 4=1 5='a helper' 6=12 7=3\n");
}

Test(perfetto, backtraces_become_call_stacks_with_the_outermost_frame_first)
{
    static const uint64_t frames[] = {0x4020, 0x4800, 0x4000, 0};
    TC_APPEND(&trace, TC_MODULE, 100, .extra = 7, .name = "app", .payload = TC_BYTES("id"));
    TC_APPEND(&trace, TC_MAPPING, 100, .mapping = {0x4000, 0x800, 0x100, 7, 5});
    TC_APPEND(&trace, TC_BACKTRACE, 200, .frames = frames);
    TC_APPEND(&trace, TC_BACKTRACE, 300, .frames = frames + 2, .thread = {20, 21});
    expect_events("200 [10/11] sample app(id)+100 unknown()+4800 app(id)+120\n"
                  "300 [20/21] sample unknown()+4000\n");
}

Test(perfetto, embedded_packets_are_joined_and_copied)
{
    TC_APPEND(&trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO, .name = "a",
              .payload = TC_BYTES("\x0a\x04\x40"));
    TC_APPEND(&trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO, .name = "b",
              .payload = TC_BYTES("\x0a\x04\x40\x02\x50\x66"));
    TC_APPEND(&trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO, .name = "a",
              .payload = TC_BYTES("\x01\x50\x65"));
    expect_events("packet 8=2 10=102\n"
                  "packet 8=1 10=101\n");
}

Test(perfetto, the_anchor_becomes_a_clock_snapshot_and_times_stay_whole)
{
    tc_append_anchor(&trace, 50, 1700000000000000001);
    TC_APPEND(&trace, TC_INSTANT, 1700000000000000003, .name = "late");
    expect_events("50 wall clock 1700000000000000001\n"
                  "1700000000000000003 [10/11] instant late\n");
}

Test(perfetto, ids_that_viewers_cannot_hold_are_renumbered_and_never_merge)
{
    const uint64_t large = (UINT64_C(1) << 32) + 5;
    TC_APPEND(&trace, TC_INSTANT, 100, .name = "large", .thread = {10, large});
    TC_APPEND(&trace, TC_INSTANT, 200, .name = "taken", .thread = {10, 5});
    tc_append_thread_name(&trace, (tc_thread){10, large}, "worker");
    TC_APPEND(&trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_PROCESS, .extra = 10, .name = "app");
    expect_events("100 [10/5] instant large\n"
                  "200 [10/2147483647] instant taken\n");
    cr_expect_str_eq(shown.names.chars, "10/5 'worker' 'original tid 4294967301'\n"
                                        "10/2147483647 'tid 5' 'original tid 5'\n"
                                        "10 'app' ''\n");
}
