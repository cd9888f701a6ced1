/* Perfetto to Perfetto: the packets of a copy, of a cut and of pieces. */
#include "tests/support/compressed.h"
#include "tests/support/packets.h"

#include <criterion/criterion.h>
#include <stdio.h>

/* What an added end has after its payload. */
#define SPARE " 10:1048576"

static tc_buffer trace;
static tc_buffer wanted;
static tc_outcome got;
static tc_outcome other;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_buffer_free(&wanted);
    tc_outcome_free(&got);
    tc_outcome_free(&other);
}

TestSuite(packets, .fini = free_buffers);

static tc_selection between(int64_t begin, int64_t end)
{
    return (tc_selection){.begin = {true, true, begin}, .end = {true, true, end}};
}

static void expect_output(const char *fields)
{
    wanted.size = 0;
    tc_append_proto(&wanted, "%s", fields);
    char hex[1024] = "";
    for (size_t i = 0; i < got.output.size && 2 * i + 2 < sizeof hex; i++)
        (void)snprintf(hex + 2 * i, 3, "%02x", got.output.data[i]);
    cr_expect(tc_buffers_equal(&got.output, &wanted), "wanted %s\ngot %s", fields, hex);
}

/* The cut is from 100 to 200. */
static void expect_cut(const char *input, const char *output)
{
    const tc_selection selection = between(100, 200);
    trace.size = 0;
    tc_append_proto(&trace, "%s", input);
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .selection = &selection});
    expect_output(output);
}

Test(packets, a_copy_has_every_packet_and_loses_nothing)
{
    tc_append_proto(&trace, TC_APP_TRACKS "1{8:9 11{9:3 11:2 999'x'}} 1{8:1 900{1:2}} 1{901'?'}");
    tc_append_proto(&wanted, "1{8:5 11{9:3 11:2}}");
    tc_append_packed(&trace, 50, &wanted);
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto"});
    cr_expect(tc_buffers_equal(&got.output, &trace));
    for (unsigned severity = TC_DAMAGE; severity <= TC_REMARK; severity++)
        cr_expect_eq(tc_count_findings(&got, (tc_severity)severity), 0);

    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .repair = true});
    cr_expect_gt(tc_count_findings(&got, TC_LOSS), 0);
    const tc_selection filter = {.no_args = true};
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .selection = &filter});
    cr_expect_gt(tc_count_findings(&got, TC_LOSS), 0);
}

Test(packets, damage_is_left_out_and_reported_as_by_checking)
{
    const tc_selection selection = between(0, 9);
    tc_append_proto(&trace, "1{60{1:1}} 1{60{1:2}}");
    cr_assert_eq(tc_buffer_append(&trace, "\xff\xff\xff", 3), TC_OK);
    tc_append_proto(&trace, "1{8:1 11{9:3 11:2}} 1{8:2 11{9:3 11:2}} 1{8:3 11{9:3 11:2}}");
    trace.size--;
    tc_try(&other, tc_buffer_bytes(&trace), (tc_trial){0});
    cr_expect_eq(tc_count_findings(&other, TC_DAMAGE), 2);
    for (int cuts = 0; cuts < 2; cuts++) {
        tc_try_converting(&got, &trace,
                          (tc_trial){.to = "perfetto", .selection = cuts ? &selection : NULL});
        expect_output("1{60{1:1}} 1{60{1:2}} 1{8:1 11{9:3 11:2}} 1{8:2 11{9:3 11:2}}");
        cr_expect_null(tc_differing_finding(&got, &other));
    }
}

Test(packets, unknown_ones_are_cut_by_their_time_or_else_kept)
{
    expect_cut("1{10:1 33{1:1}} 1{8:99 900'a'} 1{8:199 900'b'} 1{901'c'} 1{8:100 900'd'}"
               "1{8:200 900'e'} 1{8:300 2{1{1:7}}} 1{8:150 69{4:1}} 1{8:5 69{2:1}}",
               "1{10:1 33{1:1}} 1{8:199 900'b'} 1{901'c'} 1{8:100 900'd'} 1{8:300 2{1{1:7}}}"
               "1{8:5 69{2:1}}");
}

Test(packets, slices_are_clipped_and_an_end_on_the_edge_belongs_before_it)
{
    expect_cut("1{10:1 8:10 11{9:1 11:2 23'a'}} 1{10:1 8:20 11{9:1 11:3 23'b'}}"
               "1{10:1 8:100 11{9:3 11:2}} 1{10:1 8:100 11{9:2 11:3}} 1{10:1 8:150 11{9:1 11:3}}"
               "1{10:1 8:200 11{9:3 11:2}} 1{10:1 8:200 11{9:2 11:3}} 1{10:1 8:250 11{9:2 11:2}}",
               "1{8:100 58:6 10:1 11{9:1 11:2 23'a'}} 1{10:1 8:100 11{9:3 11:2}}"
               "1{10:1 8:150 11{9:1 11:3}} 1{10:1 8:200 11{9:2 11:3}}"
               "1{8:200 58:6 11{11:2 9:2}" SPARE "}");
    /* The trace ends first. */
    expect_cut("1{10:1 8:150 11{9:1 11:2}}", "1{10:1 8:150 11{9:1 11:2}}");
}

Test(packets, a_child_that_was_written_first_follows_its_parent_with_its_own_names)
{
    expect_cut("1{10:1 13:3 12{2{1:1 2'child'}} 8:20 11{9:1 11:2 10:1}}"
               "1{10:1 13:3 12{2{1:1 2'parent'}} 8:10 11{9:1 11:2 10:1}} 1{10:1 8:150 900''}",
               "1{8:100 58:6 10:1 13:3 12{2{1:1 2'parent'}} 11{9:1 11:2 10:1}}"
               "1{13:1 12{2{1:1 2'child'}}" SPARE "} 1{8:100 58:6 11{9:1 11:2 10:1}" SPARE "}"
               "1{10:1 8:150 900''}");
}

Test(packets, only_the_state_since_the_last_clearing_is_kept)
{
    expect_cut("1{10:1 13:1 12{2{1:1 2'old'}}} 1{10:1 13:1 59{11{11:2}}}"
               "1{10:1 8:50 12{2{1:1 2'a'}} 11{9:3 10:1}} 1{10:1 8:150 13:2 11{9:3 10:1}}"
               "1{10:1 8:250 12{2{1:2 2'b'}} 11{9:3 10:2}}",
               "1{13:1 59{11{11:2}} 10:1} 1{12{2{1:1 2'a'}} 10:1} 1{10:1 8:150 13:2 11{9:3 10:1}}");
}

#define DELTA_CLOCK "59{58:64} 6{1{1:6 2:0} 1{1:64 2:0 3:1}}"

Test(packets, deltas_of_time_and_of_counters_take_in_those_left_out)
{
    expect_cut("1{10:1 13:1 " DELTA_CLOCK "} 1{10:1 8:1 60{1:5 8{5:1}}}"
               "1{10:1 8:9 11{9:4 11:5 30:1}} 1{10:1 8:40 11{9:3 11:2 31:5 12:2}}"
               "1{10:1 8:70 11{9:4 11:5 30:4}} 1{10:1 8:5 11{9:3 11:2 31:5 12:8}}",
               "1{10:1 60{1:5 8{5:1}}} 1{13:1 " DELTA_CLOCK " 10:1}"
               "1{8:100 58:6 10:1 11{9:4 11:5 30:3}} 1{10:1 8:120 11{9:4 11:5 30:4}}"
               "1{10:1 8:5 11{9:3 11:2 31:5 12:8}}");
    expect_cut(
        "1{10:1 60{1:5 8{5:1}}} 1{10:1 8:1 11{9:4 11:5 44~0.5}} 1{10:1 8:2 11{9:4 11:5 44~1}}"
        "1{10:1 8:150 11{9:4 11:5 44~0.1}}",
        "1{10:1 60{1:5 8{5:1}}} 1{8:100 58:6 10:1 11{9:4 11:5 44~1.5}}"
        "1{10:1 8:150 11{9:4 11:5 44~0.1}}");
}

Test(packets, a_value_that_comes_with_an_end_on_the_edge_carries_in)
{
    expect_cut("1{10:1 8:10 11{9:1 11:2}} 1{10:1 8:100 11{9:2 11:2 31:5 12:7}} 1{8:150 900''}",
               "1{8:100 58:6 10:1 11{9:4 11:5 30:7}} 1{8:150 900''}");
}

Test(packets, a_clock_that_outlives_a_clearing_gives_whole_times)
{
    expect_cut("1{10:1 13:1 " DELTA_CLOCK "} 1{10:1 13:1 8:150 58:64 900''}",
               "1{8:150 58:6 10:1 13:1 900''}");
}

Test(packets, samples_of_a_streaming_profile_keep_their_times)
{
    const tc_selection selection = between(2500, 9000);
    tc_append_proto(&trace, "1{10:1 54{1:7 1:8 1:9 2:2 2:3 2:4}}");
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .selection = &selection});
    expect_output("1{10:1 54{1:8 2:5}}");
}

Test(packets, markers_pair_in_time_order_across_cpus)
{
    expect_cut("1{1{1:1 2{1:60 2:7 3{2'E|5'}} 2{1:150 2:7 3{2'I|5|i'}} 2{1:250 2:7 3{2'E|5'}}}}"
               "1{1{1:2 2{1:10 2:7 3{2'B|5|a'}} 2{1:50 2:7 3{2'B|5|b'}} 2{1:51 2:7 3{2'C|5|c|1'}}"
               "2{1:52 2:7 3{2'C|5|c|2'}} 2{1:53 2:7 3{2'G|5|t|g|-3'}}}}",
               "1{1{1:0 2{1:100 2:7 3{2'C|5|c|2'}} 2{1:100 2:7 3{2'B|5|a'}}"
               "2{1:100 2:7 3{2'G|5|t|g|-3'}}}" SPARE "} 1{1{1:1 2{1:150 2:7 3{2'I|5|i'}}}}"
               "1{1{1:0 2{1:200 2:7 3{2'H|5|t|-3\n'}} 2{1:200 2:7 3{2'E|5\n'}}}" SPARE "}");
}

Test(packets, compact_switches_are_trimmed_and_threads_keep_their_states)
{
    expect_cut("1{1{1:3 4{5'a' 5'b' 1<0a0a6e7f> 2<00020100> 3<07080708> 4<01020102> 6<00010001>}}}",
               "1{1{1:3 2{1:100 2:7 4{1'a' 2:7 3:1 4:2 5'b' 6:8 7:2}}}" SPARE "}"
               "1{1{1:3 4{5'a' 5'b' 1<8201> 2<01> 3<07> 4<01> 6<00>}}}"
               "1{1{1:3 2{1:200 2:7 4{1'a' 2:7 3:1 4:0 6:0 7:120}}}" SPARE "}");
}

Test(packets, logs_and_readings_are_cut_row_by_row)
{
    expect_cut(
        "1{6{1{1:6 2:0} 1{1:1 2:1000}}} 1{8:300 39{1{5:1099} 1{5:1100} 1{5:1200}}}"
        "1{8:10 9{1{1:7 3:1} 1{1:8 3:2}}} 1{8:20 9{1{1:7 3:3}}} 1{8:30 7{4:1}} 1{8:40 7{4:2}}",
        "1{6{1{1:6 2:0} 1{1:1 2:1000}}} 1{39{1{5:1100}} 8:300} 1{8:100 58:6 9{1{1:8 3:2}}}"
        "1{8:100 58:6 9{1{1:7 3:3}}} 1{8:100 58:6 7{4:2}}");
}

Test(packets, of_many_tracks_a_cut_describes_those_that_it_uses)
{
    const tc_selection selection = between(100, 101);
    tc_append_proto(&trace, "1{60{1:1}}");
    for (int i = 2; i < 5000; i++)
        tc_append_proto(&trace, "1{60{1:%d 5:1}} 1{8:%d 11{9:3 11:%d}}", i, i, i);
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .selection = &selection});
    cr_expect_lt(got.output.size, trace.size / 100);
    tc_try(&other, tc_buffer_bytes(&got.output), (tc_trial){0});
    cr_expect_eq(other.status, TC_OK);
    cr_expect_eq(tc_count_findings(&other, TC_QUIRK), 0);
}

Test(packets, pieces_skip_stretches_in_which_nothing_happens)
{
    tc_append_proto(&trace, "1{10:1 901''} 1{8:5 900''} 1{8:10 11{9:1 11:0}} 1{8:25 11{9:2 11:0}}"
                            "1{8:1000 900''}");
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto", .split_every = 10});
    expect_output("1{10:1 901''} 1{8:5 900''} 1{8:10 11{9:1 11:0}} 1{8:20 58:6 11{11:0 9:2}" SPARE
                  "}"
                  "1{10:1 901''} 1{8:20 58:6 11{9:1 11:0}} 1{8:25 11{9:2 11:0}}"
                  "1{10:1 901''} 1{8:1000 900''}");
}

Test(packets, too_many_pieces_are_refused_before_any_is_written)
{
    tc_append_proto(&trace, TC_APP_TRACKS "1{8:0 11{9:1 11:2}} 1{8:10001 11{9:2 11:2}}");
    tc_try(&got, tc_buffer_bytes(&trace), (tc_trial){.to = "perfetto", .split_every = 1});
    cr_expect_eq(got.status, TC_ERR_LIMIT);
    cr_expect_eq(got.output.size, 0);
}

TestSuite(threads_packets, .fini = free_buffers);

Test(threads_packets, the_output_does_not_depend_on_threads_batches_or_spills)
{
    const tc_selection selection = {.begin = {true, false, 2000}, .end = {true, false, 6000}};
    tc_append_proto(&trace, TC_APP_TRACKS);
    for (int i = 0; i < 9000; i++)
        tc_append_proto(&trace, "1{10:%d 8:%d %s 11{9:%d 11:2 10:1}}", 1 + i % 3,
                        (i * 7919 + 4000) % 9001, i % 100 < 3 ? "13:1 12{2{1:1 2'n'}}" : "",
                        1 + i % 3);
    for (uint64_t size = 0; size <= 40000; size += 40000) {
        tc_trial trial = {.to = "perfetto", .selection = &selection, .split_size = size};
        tc_try_converting(&got, &trace, trial);
        trial.threads = 3;
        trial.batch_size = 700;
        trial.sort_memory = 1;
        tc_try_converting(&other, &trace, trial);
        cr_expect_gt(got.output.size, trace.size / 3);
        cr_expect(tc_buffers_equal(&got.output, &other.output));
    }
}
