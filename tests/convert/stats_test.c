#include "convert/stats.h"

#include "tests/support/digest.h"
#include "tests/support/faults.h"
#include "tests/support/mixed_trace.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

static tc_buffer trace;

static void free_trace(void)
{
    tc_buffer_free(&trace);
}

TestSuite(stats, .fini = free_trace);
TestSuite(threads_stats, .fini = free_trace);

static uint64_t digest_timings(const tc_buffer *rows, uint64_t digest)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing_row, rows); i++) {
        const tc_timing_row *row = &TC_ITEMS(tc_timing_row, rows)[i];
        const uint64_t figures[] = {(uint64_t)row->timing->self, (uint64_t)row->timing->total,
                                    row->mean, row->p50, row->p99};
        digest = tc_digest_bytes(digest, tc_string_bytes(row->name));
        digest = tc_digest_bytes(digest, (tc_bytes){(const uint8_t *)figures, sizeof figures});
    }
    return digest;
}

static tc_status gather(unsigned threads, size_t batch_size, uint64_t *digest)
{
    tc_context context = {.threads = threads, .batch_size = batch_size};
    tc_bytes unread = {trace.data, trace.size};
    tc_stats stats;
    tc_stats_init(&stats, &context, &(tc_stats_options){.top = 20, .rate = "rows"});
    tc_status status = tc_stats_add(&stats, tc_source_from_memory(&unread), &(tc_read_options){0});
    if (status == TC_OK)
        status = tc_stats_finish(&stats);
    *digest =
        tc_digest_bytes(stats.totals.slice_count,
                        (tc_bytes){(const uint8_t *)stats.census.kinds, sizeof stats.census.kinds});
    for (tc_ranking ranking = 0; ranking < TC_RANKING_COUNT && status == TC_OK; ranking++)
        *digest = digest_timings(&stats.rankings[ranking], *digest);
    cr_assert_eq(context.error.status, status);
    tc_stats_free(&stats);
    tc_context_free(&context);
    return status;
}

static void fail_each_allocation(void)
{
    tc_fault fault = {.site = TC_FAULT_ALLOCATION};
    for (;; fault.after++) {
        uint64_t digest = 0;
        tc_fault_arm(fault);
        const tc_status status = gather(1, 0, &digest);
        const bool has_failed = tc_fault_disarm();
        cr_assert_eq(status, has_failed ? TC_ERR_MEMORY : TC_OK, "allocation %zu", fault.after);
        if (!has_failed)
            break;
    }
    cr_expect_gt(fault.after, 0);
}

Test(stats, each_allocation_may_fail)
{
    tc_append_fixture(&trace, "demo.ftf");
    tc_append_fixture(&trace, "overlap.fxt");
    tc_append_fixture(&trace, "quirks.fxt");
    fail_each_allocation();
}

Test(stats, each_allocation_may_fail_where_offsets_are_sorted)
{
    tc_append_fixture(&trace, "track-events.pftrace");
    fail_each_allocation();
}

Test(threads_stats, the_figures_do_not_depend_on_threads)
{
    tc_make_mixed_trace(&trace, 5, 20000);
    uint64_t alone = 0;
    uint64_t shared = 0;
    cr_assert_eq(gather(1, 4096, &alone), TC_OK);
    cr_assert_eq(gather(4, 4096, &shared), TC_OK);
    cr_expect_eq(alone, shared);
}
