#include "tests/api/harness.h"
#include "tests/support/faults.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <traceconv/traces.h>
#include <unistd.h>

#define THUMBNAILS API_FIXTURE("thumbnails.fxt")

static const char *const twice[] = {THUMBNAILS, THUMBNAILS};
static char output[] = "/tmp/traceconv-api-XXXXXX";

static void make_output(void)
{
    cr_assert_eq(close(mkstemp(output)), 0);
}

static void remove_output(void)
{
    (void)unlink(output);
}

TestSuite(api_traces, .init = make_output, .fini = remove_output);

typedef struct tally {
    size_t wanted; /* 0 for all */
    size_t count;
    uint64_t self;
    uint64_t bytes_copied;
    size_t last_input;
    traceconv_timing first;
} tally;

static bool add_slice(void *user, const traceconv_slice *slice)
{
    tally *sum = user;
    sum->self += slice->self;
    sum->last_input = slice->input;
    if (api_is_named(slice->event, "memcpy_avx2"))
        sum->bytes_copied += traceconv_arg_integer(slice->event, 0);
    return ++sum->count != sum->wanted;
}

static bool add_timing(void *user, const traceconv_timing *timing)
{
    tally *sum = user;
    if (sum->count == 0)
        sum->first = *timing;
    sum->count += timing->count;
    sum->self += timing->self;
    return sum->wanted == 0;
}

static traceconv_inputs inputs_of(size_t count, const traceconv_selection *selection)
{
    return (traceconv_inputs){sizeof(traceconv_inputs), twice, count, .selection = selection};
}

static tally tally_of_output(void)
{
    const char *path = output;
    const traceconv_inputs inputs = {.size = sizeof inputs, .paths = &path, .count = 1};
    tally sum = {0};
    cr_assert_eq(traceconv_each_slice(&inputs, add_slice, &sum, NULL), TRACECONV_OK);
    return sum;
}

static traceconv_status edit(traceconv_inputs inputs)
{
    const traceconv_write_options writing = {.size = sizeof writing, .format = "perfetto"};
    return traceconv_edit(&inputs, TRACECONV_ALIGN_START, output, &writing, NULL);
}

Test(api_traces, the_version_macro_is_that_of_the_library)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%d.%d.%d", TRACECONV_VERSION / 10000,
                   TRACECONV_VERSION / 100 % 100, TRACECONV_VERSION % 100);
    cr_expect_str_eq(text, traceconv_version());
}

Test(api_traces, slices_and_timings_agree)
{
    const traceconv_inputs inputs = inputs_of(2, NULL);
    tally slices = {0};
    tally timings = {0};
    cr_assert_eq(traceconv_each_slice(&inputs, add_slice, &slices, NULL), TRACECONV_OK);
    cr_assert_eq(traceconv_each_timing(&inputs, add_timing, &timings, NULL), TRACECONV_OK);
    cr_expect(slices.count == 320 && timings.count == 320);
    cr_expect_eq(slices.self, timings.self);
    cr_expect_eq(slices.bytes_copied, 2 * 87000000);
    cr_expect_eq(slices.last_input, 1);
    cr_expect(timings.first.count == 12 && timings.first.self == 2 * 74100000);
    cr_expect(timings.first.p50 == 11400000 && timings.first.max == 22800000);
}

Test(api_traces, the_caller_can_stop_early)
{
    const traceconv_inputs inputs = inputs_of(2, NULL);
    traceconv_report *report;
    tally sum = {.wanted = 3};
    cr_expect_eq(traceconv_each_slice(&inputs, add_slice, &sum, &report), TRACECONV_END);
    cr_expect_eq(sum.count, 3);
    cr_expect_str_empty(traceconv_report_error(report));
    traceconv_report_free(report);
    cr_expect_eq(traceconv_each_timing(&inputs, add_timing, &sum, NULL), TRACECONV_END);
}

Test(api_traces, cutting_and_merging)
{
    cr_assert_eq(edit(inputs_of(2, NULL)), TRACECONV_OK);
    cr_expect_eq(tally_of_output().count, 320);

    const traceconv_filter filters[] = {{TRACECONV_FILTER_SLOWEST, false, "lanczos_horizontal"}};
    traceconv_selection selection = {
        .size = sizeof selection, .filters = filters, .filter_count = 1};
    cr_assert_eq(edit(inputs_of(1, &selection)), TRACECONV_OK);
    cr_expect_eq(tally_of_output().self, 22800000);

    const traceconv_filter one_thread[] = {{TRACECONV_FILTER_TID, false, "5203"}};
    selection = (traceconv_selection){sizeof selection,  5100000000,
                                      5100000700,        .filters = one_thread,
                                      .filter_count = 1, .flags = TRACECONV_SELECT_TRACE_CLOCK};
    cr_assert_eq(edit(inputs_of(2, &selection)), TRACECONV_OK);
    cr_expect_eq(tally_of_output().self, 2 * 700);
}

Test(api_traces, wrong_use_is_refused)
{
    const traceconv_filter filter = {TRACECONV_FILTER_INSIDE, true, "a"};
    const traceconv_selection selections[] = {
        {.size = 0},
        {sizeof selections[0], .begin = 5, .end = 5},
        {sizeof selections[0], .begin = -1},
        {sizeof selections[0], .filter_count = 1},
        {sizeof selections[0], .filters = &filter, .filter_count = 1},
        {sizeof selections[0], .flags = 1U << 20},
    };
    for (size_t i = 0; i < TC_COUNT_OF(selections); i++)
        cr_expect_eq(edit(inputs_of(1, &selections[i])), TRACECONV_ERR_USAGE, "%zu", i);
    cr_expect_eq(edit(inputs_of(0, NULL)), TRACECONV_ERR_USAGE);
    cr_expect_eq(traceconv_each_slice(NULL, add_slice, NULL, NULL), TRACECONV_ERR_USAGE);
}

Test(api_traces, a_failure_names_its_input_and_spares_the_output)
{
    cr_assert_eq(edit(inputs_of(1, NULL)), TRACECONV_OK);
    const char *paths[] = {THUMBNAILS, output};
    const traceconv_inputs inputs = {.size = sizeof inputs, .paths = paths, .count = 2};
    cr_expect_eq(edit(inputs), TRACECONV_ERR_WRITE);
    paths[1] = "/absent.fxt";
    cr_expect_eq(edit(inputs), TRACECONV_ERR_READ);
    cr_expect_eq(tally_of_output().count, 160);

    traceconv_report *report;
    tally sum = {0};
    cr_expect_eq(traceconv_each_timing(&inputs, add_timing, &sum, &report), TRACECONV_ERR_READ);
    cr_expect(strstr(traceconv_report_error(report), "/absent.fxt: "));
    traceconv_report_free(report);
}

Test(api_traces, each_allocation_may_fail)
{
    const traceconv_filter filters[] = {{TRACECONV_FILTER_SLOWEST, false, "resize"},
                                        {TRACECONV_FILTER_INSIDE, false, "make*"},
                                        {TRACECONV_FILTER_NAME_BY, false, "bytes"}};
    const traceconv_selection selection = {sizeof selection, .filters = filters, .filter_count = 3};
    const traceconv_inputs inputs = inputs_of(2, &selection);
    for (size_t after = 0;; after++) {
        tally sum = {0};
        tc_fault_arm((tc_fault){.site = TC_FAULT_ALLOCATION, .after = after});
        traceconv_status status = traceconv_each_slice(&inputs, add_slice, &sum, NULL);
        if (status == TRACECONV_OK)
            status = traceconv_each_timing(&inputs, add_timing, &sum, NULL);
        if (status == TRACECONV_OK)
            status = edit(inputs);
        const bool has_failed = tc_fault_disarm();
        cr_assert_eq(status != TRACECONV_OK, has_failed, "allocation %zu", after);
        if (!has_failed)
            break;
    }
}
