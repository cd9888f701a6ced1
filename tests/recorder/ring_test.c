#include "tests/recorder/harness.h"

#include <stdlib.h>

static void open_ring(tc_take *take, size_t size, size_t buffer_size)
{
    traceconv_destination *ring;
    MUST(traceconv_destination_ring(size, &ring));
    tc_take_open(take, ring, buffer_size);
}

static tc_bytes dump(tc_take *take)
{
    MUST(traceconv_recording_dump(take->recording, tc_take_memory(take, 0)));
    return tc_take_bytes(take);
}

Test(ring, a_dump_has_the_last_events_wherever_the_ring_wraps)
{
    /* An event takes 32 bytes with its name, and its name is in the definitions if not the ring. */
    for (size_t size = 8; size <= 400; size += 8) {
        tc_take take;
        open_ring(&take, size, 120);
        traceconv_recorder *recorder = tc_plain_recorder(take.recording);
        for (uint64_t count = 1; count <= 60; count++) {
            tc_write_numbered(recorder, count);
            if (count % 7 != 0)
                continue;
            MUST(traceconv_recorder_flush(recorder));
            const tc_summary summary = tc_summarise(dump(&take));
            const uint64_t fit = (size + 16) / 32;
            cr_assert_eq(summary.events, count < fit ? count : fit);
            cr_assert(fit == 0 ||
                      (summary.last == count && summary.first == count + 1 - summary.events));
            free(take.data);
        }
        tc_take_close(&take);
        cr_expect_eq(take.dropped, 0);
    }
}

Test(ring, forgotten_slots_and_names_are_as_they_were_at_the_oldest_event)
{
    tc_take take;
    open_ring(&take, 72, 0);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    MUST(traceconv_recorder_set_string(recorder, 2, "app", 3));
    MUST(traceconv_recorder_name_process(recorder, 7, 2));
    MUST(traceconv_recorder_set_string(recorder, 2, "main", 4));
    MUST(traceconv_recorder_name_thread(recorder, 7, 8, 2));
    tc_write_numbered(recorder, 1);
    tc_write_numbered(recorder, 2);
    MUST(traceconv_recorder_set_thread(recorder, 1, 7, 9));
    tc_write_numbered(recorder, 3);
    MUST(traceconv_recorder_close(recorder));
    tc_expect_dump_ending(
        dump(&take), "magic\n"
                     "provider_info provider=0 name=\"p\"\n"
                     "provider_section provider=0\n"
                     "kernel_object type=process id=7 name=\"app\"\n"
                     "kernel_object type=thread id=8 name=\"main\" \"process\"=koid:7\n"
                     "provider_section provider=0\n"
                     "string slot=1 text=\"process\"\n"
                     "clock ticks_per_second=1000000000 time=0.000000000 wall_time=0.000000005\n"
                     "thread slot=1 pid=7 tid=8\n"
                     "string slot=2 text=\"n2\"\n"
                     "provider_section provider=0\n"
                     "instant time=0.000000002 pid=7 tid=8@1 category=\"\" name=\"n2\"@2\n"
                     "thread slot=1 pid=7 tid=9\n"
                     "string slot=2 text=\"n3\"\n"
                     "instant time=0.000000003 pid=7 tid=9@1 category=\"\" name=\"n3\"@2\n");
    tc_take_close(&take);
    free(take.data);
}

typedef struct names {
    size_t count;
    bool has_first;
} names;

static void count_names(void *state, const tc_record *record)
{
    names *found = state;
    found->count += record->kind == TC_KERNEL_OBJECT;
    found->has_first |= record->kind == TC_KERNEL_OBJECT && record->thread.tid == 8;
}

Test(ring, threads_that_come_and_go_take_bounded_memory)
{
    const traceconv_recorder_options bare = {.size = sizeof bare, .flags = TRACECONV_RECORDER_BARE};
    tc_take take;
    open_ring(&take, 256, 0);
    traceconv_recorder *lasting = tc_plain_recorder(take.recording);
    MUST(traceconv_recorder_name_thread(lasting, 7, 8, 1));
    MUST(traceconv_recorder_flush(lasting));
    for (uint64_t tid = 100; tid < 13000; tid++) {
        traceconv_recorder *brief;
        if (traceconv_recorder_open(take.recording, &bare, &brief) != TRACECONV_OK)
            cr_assert_fail("cannot open a recorder");
        traceconv_recorder_set_thread(brief, 1, 7, tid);
        traceconv_recorder_name_thread(brief, 7, tid, 1);
        tc_write_numbered(brief, tid);
        traceconv_recorder_close(brief);
    }
    names found = {0};
    tc_visit_trace(dump(&take), count_names, &found);
    cr_expect(found.has_first);
    cr_expect(found.count >= 4096 && found.count <= 8192);
    cr_expect_lt(take.size, found.count * 48 + 1024);
    tc_take_close(&take);
    free(take.data);
}

Test(ring, a_dump_flushes_the_calling_thread_and_reports_a_full_destination)
{
    tc_take take;
    open_ring(&take, 4096, 0);
    tc_write_numbered(traceconv_recorder_of_thread(take.recording), 1);
    cr_expect_eq(tc_summarise(dump(&take)).events, 1);
    free(take.data);
    cr_expect_eq(traceconv_recording_dump(take.recording, tc_take_memory(&take, 64)),
                 TRACECONV_ERR_LIMIT);
    tc_take_close(&take);
    free(take.data);
}

Test(ring, only_a_ring_can_be_dumped)
{
    tc_take take;
    tc_take_open(&take, NULL, 0);
    cr_expect_eq(traceconv_recording_dump(take.recording, tc_take_memory(&take, 0)),
                 TRACECONV_ERR_USAGE);
    tc_take_close(&take);
}

Test(ring, an_event_with_words_missing_does_not_stop_the_ring)
{
    tc_take take;
    open_ring(&take, 256, 64);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    traceconv_fast_event_at(traceconv_recorder_cursor(recorder),
                            traceconv_fast_header(TRACECONV_INSTANT, 500, 0, 1, 0, 0), 0);
    MUST(traceconv_recorder_flush(recorder));
    for (uint64_t number = 1; number <= 100; number++)
        tc_write_numbered(recorder, number);
    MUST(traceconv_recorder_flush(recorder));
    cr_expect_eq(tc_summarise(dump(&take)).last, 100);
    tc_take_close(&take);
    free(take.data);
}
