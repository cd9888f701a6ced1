/* What each kind of packet reads as. Field numbers are those of Perfetto's protos. */
#include "tests/support/packets.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define MADE_UP_1 "18302628887781179392"
#define MADE_UP_2 "18302628889928663040"

#define GLOBAL_TRACKS                                                                              \
    "kernel_object type=process id=" MADE_UP_1 " name=\"Global tracks\"\n"                         \
    "kernel_object type=thread id=" MADE_UP_1 " \"process\"=koid:" MADE_UP_1 "\n"

Test(perfetto_events, slices_and_instants_with_inline_names)
{
    tc_expect_packets("1{8:5 10:1 11{9:1 11:2 22'a' 22'b' 23'work'}} 1{8:6 10:1 11{9:3 11:2 23'i'}}"
                      "1{8:7 10:1 11{9:2 11:2}} 1{8:8 10:1 11{9:3 11:1 23'p'}}"
                      "1{8:9 10:1 11{9:3 11:0 23'g'}}",
                      "begin 5 category=\"a,b\" name=\"work\"\n"
                      "instant 6 name=\"i\"\n"
                      "end 7\n"
                      "instant 8 name=\"p\" scope=process\n"
                      "instant 9 name=\"g\" scope=global\n",
                      "");
}

Test(perfetto_events, interning_is_by_sequence_and_lasts_until_cleared)
{
    tc_expect_packets("1{10:1 13:1 59{11{11:2}} 12{2{1:1 2'one'} 2{1:900 2'far'} 1{1:1 2'c'}}}"
                      "1{10:2 13:1 12{2{1:1 2'two'}}}"
                      "1{8:1 10:1 13:2 11{9:3 10:1 3:1} 12{2{1:1 2'again'}}}"
                      "1{8:2 10:2 13:2 11{9:3 10:1 11:2}} 1{8:3 10:1 13:2 11{9:3 10:900}}"
                      "1{8:4 10:1 13:3 11{9:3 10:1 11:2}}",
                      "instant 1 category=\"c\" name=\"one\"\n"
                      "instant 2 name=\"two\"\n"
                      "instant 3 name=\"far\"\n"
                      "instant 4 name=\"<string 1>\"\n",
                      "unresolved=1");
}

Test(perfetto_events, packets_that_need_lost_state_are_counted)
{
    tc_expect_packets("1{8:1 10:1 13:2 42:1 11{9:3 11:2}} 1{8:2 10:1 13:3 11{9:3 11:2}}"
                      "1{8:3 10:1 13:2 42:1 11{9:3 11:2}} 1{8:4 10:1 11{9:3 11:2}}",
                      "instant 2\ninstant 4\n", "buffer_full=1 lost_state=2");
}

Test(perfetto_events, incremental_and_scaled_clocks)
{
    tc_expect_packets(
        "1{10:1 13:1 59{58:65 11{11:2}} 6{1{1:6 2:5000} 1{1:64 2:2 4:1000}"
        "  1{1:65 2:2 3:1 4:1000}}}"
        "1{8:1 10:1 11{9:3}} 1{8:2 10:1 60{1:9}} 1{8:7 58:6 10:1 11{9:3}}"
        "1{8:1 58:64 10:1 11{9:3}} 1{8:-1 10:1 11{9:3}} 1{8:1 58:65 10:2 11{9:3 11:2}}",
        "instant 6000\ninstant 7\ninstant 4000\ninstant 7000\n", "unknown_clock=1");
}

Test(perfetto_events, shared_clocks_go_by_the_snapshot_before)
{
    tc_expect_packets("1{6{1{1:3 2:10} 1{1:200 2:1}}} 1{6{1{1:6 2:110} 1{1:3 2:10}}}"
                      "1{6{1{1:6 2:1050} 1{1:3 2:50}}}"
                      "1{8:5 58:3 11{9:3 11:2}} 1{8:49 58:3 11{9:3 11:2}} 1{8:50 58:3 11{9:3 11:2}}"
                      "1{8:2 58:200 11{9:3 11:2}} 1{8:2 58:201 11{9:3 11:2}} 1{10:1 11{9:3 11:2}}",
                      "instant 105\ninstant 149\ninstant 1050\ninstant 111\n", "unknown_clock=2");
}

Test(perfetto_events, the_trace_clock_is_the_stated_one_or_that_of_the_first_event)
{
    tc_expect_packets("1{6{2:3 1{1:6 2:110} 1{1:3 2:10}}} 1{8:120 58:6 11{9:3 11:2}}",
                      "instant 20\n", "");
    tc_expect_packets("1{6{1{1:3 2:10} 1{1:1 2:7000000000}}} 1{8:12 58:3 11{9:3 11:2}}",
                      "clock ticks_per_second=1000000000 10 wall_time=7.000000000\ninstant 12\n",
                      "");
}

Test(perfetto_events, times_stay_in_range)
{
    tc_expect_packets("1{8:0x7fffffffffffffff 11{9:3 11:2}}", "instant time=6917529027.641081855\n",
                      "time_overflow=1");
}

Test(perfetto_events, annotations_of_each_type)
{
    tc_expect_packets(
        "1{8:1 10:1 12{3{1:1 2'b'} 29{1:1 2'v'}} 11{9:3 11:2 4{1:1 2:1} 4{10'u' 3:-1} 4{10'i' 4:-1}"
        " 4{10'd' 5~0.5} 4{10'p' 7:16} 4{10's' 6'x'} 4{10't' 17:1} 4{10'n'}}}",
        "instant 1 \"b\"=bool:true \"u\"=uint64:18446744073709551615 \"i\"=int64:-1 "
        "\"d\"=double:0.5 \"p\"=pointer:0x10 \"s\"=string:\"x\" \"t\"=string:\"v\" \"n\"=null\n",
        "");
}

static void expect_value(const char *annotation, const char *json, const char *findings)
{
    char fields[512];
    char dump[512] = "instant 1 \"a\"=json:\"";
    (void)snprintf(fields, sizeof fields, "1{8:1 11{9:3 11:2 4{10'a' %s}}}", annotation);
    char *to = dump + strlen(dump);
    for (; *json; *to++ = *json++) {
        if (*json == '"' || *json == '\\')
            *to++ = '\\';
    }
    memcpy(to, "\"\n", sizeof "\"\n");
    tc_expect_packets(fields, dump, findings);
}

Test(perfetto_events, nested_annotations_are_strict_json)
{
    expect_value("11{10'k\"' 12{4:1} 12{5~nan} 12{} 12{11{10'p' 7:255}}} 11{10's' 6<0aff>}",
                 "{\"k\\\"\":[1,\"NaN\",null,{\"p\":\"0xff\"}],\"s\":\"\\n\xef\xbf\xbd\"}",
                 "invalid_utf8=1");
    expect_value("8{1:1 2'x' 2'y' 3{1:2 4{5:-2} 4{7:1}} 3{1:1}}", "{\"x\":[-2,true],\"y\":{}}", "");
    expect_value("9' { \"x\" : [ 1, 2, ] } '", "{\"x\":[1,2]}", "");
    expect_value("12{9'[ 1 ]'} 12{9'1],[2'}", "[[1],\"1],[2\"]", "");
    tc_expect_packets("1{8:1 11{9:3 11:2 4{10'a' 9'null'} 4{10'b' 9'{'} 4{10'c' 9'7'}}}",
                      "instant 1 \"a\"=null \"b\"=string:\"{\" \"c\"=int64:7\n", "");
}

Test(perfetto_events, counters_keep_their_names_and_stay_apart)
{
    tc_expect_packets("1{60{1:3 5:1 2'heap size #7' 8{4:10 5:1}}} 1{60{1:4 5:2 2'load' 8{}}}"
                      "1{60{1:5 5:1 2'load' 8{}}}"
                      "1{8:1 10:1 11{9:4 11:3 30:2}} 1{8:2 10:1 11{9:4 11:3 30:-1}}"
                      "1{8:3 10:1 13:1 11{9:4 11:3 30:5}} 1{8:4 10:1 11{9:4 11:4 44~0.5}}"
                      "1{8:5 10:1 11{9:4 11:5 30:0}} 1{8:6 10:1 11{9:4 11:5}}",
                      "counter 1 name=\"heap\" id=7 \"size\"=int64:20\n"
                      "counter 2 name=\"heap\" id=7 \"size\"=int64:10\n"
                      "counter 3 name=\"heap\" id=7 \"size\"=int64:50\n"
                      "track track=2 parent=0 name=\"load\"\n"
                      "counter 4 name=\"load\" id=0 \"\"=double:0.5\n"
                      "counter 5 name=\"load\" id=2 \"\"=int64:0\n",
                      "lost_counter_value=1");
}

Test(perfetto_events, extra_counters_and_thread_times)
{
    tc_expect_packets(
        "1{10:1 13:1 59{11{11:2 31:3 31:4}}} 1{60{1:3 5:2 8{1:1 4:1000 5:1}}}"
        "1{60{1:4 5:2 8{1:2}}} 1{8:1 10:1 11{9:1 12:5 12:9}} 1{8:2 10:1 11{9:2 12:1}}",
        "track track=2 parent=0 name=\"thread_instruction_count\"\n"
        "counter 1 name=\"thread_instruction_count\" id=0 \"\"=int64:9\n"
        "begin 1 \"thread_time_ns\"=int64:5000\n"
        "end 2 \"thread_end_time_ns\"=int64:6000\n",
        "");
}

#define FLOW "category=\"flow\" name=\"flow\""

Test(perfetto_events, flows_lie_inside_their_slices)
{
    tc_expect_packets("1{8:1 11{9:1 11:2 48=1 47=2}} 1{8:2 11{9:3 11:2 23'i' 36<0304>}}"
                      "1{8:3 11{9:2 11:2 42:2}} 1{8:4 11{9:3 11:1 47=3}}",
                      "begin 1\nflow_step 1 " FLOW " id=2\nflow_end 1 " FLOW " id=1\n"
                      "begin 2 name=\"i\"\nflow_step 2 " FLOW " id=3\nflow_step 2 " FLOW " id=4\n"
                      "end 2\nflow_end 3 " FLOW
                      " id=2\nend 3\nasync_begin 4 id=1\nflow_step 4 " FLOW
                      " id=3 binds_span:1\nasync_end 4 id=1\n",
                      "");
}

Test(perfetto_events, a_track_under_a_thread_is_a_thread)
{
    tc_expect_packets("1{60{1:3 5:2 2'io'}} 1{8:1 11{9:1 11:3}}",
                      "track track=2 parent=0 name=\"io\" \"track\"=string:\"io\"\n"
                      "kernel_object type=thread id=" MADE_UP_2
                      " name=\"main (io)\" \"process\"=koid:10\n"
                      "begin 1 pid=10 tid=" MADE_UP_2 "\n",
                      "");
}

Test(perfetto_events, async_events_come_in_the_order_of_the_file)
{
    tc_expect_packets("1{60{1:3 5:1 2'a'}} 1{8:3 10:2 11{9:2 11:3}} 1{8:1 10:1 11{9:1 11:3 23'a'}}"
                      "1{8:4 10:2 11{9:2 11:3}} 1{8:2 10:1 11{9:1 11:3 22'c' 23'b'}}",
                      "track track=2 parent=0 name=\"a\" \"track\"=string:\"a\"\n"
                      "async_end 3 id=3\nasync_begin 1 name=\"a\" id=3\nasync_end 4 id=3\n"
                      "async_begin 2 category=\"c\" name=\"b\" id=3 \"track\"=string:\"a\"\n",
                      "");
}

Test(perfetto_events, events_wait_for_a_late_descriptor)
{
    tc_expect_packets("1{8:1 11{9:1 11:3 47=5}} 1{8:1 11{9:4 11:4 30:2}} 1{60{1:3 4{1:10 2:12}}}"
                      "1{8:1 11{9:2 11:3}} 1{60{1:4 5:1 2'n' 8{4:3}}}",
                      "kernel_object type=thread id=12 \"process\"=koid:10\n"
                      "begin 1 pid=10 tid=12\nflow_step 1 pid=10 tid=12 " FLOW " id=5\n"
                      "counter 1 name=\"n\" id=0 \"\"=int64:6\nend 1 pid=10 tid=12\n",
                      "");
    tc_expect_packets("1{8:1 11{9:1 11:3}}",
                      GLOBAL_TRACKS "kernel_object type=thread id=" MADE_UP_2
                                    " name=\"<track 3>\" \"process\"=koid:" MADE_UP_1 "\n"
                                    "begin 1 pid=" MADE_UP_1 " tid=" MADE_UP_2 "\n",
                      "unresolved=1");
}

Test(perfetto_events, a_loop_of_parents_is_a_global_track)
{
    tc_expect_packets("1{60{1:3 5:4}} 1{60{1:4 5:3}} 1{8:1 11{9:3 11:3}}",
                      GLOBAL_TRACKS "track track=2 parent=0 \"track\"=string:\"\"\n"
                                    "async_instant 1 pid=" MADE_UP_1 " tid=" MADE_UP_1 " id=3\n",
                      "unresolved=1");
}

Test(perfetto_events, legacy_events)
{
    tc_expect_packets(
        "1{10:1 44{1:10 2:11 5'main' 6:1 7:50}}"
        "1{10:1 11{1:1 2:2 23'x' 6{2:88 3:5 4:3 8:9 13:2}}}"
        "1{10:1 11{1:1 23'i' 6{2:73 14:1}}} 1{10:1 11{16:9 6{2:66 19:12}}}"
        "1{10:1 11{1:1 23'o' 6{2:79 6:255}}} 1{10:1 11{1:1 23'c' 4{10'v' 4:1} 6{2:67}}}"
        "1{10:1 11{1:0 23'process_name' 4{10'name' 6'new'} 6{2:77}}}"
        "1{10:1 11{1:1 22'c' 23's' 6{2:98 6:4}}} 1{10:1 11{1:1 22'c' 6{2:101 6:4}}}",
        "complete 2000 name=\"x\" end=0.000007000 \"thread_time_ns\"=int64:52000"
        " \"thread_end_time_ns\"=int64:55000\n"
        "flow_begin 2000 " FLOW " id=9\n"
        "instant 3000 name=\"i\" scope=global\n"
        "begin 9000 pid=10 tid=12\n"
        "instant 4000 name=\"o\" \"id\"=key:\"\\\"0xff\\\"\"\n"
        "counter 5000 name=\"c\" id=0 \"v\"=int64:1\n"
        "kernel_object type=process id=10 name=\"new\"\n"
        "async_begin 6000 category=\"c\" name=\"s\" id=4\n"
        "async_end 7000 category=\"c\" id=4\n",
        "");
}

Test(perfetto_events, logs_and_source_locations)
{
    tc_expect_packets("1{8:1 12{20{1:1 2'hi'} 4{1:1 2'a.c' 3'f' 4:7}} 11{9:3 11:2 23'log' 21{2:1}}}"
                      "1{8:2 11{9:3 11:2 23'warn' 21{1:1 2:1 3:5}}}",
                      "log 1 message=\"hi\"\n"
                      "instant 2 name=\"warn\" \"source\"=json:\"{\\\"file\\\":\\\"a.c\\\","
                      "\\\"function\\\":\\\"f\\\",\\\"line\\\":7}\" \"priority\"=uint64:5 "
                      "\"message\"=string:\"hi\"\n",
                      "");
}

Test(perfetto_events, call_stacks_are_innermost_first)
{
    tc_expect_packets("1{8:1 12{5{1:1 2'main'} 17{1:1 2'libc'} 19{1:1 7:1} 6{1:1 2:1}"
                      " 6{1:2 3:1 4:255} 7{1:1 2:1 2:2}} 66{2:10 3:11 4:1}}"
                      "1{8:2 135{1{2:10 3:11} 5{1{1'a'} 1{1'b'}}}} 1{8:3 11{9:3 11:2 56:1}}",
                      "backtrace 1 string:\"libc+0xff\",module=\"libc\" string:\"main\"\n"
                      "backtrace 2 string:\"b\" string:\"a\"\n"
                      "instant 3 \"frames\"=json:\"[\\\"libc+0xff\\\",\\\"main\\\"]\"\n",
                      "");
}

#define WEIGHTS(in, out) " \"incoming_weight\"=int32:" #in " \"outgoing_weight\"=int32:" #out "\n"

Test(perfetto_events, plain_scheduling)
{
    tc_expect_packets(
        "1{1{2{1:5 2:7 4{1'a' 2:7 3:120 4:2 5'swapper' 6:0 7:-1}}"
        " 2{1:6 2:8 20{1'a' 2:7 3:100 5:1}} 2{1:7 2:8 17{2:7}} 2{1:8 50{}} 1:3}}",
        "kernel_object type=thread id=7 name=\"a\"\n"
        "context_switch 5 tid=7 cpu=3 state=blocked next_tid=0 \"incoming_weight\"=int32:-1"
        " \"outgoing_weight\"=int32:120 \"linux_state\"=string:\"D\"\n"
        "wakeup 6 tid=7 cpu=3 \"weight\"=int32:100 \"waker\"=koid:8 \"target_cpu\"=uint32:1\n",
        "skipped_ftrace=2");
}

Test(perfetto_events, compact_scheduling)
{
    tc_expect_packets(
        "1{1{1:1 4{5'a' 5'b' 1<0a05> 2<0020> 3<0708> 4<0102> 6<0001>"
        " 7<0c> 8<08> 9<01> 10<03> 11<01>}}}"
        "1{1{1:1 4{5'a' 1<1401> 2<00> 3<07> 4<01> 6<00>}}}",
        "kernel_object type=thread id=7 name=\"a\"\n"
        "context_switch 10 tid=0 cpu=1 state=running next_tid=7" WEIGHTS(
            1, 0) "kernel_object type=thread id=8 name=\"b\"\n"
                  "context_switch 15 tid=7 cpu=1 state=dying next_tid=8" WEIGHTS(
                      2, 1) "wakeup 12 tid=8 cpu=1 \"weight\"=int32:3\n"
                            "context_switch 20 tid=8 cpu=1 state=running next_tid=7" WEIGHTS(1, 2),
        "bad_packet=1");
}

Test(perfetto_events, generic_kernel_scheduling)
{
    tc_expect_packets(
        "1{8:1 117{1:2 3:7 4:2}} 1{8:2 117{1:2 3:7 4:3 5:9}} 1{8:3 117{1:2 3:7 4:6 5:9}}",
        "wakeup 1 tid=7 cpu=2 \"weight\"=int32:0\n"
        "context_switch 2 tid=0 cpu=2 state=running next_tid=7" WEIGHTS(
            9, 0) "context_switch 3 tid=7 cpu=2 state=suspended next_tid=0" WEIGHTS(0, 9),
        "");
}

Test(perfetto_events, process_trees)
{
    tc_expect_packets("1{2{1{1:20 2:1 3'sh' 3'-c'} 2{1:21 2'pool' 3:20}}}",
                      "kernel_object type=process id=20 name=\"sh\"\n"
                      "kernel_object type=thread id=20 \"process\"=koid:20\n"
                      "kernel_object type=thread id=21 name=\"pool\" \"process\"=koid:20\n",
                      "");
}

Test(perfetto_events, other_packets_are_counted_by_kind)
{
    tc_expect_packets("1{37{}} 1{38{}} 1{40{}} 1{33{}} 1{95{}} 1{36'x'} 1{8:1 11{9:3 11:2 24{}}}",
                      "instant 1\n",
                      "skipped_profile=1 skipped_stats=2 skipped_service=1 skipped_packet=1 "
                      "skipped_field=1");
}
