#include "tests/recorder/harness.h"
#include "tests/support/faults.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(destinations, .init = tc_make_folder, .fini = tc_remove_folder);

Test(destinations, files_are_compressed_by_name_or_as_told)
{
    static const struct {
        const char *name;
        traceconv_compression compression;
        uint8_t first_byte;
    } cases[] = {
        {"t.fxt", TRACECONV_COMPRESSION_AUTO, 0x10}, {"t.fxt.GZ", TRACECONV_COMPRESSION_AUTO, 0x1f},
        {"t.zst", TRACECONV_COMPRESSION_AUTO, 0x28}, {"t.gz", TRACECONV_COMPRESSION_NONE, 0x10},
        {"t", TRACECONV_COMPRESSION_GZIP, 0x1f},     {"t.gz", TRACECONV_COMPRESSION_ZSTD, 0x28},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        tc_take take;
        /* Held first, so that one append is larger than the compressor takes at a time. */
        tc_take_open(&take, NULL, 0);
        traceconv_recorder *recorder = tc_plain_recorder(take.recording);
        tc_write_range(recorder, 0, 40000);
        MUST(traceconv_recording_set_destination(
            take.recording, tc_file_named(cases[i].name, cases[i].compression)));
        tc_write_range(recorder, 40000, 45000);
        tc_take_close(&take);
        tc_buffer bytes = tc_slurp(tc_path);
        cr_expect_eq(bytes.data[0], cases[i].first_byte);
        cr_expect_eq(tc_summarise_file().events, 45000);
        tc_buffer_free(&bytes);
        cr_assert_eq(unlink(tc_path), 0);
    }
}

Test(destinations, a_flush_reaches_the_file)
{
    tc_take take;
    tc_take_open(&take, tc_file_named("t.fxt", TRACECONV_COMPRESSION_AUTO), 0);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    tc_write_range(recorder, 0, 3);
    cr_expect_eq(tc_summarise_file().events, 0);
    MUST(traceconv_recorder_flush(recorder));
    cr_expect_eq(tc_summarise_file().events, 3);
    tc_take_close(&take);
}

Test(destinations, bad_arguments_are_refused)
{
    traceconv_destination *destination;
    cr_expect_eq(traceconv_destination_file(tc_folder, TRACECONV_COMPRESSION_ZSTD, &destination),
                 TRACECONV_ERR_WRITE);
    cr_expect_eq(errno, EISDIR);
    cr_expect_eq(traceconv_destination_file(tc_folder, (traceconv_compression)4, &destination),
                 TRACECONV_ERR_USAGE);
    cr_expect_eq(traceconv_destination_ring(7, &destination), TRACECONV_ERR_USAGE);
    cr_expect_eq(traceconv_destination_ring(SIZE_MAX, &destination), TRACECONV_ERR_MEMORY);
    cr_expect_eq(traceconv_destination_memory(0, NULL, NULL, &destination), TRACECONV_ERR_USAGE);
    cr_expect_eq(traceconv_destination_custom(NULL, NULL, &destination), TRACECONV_ERR_USAGE);
    cr_expect_null(destination);
}

Test(destinations, each_failed_write_leaves_a_valid_file_and_a_true_count)
{
    static const char *const names[] = {"t.fxt", "t.fxt.gz", "t.fxt.zst"};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        /* 100 events fill more than 12 buffers. The first write is the magic record. */
        for (size_t after = 0; after < 12; after++) {
            tc_take take;
            tc_take_open(&take, tc_file_named(names[i], TRACECONV_COMPRESSION_AUTO), 256);
            traceconv_recorder *recorder = tc_plain_recorder(take.recording);
            tc_fault_arm((tc_fault){.site = TC_FAULT_WRITE, .after = after, .error = ENOSPC});
            errno = EDOM;
            tc_write_range(recorder, 0, 100);
            const int error = errno;
            cr_assert(tc_fault_disarm());
            cr_expect_eq(error, EDOM);
            cr_expect_eq(traceconv_recorder_flush(recorder), TRACECONV_ERR_WRITE);
            const traceconv_status closed =
                traceconv_recording_close(take.recording, &take.dropped);
            cr_expect(errno == ENOSPC && closed == TRACECONV_ERR_WRITE);
            cr_expect_gt(take.dropped, 0);
            cr_expect_eq(tc_summarise_file().events + take.dropped, 100);
        }
        cr_assert_eq(unlink(tc_path), 0);
    }
}

Test(destinations, a_limit_on_file_size_cuts_no_record_and_raises_no_signal)
{
    struct rlimit before;
    tc_take take;
    tc_take_open(&take, tc_file_named("t.fxt", TRACECONV_COMPRESSION_AUTO), 256);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1001, before.rlim_max}), 0);
    tc_write_range(recorder, 0, 100);
    cr_assert_eq(setrlimit(RLIMIT_FSIZE, &before), 0);
    cr_expect_eq(traceconv_recording_close(take.recording, &take.dropped), TRACECONV_ERR_WRITE);
    cr_expect_eq(tc_summarise_file().events + take.dropped, 100);
}

Test(destinations, a_closed_pipe_raises_no_signal)
{
    tc_name_file("pipe");
    cr_assert_eq(mkfifo(tc_path, 0600), 0);
    const int reader = open(tc_path, O_RDONLY | O_NONBLOCK);
    cr_assert_geq(reader, 0);
    tc_take take;
    tc_take_open(&take, tc_file_named("pipe", TRACECONV_COMPRESSION_AUTO), 0);
    cr_assert_eq(close(reader), 0);
    tc_write_range(tc_plain_recorder(take.recording), 0, 10);
    cr_expect_eq(traceconv_recording_close(take.recording, &take.dropped), TRACECONV_ERR_WRITE);
    cr_expect_eq(take.dropped, 10);
}

Test(destinations, full_memory_keeps_the_records_that_fit)
{
    /* The records before the first event take 104 bytes, and each event 32 with its name. */
    for (size_t limit = 104; limit < 600; limit += 5) {
        tc_take take;
        tc_take_open(&take, tc_take_memory(&take, limit), 200);
        traceconv_recorder *recorder = tc_plain_recorder(take.recording);
        tc_write_range(recorder, 0, 100);
        cr_expect_eq(traceconv_recorder_switch_buffer(recorder), TRACECONV_ERR_LIMIT);
        tc_take_close(&take);
        const uint64_t kept = tc_summarise(tc_take_bytes(&take)).events;
        cr_expect_eq(kept, (limit - 104) / 32);
        cr_expect_eq(kept + take.dropped, 100);
        free(take.data);
    }
}

Test(destinations, slots_lost_while_waiting_for_a_destination_are_written_again)
{
    const traceconv_recording_options options = {.size = sizeof options, .max_held_size = 200};
    tc_take take;
    traceconv_string_slot name;
    MUST(traceconv_recording_open(NULL, &options, &take.recording));
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    MUST(traceconv_recorder_set_string(recorder, 3, "old", 3));
    tc_write_range(recorder, 0, 10);
    MUST(traceconv_recorder_name_process(recorder, 7, 3));
    MUST(traceconv_recorder_set_string(recorder, 3, "new", 3));
    MUST(traceconv_recorder_name_thread(recorder, 7, 8, 3));
    MUST(traceconv_recorder_intern(recorder, "late", &name));
    cr_expect_eq(traceconv_recorder_switch_buffer(recorder), TRACECONV_ERR_LIMIT);
    cr_expect_eq(traceconv_recording_dropped(take.recording), 8);

    MUST(traceconv_recording_set_destination(take.recording, tc_take_memory(&take, 0)));
    cr_expect_eq(traceconv_recording_set_destination(
                     take.recording, tc_file_named("t", TRACECONV_COMPRESSION_AUTO)),
                 TRACECONV_ERR_USAGE);
    MUST(traceconv_event_start(recorder, TRACECONV_INSTANT, 0, 1, 0, name, 20));
    MUST(traceconv_event_finish(recorder, 0));
    tc_take_close(&take);
    tc_expect_dump_ending(
        tc_take_bytes(&take),
        "kernel_object type=process id=7 name=\"old\"@3\n"
        "kernel_object type=thread id=8 name=\"new\" \"process\"=koid:7\n"
        "provider_section provider=0\n"
        "string slot=2 text=\"n9\"\n"
        "string slot=3 text=\"new\"\n"
        "string slot=102 text=\"late\"\n"
        "provider_section provider=0\n"
        "provider_section provider=0\n"
        "buffer_full provider=0\n"
        "instant time=0.000000020 pid=7 tid=8@1 category=\"\" name=\"late\"@102\n");
    free(take.data);
}

Test(destinations, events_that_never_get_a_destination_count_as_dropped)
{
    tc_take take;
    tc_take_open(&take, NULL, 64);
    tc_write_range(tc_plain_recorder(take.recording), 0, 10);
    tc_take_close(&take);
    cr_expect_eq(take.dropped, 10);
}

/* Lends buffers of just the size asked for, or a little more, and refuses on request. */
typedef struct lender {
    tc_buffer trace;
    uint64_t refused_buffers; /* a bit for each call, over and over */
    uint64_t refused_appends;
    size_t shortfall;
    unsigned buffers, appends, lent, notices, closes;
} lender;

static void *lend(void *state, size_t min_size, size_t *size)
{
    lender *self = state;
    if (self->refused_buffers >> self->buffers++ % 64 & 1)
        return NULL;
    self->lent++;
    *size = min_size + self->buffers % 3 * 40 - self->shortfall;
    return malloc(*size);
}

static traceconv_status collect(void *state, const void *records, size_t size)
{
    lender *self = state;
    if (self->refused_appends >> self->appends++ % 64 & 1)
        return TRACECONV_ERR_LIMIT;
    for (size_t at = 0; at != size; at += (((const uint64_t *)records)[at / 8] >> 4 & 0xfff) * 8)
        cr_assert_lt(at, size, "a record is split");
    cr_assert_eq(tc_buffer_append(&self->trace, records, size), TC_OK);
    return TRACECONV_OK;
}

static void take_back(void *state, void *buffer)
{
    ((lender *)state)->lent--;
    free(buffer);
}

static traceconv_status notice(void *state)
{
    ((lender *)state)->notices++;
    return TRACECONV_OK;
}

static traceconv_status close_lender(void *state)
{
    lender *self = state;
    cr_expect_eq(self->lent, 0);
    self->closes++;
    return TRACECONV_OK;
}

static traceconv_destination *lending(lender *self)
{
    const traceconv_destination_callbacks callbacks = {.size = sizeof callbacks,
                                                       .next_buffer = lend,
                                                       .append = collect,
                                                       .release_buffer = take_back,
                                                       .notify = notice,
                                                       .close = close_lender};
    traceconv_destination *destination;
    MUST(traceconv_destination_custom(&callbacks, self, &destination));
    return destination;
}

Test(destinations, a_switch_tells_of_progress_and_a_flush_also_notifies)
{
    lender own = {0};
    tc_take take;
    tc_take_open(&take, lending(&own), 0);
    traceconv_recorder *recorder = tc_plain_recorder(take.recording);
    tc_write_range(recorder, 0, 50);
    MUST(traceconv_recorder_switch_buffer(recorder));
    cr_expect_eq(tc_summarise((tc_bytes){own.trace.data, own.trace.size}).events, 50);
    cr_expect_eq(own.notices, 0);
    MUST(traceconv_recorder_flush(recorder));
    cr_expect_eq(own.notices, 1);
    tc_take_close(&take);
    cr_expect_eq(own.closes, 1);
    tc_buffer_free(&own.trace);
}

Test(destinations, a_buffer_that_is_too_small_fails_the_destination)
{
    lender own = {.buffers = 2, .shortfall = 8};
    tc_take take;
    tc_take_open(&take, lending(&own), 0);
    tc_write_range(tc_plain_recorder(take.recording), 0, 50);
    cr_expect_eq(traceconv_recording_close(take.recording, &take.dropped), TRACECONV_ERR_USAGE);
    cr_expect_eq(take.dropped, 50);
    tc_buffer_free(&own.trace);
}

Test(destinations, any_pattern_of_refusals_leaves_every_event_its_own_name)
{
    uint64_t pattern = 1;
    for (unsigned trial = 0; trial < 40; trial++) {
        pattern = pattern * 6364136223846793005u + 1442695040888963407u;
        lender own = {.refused_buffers = trial % 2 ? pattern & pattern >> 7 : 0,
                      .refused_appends = trial % 4 == 1 ? 0 : pattern >> 32 & pattern};
        tc_take take;
        tc_take_open(&take, lending(&own), 96);
        traceconv_recorder *recorders[] = {tc_plain_recorder(take.recording),
                                           tc_plain_recorder(take.recording)};
        for (uint64_t number = 0; number < 200; number++)
            tc_write_numbered(recorders[number % 3 == 0], number);
        tc_take_close(&take);
        const tc_summary summary = tc_summarise((tc_bytes){own.trace.data, own.trace.size});
        cr_expect_eq(summary.events + take.dropped, 200);
        cr_expect(summary.events > 0 && summary.gaps > 0);
        tc_buffer_free(&own.trace);
    }
}

/* Uses all that allocates, and returns how many events it tried to record. */
static uint64_t record_everything(traceconv_recording *recording, traceconv_status *set,
                                  traceconv_status *dumped)
{
    traceconv_destination *destination;
    traceconv_category *category;
    traceconv_recorder *recorder;
    uint64_t events = 0;
    (void)traceconv_category_get(recording, "c", &category);
    for (unsigned half = 0; half < 2; half++) {
        (void)traceconv_trace_name_thread(recording, "main");
        TRACECONV_TRACE_INSTANT(category, "hello", "%u", half);
        events += category != NULL;
        if (traceconv_recorder_open(recording, NULL, &recorder) == TRACECONV_OK) {
            tc_write_range(recorder, 0, 20);
            events += 20;
        }
        if (half == 0 && (*set = traceconv_destination_ring(256, &destination)) == TRACECONV_OK)
            *set = traceconv_recording_set_destination(recording, destination);
    }
    *dumped = traceconv_destination_file(tc_path, TRACECONV_COMPRESSION_GZIP, &destination);
    if (*dumped == TRACECONV_OK)
        *dumped = traceconv_recording_dump(recording, destination);
    return events;
}

Test(destinations, each_failed_allocation_is_survived)
{
    const traceconv_recording_options options = {.size = sizeof options,
                                                 .process_name = "p",
                                                 .buffer_size = 128,
                                                 .max_held_size = 400,
                                                 .flags = TRACECONV_RECORDING_SYSTEM_CLOCK};
    tc_name_file("dump");
    for (int permanent = 0; permanent <= 1; permanent++) {
        for (size_t after = 0;; after++) {
            traceconv_recording *recording;
            traceconv_status set = TRACECONV_ERR_MEMORY, dumped = TRACECONV_ERR_MEMORY;
            uint64_t events = 0, dropped;
            tc_fault_arm(
                (tc_fault){.site = TC_FAULT_ALLOCATION, .after = after, .permanent = permanent});
            if (traceconv_recording_open(NULL, &options, &recording) == TRACECONV_OK)
                events = record_everything(recording, &set, &dumped);
            const traceconv_status closed = traceconv_recording_close(recording, &dropped);
            const bool failed = tc_fault_disarm();
            cr_assert(closed == TRACECONV_OK || closed == TRACECONV_ERR_MEMORY);
            cr_assert_leq(dropped, events);
            cr_assert(set == TRACECONV_OK || dumped != TRACECONV_OK);
            if (dumped == TRACECONV_OK)
                cr_assert_leq(tc_summarise_file().events + dropped, events);
            if (!failed) {
                cr_assert(after > 20 && dumped == TRACECONV_OK && closed == TRACECONV_OK);
                break;
            }
        }
    }
}
