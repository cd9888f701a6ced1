/* What the kernel's events become, from text and from protobuf. */
#include "parser/text/scan.h"
#include "tests/support/compressed.h"
#include "tests/support/packets.h"
#include "tests/support/probes.h"
#include "tests/support/shown.h"

/* A line of the thread 11 in the process 10, `us` microseconds in. That has one digit. */
#define LINE(us, event) " main-11 (10) [002] ...1 0.00000" #us ": " event "\n"
#define MARK(us, body) LINE(us, "tracing_mark_write: " body)
#define MAIN_THREAD                                                                                \
    "kernel_object type=thread id=11 \"process\"=koid:10\n"                                        \
    "kernel_object type=thread id=11 name=\"main\"\n"
#define ON_CPU " \"common_cpu\"=uint32:2\n"

static tc_outcome got;
static tc_buffer input;

static void free_all(void)
{
    tc_outcome_free(&got);
    tc_buffer_free(&input);
}

TestSuite(ftrace_events, .fini = free_all);

static const tc_buffer *load(const char *text)
{
    input.size = 0;
    cr_assert_eq(tc_append_text(&input, tc_text_of(text)), TC_OK);
    return &input;
}

static void expect_records(const char *text, const char *expected)
{
    const char *read = tc_read_packets(&got, load(text));
    cr_expect(strcmp(read, expected) == 0, "%s\nreads as\n%s", text, read);
}

static void expect_among_records(const char *text, const char *part)
{
    const char *read = tc_read_packets(&got, load(text));
    cr_expect(strstr(read, part), "%s\nreads as\n%s", text, read);
}

static void expect_slices(const char *text, const char *expected)
{
    tc_expect_trace_shows(load(text), (tc_trial){0}, TC_SHOWN_SLICES, expected);
}

Test(ftrace_events, a_threads_name_may_hold_anything)
{
    static const char *const lines[][2] = {
        {"a b-c [1]:-7 [003] 0.5: x: \n", "id=7 name=\"a b-c [1]:\"\n"},
        {"  f(1)-7     (-----) [003] d..2. 0.5: x: \n", "id=7 name=\"f(1)\"\n"},
        {"[9] 1: y-7 [003]d..2 0.5: x\n", "id=7 name=\"[9] 1: y\"\n"},
    };
    for (size_t i = 0; i < TC_COUNT_OF(lines); i++) {
        expect_among_records(lines[i][0], lines[i][1]);
        expect_among_records(lines[i][0],
                             "tid=7 category=\"ftrace\" name=\"x\" \"common_cpu\"=uint32:3");
    }
    expect_records("<...>-11 (10) [2] 0.000001: 0: E\n<11>-11 [2] 0.000002: 0: E\n",
                   "kernel_object type=thread id=11 \"process\"=koid:10\nend 1000\nend 2000\n");
}

Test(ftrace_events, times_are_exact_and_may_be_ticks)
{
    expect_among_records("a-1 [0] 683201.354908123: x\n", "time=683201.354908123 ");
    load("a-1 [0] 3000: x\n");
    tc_try_reading(&got, &input, (tc_trial){0});
    cr_expect_eq(tc_seen_at(&got, 1)->time, 3000);
    EXPECT_FOUND(&got, TC_FOUND_NO_TICK_RATE, 1, 1);
    tc_try_reading(&got, &input, (tc_trial){.tick_rate = 1000000});
    cr_expect_eq(tc_seen_at(&got, 1)->time, 3000000);
    cr_expect_eq(tc_count_all_findings(&got), 0);
    tc_try_reading(&got, load("a-1 [0] 99999999999.0: x\n"), (tc_trial){0});
    EXPECT_FOUND(&got, TC_FOUND_TIME_OVERFLOW, 1, 1);
}

Test(ftrace_events, markers_on_a_thread_and_counters)
{
    expect_records(MARK(1, "B|10|a|b") LINE(2, "0: I|10|tap")
                       LINE(3, "print:   tracing_mark_write: C|10|heap|-7") MARK(4, "C|99|load|1")
                           MARK(5, "E") MARK(6, "B|10|") MARK(7, "hello, world"),
                   MAIN_THREAD "begin 1000 name=\"a|b\"\n"
                               "instant 2000 name=\"tap\"\n"
                               "counter 3000 name=\"heap\" id=0 \"\"=int64:-7\n"
                               "counter 4000 pid=99 tid=99 name=\"load\" id=0 \"\"=int64:1\n"
                               "end 5000\n"
                               "begin 6000 name=\"[empty slice name]\"\n"
                               "instant 7000 category=\"ftrace\" name=\"hello, world\"" ON_CPU);
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

Test(ftrace_events, async_markers_pair_by_process_name_and_cookie)
{
    expect_slices(MARK(1, "S|10|a|1") MARK(2, "S|10|a|2") MARK(3, "S|10|b|1") MARK(4, "F|12|a|1")
                      MARK(5, "F|10|a|1") MARK(6, "H|10|a|2") MARK(7, "F|10|b|1")
                          MARK(8, "F|10|a|2"),
                  "a 1..5 async, a 2..8 async, b 3..7 async");
}

Test(ftrace_events, only_async_markers_on_a_named_track_nest)
{
    expect_slices(MARK(1, "G|10|t|a|1") MARK(2, "G|10|t|b|1") MARK(3, "H|10|t|1")
                      MARK(4, "H|10|t|a|1"),
                  "a 1..4 async, b 2..3 async");
    expect_slices(MARK(2, "S|10|a|1") MARK(1, "S|10|a|1") MARK(3, "F|10|a|1") MARK(4, "S|10|a|1")
                      MARK(5, "F|10|a|1"),
                  "a 1..3 async, a 4..5 async");
    tc_try_converting(&got, &input, (tc_trial){.to = "json", .sort_memory = 1});
    cr_expect_eq(got.findings[TC_FOUND_REPEATED_BEGIN].count, 1);
}

Test(ftrace_events, json_output_keeps_async_markers_in_their_process)
{
    const tc_selection late = {.begin = {true, true, 2000}};
    const tc_trial trials[] = {{.to = "json", .sort_memory = 1},
                               {.to = "json", .stream = true},
                               {.to = "json", .selection = &late, .sort_memory = 1}};
    load(MARK(1, "S|10|a|1") MARK(3, "N|10|t|b") MARK(4, "F|10|a|1") MARK(5, "G|10|t|open|1"));
    for (size_t i = 0; i < TC_COUNT_OF(trials); i++) {
        tc_try_converting(&got, &input, trials[i]);
        const char *json = (const char *)got.output.data;
        cr_expect(strstr(json, "\"id2\":{\"local\":") && !strstr(json, "\"id\":"), "%s", json);
    }
}

Test(ftrace_events, a_thread_gets_the_process_that_is_told_later)
{
    const tc_buffer *text = load("a-5 [0] 0.000001: 0: B|0|early\n"
                                 "a-5 [0] 0.000002: 0: E|4\n"
                                 "b-6 [0] 0.000003: 0: B|0|lone\n"
                                 "b-6 [0] 0.000004: 0: E\n"
                                 "<idle>-0 [1] 0.000005: 0: B|4|one\n"
                                 "<idle>-0 [2] 0.000006: 0: B|4|two\n"
                                 "<idle>-0 [1] 0.000007: 0: E\n"
                                 "<idle>-0 [2] 0.000008: 0: E\n");
    tc_expect_trace_shows(
        text, (tc_trial){0}, TC_SHOWN_SLICES,
        "early 1..2 depth 0, lone 3..4 depth 0, one 5..7 depth 0, two 6..8 depth 0");
    tc_expect_trace_shows(text, (tc_trial){0}, TC_SHOWN_OWNERS,
                          "early in /a, lone in unknown process/b, one in Kernel/swapper/1, "
                          "two in Kernel/swapper/2");
}

Test(ftrace_events, a_marker_from_a_pid_namespace_stays_on_its_thread)
{
    expect_records(MARK(1, "B|1|a") MARK(2, "E"), MAIN_THREAD "begin 1000 name=\"a\"\nend 2000\n");
}

Test(ftrace_events, trace_cmds_short_scheduling_means_the_same)
{
    static const char *const texts[] = {
        LINE(1, "sched_switch: prev_comm=main prev_pid=11 prev_prio=120 prev_state=D ==> "
                "next_comm=k/1:2 [x] next_pid=7 next_prio=-1")
            LINE(2, "sched_wakeup: comm=k/1:2 [x] pid=7 prio=9 success=1 target_cpu=001"),
        LINE(1, "sched_switch:     main:11 [120] D ==> k/1:2 [x]:7 [-1]")
            LINE(2, "sched_wakeup:     k/1:2 [x]:7 [9] success=1 CPU:001")};
    for (size_t i = 0; i < TC_COUNT_OF(texts); i++)
        expect_records(texts[i],
                       MAIN_THREAD "kernel_object type=thread id=7 name=\"k/1:2 [x]\"\n"
                                   "context_switch 1000 tid=11 cpu=2 state=blocked next_tid=7 "
                                   "\"incoming_weight\"=int32:-1 \"outgoing_weight\"=int32:120 "
                                   "\"linux_state\"=string:\"D\"\n"
                                   "wakeup 2000 tid=7 cpu=2 \"weight\"=int32:9 \"waker\"=koid:11 "
                                   "\"target_cpu\"=uint32:1\n");
}

Test(ftrace_events, a_cpu_state_is_of_the_cpu_that_it_names)
{
    expect_among_records(LINE(1, "cpu_frequency: state=1900800 cpu_id=4"),
                         "name=\"CPU 4 frequency\" id=0 \"kHz\"=uint64:1900800\n");
    expect_among_records(LINE(1, "cpu_idle: state=4294967295 cpu_id=5"),
                         "name=\"CPU 5 idle\" id=0 \"state\"=uint64:4294967295\n");
    const tc_buffer *text =
        load(LINE(1, "cpu_idle: state=2 cpu_id=5") LINE(2, "cpu_frequency: state=300 cpu_id=5"));
    tc_expect_trace_shows(text, (tc_trial){0}, TC_SHOWN_COUNTERS, "2 at 1, 300 at 2");
}

#define EXPECT_INSTANT(event, name, args)                                                          \
    expect_records(LINE(1, event),                                                                 \
                   MAIN_THREAD "instant 1000 category=\"ftrace\" name=\"" name "\"" args ON_CPU)

Test(ftrace_events, any_other_event_is_an_instant_with_its_fields)
{
    EXPECT_INSTANT("e: n=-3, load={24 19} mask=0010 none= url=a=b", "e",
                   " \"n\"=int64:-3 \"load\"=string:\"{24 19}\" \"mask\"=string:\"0010\""
                   " \"none\"=string:\"\" \"url\"=string:\"a=b\"");
    EXPECT_INSTANT("clock_set_rate: gpu clk state=1 state=2", "clock_set_rate",
                   " \"text\"=string:\"gpu clk\" \"state\"=string:\"1 state=2\"");
    EXPECT_INSTANT("sys_read(fd: 3)", "sys_read", " \"text\"=string:\"(fd: 3)\"");
    EXPECT_INSTANT("vfs_read <-ksys_read", "vfs_read", " \"text\"=string:\"<-ksys_read\"");
    EXPECT_INSTANT("cpu_idle: deep", "cpu_idle", " \"text\"=string:\"deep\"");
}

Test(ftrace_events, lost_events_are_reported)
{
    expect_records(
        "# entries-in-buffer/entries-written: 1/101   #P:4\n"
        "##### CPU 2 buffer started ####\n"
        "CPU:2 [LOST 40 EVENTS]\nCPU:1 [LOST EVENTS]\nCPU:0 [2 EVENTS DROPPED]\n" MARK(1, "E"),
        MAIN_THREAD "end 1000\n");
    EXPECT_FOUND(&got, TC_FOUND_DROPPED, 4, 1);
    cr_expect_eq(got.findings[TC_FOUND_DROPPED].amount, 142);
    cr_expect_eq(tc_count_all_findings(&got), 4);
    expect_among_records(MARK(1, "E") "##### CPU 2 buffer started ####\n", "end 1000");
    EXPECT_FOUND(&got, TC_FOUND_BUFFER_FULL, 1, 2);
}

Test(ftrace_events, protobuf_markers_pair_across_cpus)
{
    tc_append_proto(&input,
                    "1{1{1:0 2{1:4000 2:11 3{2'E\n'}} 2{1:5000 2:11 3{2'H|10|t|1\n'}}}}"
                    "1{1{1:1 2{1:1000 2:11 3{2'B|10|a\n'}} 2{1:2000 2:11 3{2'G|10|t|b|1'}}}}");
    tc_expect_trace_shows(&input, (tc_trial){0}, TC_SHOWN_SLICES, "a 1..4 depth 0, b 2..5 async");
}

Test(ftrace_events, protobuf_cpu_states_and_task_names)
{
    tc_append_proto(&input, "1{1{1:0 2{1:1 11{1:300 2:4}} 2{1:2 13{1:1 2:5}}"
                            " 2{1:3 235{1:7 2'new'}} 2{1:4 236{1:7 2'new' 3'renamed'}}}}");
    const char *read = tc_read_packets(&got, &input);
    cr_expect(strstr(read, "name=\"CPU 4 frequency\" id=0 \"kHz\"=uint64:300\n"), "%s", read);
    cr_expect(strstr(read, "name=\"CPU 5 idle\" id=0 \"state\"=uint64:1\n"
                           "kernel_object type=thread id=7 name=\"new\"\n"
                           "kernel_object type=thread id=7 name=\"renamed\"\n"),
              "%s", read);
    cr_expect_eq(tc_count_all_findings(&got), 0);
}

#define IN_JSON(lines) "{\"traceEvents\":[],\"systemTraceEvents\":\"" lines "\"}"
#define JSON_MARK(tid, ns, body) "a-" #tid " [0] 0.00000000" #ns ": tracing_mark_write: " body "\\n"

Test(ftrace_events, a_json_copy_keeps_marker_lines_and_clips_them_in_a_cut)
{
    load(IN_JSON(JSON_MARK(1, 1, "B|1|a") JSON_MARK(2, 2, "B|1|b") JSON_MARK(1, 2, "C|1|c|7")
                     JSON_MARK(2, 3, "E") JSON_MARK(3, 5, "text") JSON_MARK(1, 9, "E")));
    tc_try_converting(&got, &input, (tc_trial){.to = "json"});
    cr_expect_eq(tc_count_all_findings(&got), 0);
    cr_expect(strstr((const char *)got.output.data, JSON_MARK(3, 5, "text") JSON_MARK(1, 9, "E")));

    const tc_selection middle = {.begin = {true, true, 4}, .end = {true, true, 7}};
    tc_try_converting(&got, &input, (tc_trial){.to = "json", .selection = &middle});
    cr_expect(strstr((const char *)got.output.data,
                     ":\"" JSON_MARK(1, 4, "B|1|a") JSON_MARK(1, 4, "C|1|c|7")
                         JSON_MARK(3, 5, "text") JSON_MARK(1, 7, "E") "\""),
              "%s", got.output.data);

    load(IN_JSON(JSON_MARK(1, 1, "S|1|a|0") JSON_MARK(1, 5, "G|1|t|b|0") JSON_MARK(1, 8, "F|1|a|0")
                     JSON_MARK(1, 9, "H|1|t|0")));
    tc_try_converting(&got, &input, (tc_trial){.to = "json", .selection = &middle});
    cr_expect(strstr((const char *)got.output.data,
                     JSON_MARK(1, 4, "S|1|a|0") JSON_MARK(1, 5, "G|1|t|b|0")
                         JSON_MARK(1, 7, "F|1|a|0") JSON_MARK(1, 7, "H|1|t|0")),
              "%s", got.output.data);
}
