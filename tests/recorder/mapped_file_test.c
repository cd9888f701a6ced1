#include "core/fxt.h"
#include "tests/recorder/harness.h"
#include "tests/support/faults.h"
#include "tests/support/trial.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(mapped_file, .init = tc_make_folder, .fini = tc_remove_folder);
TestSuite(threads_mapped_file, .init = tc_make_folder, .fini = tc_remove_folder);

enum {
    EVENTS_IN_A_MEBIBYTE = 1 << 15 /* of tc_write_numbered(), past which a thread grows the file */
};

static tc_take take;

static off_t file_size(void)
{
    struct stat status;
    cr_assert_eq(stat(tc_path, &status), 0);
    return status.st_size;
}

static void refuse_filler(void *state, const tc_record *record)
{
    (void)state;
    if (record->kind == TC_FILLER)
        cr_assert_fail("filler at offset %llu", (unsigned long long)record->offset);
}

static void expect_closed_with(uint64_t events)
{
    cr_expect_eq(tc_summarise_file().events, events);
    tc_visit_file(refuse_filler, NULL);
}

Test(mapped_file, events_are_in_the_file_at_once_and_closing_leaves_plain_fxt)
{
    static const size_t buffer_sizes[] = {8, 200, 0, 1 << 20};
    for (size_t i = 0; i < TC_COUNT_OF(buffer_sizes); i++) {
        tc_take_open(&take, tc_mapped_file(), buffer_sizes[i]);
        traceconv_recorder *recorders[] = {tc_plain_recorder(take.recording),
                                           tc_plain_recorder(take.recording)};
        for (uint64_t number = 0; number < 9000; number++) {
            tc_write_numbered(recorders[number % 3 == 0], number);
            if (number == 4000) {
                MUST(traceconv_recorder_close(recorders[0]));
                recorders[0] = tc_plain_recorder(take.recording);
            }
        }
        cr_expect_eq(tc_summarise_file().events, 9000);
        cr_expect_eq(tc_findings_in_file(TC_FOUND_NOT_CLOSED), 1);
        tc_take_close(&take);
        expect_closed_with(9000);
    }
}

/* The file as a crash would leave it now, read in batches of several sizes, and copied. */
static void expect_to_read(size_t events, uint64_t half_written)
{
    static const size_t batch_sizes[] = {0, 8, 24, 200};
    tc_buffer bytes = tc_slurp(tc_path);
    tc_outcome outcome = {0};
    cr_assert_eq(tc_summarise_file().events, events);
    for (size_t i = 0; i < TC_COUNT_OF(batch_sizes); i++) {
        tc_try_converting(&outcome, &bytes, (tc_trial){.to = "fxt", .batch_size = batch_sizes[i]});
        cr_assert_eq(outcome.findings[TC_FOUND_HALF_WRITTEN].count, half_written);
        cr_assert_eq(tc_count_findings(&outcome, TC_DAMAGE) + tc_count_findings(&outcome, TC_QUIRK),
                     0);
        cr_assert(outcome.output.size == bytes.size &&
                  memcmp(outcome.output.data, bytes.data, bytes.size) == 0);
    }
    tc_outcome_free(&outcome);
    tc_buffer_free(&bytes);
}

Test(mapped_file, an_event_is_read_only_once_its_last_word_is_written)
{
    const traceconv_signature signature = traceconv_signature_of(TRACECONV_ARG_UINT64, 1) +
                                          traceconv_signature_of(TRACECONV_ARG_STRING, 1);
    uint64_t words[8];
    traceconv_cursor draft = {.next = words, .end = words + TC_COUNT_OF(words)};
    traceconv_fast_event_at(
        &draft, traceconv_fast_header(TRACECONV_SLICE_COMPLETE, 3, signature, 1, 0, 0), 50);
    traceconv_fast_uint64(&draft, 1, 0);
    traceconv_fast_text(&draft, 1, "two words", 9);
    traceconv_fast_word(&draft, 60);

    tc_take_open(&take, tc_mapped_file(), 0);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    tc_write_range(recorder, 0, 3);
    tc_write_range(tc_plain_recorder(take.recording), 3, 5);
    for (size_t i = 0; i < TC_COUNT_OF(words); i++) {
        expect_to_read(5, i > 0);
        traceconv_fast_word(traceconv_recorder_cursor(recorder), words[i]);
    }
    expect_to_read(6, 0);
    tc_take_close(&take);
}

Test(mapped_file, what_was_recorded_before_it_was_set_is_copied_in)
{
    tc_take_open(&take, NULL, 0);
    traceconv_recorder *first = tc_plain_recorder(take.recording);
    traceconv_recorder *second = tc_plain_recorder(take.recording);
    tc_write_range(first, 0, 100);
    tc_write_range(second, 100, 10000);
    MUST(traceconv_recording_set_destination(take.recording, tc_mapped_file()));
    MUST(traceconv_recorder_flush(first));
    tc_write_range(first, 10000, 10100);
    MUST(traceconv_recorder_flush(second));
    tc_write_range(second, 10100, 10200);
    cr_expect_eq(tc_summarise_file().events, 10200);
    tc_take_close(&take);
    expect_closed_with(10200);
}

Test(mapped_file, takes_the_dump_of_a_ring)
{
    traceconv_destination *ring;
    MUST(traceconv_destination_ring(1 << 20, &ring));
    tc_take_open(&take, ring, 0);
    tc_write_range(traceconv_recorder_of_thread(take.recording), 0, 5000);
    MUST(traceconv_recording_dump(take.recording, tc_mapped_file()));
    tc_take_close(&take);
    expect_closed_with(5000);
}

Test(mapped_file, flushes_and_short_lived_recorders_waste_little)
{
    tc_take_open(&take, tc_mapped_file(), 0);
    traceconv_recorder *steady = tc_plain_recorder(take.recording);
    traceconv_recorder *last = NULL;
    for (uint64_t number = 0; number < 1000; number += 2) {
        traceconv_recorder *next = tc_plain_recorder(take.recording);
        tc_write_numbered(next, number);
        MUST(traceconv_recorder_close(last));
        last = next;
        tc_write_numbered(steady, number + 1);
        MUST(traceconv_recorder_flush(steady));
    }
    tc_take_close(&take);
    expect_closed_with(1000);
    cr_expect_lt(file_size(), 500 * 640);
}

static void write_on_two(uint64_t events)
{
    traceconv_recorder *recorders[] = {tc_plain_recorder(take.recording),
                                       tc_plain_recorder(take.recording)};
    errno = EDOM;
    for (uint64_t number = 0; number < events; number++)
        tc_write_numbered(recorders[number % 5 == 0], number);
    cr_expect_eq(errno, EDOM);
}

static void expect_full_after(uint64_t events, int error)
{
    const tc_summary before_closing = tc_summarise_file();
    const traceconv_status closed = traceconv_recording_close(take.recording, &take.dropped);
    cr_expect(errno == error && closed == TRACECONV_ERR_WRITE);
    cr_expect(before_closing.gaps == 1 && before_closing.events > 0 && take.dropped > 0);
    cr_expect_eq(before_closing.events + take.dropped, events);
    expect_closed_with(before_closing.events);
}

Test(threads_mapped_file, a_full_disk_drops_and_counts)
{
    /* Each write is of 64 KiB. The last of these fails on the thread that works ahead. */
    static const size_t good_writes[] = {0, 1, 2, 5, 18};
    for (size_t i = 0; i < TC_COUNT_OF(good_writes); i++) {
        const uint64_t events = (good_writes[i] + 2) * EVENTS_IN_A_MEBIBYTE / 16;
        tc_take_open(&take, tc_mapped_file(), 0);
        tc_fault_arm((tc_fault){
            .site = TC_FAULT_WRITE, .after = good_writes[i], .permanent = true, .error = ENOSPC});
        write_on_two(events);
        cr_assert(tc_fault_disarm());
        expect_full_after(events, ENOSPC);
    }
}

Test(mapped_file, a_limit_on_file_size_is_used_up_and_raises_no_signal)
{
    static const rlim_t limits[] = {1001, 65536, 65536 + 9, 100003};
    struct rlimit before;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    for (size_t i = 0; i < TC_COUNT_OF(limits); i++) {
        cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], before.rlim_max}), 0);
        tc_take_open(&take, tc_mapped_file(), 0);
        write_on_two(5000);
        cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
        cr_assert_eq(truncate(tc_path, file_size() / TC_WORD * TC_WORD), 0);
        expect_full_after(5000, EFBIG);
        cr_expect_gt((rlim_t)file_size(), limits[i] - 64);
    }
}

Test(mapped_file, grows_without_a_thread_if_none_can_start)
{
    tc_take_open(&take, tc_mapped_file(), 0);
    tc_fault_arm((tc_fault){.site = TC_FAULT_THREAD, .permanent = true, .error = EAGAIN});
    write_on_two(2 * EVENTS_IN_A_MEBIBYTE);
    cr_assert(tc_fault_disarm());
    tc_take_close(&take);
    expect_closed_with(2 * EVENTS_IN_A_MEBIBYTE);
}

Test(mapped_file, each_failed_allocation_is_survived)
{
    const traceconv_recording_options options = {.size = sizeof options,
                                                 .flags = TRACECONV_RECORDING_SYSTEM_CLOCK};
    tc_name_file("t");
    for (size_t after = 0;; after++) {
        traceconv_destination *file;
        traceconv_recording *recording = NULL;
        traceconv_recorder *recorder = NULL;
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        if (traceconv_destination_mapped_file(tc_path, &file) == TRACECONV_OK &&
            traceconv_recording_open(file, &options, &recording) == TRACECONV_OK &&
            traceconv_recorder_open(recording, NULL, &recorder) == TRACECONV_OK)
            tc_write_range(recorder, 0, 5000);
        (void)traceconv_recording_close(recording, &take.dropped);
        const bool failed = tc_fault_disarm();
        if (recorder)
            expect_closed_with(5000 - take.dropped);
        if (!failed) {
            cr_assert(after > 5 && recorder && take.dropped == 0);
            break;
        }
    }
}

Test(mapped_file, refuses_what_it_cannot_map_or_fill)
{
    traceconv_destination *file;
    cr_expect_eq(traceconv_destination_mapped_file(NULL, &file), TRACECONV_ERR_USAGE);
    cr_expect(traceconv_destination_mapped_file(tc_folder, &file) == TRACECONV_ERR_WRITE &&
              errno == EISDIR);
    tc_name_file("t");
    cr_assert_eq(mkfifo(tc_path, 0600), 0);
    cr_expect_eq(traceconv_destination_mapped_file(tc_path, &file), TRACECONV_ERR_WRITE);
    cr_assert_eq(unlink(tc_path), 0);
    tc_fault_arm((tc_fault){.site = TC_FAULT_WRITE, .error = ENOSPC});
    const bool refused =
        traceconv_destination_mapped_file(tc_path, &file) == TRACECONV_ERR_WRITE && errno == ENOSPC;
    cr_expect(tc_fault_disarm() && refused && !file);
}

Test(mapped_file, another_process_cannot_take_it_over)
{
    tc_take_open(&take, tc_mapped_file(), 0);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    const pid_t child = fork();
    if (child == 0) {
        traceconv_destination *file;
        _exit(traceconv_destination_mapped_file(tc_path, &file) == TRACECONV_ERR_WRITE ? errno : 0);
    }
    int status;
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_expect(WIFEXITED(status) && WEXITSTATUS(status) == EBUSY);
    tc_write_range(recorder, 0, 10);
    tc_take_close(&take);
    expect_closed_with(10);
}

static void *write_a_mebibyte(void *unused)
{
    tc_write_range(traceconv_recorder_of_thread(take.recording), 0, EVENTS_IN_A_MEBIBYTE);
    return unused;
}

Test(threads_mapped_file, threads_share_it_while_it_grows)
{
    pthread_t threads[4];
    tc_take_open(&take, tc_mapped_file(), 4096);
    traceconv_recorder *idle = tc_plain_recorder(take.recording);
    for (size_t i = 0; i < TC_COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, write_a_mebibyte, NULL), 0);
    for (size_t i = 0; i < TC_COUNT_OF(threads); i++)
        cr_assert_eq(pthread_join(threads[i], NULL), 0);
    tc_write_numbered(idle, 0); /* in the file's first segment, which must still be mapped */
    tc_take_close(&take);
    expect_closed_with(TC_COUNT_OF(threads) * EVENTS_IN_A_MEBIBYTE + 1);
}
