/* Provokes each finding twice where it can be, and checks its count, first offset and amount. */
#include "tests/support/compressed.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <string.h>

#define DAY UINT64_C(86400000000000)
#define ONE_ARG(type, value) .args = TC_ARGS(TC_NUMBER_ARG("key", type, value))

/* Adds one case of a finding at about `time`, and returns its offset. */
typedef size_t provoker(tc_buffer *trace, uint64_t time);

static size_t compress(tc_buffer *trace)
{
    tc_buffer compressed = {0};
    tc_append_compressed(&compressed, TC_GZIP, tc_buffer_bytes(trace), SIZE_MAX);
    tc_buffer_swap(trace, &compressed);
    const size_t plain_size = compressed.size;
    tc_buffer_free(&compressed);
    return plain_size;
}

static size_t compression_cut(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_INSTANT, time);
    const size_t end = compress(trace);
    trace->size--;
    return end;
}

static size_t compression_corrupt(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_INSTANT, time);
    const size_t end = compress(trace);
    trace->data[trace->size - 8] ^= 1; /* the checksum */
    return end;
}

static size_t compression_trailer(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_INSTANT, time);
    const size_t end = compress(trace);
    TC_APPEND_WORDS(trace, 0x1234);
    return end;
}

static size_t cut_record(tc_buffer *trace, uint64_t time)
{
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time);
    trace->size = offset + 13;
    return offset;
}

static size_t unparsed(tc_buffer *trace, uint64_t time)
{
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time);
    tc_set_size_field(trace, offset, 0);
    return offset;
}

static size_t bad_argument(tc_buffer *trace, uint64_t time)
{
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time, ONE_ARG(TC_ARG_INT32, 1));
    tc_set_size_field(trace, trace->size - 16, 9);
    return offset;
}

static size_t no_magic(tc_buffer *trace, uint64_t time)
{
    trace->size = 0;
    return TC_APPEND(trace, TC_INSTANT, time);
}

static size_t undefined_string(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_INSTANT, time, .name_slot = 9);
}

static size_t undefined_thread(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_INSTANT, time, .thread_slot = 9);
}

static size_t reserved_bits(tc_buffer *trace, uint64_t time)
{
    const size_t offset = TC_APPEND(trace, TC_LOG, time);
    trace->data[offset + 7] = 0x80;
    return offset;
}

static size_t padding(tc_buffer *trace, uint64_t time)
{
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time, .name = "short");
    trace->data[trace->size - 1] = 'x';
    return offset;
}

static size_t unknown_record(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND_WORDS(trace, 0x2b, time);
}

static size_t unknown_argument(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_INSTANT, time, ONE_ARG((tc_arg_type)14, 0));
}

static size_t zero_tick_rate(tc_buffer *trace, uint64_t time)
{
    (void)time;
    return tc_append_tick_rate(trace, 0);
}

static size_t time_overflow(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_INSTANT, INT64_MAX + time);
}

static size_t end_before_start(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_COMPLETE, time, .extra = time - 1);
}

static size_t buffer_full(tc_buffer *trace, uint64_t time)
{
    (void)time;
    return tc_append_provider_event(trace, 1, 0);
}

static size_t lost_blob(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, time == 1000 ? TC_BLOB : TC_LARGE_BLOB, 0,
                     .payload = TC_BYTES("12345"));
}

static size_t lost_object(tc_buffer *trace, uint64_t time)
{
    (void)time;
    return tc_append_provider_event(trace, 1, 1);
}

static size_t lost_argument(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_WAKEUP, time, ONE_ARG(TC_ARG_INT32, 1));
}

static size_t lost_counter_value(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_COUNTER, time, ONE_ARG(TC_ARG_NULL, 0));
}

static size_t rounded_counter(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_COUNTER, time, ONE_ARG(TC_ARG_UINT64, INT64_MAX));
    return TC_APPEND(trace, TC_COUNTER, time, ONE_ARG(TC_ARG_UINT64, UINT64_C(1) << 63));
}

static size_t lost_end(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, time == 1000 ? TC_END_SLICE : TC_ASYNC_END, time);
}

static size_t lost_flow_end(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_COMPLETE, time, .extra = time + 10);
    return TC_APPEND(trace, TC_FLOW_END, time + 5);
}

static size_t lost_scheduling(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_WAKEUP, time, .cpu = 1023);
    return TC_APPEND(trace, TC_WAKEUP, time, .cpu = 1024);
}

/* The first is no packet, and the second never ends. */
static size_t lost_packets(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO,
                     .payload = time == 1000 ? TC_BYTES("junk") : TC_BYTES("\x0a\x09\x40"));
}

static size_t lost_anchor(tc_buffer *trace, uint64_t time)
{
    tc_append_anchor(trace, time, DAY + time);
    return tc_append_anchor(trace, time, 2 * DAY);
}

static size_t invalid_utf8(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_LOG, time, .name = "\xff\xfe");
}

static size_t respelled_name(tc_buffer *trace, uint64_t time)
{
    tc_append_thread_name(trace, (tc_thread){10, time}, "two words");
    return TC_APPEND(trace, TC_WAKEUP, time, .thread.tid = time);
}

static size_t shortened(tc_buffer *trace, uint64_t time)
{
    char text[32002] = "";
    memset(text, 'x', sizeof text - 1);
    TC_APPEND(trace, TC_LOG, time, .name = text + 1);
    return TC_APPEND(trace, TC_LOG, time, .name = text);
}

static size_t renumbered(tc_buffer *trace, uint64_t time)
{
    const tc_thread thread = {10, (UINT64_C(1) << 31) + time};
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time, .thread = thread);
    TC_APPEND(trace, TC_INSTANT, time, .thread = thread);
    return offset;
}

/* The first flow event takes pairs, and the second is on the thread that is written first. */
static size_t moved_flow(tc_buffer *trace, uint64_t time)
{
    const tc_thread earlier = {TC_TEST_PID, 1};
    TC_APPEND(trace, TC_BEGIN, time);
    TC_APPEND(trace, TC_BEGIN, time + 1, .thread = earlier);
    TC_APPEND(trace, TC_COMPLETE, time + 2, .extra = time + 3);
    TC_APPEND(trace, TC_FLOW_BEGIN, time + 5);
    const size_t offset = TC_APPEND(trace, TC_FLOW_END, time + 5, .thread = earlier);
    TC_APPEND(trace, TC_END_SLICE, time + 10, .thread = earlier);
    TC_APPEND(trace, TC_END_SLICE, time + 10);
    return offset;
}

/* A parent after its child of the same start. */
static size_t ambiguous_nesting(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_COMPLETE, time, .extra = time + 10);
    return TC_APPEND(trace, TC_COMPLETE, time, .extra = time + 20);
}

static size_t imprecise_time(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_INSTANT, (UINT64_C(1) << 51) - 1);
    return TC_APPEND(trace, TC_INSTANT, (UINT64_C(1) << 51) + time - 1000);
}

/* Starts the trace anew, since its first event decides the offset. */
static size_t rebased(tc_buffer *trace, uint64_t time)
{
    tc_start_trace(trace);
    return TC_APPEND(trace, TC_INSTANT, 100 * DAY + time);
}

static size_t negative_time(tc_buffer *trace, uint64_t time)
{
    rebased(trace, time);
    TC_APPEND(trace, TC_INSTANT, 99 * DAY);
    return TC_APPEND(trace, TC_INSTANT, 99 * DAY - 1);
}

static size_t spare_words(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_BEGIN, time, .extra = 1234);
}

static size_t no_tick_rate(tc_buffer *trace, uint64_t time)
{
    trace->size = 0;
    tc_append_magic(trace);
    const size_t offset = TC_APPEND(trace, TC_INSTANT, time);
    TC_APPEND(trace, TC_INSTANT, time);
    return offset;
}

static size_t tick_rate_unused(tc_buffer *trace, uint64_t time)
{
    no_tick_rate(trace, time);
    return tc_append_tick_rate(trace, 1000);
}

static size_t overlap(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_COMPLETE, time, .extra = time + 20);
    return TC_APPEND(trace, TC_COMPLETE, time + 10, .extra = time + 30);
}

static size_t unbound_flow(tc_buffer *trace, uint64_t time)
{
    return TC_APPEND(trace, TC_FLOW_BEGIN, time);
}

static size_t scheduling_gap(tc_buffer *trace, uint64_t time)
{
    TC_APPEND(trace, TC_CONTEXT_SWITCH, time, .thread.tid = 11, .extra = 12);
    return TC_APPEND(trace, TC_CONTEXT_SWITCH, time + 1, .thread.tid = 13, .extra = 11);
}

enum {
    CHECK = 1,
    REPAIR = 2,
    JSON = 4,
    PERFETTO = 8,
    STREAM = 16,
    TIMELINE = JSON | PERFETTO,
    VIEWERS = TIMELINE | STREAM,
    ALWAYS = CHECK | REPAIR | VIEWERS,
};

typedef struct provocation {
    provoker *provoke;
    unsigned jobs; /* those that report it; the others must not */
    bool happens_once;
    uint64_t amount;
} provocation;

static const provocation provocations[TC_FINDING_COUNT] = {
    [TC_FOUND_COMPRESSION_CUT] = {compression_cut, ALWAYS, .happens_once = true},
    [TC_FOUND_COMPRESSION_CORRUPT] = {compression_corrupt, ALWAYS, .happens_once = true},
    [TC_FOUND_COMPRESSION_TRAILER] = {compression_trailer, ALWAYS, .happens_once = true},
    [TC_FOUND_CUT_RECORD] = {cut_record, ALWAYS, .happens_once = true, .amount = 13},
    [TC_FOUND_UNPARSED] = {unparsed, ALWAYS, .amount = 64},
    [TC_FOUND_BAD_ARGUMENT] = {bad_argument, .jobs = ALWAYS},
    [TC_FOUND_NO_MAGIC] = {no_magic, ALWAYS, .happens_once = true},
    [TC_FOUND_UNDEFINED_STRING] = {undefined_string, .jobs = ALWAYS},
    [TC_FOUND_UNDEFINED_THREAD] = {undefined_thread, .jobs = ALWAYS},
    [TC_FOUND_RESERVED_BITS] = {reserved_bits, .jobs = ALWAYS},
    [TC_FOUND_PADDING] = {padding, .jobs = ALWAYS},
    [TC_FOUND_UNKNOWN_RECORD] = {unknown_record, .jobs = ALWAYS},
    [TC_FOUND_UNKNOWN_ARGUMENT] = {unknown_argument, .jobs = ALWAYS},
    [TC_FOUND_ZERO_TICK_RATE] = {zero_tick_rate, .jobs = ALWAYS},
    [TC_FOUND_TIME_OVERFLOW] = {time_overflow, .jobs = ALWAYS},
    [TC_FOUND_END_BEFORE_START] = {end_before_start, .jobs = ALWAYS},
    [TC_FOUND_BUFFER_FULL] = {buffer_full, .jobs = ALWAYS},
    [TC_FOUND_LOST_BLOB] = {lost_blob, VIEWERS, .amount = 10},
    [TC_FOUND_LOST_OBJECT] = {lost_object, .jobs = VIEWERS | REPAIR},
    [TC_FOUND_LOST_ARGUMENT] = {lost_argument, .jobs = VIEWERS},
    [TC_FOUND_LOST_COUNTER_VALUE] = {lost_counter_value, .jobs = VIEWERS},
    [TC_FOUND_ROUNDED_COUNTER] = {rounded_counter, .jobs = PERFETTO},
    [TC_FOUND_LOST_END] = {lost_end, .jobs = TIMELINE},
    [TC_FOUND_LOST_FLOW_END] = {lost_flow_end, .jobs = VIEWERS},
    [TC_FOUND_LOST_SCHEDULING] = {lost_scheduling, .jobs = VIEWERS},
    [TC_FOUND_LOST_PACKETS] = {lost_packets, PERFETTO, .amount = 7},
    [TC_FOUND_LOST_ANCHOR] = {lost_anchor, .jobs = VIEWERS},
    [TC_FOUND_INVALID_UTF8] = {invalid_utf8, .jobs = VIEWERS},
    [TC_FOUND_RESPELLED_NAME] = {respelled_name, .jobs = JSON | STREAM},
    [TC_FOUND_SHORTENED] = {shortened, .jobs = REPAIR},
    [TC_FOUND_RENUMBERED] = {renumbered, .jobs = VIEWERS},
    [TC_FOUND_MOVED_FLOW] = {moved_flow, .jobs = JSON},
    [TC_FOUND_AMBIGUOUS_NESTING] = {ambiguous_nesting, .jobs = STREAM},
    [TC_FOUND_IMPRECISE_TIME] = {imprecise_time, .jobs = JSON | STREAM},
    [TC_FOUND_NEGATIVE_TIME] = {negative_time, STREAM, .happens_once = true},
    [TC_FOUND_SPARE_WORDS] = {spare_words, .jobs = ALWAYS},
    [TC_FOUND_NO_TICK_RATE] = {no_tick_rate, ALWAYS, .happens_once = true},
    [TC_FOUND_TICK_RATE_UNUSED] = {tick_rate_unused, ALWAYS, .happens_once = true},
    [TC_FOUND_OVERLAP] = {overlap, .jobs = TIMELINE},
    [TC_FOUND_UNBOUND_FLOW] = {unbound_flow, .jobs = PERFETTO},
    [TC_FOUND_SCHEDULING_GAP] = {scheduling_gap, .jobs = VIEWERS},
    [TC_FOUND_REBASED] = {rebased, JSON | STREAM, .happens_once = true, .amount = 99 * DAY},
};

/* Plain conversions of FXT cannot provoke these; the tests of the other readers and jobs do. */
static bool needs_other_input(tc_finding finding)
{
    return (finding >= TC_FOUND_BAD_EVENT && finding <= TC_FOUND_UNKNOWN_CLOCK) ||
           (finding >= TC_FOUND_UNRESOLVED && finding <= TC_FOUND_NO_DURATION) ||
           (finding >= TC_FOUND_SKIPPED_FTRACE && finding <= TC_FOUND_OVERSIZE_PIECE) ||
           finding >= TC_FOUND_SHIFTED;
}

static void append_good_events(tc_buffer *trace)
{
    for (int i = 0; i < 4; i++)
        TC_APPEND(trace, TC_INSTANT, 500, .name = "good");
}

static tc_tally provoke(tc_buffer *trace, const provocation *how)
{
    tc_start_trace(trace);
    append_good_events(trace);
    const size_t offset = how->provoke(trace, 1000);
    if (how->happens_once)
        return (tc_tally){1, offset, how->amount, 0};
    append_good_events(trace);
    how->provoke(trace, 2000);
    append_good_events(trace);
    return (tc_tally){2, offset, how->amount, 0};
}

static void expect_finding(tc_finding finding, unsigned job, tc_trial trial)
{
    const char *key = tc_finding_describe(finding)->key;
    const provocation *how = &provocations[finding];
    cr_assert_not_null(how->provoke, "nothing provokes %s", key);
    tc_buffer trace = {0};
    tc_outcome got = {0};
    const tc_tally expected = provoke(&trace, how);
    trial.tick_rate = finding == TC_FOUND_TICK_RATE_UNUSED ? 1000 : 0;
    tc_try_converting(&got, &trace, trial);

    const tc_tally *tally = &got.findings[finding];
    cr_expect(how->jobs & job ? memcmp(tally, &expected, sizeof expected) == 0 : tally->count == 0,
              "%s: %" PRIu64 " from offset %" PRIu64 " (not %" PRIu64 "), amount %" PRIu64, key,
              tally->count, tally->first_offset, expected.first_offset, tally->amount);
    const bool is_damage = tc_finding_describe(finding)->severity == TC_DAMAGE;
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), is_damage ? expected.count : 0, "%s", key);
    tc_outcome_free(&got);
    tc_buffer_free(&trace);
}

static void expect_each_finding(unsigned job, tc_trial trial)
{
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++) {
        if (!needs_other_input((tc_finding)i))
            expect_finding((tc_finding)i, job, trial);
    }
}

Test(findings, when_checking)
{
    expect_each_finding(CHECK, (tc_trial){0});
}

Test(findings, when_repairing)
{
    expect_each_finding(REPAIR, (tc_trial){.to = "fxt", .repair = true});
}

Test(findings, when_writing_json)
{
    expect_each_finding(JSON, (tc_trial){.to = "json"});
}

Test(findings, when_streaming_json)
{
    expect_each_finding(STREAM, (tc_trial){.to = "json", .stream = true});
}

Test(findings, when_writing_perfetto)
{
    expect_each_finding(PERFETTO, (tc_trial){.to = "perfetto"});
}

Test(findings, each_has_a_text_and_a_key_of_its_own)
{
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++) {
        const tc_finding_info *info = tc_finding_describe((tc_finding)i);
        cr_assert(info->key && info->text, "finding %u is not described", i);
        if (!needs_other_input((tc_finding)i))
            cr_expect_eq(info->amount != NULL, provocations[i].amount != 0, "%s", info->key);
        for (unsigned earlier = 0; earlier < i; earlier++)
            cr_expect_str_neq(info->key, tc_finding_describe((tc_finding)earlier)->key);
    }
}
