#include "core/compression/compressor.h"
#include "core/output.h"
#include "tests/support/compressed.h"
#include "tests/support/faults.h"

#include <criterion/criterion.h>
#include <errno.h>

static const tc_compression all_kinds[] = {TC_PLAIN, TC_GZIP, TC_ZSTD};

/* Each test's sample, and what came of writing it. */
static tc_buffer plain;
static tc_buffer written;
static tc_context context;

static void free_buffers(void)
{
    tc_buffer_free(&plain);
    tc_buffer_free(&written);
}

TestSuite(output, .fini = free_buffers);
TestSuite(threads_output, .fini = free_buffers);

typedef struct producer {
    tc_bytes unread;
    size_t job_size;
    size_t jobs;
} producer;

/* Every third job is empty. */
static tc_status produce(void *state, tc_job *job)
{
    producer *self = state;
    if (self->jobs++ % 3 == 0)
        return TC_OK;
    if (self->unread.size == 0)
        return TC_END;
    TC_TRY(tc_buffer_reserve(&job->output, self->job_size));
    job->output.size = tc_bytes_take(&self->unread, job->output.data, self->job_size);
    return TC_OK;
}

static tc_status write_to(tc_byte_sink sink, tc_compression compression, unsigned threads,
                          size_t job_size)
{
    context = (tc_context){.threads = threads};
    producer source = {.unread = tc_buffer_bytes(&plain), .job_size = job_size};
    tc_pipeline pipeline = {.context = &context};
    tc_pipeline_add(&pipeline, (tc_stage){.state = &source, .drain = produce});
    tc_status status = tc_add_output(&pipeline, sink, compression);
    if (status == TC_OK)
        status = tc_pipeline_run(&pipeline);
    tc_pipeline_free(&pipeline);
    return status;
}

static tc_status write_sample(tc_compression compression, unsigned threads, size_t job_size)
{
    written.size = 0;
    return write_to(tc_sink_to_buffer(&written), compression, threads, job_size);
}

static void expect_round_trip(tc_compression compression)
{
    cr_assert_eq(write_sample(compression, 1, 100000), TC_OK);
    cr_assert_eq(context.progress.bytes_written, written.size);
    tc_buffer decoded = {0};
    cr_assert(tc_append_decompressed(&decoded, compression, tc_buffer_bytes(&written)));
    cr_assert(tc_buffers_equal(&decoded, &plain));
    tc_buffer_free(&decoded);
}

/* The reference decoder reads only one gzip member, so this also proves that there is one. */
Test(output, any_size_reads_back_with_the_reference_libraries)
{
    const size_t piece = TC_PIECE_SIZE;
    const size_t sizes[] = {0, 1, 1000, piece - 1, piece, piece + 1, 2 * piece + 12345};
    for (size_t i = 0; i < TC_COUNT_OF(sizes); i++) {
        plain.size = 0;
        tc_append_sample(&plain, sizes[i]);
        for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
            expect_round_trip(all_kinds[kind]);
            if (all_kinds[kind] != TC_PLAIN)
                cr_assert_lt(written.size, 30 + plain.size * 3 / 4);
        }
    }
}

Test(output, noise_and_long_runs_read_back)
{
    tc_append_noise(&plain, (size_t)3 * TC_PIECE_SIZE + 100);
    for (size_t i = TC_PIECE_SIZE; i < (size_t)2 * TC_PIECE_SIZE + 50000; i++)
        plain.data[i] = 0;
    expect_round_trip(TC_GZIP);
    expect_round_trip(TC_ZSTD);
}

Test(threads_output, bytes_depend_on_neither_threads_nor_jobs)
{
    const struct {
        unsigned threads;
        size_t job_size;
    } cases[] = {{2, 4099}, {8, 700001}, {8, TC_PIECE_SIZE}, {2, 2500000}};
    tc_append_sample(&plain, (size_t)5 * TC_PIECE_SIZE + 777);
    tc_buffer first = {0};
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        expect_round_trip(all_kinds[kind]);
        tc_buffer_swap(&first, &written);
        for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
            cr_assert_eq(write_sample(all_kinds[kind], cases[i].threads, cases[i].job_size), TC_OK);
            cr_assert(tc_buffers_equal(&written, &first), "kind %zu, case %zu", kind, i);
        }
    }
    tc_buffer_free(&first);
}

static int write_until_full(void *state, const uint8_t *data, size_t size)
{
    (void)data;
    size_t *room = state;
    if (size > *room)
        return ENOSPC;
    *room -= size;
    return 0;
}

Test(threads_output, a_full_disk_fails_even_at_the_last_byte)
{
    tc_append_sample(&plain, (size_t)2 * TC_PIECE_SIZE);
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++) {
        expect_round_trip(all_kinds[kind]);
        size_t rooms[] = {0, written.size - 1};
        for (size_t i = 0; i < TC_COUNT_OF(rooms); i++) {
            const tc_byte_sink sink = {write_until_full, &rooms[i]};
            cr_assert_eq(write_to(sink, all_kinds[kind], 4, 100000), TC_ERR_WRITE);
            cr_assert_eq(context.error.system_error, ENOSPC);
            cr_assert_str_eq(context.error.message, "cannot write: No space left on device");
        }
    }
}

static void fail_each_allocation(tc_compression compression)
{
    bool failed = true;
    for (size_t after = 0; failed; after++) {
        tc_buffer_free(&written);
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        const tc_status status = write_sample(compression, 2, 700000);
        failed = tc_fault_disarm();
        cr_assert_eq(status, failed ? TC_ERR_MEMORY : TC_OK);
        cr_assert(failed || after > 0);
    }
}

Test(output, each_failed_allocation_is_reported)
{
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++)
        fail_each_allocation(all_kinds[kind]);
    tc_append_sample(&plain, TC_PIECE_SIZE + 1000);
    for (size_t kind = 0; kind < TC_COUNT_OF(all_kinds); kind++)
        fail_each_allocation(all_kinds[kind]);
}
