#include "passes/sort/sort.h"

#include "tests/support/faults.h"
#include "tests/support/mixed_trace.h"
#include "tests/support/random.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SORTED_KINDS (~TC_KIND(TC_COMPLETE_SPAN) & (TC_TIMED_KINDS | TC_LARGE_BLOB_KINDS))

static tc_buffer trace;
static tc_outcome expected;
static tc_outcome got;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&expected);
    tc_outcome_free(&got);
}

TestSuite(sort, .fini = free_buffers);

static tc_status add_sort(tc_pipeline *pipeline)
{
    return tc_add_sort(pipeline, SORTED_KINDS, NULL);
}

static bool is_sorted_kind(const tc_seen *seen)
{
    return (SORTED_KINDS & TC_KIND(seen->kind)) != 0;
}

static int64_t length_or_less(const tc_seen *seen)
{
    return seen->kind == TC_COMPLETE ? seen->end - seen->time : -1;
}

/* Other kinds first; then by time, with complete events first and longest first; else as read. */
static int compare_as_promised(const void *left, const void *right)
{
    const tc_seen *a = left;
    const tc_seen *b = right;
    if (is_sorted_kind(a) != is_sorted_kind(b))
        return is_sorted_kind(a) ? 1 : -1;
    if (is_sorted_kind(a) && a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (length_or_less(a) != length_or_less(b))
        return length_or_less(a) > length_or_less(b) ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void expect_sorted(tc_trial trial)
{
    tc_try_reading(&expected, &trace, (tc_trial){0});
    qsort(expected.seen.data, tc_seen_count(&expected), sizeof(tc_seen), compare_as_promised);
    trial.add_stages = add_sort;
    tc_try_reading(&got, &trace, trial);
    cr_assert_eq(tc_seen_count(&got), tc_seen_count(&expected));
    for (size_t i = 0; i < tc_seen_count(&expected); i++) {
        const tc_seen *wanted = tc_seen_at(&expected, i);
        const tc_seen *seen = tc_seen_at(&got, i);
        cr_assert_eq(seen->offset, wanted->offset, "record %zu is out of place", i);
        cr_assert_eq(seen->meaning, wanted->meaning, "a record of kind %d changed", wanted->kind);
    }
}

/* Whether sorting makes any call at `site`. An interrupted one is just made again. */
static bool makes_calls(tc_fault_site site, tc_trial trial)
{
    trial.to = "json";
    trial.sort = true;
    tc_fault_arm((tc_fault){.site = site, .error = EINTR});
    tc_try_converting(&got, &trace, trial);
    return tc_fault_disarm();
}

Test(sort, every_kind_comes_through_in_memory)
{
    tc_make_mixed_trace(&trace, 1, 5000);
    cr_assert_not(makes_calls(TC_FAULT_WRITE, (tc_trial){0}));
    expect_sorted((tc_trial){0});
    uint64_t kinds = 0;
    for (size_t i = 0; i < tc_seen_count(&got); i++)
        kinds |= TC_KIND(tc_seen_at(&got, i)->kind);
    cr_expect_eq(kinds & SORTED_KINDS, SORTED_KINDS);
}

Test(sort, every_kind_comes_through_a_spill_file)
{
    const tc_trial trial = {.sort_memory = 1 << 18};
    tc_make_mixed_trace(&trace, 2, 5000);
    cr_assert(makes_calls(TC_FAULT_PREAD, trial));
    expect_sorted(trial);
}

/* Hundreds of runs overlap, and there is memory to merge just four at a time. */
Test(sort, every_kind_comes_through_a_merge_of_several_passes)
{
    tc_make_mixed_trace(&trace, 3, 2000);
    expect_sorted((tc_trial){.sort_memory = 1, .batch_size = 400});
}

Test(sort, the_fixture_of_every_record_comes_through_one_record_at_a_time)
{
    tc_append_fixture(&trace, "every-record.fxt");
    expect_sorted((tc_trial){.sort_memory = 1, .batch_size = 8});
}

static void expect_sorted_in_any_memory(void)
{
    expect_sorted((tc_trial){0});
    expect_sorted((tc_trial){.sort_memory = 1, .batch_size = 320});
}

Test(sort, equal_times_keep_their_order)
{
    uint64_t random = 4;
    tc_start_trace(&trace);
    for (uint64_t i = 0; i < 3000; i++)
        TC_APPEND(&trace, TC_ASYNC_INSTANT, tc_random_below(&random, 3), .extra = i);
    expect_sorted_in_any_memory();
}

Test(sort, rising_and_falling_times)
{
    tc_start_trace(&trace);
    for (uint64_t i = 0; i < 3000; i++)
        TC_APPEND(&trace, TC_INSTANT, i < 1500 ? 2 * i : 6001 - 2 * i);
    expect_sorted_in_any_memory();
}

Test(sort, times_ids_and_lengths_of_any_size)
{
    uint64_t random = 5;
    tc_start_trace(&trace);
    for (uint64_t i = 0; i < 1000; i++) {
        const uint64_t start = tc_random_magnitude(&random) / 4;
        const uint64_t end = start + tc_random_magnitude(&random) / 4;
        const tc_thread thread = {tc_random_magnitude(&random), tc_random_magnitude(&random)};
        TC_APPEND(&trace, TC_COMPLETE, start, .extra = end, .thread = thread);
    }
    expect_sorted_in_any_memory();
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0);
}

Test(sort, a_missing_spill_folder_is_named_and_matters_only_when_spilling)
{
    cr_assert_eq(setenv("TMPDIR", TC_FIXTURES "/missing", 1), 0);
    tc_append_fixture(&trace, "demo.ftf");
    tc_try_converting(&got, &trace, (tc_trial){.to = "perfetto"});
    tc_try(&got, (tc_bytes){trace.data, trace.size},
           (tc_trial){.to = "perfetto", .sort_memory = 1});
    cr_expect_eq(got.status, TC_ERR_WRITE);
    cr_expect_eq(got.error.system_error, ENOENT);
    cr_expect(strstr(got.error.message, "cannot create a temporary file in ") &&
                  strstr(got.error.message, "$TMPDIR"),
              "%s", got.error.message);
}
