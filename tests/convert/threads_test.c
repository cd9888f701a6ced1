/* Output and findings are the same for any number of threads. */
#include "tests/support/compressed.h"
#include "tests/support/faults.h"
#include "tests/support/mixed_trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <errno.h>

enum {
    RECORDS = 3000,
    BATCH_SIZE = 4096,    /* some sixty batches */
    SORT_MEMORY = 1 << 16 /* so that it spills, and merges in several passes */
};

static tc_buffer trace;
static tc_buffer stored;
static tc_buffer unpacked;
static tc_outcome plain;
static tc_outcome alone;
static tc_outcome got;

static void make_trace(void)
{
    tc_buffer second_half = {0};
    tc_make_mixed_trace(&trace, 1, RECORDS / 2);
    tc_make_mixed_trace(&second_half, 2, RECORDS / 2);
    tc_append_noise(&trace, 333);
    tc_append_compressed(&trace, TC_PLAIN, tc_buffer_bytes(&second_half), SIZE_MAX);
    tc_buffer_free(&second_half);
}

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_buffer_free(&stored);
    tc_buffer_free(&unpacked);
    tc_outcome_free(&plain);
    tc_outcome_free(&alone);
    tc_outcome_free(&got);
}

TestSuite(threads, .init = make_trace, .fini = free_buffers);

static void expect_same_findings(const tc_outcome *a, const tc_outcome *b)
{
    const char *differing = tc_differing_finding(a, b);
    cr_expect_null(differing, "%s differs", differing);
}

static void expect_same_with_more_threads(const tc_buffer *input, tc_trial trial,
                                          const tc_outcome *expected)
{
    for (trial.threads = 2; trial.threads <= 8; trial.threads *= 4) {
        tc_try_converting(&got, input, trial);
        cr_expect(tc_buffers_equal(&got.output, &expected->output), "%u threads", trial.threads);
        expect_same_findings(&got, expected);
    }
}

static void expect_same_when_compressed(tc_trial trial, tc_compression in, tc_compression out)
{
    stored.size = unpacked.size = 0;
    tc_append_compressed(&stored, in, tc_buffer_bytes(&trace), 10000);
    trial.compression = trial.to ? out : TC_PLAIN;
    tc_try_converting(&alone, &stored, trial);
    cr_expect(tc_append_decompressed(&unpacked, trial.compression, tc_buffer_bytes(&alone.output)));
    cr_expect(tc_buffers_equal(&unpacked, &plain.output));
    expect_same_findings(&alone, &plain);
    expect_same_with_more_threads(&stored, trial, &alone);
}

static void expect_same_for_any_threads(tc_trial trial)
{
    trial.threads = 1;
    trial.batch_size = BATCH_SIZE;
    trial.sort_memory = SORT_MEMORY;
    tc_try_converting(&plain, &trace, trial);
    cr_assert_gt(tc_count_findings(&plain, TC_DAMAGE), 0);
    cr_assert(!trial.to || plain.output.size > trace.size / 8);
    expect_same_with_more_threads(&trace, trial, &plain);
    expect_same_when_compressed(trial, TC_GZIP, TC_ZSTD);
    expect_same_when_compressed(trial, TC_ZSTD, TC_GZIP);
}

Test(threads, checking)
{
    expect_same_for_any_threads((tc_trial){0});
}

Test(threads, copied_fxt)
{
    expect_same_for_any_threads((tc_trial){.to = "fxt"});
    cr_expect(tc_buffers_equal(&plain.output, &trace));
}

Test(threads, repaired_fxt)
{
    expect_same_for_any_threads((tc_trial){.to = "fxt", .repair = true});
}

Test(threads, sorted_fxt)
{
    expect_same_for_any_threads((tc_trial){.to = "fxt", .sort = true});
}

Test(threads, json)
{
    expect_same_for_any_threads((tc_trial){.to = "json"});
}

Test(threads, sorted_json)
{
    expect_same_for_any_threads((tc_trial){.to = "json", .sort = true});
}

Test(threads, perfetto)
{
    expect_same_for_any_threads((tc_trial){.to = "perfetto"});
}

Test(threads, sorted_perfetto)
{
    expect_same_for_any_threads((tc_trial){.to = "perfetto", .sort = true});
}

Test(threads, selecting)
{
    const tc_selection selection = {.begin = {.is_set = true, .time = 100}, .max_depth = 3};
    expect_same_for_any_threads((tc_trial){.to = "json", .selection = &selection});
}

Test(threads, splitting)
{
    const tc_trial trial = {.to = "perfetto", .split_every = 5000, .batch_size = BATCH_SIZE};
    tc_try_converting(&plain, &trace, trial);
    expect_same_with_more_threads(&trace, trial, &plain);
}

Test(threads, merging)
{
    expect_same_for_any_threads((tc_trial){.to = "fxt", .merge_with = tc_buffer_bytes(&trace)});
}

Test(threads, dump)
{
    expect_same_for_any_threads((tc_trial){.to = "dump"});
}

/* Long enough that the batches which come out of a sort are many too. */
Test(threads, batches_of_the_usual_size)
{
    tc_make_mixed_trace(&trace, 3, 10 * (size_t)RECORDS);
    for (const tc_output_format *const *format = tc_output_formats; *format; format++) {
        const tc_trial trial = {.to = (*format)->name, .sort = true};
        tc_try_converting(&plain, &trace, trial);
        expect_same_with_more_threads(&trace, trial, &plain);
    }
}

Test(threads, those_that_cannot_start_are_done_without)
{
    const tc_trial trial = {.to = "json", .batch_size = BATCH_SIZE};
    tc_try_converting(&plain, &trace, trial);
    tc_fault_arm((tc_fault){TC_FAULT_THREAD, .after = 1, .permanent = true, .error = EAGAIN});
    expect_same_with_more_threads(&trace, trial, &plain);
    cr_expect(tc_fault_disarm());
}
