/* A cut of packets that can be read again leaves much out before sorting. One from a pipe does not,
 * and the two must agree. */
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/packets.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum {
    SEEDS = 150,
    PACKETS = 150,
    START = 10000
};

static tc_buffer trace;
static tc_outcome piped;
static tc_outcome thinned;
static uint64_t seed;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&piped);
    tc_outcome_free(&thinned);
}

TestSuite(packet_thinning, .fini = free_buffers);

static int below(int bound)
{
    return (int)tc_random_below(&seed, (uint64_t)bound);
}

static void cut_as_file(tc_trial trial)
{
    tc_bytes unread = tc_buffer_bytes(&trace);
    tc_try_streams(&thinned, tc_source_from_memory(&unread), tc_sink_to_buffer(&thinned.output),
                   trial);
    cr_assert_eq(thinned.status, TC_OK, "%s", thinned.error.message);
}

static bool cuts_alike(tc_selection selection)
{
    const tc_trial trial = {.to = "perfetto", .selection = &selection};
    tc_try_converting(&piped, &trace, trial);
    cut_as_file(trial);
    return tc_buffers_equal(&piped.output, &thinned.output) &&
           !tc_differing_finding(&piped, &thinned);
}

static tc_selection between(int64_t begin, int64_t end)
{
    return (tc_selection){.begin = {true, true, begin}, .end = {true, true, end}};
}

static void add_track_event(int time)
{
    static const char *const names[] = {"", "", "", "", "23'a'", "23'b'", "10:1"};
    const char *name = names[below(TC_COUNT_OF(names))];
    const int track = 2 + below(2);
    if (below(8) == 0)
        tc_append_proto(&trace, "1{10:1 8:%d 11{9:4 11:%d 30:%d}}", time, 5 + below(2), time);
    else if (below(12) == 0)
        tc_append_proto(&trace, "1{10:1 8:%d 11{11:%d 6{2:88 3:%d}}}", time, track, below(2));
    else
        tc_append_proto(&trace, "1{10:1 8:%d 11{9:%d 11:%d %s}}", time, 1 + below(5) / 2, track,
                        name);
}

static void add_ftrace_event(int time)
{
    const int tid = 1 + below(4);
    char details[96];
    switch (below(7)) {
    case 0:
        (void)snprintf(details, sizeof details, "4{1'p%d' 2:%d 4:%d 5'n' 6:%d 7:%d}", below(2), tid,
                       below(3), below(5), below(3));
        break;
    case 1:
        (void)snprintf(details, sizeof details, "20{1'w' 2:%d 5:%d}", 1 + below(4), below(2));
        break;
    case 2:
        (void)snprintf(details, sizeof details, "3{2'%c|5|m%d'}", "BE"[below(2)], time);
        break;
    case 3:
        (void)snprintf(details, sizeof details, "11{1:%d 2:%d}", time, below(2));
        break;
    case 4:
        (void)snprintf(details, sizeof details, "%d{1:%d 2:%d}", below(2) ? 235 : 240, tid, tid);
        break;
    default:
        (void)snprintf(details, sizeof details, "%d{1:%d}", 24 + below(2), time);
    }
    tc_append_proto(&trace, "1{1{1:%d 2{1:%d 2:%d %s}}}", below(2), time, tid, details);
}

/* Two switches and a waking, which take up to 2 ns. The bundle's offset gives them their time. */
static void add_compact_events(int time)
{
    tc_append_proto(
        &trace,
        "1{1{1:%d 6:0 7:%d 4{5'a' 5'b' 1<00%02x> 2<%02x%02x> 3<%02x%02x> 4<0102> 6<0001>"
        "7<%02x> 8<%02x> 9<01> 10<03> 11<01>}}}",
        below(3), time, below(3), below(3), below(3), below(5), below(5), below(3), 1 + below(4));
}

/* Returns the last time. */
static int make_random_trace(void)
{
    const int astray_in = (const int[]){0, 0, 100, 10}[below(4)];
    int time = START;
    trace.size = 0;
    tc_append_proto(&trace, TC_APP_TRACKS "1{60{1:3 5:1}} 1{60{1:5 8{}}} 1{60{1:6 8{5:1}}}"
                                          "1{10:1 13:1 12{2{1:1 2'a'}}}");
    for (int i = 0; i < PACKETS; i++) {
        time += below(3) * below(20);
        const int shown = astray_in && below(astray_in) == 0 ? time - below(300) : time;
        const int kind = below(6);
        (kind == 0 ? add_compact_events : kind < 3 ? add_ftrace_event : add_track_event)(shown);
        time += kind == 0 ? 2 : 0;
    }
    return time;
}

Test(packet_thinning, random_traces)
{
    for (int number = 0; number < SEEDS; number++) {
        seed = (uint64_t)number;
        const int begin = below(make_random_trace() - START);
        const int end = begin + 1 + below(100);
        cr_assert(cuts_alike(between(START + begin, START + end)), "seed %d", number);
        cr_assert(
            cuts_alike((tc_selection){.begin = {true, false, begin}, .end = {true, false, end}}),
            "seed %d", number);
    }
}

Test(packet_thinning, a_late_begin_inside_a_pair_takes_its_end)
{
    tc_append_proto(&trace, TC_APP_TRACKS "1{8:10 11{9:1 11:2 23'outer'}} 1{8:30 11{9:2 11:2}}"
                                          "1{8:20 11{9:1 11:2 23'late'}} 1{8:150 900''}");
    cr_expect(cuts_alike(between(100, 200)));
    cr_expect_not_null(strstr(tc_read_packets(&piped, &thinned.output), "outer"));
}

Test(packet_thinning, a_late_start_moves_the_window_back)
{
    tc_append_proto(&trace, TC_APP_TRACKS "1{8:500 11{9:3 11:2}} 1{8:550 11{9:3 11:2 23'inside'}}"
                                          "1{8:450 11{9:3 11:2}}");
    cr_expect(cuts_alike((tc_selection){.begin = {true, false, 100}, .end = {true, false, 101}}));
    cr_expect_not_null(strstr(tc_read_packets(&piped, &thinned.output), "inside"));
}

Test(packet_thinning, more_tracks_and_dead_threads_than_it_follows)
{
    for (int i = 1; i < 34000; i++)
        tc_append_proto(&trace, "1{8:%d 11{9:%d 11:%d}}", i, i % 1000 ? 2 : 1, i);
    for (int tid = 1; tid < 5000; tid++)
        tc_append_proto(&trace, "1{1{1:0 2{1:%d 4{2:%d 4:16 6:%d}} 2{1:%d 240{2:%d}}}}", tid, tid,
                        tid + 1, tid + 1, tid % 100 ? tid : 0);
    tc_append_proto(&trace, "1{8:50000 900''}");
    cr_expect(cuts_alike(between(40000, 60000)));
    cr_expect_lt(thinned.output.size, 10000);
}

Test(packet_thinning, a_tid_that_is_used_again_has_nothing_of_its_first_thread)
{
    static const char *const uses[] = {"2{1:9000 235{1:7}}", "2{1:9000 2:3 20{2:7}}",
                                       "2{1:8000 235{1:7}}"};
    for (size_t i = 0; i < TC_COUNT_OF(uses); i++) {
        trace.size = 0;
        for (int tid = 1; tid < 4200; tid++)
            tc_append_proto(&trace, "1{1{2{1:%d 4{2:%d 4:%d 5'%s' 6:%d 7:100}}}}", tid, tid,
                            tid != 7, tid == 6 ? "first" : "t", tid + 1);
        tc_append_proto(&trace, "1{1{2{1:8000 240{2:7}} %s}} 1{8:50000 900''}", uses[i]);
        cr_expect(cuts_alike(between(40000, 60000)), "%s", uses[i]);
        cr_expect_null(strstr(tc_read_packets(&piped, &thinned.output), "first"), "%s", uses[i]);
    }
}

Test(packet_thinning, faults_outside_the_window_are_found_as_by_checking)
{
    static const char *const faults[] = {"1{8:9 11{9:3 11:2 4<0a05>}}",
                                         "1{8:9 11{9:3 11:2 4{1:9}}}",
                                         "1{8:9 11{9:3 11:2 4{17:9}}}",
                                         "1{8:9 11{9:3 11:2 10:9}}",
                                         "1{8:9 11{9:3 11:2 3:9}}",
                                         "1{8:9 11{9:3 11:9}}",
                                         "1{8:9 11{9:3 11:2 4{11<0a05>}}}",
                                         "1{1{4{5'a' 1<0901> 2<00> 3<0707> 4<0101> 6<0000>}}}",
                                         "1{1{4{5'a' 1<09> 2<00> 3<07> 4<01> 6<01>}}}"};
    for (size_t i = 0; i < TC_COUNT_OF(faults); i++) {
        trace.size = 0;
        tc_append_proto(&trace, TC_APP_TRACKS "1{8:1 11{9:3 11:2}} %s 1{8:150 11{9:3 11:2}}",
                        faults[i]);
        cr_expect(cuts_alike(between(100, 200)));
        tc_try(&piped, tc_buffer_bytes(&trace), (tc_trial){0});
        cr_expect_eq(tc_count_findings(&piped, TC_DAMAGE) + tc_count_findings(&piped, TC_QUIRK), 1,
                     "%s", faults[i]);
        cr_expect_null(tc_differing_finding(&piped, &thinned), "%s", faults[i]);
    }
}

Test(packet_thinning, only_a_pipe_needs_temporary_space)
{
    tc_append_proto(&trace, TC_APP_TRACKS);
    for (int time = 0; time < 30000; time += 10) {
        tc_append_proto(&trace,
                        "1{8:%d 11{9:1 11:2}} 1{8:%d 11{9:2 11:2}} 1{8:%d 11{9:4 11:5 30:1}}", time,
                        time + 5, time);
        tc_append_proto(&trace, "1{1{1:0 2{1:%d 4{2:1 6:2}}}}", time);
    }
    const tc_selection selection = between(29000, 29100);
    const tc_trial trial = {.to = "perfetto", .selection = &selection, .sort_memory = 64 << 10};
    const size_t before = tc_bytes_written();
    cut_as_file(trial);
    cr_expect_eq(tc_bytes_written(), before);
    tc_try_converting(&piped, &trace, trial);
    cr_expect_gt(tc_bytes_written(), before);
    cr_expect(tc_buffers_equal(&piped.output, &thinned.output));
}
