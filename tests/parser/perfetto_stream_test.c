/* Framing, damage, compressed packets, limits, and reading the writer's own output. */
#include "core/limits.h"
#include "parser/perfetto/reader.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/packets.h"
#include "tests/support/random.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum {
    EVENTS = 12
};

static tc_buffer trace;
static tc_buffer other;
static tc_outcome outcome;
static tc_outcome expected;
static size_t offsets[EVENTS + 1];

static void free_all(void)
{
    tc_buffer_free(&trace);
    tc_buffer_free(&other);
    tc_outcome_free(&outcome);
    tc_outcome_free(&expected);
}

TestSuite(perfetto_stream, .fini = free_all);

static void make_instants(void)
{
    tc_append_proto(&trace, TC_APP_TRACKS);
    for (int i = 0; i < EVENTS; i++)
        offsets[i] = tc_append_proto(&trace, "1{8:%d 10:1 11{9:3 11:2 23'tick' 4{10'n' 4:10}}}", i);
    offsets[EVENTS] = trace.size;
}

/* Something of each kind that takes memory. */
static void make_variety(tc_buffer *to)
{
    tc_buffer inner = {0};
    tc_append_proto(to, TC_APP_TRACKS
                    "1{10:1 13:1 59{58:64 11{11:2}} 6{1{1:6 2:9} 1{1:1 2:99} 1{1:64 2:0 3:1}}}"
                    "1{60{1:3 5:1 2'row'}} 1{60{1:4 5:2 2'a b' 8{5:1}}} 1{60{1:5 5:2}}"
                    "1{2{1{1:20 3'sh'} 2{1:21 2'pool' 3:20}}}"
                    "1{1{2{1:5 4{1'a' 2:7 6:8}} 4{5'a' 1<0a> 2<00> 3<07> 4<01> 6<00>}}}");
    tc_append_proto(&inner,
                    "1{8:1 10:1 13:2 12{2{1:1 2'n'} 20{1:1 2'hi'} 6{1:1 4:2} 7{1:1 2:1}}"
                    " 11{9:1 10:1 47=1 4{10'a' 11{10'k' 9'[1]'}}}} 1{8:1 10:1 11{9:3 21{2:1}}}"
                    "1{8:1 10:1 11{9:1 11:3 22'c' 22'd' 56:1}} 1{8:1 10:1 11{9:2 11:3}}"
                    "1{8:1 10:1 11{9:4 11:4 30:1}} 1{8:1 10:1 11{9:3 11:5}} 1{8:1 10:1 66{2:1 4:1}}"
                    "1{8:1 10:1 11{9:1 11:6 48=1}} 1{8:1 10:1 11{6{2:98 10:1}}} 1{10:1 13:1}");
    tc_append_packed(to, 50, &inner);
    tc_append_packed(to, 133, &inner);
    cr_assert_eq(tc_buffer_append(to, inner.data, inner.size), TC_OK);
    tc_buffer_free(&inner);
}

static size_t count_seen(const tc_outcome *of, tc_record_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < tc_seen_count(of); i++)
        count += tc_seen_at(of, i)->kind == kind;
    return count;
}

Test(perfetto_stream, a_cut_costs_its_packet)
{
    make_instants();
    size_t whole = 0;
    for (trace.size = offsets[0]; trace.size < offsets[EVENTS]; trace.size++) {
        whole += trace.size == offsets[whole + 1];
        tc_try_reading(&outcome, &trace, (tc_trial){.batch_size = 16});
        const tc_tally cut = outcome.findings[TC_FOUND_CUT_RECORD];
        cr_assert_eq(count_seen(&outcome, TC_INSTANT), whole);
        cr_assert_eq(cut.amount, trace.size - offsets[whole]);
        cr_assert_eq(tc_count_findings(&outcome, TC_DAMAGE), cut.amount > 0);
        cr_assert(cut.amount == 0 || cut.first_offset == offsets[whole]);
    }
}

Test(perfetto_stream, a_wrong_tag_or_length_costs_its_packet)
{
    make_instants();
    for (size_t at = offsets[3]; at < offsets[3] + 2; at++) {
        const uint8_t right = trace.data[at];
        for (unsigned wrong = 0; wrong <= UINT8_MAX; wrong++) {
            trace.data[at] = (uint8_t)wrong;
            tc_try_reading(&outcome, &trace, (tc_trial){0});
            cr_assert_eq(count_seen(&outcome, TC_INSTANT), EVENTS - (wrong != right), "%u", wrong);
            cr_assert_eq(tc_count_findings(&outcome, TC_DAMAGE), wrong != right, "%u", wrong);
        }
        trace.data[at] = right;
    }
}

Test(perfetto_stream, garbage_between_packets_costs_nothing_else)
{
    make_instants();
    cr_assert_eq(tc_buffer_append(&other, trace.data, offsets[5]), TC_OK);
    tc_append_noise(&other, 300000);
    cr_assert_eq(tc_buffer_append(&other, trace.data + offsets[5], trace.size - offsets[5]), TC_OK);
    tc_try_reading(&outcome, &other, (tc_trial){0});
    cr_expect_eq(count_seen(&outcome, TC_INSTANT), EVENTS);
    cr_expect_eq(outcome.findings[TC_FOUND_UNPARSED].first_offset, offsets[5]);
    cr_expect_eq(outcome.findings[TC_FOUND_UNPARSED].amount, 300000);
}

Test(perfetto_stream, a_malformed_event_still_moves_the_clock)
{
    tc_expect_packets("1{10:1 13:1 59{58:64} 6{1{1:6 2:0} 1{1:64 2:0 3:1}}}"
                      "1{8:5 10:1 11{9:3 11:2 4<0a09>}} 1{8:1 10:1 11{9:3 11:2}}"
                      "1{1{2<08> 2{1:9 20{2:7}}}}",
                      "instant 6\nwakeup 9 tid=7 cpu=0 \"weight\"=int32:0\n", "bad_packet=2");
}

Test(perfetto_stream, compressed_packets_read_as_plain_ones)
{
    make_instants();
    tc_read_packets(&expected, &trace);
    for (unsigned field = 50; field <= 133; field += 133 - 50) {
        other.size = 0;
        tc_append_packed(&other, field, &trace);
        cr_expect_str_eq(tc_read_packets(&outcome, &other), (char *)expected.output.data);
        for (size_t i = 1; i < tc_seen_count(&outcome); i++)
            cr_assert_lt(tc_seen_at(&outcome, i - 1)->offset, tc_seen_at(&outcome, i)->offset);
    }
}

Test(perfetto_stream, a_corrupt_or_nested_compressed_packet_costs_itself)
{
    make_instants();
    tc_append_packed(&other, 50, &trace);
    const size_t offset = trace.size;
    tc_append_packed(&trace, 133, &other);
    tc_append_proto(&trace, "1{50'x\x9c\xff\xff'} 1{133'none'} 1{8:1 11{9:3 11:2}}");
    tc_try_reading(&outcome, &trace, (tc_trial){0});
    cr_expect_eq(count_seen(&outcome, TC_INSTANT), EVENTS + 1);
    cr_expect_eq(outcome.findings[TC_FOUND_BAD_PACKET].count, 3);
    cr_expect_eq(outcome.findings[TC_FOUND_BAD_PACKET].first_offset, offset);
}

static bool is_taken(tc_buffer *start)
{
    bool matches = false;
    cr_assert_eq(tc_buffer_reserve(start, 0), TC_OK);
    memset(tc_buffer_end(start), 0, TC_SLACK);
    cr_assert_eq(tc_input_perfetto.probe(tc_buffer_bytes(start), &matches), TC_OK);
    return matches;
}

Test(perfetto_stream, text_and_noise_are_not_taken_for_protobuf)
{
    uint64_t seed = 1;
    uint8_t *bytes = tc_buffer_push(&trace, 300);
    for (int round = 0; round < 4000; round++) {
        for (size_t i = 0; i < trace.size; i++)
            bytes[i] = (uint8_t)(round % 2 ? tc_random(&seed)
                                           : (uint8_t) "\n\"@PZ "[tc_random(&seed) % 6]);
        bytes[0] = '\n';
        cr_assert(!is_taken(&trace), "round %d", round);
    }
}

Test(perfetto_stream, a_first_packet_may_be_longer_than_the_probe)
{
    tc_append_proto(&other, TC_APP_TRACKS);
    tc_append_noise(&other, (size_t)2 * TC_PROBE_SIZE);
    tc_append_packed(&trace, 50, &other);
    trace.size = TC_PROBE_SIZE;
    cr_expect(is_taken(&trace));
}

Test(perfetto_stream, results_do_not_depend_on_batches_even_with_damage)
{
    static const char *const formats[] = {"json", "perfetto", "fxt"};
    uint64_t seed = 2;
    for (size_t round = 0; round < 90; round++) {
        trace.size = 0;
        make_variety(&trace);
        for (size_t i = 0; i < round % 7; i++)
            trace.data[40 + tc_random_below(&seed, trace.size - 40)] = (uint8_t)tc_random(&seed);
        const char *to = formats[round % TC_COUNT_OF(formats)];
        tc_try_converting(&expected, &trace, (tc_trial){.to = to, .sort = round % 2});
        tc_try_converting(&outcome, &trace,
                          (tc_trial){.to = to, .sort = round % 2, .read_size = 3, .threads = 2});
        cr_assert(tc_buffers_equal(&outcome.output, &expected.output), "round %zu", round);
        tc_try_reading(&expected, &trace, (tc_trial){0});
        tc_try_reading(&outcome, &trace, (tc_trial){.batch_size = 1 + round % 11});
        cr_assert_null(tc_differing_finding(&outcome, &expected), "round %zu", round);
        cr_assert_eq(tc_seen_count(&outcome), tc_seen_count(&expected));
        for (size_t i = 0; i < tc_seen_count(&outcome); i++)
            cr_assert_eq(tc_seen_at(&outcome, i)->meaning, tc_seen_at(&expected, i)->meaning);
    }
}

/* Gives a few bytes between pauses, once the format has been told. */
static int read_haltingly(void *state, uint8_t *data, size_t size, size_t *got)
{
    static unsigned calls;
    tc_bytes *unread = state;
    const bool is_paused = ++calls % 3 != 0 && unread->size < trace.size - 40;
    *got = is_paused ? 0 : tc_bytes_take(unread, data, size < 7 ? size : 7);
    return is_paused ? TC_SOURCE_PAUSED : 0;
}

Test(perfetto_stream, a_live_source_may_pause_anywhere)
{
    make_variety(&trace);
    tc_try_reading(&expected, &trace, (tc_trial){0});
    tc_bytes unread = tc_buffer_bytes(&trace);
    tc_context context = {0};
    tc_pipeline pipeline = {.context = &context};
    tc_job job = {0};
    tc_input *input;
    cr_assert_eq(tc_input_open(&context, (tc_byte_source){read_haltingly, &unread}, &input), TC_OK);
    cr_assert_eq(tc_input_perfetto.add_reader(&pipeline, input, &(tc_read_options){0}), TC_OK);
    size_t pauses = 0;
    size_t drained_stages = 0;
    for (tc_status status = TC_OK; status != TC_END;) {
        status = tc_pipeline_pull(&pipeline, &drained_stages, &job);
        cr_assert(status == TC_OK || status == TC_PAUSED || status == TC_END);
        pauses += status == TC_PAUSED;
    }
    cr_expect_gt(pauses, 10);
    cr_expect_eq(context.progress.records, tc_seen_count(&expected));
    cr_expect(!tc_report_has(&context.report, TC_DAMAGE));
    tc_job_free(&job);
    tc_pipeline_free(&pipeline);
    tc_input_close(input);
    tc_context_free(&context);
}

Test(perfetto_stream, each_allocation_may_fail)
{
    make_variety(&trace);
    tc_try(&outcome, tc_buffer_bytes(&trace), (tc_trial){0});
    bool has_failed = true;
    size_t after = 0;
    for (; has_failed; after++) {
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        tc_try(&outcome, tc_buffer_bytes(&trace), (tc_trial){0});
        has_failed = tc_fault_disarm();
        cr_assert_eq(outcome.status, has_failed ? TC_ERR_MEMORY : TC_OK, "after %zu", after);
    }
    cr_expect_gt(after, 40);
}

static void expect_limit(const char *things)
{
    tc_try(&outcome, tc_buffer_bytes(&trace), (tc_trial){0});
    cr_expect_eq(outcome.status, TC_ERR_LIMIT, "%s", things);
    cr_expect(strstr(outcome.error.message, things), "%s", outcome.error.message);
    trace.size = other.size = 0;
}

/* Makes `other` the one field of a new `other`. */
static void wrap(unsigned number)
{
    tc_buffer outer = {0};
    tc_append_proto_bytes(&outer, number, tc_buffer_bytes(&other));
    tc_buffer_swap(&outer, &other);
    tc_buffer_free(&outer);
}

static void append_wrapped_event(void)
{
    tc_append_proto(&other, "9:3");
    wrap(11);
    tc_append_proto(&other, "8:1");
    tc_append_proto_bytes(&trace, 1, tc_buffer_bytes(&other));
}

Test(perfetto_stream, limits_are_named)
{
    for (int i = 0; i <= TC_MAX_SEQUENCES; i++)
        tc_append_proto(&trace, "1{10:%d}", i + 1);
    expect_limit("packet sequences");

    for (int i = 0; i <= TC_MAX_CLOCKS; i++)
        tc_append_proto(&trace, "1{6{1{1:6} 1{1:%d}}}", 200 + i);
    expect_limit("clocks");

    for (int i = 0; i <= TC_MAX_NESTING; i++)
        wrap(12);
    wrap(4);
    append_wrapped_event();
    expect_limit("levels of nesting");

    for (int i = 0; i <= TC_MAX_ARGS; i++)
        tc_append_proto(&other, "4{}");
    append_wrapped_event();
    expect_limit("arguments of an event");

    tc_append_proto(&trace, "1{12{29{1:1 2'%04000d'}}}", 0);
    for (int i = 0; i <= TC_MAX_VALUE_SIZE / 4000; i++)
        tc_append_proto(&other, "4{17:1}");
    append_wrapped_event();
    expect_limit("bytes of text in an event");
}

Test(perfetto_stream, a_hostile_length_is_a_cut)
{
    make_instants();
    static const uint8_t start[] = {0x0a, 0xff, 0xff, 0xff, 0xff, 0x0f,
                                    0x5a, 0xf0, 0xff, 0xff, 0x7f};
    cr_assert_eq(tc_buffer_append(&trace, start, sizeof start), TC_OK);
    tc_try_reading(&outcome, &trace, (tc_trial){0});
    cr_expect_eq(outcome.findings[TC_FOUND_CUT_RECORD].amount, sizeof start);
}

static size_t largest_batch;

static tc_status measure_batch(void *state, tc_job *job)
{
    (void)state;
    if (tc_batch_count(&job->batch) > largest_batch)
        largest_batch = tc_batch_count(&job->batch);
    return TC_OK;
}

static tc_status add_measuring(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = measure_batch, .ordered = true});
    return TC_OK;
}

Test(perfetto_stream, a_long_bundle_fills_many_batches)
{
    for (int i = 0; i < 5 * TC_BATCH_RECORDS; i++)
        tc_append_proto(&other, "2{4{}}");
    wrap(1);
    wrap(1);
    tc_append_packed(&trace, 133, &other);
    tc_try_reading(&outcome, &trace, (tc_trial){.add_stages = add_measuring});
    cr_expect_eq(tc_seen_count(&outcome), (size_t)5 * TC_BATCH_RECORDS);
    cr_expect_eq(largest_batch, TC_BATCH_RECORDS);
}

Test(perfetto_stream, only_idle_tracks_are_forgotten)
{
    const size_t count = 70000;
    tc_append_proto(&trace,
                    TC_APP_TRACKS "1{60{1:3 5:1}} 1{60{1:4 5:1}} 1{8:0 11{9:1 11:3 23'long'}}");
    for (size_t i = 10; i < 10 + count; i++)
        tc_append_proto(&trace, "1{60{1:%zu 5:1}} 1{8:%zu 11{9:3 11:%zu}}", i, i, i);
    tc_append_proto(&trace, "1{8:99999 11{9:3 11:4}} 1{8:99999 11{9:2 11:3}}");
    const size_t offset = tc_append_proto(&trace, "1{8:5 11{9:3 11:10}}");
    tc_try_reading(&outcome, &trace, (tc_trial){0});
    cr_expect_eq(count_seen(&outcome, TC_ASYNC_INSTANT), count + 1);
    cr_expect_eq(count_seen(&outcome, TC_ASYNC_END), 1);
    cr_expect_eq(outcome.findings[TC_FOUND_UNRESOLVED].count, 1);
    cr_expect_eq(outcome.findings[TC_FOUND_UNRESOLVED].first_offset, offset);
}

Test(perfetto_stream, only_the_writers_own_log_bodies_are_forgotten)
{
    static const char logs[] = "1{10:%d 13:1 59{58:64 11{11:1}} 6{1{1:6} 1{1:64}}}"
                               "1{10:%d 12{20{1:1 2'a'} 20{1:2 2'b'}} 8:1 11{9:3 11:2 21{2:1}}}";
    char fields[sizeof logs + 8];
    (void)snprintf(fields, sizeof fields, logs, 126, 126);
    tc_expect_packets(fields, "log 1 message=\"a\"\n", "");
    (void)snprintf(fields, sizeof fields, logs, 127, 127);
    tc_expect_packets(fields, "log 1 message=\"<string 1>\"\n", "unresolved=1");
}

Test(perfetto_stream, the_writers_output_reads_back_clean)
{
    tc_append_fixture(&trace, "demo.ftf");
    tc_try_converting(&expected, &trace, (tc_trial){.to = "perfetto"});
    tc_try_reading(&outcome, &expected.output, (tc_trial){0});
    for (unsigned severity = TC_DAMAGE; severity <= TC_REMARK; severity++)
        cr_expect_eq(tc_count_findings(&outcome, (tc_severity)severity), 0);
    tc_try_reading(&expected, &trace, (tc_trial){0});
    cr_expect_gt(count_seen(&outcome, TC_BEGIN), 0);
    cr_expect_eq(count_seen(&outcome, TC_BEGIN),
                 count_seen(&expected, TC_BEGIN) + count_seen(&expected, TC_COMPLETE));
    for (tc_record_kind kind = TC_ASYNC_BEGIN; kind <= TC_ASYNC_END; kind++)
        cr_expect_eq(count_seen(&outcome, kind), count_seen(&expected, kind));
}

Test(perfetto_stream, fxt_gets_a_begin_for_the_earliest_step_of_a_flow)
{
    tc_append_proto(&trace, TC_APP_TRACKS "1{8:5 11{9:3 11:2 47=1 48=2}} 1{8:3 11{9:3 11:2 47=1}}");
    tc_try_converting(&expected, &trace, (tc_trial){.to = "fxt"});
    cr_expect_eq(expected.findings[TC_FOUND_LOST_FLOW_END].count, 1);
    const char *dump = tc_read_packets(&outcome, &expected.output);
    cr_expect(strstr(dump, "flow_begin 3") && strstr(dump, "flow_step 5"), "%s", dump);
    cr_expect_eq(count_seen(&outcome, TC_FLOW_END), 0);
}

Test(perfetto_stream, a_start_of_nothing_but_empty_packets_is_no_known_format)
{
    while (trace.size <= TC_PROBE_SIZE)
        tc_append_proto(&trace, "1{}");
    tc_try(&expected, tc_buffer_bytes(&trace), (tc_trial){0});
    cr_expect_eq(expected.status, TC_ERR_FORMAT);
}
