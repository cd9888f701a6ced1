/* Android's and Chrome's own packets and fields. Field numbers are those of Perfetto's protos. */
#include "tests/support/packets.h"
#include "tests/support/protobuf.h"

#include <criterion/criterion.h>
#include <string.h>

static tc_buffer trace;
static tc_outcome got;
static tc_outcome again;

static void start_trace(void)
{
    tc_append_proto(&trace, TC_APP_TRACKS);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
    tc_outcome_free(&again);
}

TestSuite(perfetto_system, .init = start_trace, .fini = free_buffers);

static void expect_parts(const char *text, const char *const *parts)
{
    for (; *parts; parts++)
        cr_expect(strstr(text, *parts), "no %s in\n%s", *parts, text);
}

#define EXPECT_PARTS(text, ...) expect_parts(text, (const char *const[]){__VA_ARGS__, NULL})

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *as_json(const tc_buffer *input)
{
    tc_try_converting(&got, input, (tc_trial){.to = "json"});
    return (const char *)got.output.data;
}

Test(perfetto_system, memory_of_processes_is_in_bytes)
{
    tc_expect_packets(
        "1{8:5 9{1{1:10 3:2 10:-900 12:1} 1{1:20 17:0x7fffffffffffffff 15{}} 2:6}}",
        "counter 5 name=\"mem.rss\" id=0 \"\"=int64:2048\n"
        "counter 5 name=\"oom_score_adj\" id=0 \"\"=int64:-900\n"
        "counter 5 pid=20 tid=20 name=\"mem.smaps.pss\" id=0 \"\"=double:9.44473296573929e+21\n",
        "skipped_stats=1");
}

Test(perfetto_system, counters_of_the_system_have_the_names_of_linux)
{
    tc_append_proto(&trace,
                    "1{8:5 7{1{1:2 2:3} 1{1:9 2:1} 2{1:1 2:7} 3{1:2 5:40} 4:9 14{1:5 2:8} 9:6"
                    " 1{1:9999 2:1} 13{}}}");
    EXPECT_PARTS(tc_read_packets(&got, &trace), "\"MemFree\" id=0 \"\"=int64:3072",
                 "\"Active(anon)\" id=0 \"\"=int64:1024", "\"nr_free_pages\" id=0 \"\"=int64:7",
                 "\"CPU 2 cpu.times.idle_ns\" id=0 \"\"=int64:40",
                 "\"num_forks\" id=0 \"\"=int64:9", "\"psi.mem.some\" id=0 \"\"=int64:8");
    cr_expect_eq(got.findings[TC_FOUND_SKIPPED_STATS].count, 2);
}

#define LOGS                                                                                       \
    "1{6{1{1:6 2:100} 1{1:1 2:7000000000}}}"                                                       \
    "1{39{1{2:10 3:11 5:7000000005 6'Zygote' 7:6 8'failed'}"                                       \
    "     1{2:10 3:11 5:7000000009 6'am_pss' 9{1'n' 2:-3} 9{1's' 4'x'} 9<0a01661d0000c03f>}}}"

Test(perfetto_system, logs_keep_their_tags_and_priorities)
{
    tc_append_proto(&trace, LOGS);
    static const char *const formats[] = {"perfetto", "json"};
    for (size_t i = 0; i < TC_COUNT_OF(formats); i++) {
        tc_try_converting(&again, &trace, (tc_trial){.to = formats[i], .sort = true});
        EXPECT_PARTS(tc_read_packets(&got, &again.output),
                     "instant 105 name=\"log\" \"tag\"=string:\"Zygote\" \"priority\"=",
                     "int64:6 \"message\"=string:\"failed\"\n",
                     "instant 109 name=\"log\" \"tag\"=string:\"am_pss\" \"message\"=string:\"n=-3 "
                     "s=\\\"x\\\" f=1.5\"\n");
    }
}

Test(perfetto_system, the_log_of_the_kernel_is_in_its_process)
{
    tc_append_proto(&trace, "1{39{1{2:0 3:0 5:7 6'init' 8'up'}}}");
    EXPECT_PARTS(as_json(&trace), "\"name\":\"Kernel\"", "\"message\":\"up\"");
    cr_expect_eq(got.findings[TC_FOUND_RENUMBERED].count, 0);
}

Test(perfetto_system, logs_are_logs_to_perfetto)
{
    tc_append_proto(&trace, LOGS);
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .sort = true});
    size_t count = 0;
    tc_bytes unread = tc_buffer_bytes(&got.output);
    for (tc_proto_field packet; tc_proto_next(&unread, &packet);) {
        const tc_bytes log = tc_proto_get(tc_proto_get(packet.content, 11).content, 21).content;
        if (log.data)
            cr_expect_eq(tc_proto_get(log, 3).value, count++ == 0 ? 6 : 0);
    }
    cr_expect_eq(count, 2);
}

#define DISPLAY_FRAME "1{8:3000 76{2{1:1 2:50 3:20 4:1 7:1}}} 1{8:4000 76{5{1:1}}}"
#define SURFACE_FRAME                                                                              \
    "1{8:1000 76{4{1:2 2:40 3:50 4:10 5'top' 6:2 7:0 9:192 11:1}}} 1{8:3500 76{5{1:2}}}"

Test(perfetto_system, frames_are_spans_with_their_jank)
{
    tc_append_proto(&trace, DISPLAY_FRAME SURFACE_FRAME);
    EXPECT_PARTS(as_json(&trace), "\"name\":\"40\"", "\"name\":\"50\"",
                 "\"Surface frame token\":40,\"Display frame token\":50,\"Layer name\":\"top\","
                 "\"Present type\":\"Late Present\",\"On time finish\":0,"
                 "\"Jank type\":\"App Deadline Missed, Buffer Stuffing\",\"Is Buffer?\":\"Yes\","
                 "\"Jank severity type\":\"Unknown\",\"Jank tag\":\"Self Jank\",\"track\":\"Actual "
                 "Timeline\"",
                 "\"Jank type\":\"None\",\"Jank severity type\":\"None\",\"Jank tag\":\"No Jank\"");
    cr_expect_eq(count_of((const char *)got.output.data, "\"ph\":\"e\""), 2);
    cr_expect_eq(got.findings[TC_FOUND_LOST_FRAME_ARROW].count, 1);
}

Test(perfetto_system, a_layer_points_at_its_display_frame_in_either_order)
{
    static const char *const orders[] = {DISPLAY_FRAME SURFACE_FRAME, SURFACE_FRAME DISPLAY_FRAME};
    for (size_t i = 0; i < TC_COUNT_OF(orders); i++) {
        trace.size = 0;
        tc_append_proto(&trace, TC_APP_TRACKS "%s", orders[i]);
        tc_try_converting(&again, &trace, (tc_trial){.to = "perfetto", .sort = true});
        const char *read = tc_read_packets(&got, &again.output);
        EXPECT_PARTS(read, "flow_step 1000", "flow_end 3000");
        cr_expect_eq(count_of(read, "flow_"), 2);
    }
}

Test(perfetto_system, layers_share_an_expected_frame_and_a_late_end_finds_its_own)
{
    enum {
        OTHERS = 300
    };
    tc_append_proto(&trace, "1{8:1 76{3{1:1 2:7 3:8 4:10 5'a'}}} 1{8:1 76{3{1:2 2:7 3:8 4:10 "
                            "5'b'}}} 1{8:9 76{5{1:2}}}");
    for (int i = 10; i < 10 + OTHERS; i++)
        tc_append_proto(&trace, "1{8:2 76{1{1:%d 2:%d 3:20}}} 1{8:3 76{5{1:%d}}}", i, i, i);
    tc_append_proto(&trace, "1{8:9 76{5{1:1}}} 1{8:9 76{5{}}}");
    const char *json = as_json(&trace);
    cr_expect_eq(count_of(json, "\"ph\":\"b\""), 1 + OTHERS);
    cr_expect_eq(count_of(json, "\"ph\":\"e\""), 1 + OTHERS);
    cr_expect_eq(got.findings[TC_FOUND_LOST_END].count, 0);
    cr_expect_eq(got.findings[TC_FOUND_BAD_PACKET].count, 1);
}

Test(perfetto_system, typed_fields_of_chrome_are_arguments_by_name)
{
    tc_append_proto(
        &trace, "1{8:1 10:1 12{25{1:4 2'Tabs'} 4{1:1 2'f.cc' 3'run'}} 11{9:3 11:2 27{1:2 2:5 2:6}"
                " 28{4:4 3:-2} 29{4{1:4 2:9} 5:1 4{1:99}} 35{2:1} 49{1<0102>} 1040{1:5 2:1} "
                "1032{6~2.5 3'a' 3'b'} 38{4:1}}}");
    EXPECT_PARTS(as_json(&trace),
                 "\"chrome_legacy_ipc\":{\"message_class\":\"CLASS_FRAME\",\"message_line\":6}",
                 "\"chrome_histogram_sample\":{\"name\":\"Tabs\",\"sample\":-2}",
                 "{\"component_info\":[{\"component_type\":\"COMPONENT_INPUT_EVENT_LATENCY_"
                 "ORIGINAL\",\"time_us\":9},{\"component_type\":99}],\"is_coalesced\":true}",
                 "{\"io_handler_location\":{\"file\":\"f.cc\",\"function\":\"run\"}}",
                 "{\"pid\":[1,2]}",
                 "\"sequence_manager_task\":{\"priority\":\"NORMAL_PRIORITY\",\"queue_name\":"
                 "\"DEFAULT_TQ\"}",
                 "{\"vsync_interval_ms\":2.5,\"high_latency_stage\":[\"a\",\"b\"]}");
    cr_expect_eq(got.findings[TC_FOUND_SKIPPED_FIELD].count, 1);
}

#define SANDBOXED                                                                                  \
    "1{79:500 10:5 60{1:5 4{1:1 2:2}}} 1{79:600 10:6 60{1:6 4{1:1 2:2}}}"                          \
    "1{8:1 10:5 11{9:3 11:5}} 1{8:2 10:6 11{9:3 11:6}}"
#define TREES "1{2{1{1:500 6:1} 2{1:501 3:500 4:2}}} 1{2{1{1:600 6:1} 2{1:601 3:600 4:2}}}"

Test(perfetto_system, namespaces_are_resolved_by_a_tree_before_or_after)
{
    static const char *const orders[] = {TREES SANDBOXED, SANDBOXED TREES};
    for (size_t i = 0; i < TC_COUNT_OF(orders); i++) {
        trace.size = 0;
        tc_append_proto(&trace, "%s", orders[i]);
        EXPECT_PARTS(tc_read_packets(&got, &trace), "instant 1 pid=500 tid=501\n",
                     "instant 2 pid=600 tid=601\n");
    }
}
