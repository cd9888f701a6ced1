/* Slots, checked events, the fast path and the clock. */
#include "tests/recorder/harness.h"

#include <stdlib.h>
#include <time.h>

#define ONE(type) traceconv_signature_of(TRACECONV_ARG_##type, 1)
#define EXPECT_USAGE(call) cr_expect_eq((call), TRACECONV_ERR_USAGE)
#define EXPECT_LIMIT(call) cr_expect_eq((call), TRACECONV_ERR_LIMIT)

static tc_take take;
static traceconv_recorder *recorder;
static traceconv_string_slot a; /* "a", in slot 102 */
static char long_text[32002];

static void set_up(void)
{
    tc_take_open(&take, tc_take_memory(&take, 0), 64);
    recorder = tc_plain_recorder(take.recording);
    MUST(traceconv_recorder_intern(recorder, "a", &a));
    memset(long_text, 'x', sizeof long_text - 1);
}

static void tear_down(void)
{
    free(take.data);
}

TestSuite(recorded_events, .init = set_up, .fini = tear_down);

static void expect_ending(const char *lines)
{
    tc_take_close(&take);
    tc_expect_dump_ending(tc_take_bytes(&take), lines);
}

static void expect_nothing_written(void)
{
    expect_ending("string slot=102 text=\"a\"\n");
}

static traceconv_status start(traceconv_signature signature)
{
    return traceconv_event_start(recorder, TRACECONV_INSTANT, signature, 1, 0, a, 3);
}

static const char every_type[] =
    "instant time=0.000000003 pid=7 tid=8@1 category=\"\" name=\"a\"@102 \"a\"@102=null "
    "\"a\"@102=bool:true "
    "\"a\"@102=int32:-1 \"a\"@102=uint32:4294967295 \"a\"@102=int64:-2 "
    "\"a\"@102=uint64:18446744073709551615 \"a\"@102=double:0.5 \"a\"@102=pointer:0x10 "
    "\"a\"@102=koid:9 \"a\"@102=string:\"process\"@1 \"a\"@102=string:\"123456789\" "
    "\"a\"@102=blob:[2]0102\n";

static traceconv_signature every_type_signature(void)
{
    return ONE(NULL) + ONE(BOOL) + ONE(INT32) + ONE(UINT32) + ONE(INT64) + ONE(UINT64) +
           ONE(DOUBLE) + ONE(POINTER) + ONE(KOID) + 2 * ONE(STRING) + ONE(BLOB);
}

Test(recorded_events, checked_writing_has_every_argument_type)
{
    MUST(start(every_type_signature()));
    MUST(traceconv_event_add_null(recorder, a));
    MUST(traceconv_event_add_bool(recorder, a, true));
    MUST(traceconv_event_add_int32(recorder, a, -1));
    MUST(traceconv_event_add_uint32(recorder, a, UINT32_MAX));
    MUST(traceconv_event_add_int64(recorder, a, -2));
    MUST(traceconv_event_add_uint64(recorder, a, UINT64_MAX));
    MUST(traceconv_event_add_double(recorder, a, 0.5));
    MUST(traceconv_event_add_pointer(recorder, a, 16));
    MUST(traceconv_event_add_koid(recorder, a, 9));
    MUST(traceconv_event_add_string(recorder, a, 1));
    MUST(traceconv_event_add_text(recorder, a, "123456789", 9));
    MUST(traceconv_event_add_blob(recorder, a, "\1\2", 2));
    MUST(traceconv_event_finish(recorder, 0));
    expect_ending(every_type);
}

Test(recorded_events, the_fast_path_has_every_argument_type)
{
    traceconv_cursor *cursor = traceconv_recorder_cursor(recorder);
    traceconv_fast_event_at(
        cursor, traceconv_fast_header(TRACECONV_INSTANT, 3, every_type_signature(), 1, 0, a), 3);
    traceconv_fast_null(cursor, a);
    traceconv_fast_bool(cursor, a, true);
    traceconv_fast_int32(cursor, a, -1);
    traceconv_fast_uint32(cursor, a, UINT32_MAX);
    traceconv_fast_int64(cursor, a, -2);
    traceconv_fast_uint64(cursor, a, UINT64_MAX);
    traceconv_fast_double(cursor, a, 0.5);
    traceconv_fast_pointer(cursor, a, 16);
    traceconv_fast_koid(cursor, a, 9);
    traceconv_fast_string(cursor, a, 1);
    traceconv_fast_text(cursor, a, "123456789", 9);
    traceconv_fast_blob(cursor, a, "\1\2", 2);
    expect_ending(every_type);
}

Test(recorded_events, returned_ticks_make_a_complete_event_of_no_length)
{
    traceconv_cursor *cursor = traceconv_recorder_cursor(recorder);
    const uint64_t before = traceconv_recorder_now(recorder);
    const uint64_t ticks = traceconv_fast_event(
        cursor, traceconv_fast_header(TRACECONV_SLICE_COMPLETE, 1, ONE(BOOL), 1, 0, a));
    traceconv_fast_bool(cursor, a, true);
    traceconv_fast_word(cursor, ticks);
    cr_expect(before <= ticks && ticks <= traceconv_recorder_now(recorder));
    tc_take_close(&take);
    const uint64_t expected[] = {0x0066000001140044, ticks, 0x0000000100660019, ticks};
    cr_expect_arr_eq((char *)take.data + take.size - sizeof expected, expected, sizeof expected);
}

Test(recorded_events, arguments_must_match_the_signature)
{
    MUST(start(ONE(INT64)));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));

    MUST(start(ONE(INT64)));
    EXPECT_USAGE(traceconv_event_add_double(recorder, a, 1));
    EXPECT_USAGE(traceconv_event_add_int64(recorder, a, 1));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));

    MUST(start(ONE(INT64) + ONE(UINT64)));
    MUST(traceconv_event_add_int64(recorder, a, 1));
    EXPECT_USAGE(traceconv_event_add_int64(recorder, a, 1));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));
    expect_nothing_written();
}

Test(recorded_events, slots_kinds_and_times_are_checked)
{
    EXPECT_USAGE(traceconv_event_start(recorder, (traceconv_event_kind)11, 0, 1, 0, a, 3));
    EXPECT_USAGE(traceconv_event_start(recorder, TRACECONV_INSTANT, 0, 0, 0, a, 3));
    EXPECT_USAGE(traceconv_event_start(recorder, TRACECONV_INSTANT, 0, 2, 0, a, 3));
    EXPECT_USAGE(traceconv_event_start(recorder, TRACECONV_INSTANT, 0, 1, 2, a, 3));
    EXPECT_USAGE(traceconv_event_start(recorder, TRACECONV_INSTANT, 0, 1, 0, 0x8001, 3));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));
    MUST(start(ONE(NULL)));
    EXPECT_USAGE(traceconv_event_add_null(recorder, 103));
    MUST(start(ONE(STRING)));
    EXPECT_USAGE(traceconv_event_add_string(recorder, a, 103));
    MUST(traceconv_event_start(recorder, TRACECONV_SLICE_COMPLETE, 0, 1, 0, a, 3));
    EXPECT_USAGE(traceconv_event_finish(recorder, 2));
    EXPECT_USAGE(traceconv_recorder_set_thread(recorder, 0, 1, 1));
    EXPECT_USAGE(traceconv_recorder_name_process(recorder, 1, 103));
    EXPECT_USAGE(traceconv_recorder_name_thread(recorder, 1, 1, 103));
    EXPECT_USAGE(traceconv_recorder_set_clock(recorder, 0, 0, 0));
    expect_nothing_written();
}

Test(recorded_events, calls_out_of_order_write_nothing)
{
    EXPECT_USAGE(traceconv_event_add_null(recorder, a));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));
    MUST(start(0));
    EXPECT_USAGE(start(0));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));
    MUST(start(0)); /* and never finished */
    expect_nothing_written();
}

Test(recorded_events, other_records_may_come_before_the_finish)
{
    traceconv_string_slot b;
    MUST(start(ONE(NULL)));
    MUST(traceconv_recorder_intern(recorder, "b", &b));
    MUST(traceconv_event_add_null(recorder, b));
    tc_write_numbered(recorder, 4);
    MUST(traceconv_recorder_flush(recorder));
    MUST(traceconv_event_finish(recorder, 0));
    EXPECT_USAGE(traceconv_event_finish(recorder, 0));
    expect_ending(
        "instant time=0.000000004 pid=7 tid=8@1 category=\"\" name=\"n4\"@2\n"
        "instant time=0.000000003 pid=7 tid=8@1 category=\"\" name=\"a\"@102 \"b\"@103=null\n");
}

Test(recorded_events, events_reach_the_limits_of_the_format_and_no_further)
{
    for (unsigned count = 15; count <= 16; count++) {
        MUST(start(traceconv_signature_of(TRACECONV_ARG_NULL, count)));
        for (unsigned i = 0; i < count; i++)
            traceconv_event_add_null(recorder, a);
        cr_expect_eq(traceconv_event_finish(recorder, 0),
                     count == 15 ? TRACECONV_OK : TRACECONV_ERR_LIMIT);
    }
    /* 2 + 4001 + 1 + 91 words are the most that a record has. */
    for (size_t size = 91 * 8; size <= 91 * 8 + 1; size++) {
        MUST(start(2 * ONE(STRING)));
        MUST(traceconv_event_add_text(recorder, a, long_text, 32000));
        traceconv_event_add_text(recorder, a, long_text, size);
        cr_expect_eq(traceconv_event_finish(recorder, 0),
                     size % 8 == 0 ? TRACECONV_OK : TRACECONV_ERR_LIMIT);
    }
    MUST(start(ONE(STRING)));
    EXPECT_LIMIT(traceconv_event_add_text(recorder, a, long_text, 32001));
    MUST(start(ONE(BLOB)));
    EXPECT_LIMIT(traceconv_event_add_blob(recorder, a, long_text, SIZE_MAX));
    tc_take_close(&take);
    cr_expect_eq(tc_summarise(tc_take_bytes(&take)).events, 2);
}

Test(recorded_events, only_temporary_slots_can_be_set)
{
    MUST(traceconv_recorder_set_string(recorder, 2, "first", 5));
    MUST(traceconv_recorder_set_string(recorder, 101, "last", 4));
    MUST(traceconv_recorder_set_string(recorder, 1, "process", 7));
    EXPECT_USAGE(traceconv_recorder_set_string(recorder, 1, "procesS", 7));
    EXPECT_USAGE(traceconv_recorder_set_string(recorder, 1, "process", 6));
    EXPECT_USAGE(traceconv_recorder_set_string(recorder, 0, "", 0));
    EXPECT_USAGE(traceconv_recorder_set_string(recorder, a, "a", 1));
    EXPECT_USAGE(traceconv_recorder_set_string(recorder, 0xffff, "a", 1));
    EXPECT_LIMIT(traceconv_recorder_set_string(recorder, 2, long_text, 32001));
    expect_ending("string slot=2 text=\"first\"\nstring slot=101 text=\"last\"\n");
}

Test(recorded_events, interning_is_by_content_until_the_slots_run_out)
{
    const traceconv_recorder_options options = {
        .size = sizeof options, .temporary_slots = TRACECONV_MAX_TEMPORARY_SLOTS - 1};
    traceconv_string_slot slot;
    char copy[] = "b";
    MUST(traceconv_recorder_open(take.recording, &options, &recorder));
    EXPECT_LIMIT(traceconv_recorder_intern(recorder, long_text, &slot));
    MUST(traceconv_recorder_intern(recorder, copy, &slot));
    copy[0] = 'c';
    EXPECT_LIMIT(traceconv_recorder_intern(recorder, copy, &slot));
    cr_expect_eq(slot, 0);
    MUST(traceconv_recorder_intern(recorder, "b", &slot));
    cr_expect_eq(slot, 32767);
    expect_ending("string slot=32767 text=\"b\"\n");
}

Test(recorded_events, bad_options_are_refused)
{
    const traceconv_recorder_options recorders[] = {
        {.size = 0},
        {.size = sizeof recorders[0], .flags = 2},
        {.size = sizeof recorders[0], .provider_name = long_text},
        {.size = sizeof recorders[0], .temporary_slots = TRACECONV_MAX_TEMPORARY_SLOTS + 1},
    };
    const traceconv_recording_options recordings[] = {
        {.size = 0},
        {.size = sizeof recordings[0], .flags = 2},
        {.size = sizeof recordings[0], .process_name = long_text},
        {.size = sizeof recordings[0], .buffer_size = SIZE_MAX},
    };
    for (size_t i = 0; i < TC_COUNT_OF(recorders); i++) {
        traceconv_recording *recording;
        traceconv_destination *destination;
        MUST(traceconv_destination_discard(&destination));
        EXPECT_USAGE(traceconv_recorder_open(take.recording, &recorders[i], &recorder));
        EXPECT_USAGE(traceconv_recording_open(destination, &recordings[i], &recording));
        cr_expect(!recorder && !recording);
    }
    expect_nothing_written();
}

static uint64_t wall_time(void)
{
    struct timespec now;
    cr_assert_eq(clock_gettime(CLOCK_REALTIME, &now), 0);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void copy_clock(void *clock, const tc_record *record)
{
    if (record->kind == TC_CLOCK)
        *(tc_record *)clock = *record;
}

Test(recording_clock, the_rate_and_anchor_are_written_for_either_clock)
{
    for (uint64_t flags = 0; flags <= TRACECONV_RECORDING_SYSTEM_CLOCK; flags++) {
        const traceconv_recording_options options = {.size = sizeof options, .flags = flags};
        const uint64_t before = wall_time();
        MUST(traceconv_recording_open(tc_take_memory(&take, 0), &options, &take.recording));
        const uint64_t after = wall_time();
        const uint64_t rate = traceconv_recording_ticks_per_second(take.recording);
        const uint64_t ticks = traceconv_recorder_now(traceconv_recorder_of_thread(take.recording));
        tc_take_close(&take);

        tc_record clock = {0};
        tc_visit_trace(tc_take_bytes(&take), copy_clock, &clock);
        cr_expect_eq(clock.as.clock.ticks_per_second, rate);
        cr_expect(flags ? rate == 1000000000 : rate >= 1000000);
        cr_expect(before <= clock.as.clock.wall_time && clock.as.clock.wall_time <= after);
        cr_expect(0 < clock.fxt.ticks && clock.fxt.ticks <= ticks);
        free(take.data);
    }
}
