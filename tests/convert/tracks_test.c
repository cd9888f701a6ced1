/* What tracks, threads and machines keep from one format to another. */
#include "tests/support/packets.h"
#include "tests/support/perfetto_text.h"
#include "tests/support/protobuf.h"

#include <criterion/criterion.h>
#include <stdio.h>

static tc_buffer trace;
static tc_outcome got;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
}

TestSuite(tracks, .fini = free_buffers);

/* The output is the next input. */
static void pass_through(const char *format)
{
    tc_try_converting(&got, &trace, (tc_trial){.to = format, .sort = !strcmp(format, "perfetto")});
    tc_buffer_swap(&trace, &got.output);
}

/* `part` has ' in place of ". */
static void expect_in(const char *format, const char *part)
{
    char text[256] = "";
    for (size_t i = 0; part[i]; i++)
        text[i] = part[i] == '\'' ? '"' : part[i];
    tc_try_converting(&got, &trace, (tc_trial){.to = format, .repair = true});
    cr_expect(strstr((const char *)got.output.data, text), "no %s in\n%s", text, got.output.data);
}

static void expect_perfetto(const char *names, const char *events)
{
    static tc_perfetto_text shown;
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .sort = true});
    tc_show_perfetto(&got.output, &shown);
    cr_expect_str_eq(shown.names.chars, names, "got:\n%s", shown.names.chars);
    cr_expect_str_eq(shown.events.chars, events, "got:\n%s", shown.events.chars);
}

Test(tracks, a_tree_stays_a_tree_or_becomes_paths)
{
    tc_append_proto(&trace,
                    "1{60{1:1 2'Disk' 11:3}} 1{60{1:2 5:1 2'Reads' 12:4}} 1{60{1:3 5:1 2'Reads'}}"
                    "1{60{1:4 5:1 2'Cache' 8{3:3}}} 1{8:1 11{9:1 11:2 23'a'}} 1{8:2 11{9:2 11:2}}"
                    "1{8:3 11{9:3 11:3 23'b'}} 1{8:4 11{9:4 11:4 30:7}}");
    for (int round = 0; round < 2; round++) {
        expect_perfetto("",
                        "1 [/Disk/Reads] begin a\n2 [/Disk/Reads] end\n3 [/Disk/Reads] instant b\n"
                        "4 [/Disk/Cache] counter 7\n");
        expect_in("json", "'args':{'track':'Disk / Reads'}");
        expect_in("json", "'process_name','args':{'name':'Disk / Reads'}");
        expect_in("json", "'name':'Disk / Cache (bytes)'");
        pass_through("perfetto");
    }
}

Test(tracks, a_tree_under_a_thread_has_no_made_up_thread_in_perfetto)
{
    tc_append_proto(&trace, TC_APP_TRACKS
                    "1{60{1:3 5:2 2'A'}} 1{60{1:4 5:3 2'B'}} 1{8:1 11{9:3 11:4 23'x'}}");
    expect_perfetto("10/11 'main' ''\n10 'app' ''\n", "1 [10/11/A/B] instant x\n");
    expect_in("json", "'name':'main (A / B)'");
}

Test(tracks, tracks_past_the_limit_are_flattened_and_counted)
{
    tc_append_proto(&trace, TC_APP_TRACKS);
    for (int i = 3; i < 3 + 65537; i++)
        tc_append_proto(&trace, "1{60{1:%d 5:1 2'%d'}} 1{8:1 11{9:3 11:%d}}", i, i, i);
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .sort = true});
    cr_expect_eq(got.findings[TC_FOUND_FLATTENED_TRACK].count, 1);
}

static void append_json(const char *text)
{
    for (; *text; text++)
        cr_assert_eq(tc_buffer_append(&trace, *text == '\'' ? "\"" : text, 1), TC_OK);
}

Test(tracks, order_and_labels_survive_perfetto)
{
    append_json("[{'ph':'M','pid':1,'tid':2,'name':'thread_sort_index','args':{'sort_index':-3}},"
                "{'ph':'M','pid':1,'name':'process_sort_index','args':{'sort_index':8}},"
                "{'ph':'M','pid':1,'name':'process_labels','args':{'labels':'GPU 0'}}]");
    pass_through("perfetto");
    cr_expect_eq(tc_count_findings(&got, TC_LOSS), 0);
    expect_in("json", "'tid':2,'name':'thread_sort_index','args':{'sort_index':-3}");
    expect_in("json", "'pid':1,'name':'process_sort_index','args':{'sort_index':8}");
    expect_in("json", "'pid':1,'name':'process_labels','args':{'labels':'GPU 0'}");
    cr_expect_eq(tc_count_findings(&got, TC_LOSS), 0);
}

Test(tracks, cpu_time_survives_fxt_and_perfetto_and_is_no_series)
{
    append_json("[{'ph':'B','pid':1,'tid':2,'ts':1,'tts':0.1,'name':'a'},"
                "{'ph':'E','pid':1,'tid':2,'ts':2,'tts':0.4},"
                "{'ph':'C','pid':1,'tid':2,'ts':3,'tts':1,'name':'c','args':{'v':4}}]");
    pass_through("fxt");
    expect_in("json", "'name':'c','args':{'v':4}}");
    pass_through("perfetto");
    expect_in("json", "'tts':0.100");
    expect_in("json", "'tts':0.400");
}

Test(tracks, samples_count_themselves)
{
    append_json("{'traceEvents':[],'samples':[{'ts':1,'pid':1,'tid':2}]}");
    pass_through("perfetto");
    static const uint8_t count_and_mode[] = {6 << 3, 1, 5 << 3, 2};
    tc_bytes sample = {0};
    tc_bytes unread = tc_buffer_bytes(&trace);
    for (tc_proto_field packet; !sample.data && tc_proto_next(&unread, &packet);)
        sample = tc_proto_get(packet.content, 66).content;
    cr_assert(sample.data && sample.size >= 4);
    cr_expect_arr_eq(sample.data + sample.size - 4, count_and_mode, 4);
}

Test(tracks, states_and_targets_survive_every_format)
{
    static const char *const states[] = {"R", "R+", "S", "D", "D|K", "I", "P", "t", "x"};
    for (size_t i = 0; i < TC_COUNT_OF(states); i++) {
        char part[32];
        (void)snprintf(part, sizeof part, " prev_state=%s ==> ", states[i]);
        trace.size = 0;
        append_json("{'traceEvents':[],'systemTraceEvents':'"
                    "a-5 [0] 1.0: tracing_mark_write: trace_event_clock_sync: parent_ts=3.0\\n"
                    "a-5 [0] 1.5: sched_waking: comm=b pid=6 prio=1 target_cpu=2\\n"
                    "a-5 [0] 2.0: sched_switch: prev_comm=a prev_pid=5 prev_prio=1");
        append_json(part);
        append_json("next_comm=b next_pid=6 next_prio=1'}");
        pass_through("fxt");
        pass_through("perfetto");
        pass_through("json");
        expect_in("json", part);
        expect_in("json", "[0] 3.500000000: sched_waking: comm=b pid=6 prio=1 target_cpu=2");
        cr_expect_eq(tc_count_findings(&got, TC_LOSS), 0);
    }
}

Test(tracks, the_kernel_s_version_tells_parked_from_exiting)
{
    tc_append_proto(&trace, "1{1{2{1:5 4{2:7 4:64}}}} 1{45{1{3'5.10.1'}}} 1{1{2{1:6 4{4:64}}}}");
    expect_in("json", "prev_pid=7 prev_prio=0 prev_state=x");
    expect_in("json", "prev_pid=0 prev_prio=0 prev_state=P");
}

Test(tracks, machines_keep_their_threads_tracks_and_cpus_apart)
{
    tc_append_proto(&trace, "1{60{1:1 4{1:3 2:3 5'h'}}} 1{98:9 60{1:1 4{1:3 2:3 5'g'}}}"
                            "1{8:1 11{9:3 11:1 23'a'}} 1{98:9 8:2 11{9:3 11:1 23'b'}}"
                            "1{1{2{1:3 4{6:3}}}} 1{98:9 1{2{1:4 4{6:3}}}}");
    expect_in("json", "'pid':3,'tid':3,'ts':0.001");
    expect_in("json", "'pid':2147483647,'tid':2147483647,'ts':0.002");
    expect_in("json", "'name':'g','original_tid':3");
    expect_in("json", "[512] 0.000000004");
}

Test(tracks, a_namespace_s_ids_become_the_outer_ones)
{
    tc_append_proto(
        &trace,
        "1{2{1{1:50 6:1} 2{1:51 3:50 4:2}}} 1{79:50 60{1:1 4{1:1 2:2}}} 1{8:1 11{9:3 11:1}}");
    expect_in("json", "'pid':50,'tid':51,'ts':0.001");
}

Test(tracks, a_second_uuid_is_another_process_or_thread)
{
    tc_append_proto(&trace, TC_APP_TRACKS TC_APP_TRACKS
                    "1{60{1:3 4{1:10 2:11}}} 1{60{1:5 5:4 4{1:10 2:11}}}"
                    "1{60{1:4 3{1:10 6'later'}}} 1{8:1 11{9:3 11:3}} 1{8:2 11{9:3 11:5}}");
    expect_in("json", "'pid':10,'tid':2147483647,'ts':0.001");
    expect_in("json", "'pid':2147483647,'tid':11,'ts':0.002");
    expect_in("json", "'name':'later','original_pid':10");
}

Test(tracks, each_sequence_has_its_own_total)
{
    tc_expect_packets(
        "1{8:1 10:1 11{9:4 11:3 30:4}} 1{60{1:3 5:1 2'n' 8{5:1}}}"
        "1{8:2 10:2 11{9:4 11:3 30:1}} 1{8:3 10:1 11{9:4 11:3 30:4}}",
        "counter 1 name=\"n\" id=0 \"\"=int64:4\ncounter 2 name=\"n\" id=0 \"\"=int64:1\n"
        "counter 3 name=\"n\" id=0 \"\"=int64:8\n",
        "");
}

Test(tracks, a_snapshot_may_follow_its_events)
{
    tc_expect_packets("1{8:1 11{9:3 11:2}} 1{8:7 58:3 11{9:3 11:2}} 1{8:2 11{9:3 11:2}} 1{6{1{1:3 "
                      "2:5} 1{1:6 2:105}}}",
                      "instant 1\ninstant 107\ninstant 2\n", "");
}

Test(tracks, other_kernels_list_and_rename_their_threads)
{
    tc_expect_packets("1{122{1{1:4 3'srv'} 2{1:5 2:4 3'w' 4:1}}} 1{120{1:5 2'v'}}",
                      "kernel_object type=process id=4 name=\"srv\"\n"
                      "kernel_object type=thread id=5 name=\"w\" \"process\"=koid:4\n"
                      "kernel_object type=thread id=5 name=\"v\"\n",
                      "");
}

Test(tracks, viztracer_s_anchor_is_read)
{
    append_json("{'traceEvents':[],'viztracer_metadata':{'baseTimeNanoseconds':70}}");
    expect_in("json", "],\n'baseTimeNanoseconds':70");
}
