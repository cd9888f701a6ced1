/* Comparing, finding the slowest and auditing, when memory runs out. tests/acceptance judges their
 * figures. */
#include "convert/convert.h"
#include "convert/diff.h"
#include "convert/slowest.h"
#include "tests/support/faults.h"
#include "tests/support/trace.h"

#include <criterion/criterion.h>

static tc_buffer trace;
static tc_bytes unread;
static const tc_read_options reading;
static const tc_glob resize = {TC_BY_NAME, false, "resize"};
static const tc_selection only_resize = {.globs = &resize, .glob_count = 1};

static void load_trace(void)
{
    tc_append_fixture(&trace, "thumbnails.fxt");
    tc_append_fixture(&trace, "flows.fxt");
}

static void free_trace(void)
{
    tc_buffer_free(&trace);
}

TestSuite(answers, .init = load_trace, .fini = free_trace);

static tc_byte_source from_start(void)
{
    unread = tc_buffer_bytes(&trace);
    return tc_source_from_memory(&unread);
}

static void fail_each_allocation(tc_status (*job)(tc_context *context))
{
    for (size_t after = 0;; after++) {
        tc_context context = {0};
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        const tc_status status = job(&context);
        const bool has_failed = tc_fault_disarm();
        cr_assert_eq(status, has_failed ? TC_ERR_MEMORY : TC_OK, "allocation %zu", after);
        cr_assert_eq(context.error.status, status);
        tc_context_free(&context);
        if (!has_failed)
            break;
    }
}

static tc_status compare(tc_context *context)
{
    const tc_diff_options options = {
        .metric = TC_METRIC_P99, .only = &only_resize, .keeps_stacks = true};
    tc_diff diff;
    tc_buffer picture = {0};
    tc_diff_init(&diff, context, &options);
    tc_status status = TC_OK;
    for (tc_side side = 0; side < TC_SIDES && status == TC_OK; side++)
        status = tc_diff_add(&diff, side, from_start(), &reading);
    if (status == TC_OK)
        status = tc_diff_finish(&diff);
    if (status == TC_OK)
        status = tc_diff_draw(&diff, tc_sink_to_buffer(&picture), TC_PLAIN);
    tc_buffer_free(&picture);
    tc_diff_free(&diff);
    return status;
}

static tc_status explain(tc_context *context)
{
    tc_slowest slowest = {.longest = tc_longest_new(context, 1, &only_resize)};
    const tc_status status = tc_find_slowest(context, from_start(), &reading, &slowest);
    cr_assert(status != TC_OK || slowest.explanation.causes.size > 0);
    tc_slowest_free(&slowest);
    return status;
}

static tc_status audit(tc_context *context)
{
    return tc_check_timeline(context, from_start(), &reading);
}

Test(answers, each_allocation_of_a_diff_may_fail)
{
    fail_each_allocation(compare);
}

Test(answers, each_allocation_of_a_search_may_fail)
{
    fail_each_allocation(explain);
}

Test(answers, each_allocation_of_an_audit_may_fail)
{
    fail_each_allocation(audit);
}
