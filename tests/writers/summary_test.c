/* The findings and limits of the summary formats. tests/acceptance judges their figures. */
#include "core/limits.h"
#include "passes/analysis/percentiles.h"
#include "passes/analysis/sums.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <stdio.h>

static tc_buffer trace;
static tc_outcome got;

static void start(void)
{
    tc_start_trace(&trace);
}

static void finish(void)
{
    tc_buffer_free(&trace);
    tc_outcome_free(&got);
}

TestSuite(summary, .init = start, .fini = finish);

static const char *summarise(const char *format)
{
    tc_try_converting(&got, &trace, (tc_trial){.to = format});
    return got.output.data ? (const char *)got.output.data : "";
}

static void expect_found(tc_finding finding, uint64_t count, uint64_t offset)
{
    const tc_tally tally = got.findings[finding];
    cr_expect(tally.count == count && tally.first_offset == offset, "%s: %zu from offset %zu",
              tc_finding_describe(finding)->key, (size_t)tally.count, (size_t)tally.first_offset);
}

static size_t append_slice(uint64_t start_time, uint64_t end_time, const char *name)
{
    return TC_APPEND(&trace, TC_COMPLETE, start_time, .name = name, .extra = end_time);
}

static size_t append_numbered(uint64_t start_time, uint64_t end_time, size_t number)
{
    char name[32];
    (void)snprintf(name, sizeof name, "n%zu", number);
    return append_slice(start_time, end_time, name);
}

/* The weights of the folded stacks that end in `ending`. */
static uint64_t weight_of(const char *ending)
{
    const size_t size = strlen(ending);
    uint64_t weight = 0;
    for (size_t at = size; at < got.output.size; at++) {
        const char *here = (const char *)got.output.data + at;
        if (*here != ' ' || memcmp(here - size, ending, size) != 0)
            continue;
        uint64_t own = 0;
        for (const char *digit = here + 1; *digit != '\n'; digit++)
            own = 10 * own + (uint64_t)(*digit - '0');
        weight += own;
    }
    return weight;
}

Test(summary, what_is_left_out_or_changed_is_reported)
{
    static const uint64_t frames[] = {1, 0};
    const size_t lone_end = TC_APPEND(&trace, TC_END_SLICE, 1);
    TC_APPEND(&trace, TC_ASYNC_END, 1, .extra = 7);
    const size_t unfinished = TC_APPEND(&trace, TC_BEGIN, 10, .name = "open");
    const size_t respelled = append_slice(20, 30, "a;b");
    append_slice(30, 40, "a;b");
    const size_t invalid = append_slice(40, 50, "\xff");
    const size_t span = TC_APPEND(&trace, TC_ASYNC_BEGIN, 50, .extra = 7);
    TC_APPEND(&trace, TC_ASYNC_END, 55, .extra = 7);
    TC_APPEND(&trace, TC_BACKTRACE, 60, .frames = frames);

    cr_expect_str_eq(summarise("folded"), "open 20\nopen;a:b 20\nopen;\xef\xbf\xbd 10\n");
    expect_found(TC_FOUND_LOST_END, 2, lone_end);
    expect_found(TC_FOUND_UNFINISHED, 1, unfinished);
    expect_found(TC_FOUND_RESPELLED_FRAME, 1, respelled);
    expect_found(TC_FOUND_INVALID_UTF8, 1, invalid);
    expect_found(TC_FOUND_NOT_STACKED, 2, span);
    cr_expect_eq(got.findings[TC_FOUND_NO_SLICES].count, 0);
    summarise("svg");
    expect_found(TC_FOUND_INVALID_UTF8, 1, invalid);
    summarise("jsonl");
    expect_found(TC_FOUND_INVALID_UTF8, 1, invalid);
    cr_expect_eq(got.findings[TC_FOUND_NOT_STACKED].count, 0);
}

Test(summary, an_empty_output_is_explained)
{
    TC_APPEND(&trace, TC_INSTANT, 1, .name = "mark");
    cr_expect_str_empty(summarise("jsonl"));
    cr_expect_eq(got.findings[TC_FOUND_NO_SLICES].count, 1);
}

Test(summary, a_long_name_is_cut_between_characters)
{
    static char name[TC_MAX_SUMMARY_NAME_SIZE + 2];
    memset(name, 'x', sizeof name);
    memcpy(name + TC_MAX_SUMMARY_NAME_SIZE - 1, "\xc3\xa9", 3);
    const size_t offset = append_slice(0, 5, name);
    cr_expect_str_eq(summarise("folded") + TC_MAX_SUMMARY_NAME_SIZE - 2, "x 5\n");
    expect_found(TC_FOUND_SHORTENED, 1, offset);
}

Test(summary, names_past_the_limit_are_grouped)
{
    for (size_t i = 0; i < TC_MAX_SUMMARY_NAMES; i++)
        append_numbered(i, i + 1, i);
    const size_t offset = append_slice(1000000, 1000010, "late");
    append_slice(1000010, 1000030, "later");
    summarise("folded");
    cr_expect_eq(weight_of("(other)"), 30);
    cr_expect_eq(weight_of(""), TC_MAX_SUMMARY_NAMES + 30);
    expect_found(TC_FOUND_GROUPED, 2, offset);
}

Test(summary, stacks_past_the_limit_are_grouped_under_their_callers)
{
    enum {
        SIDE = 512
    };
    _Static_assert(SIDE * SIDE == TC_MAX_STACKS, "the callers and callees just fit");
    for (size_t i = 0; i < TC_MAX_STACKS; i++)
        append_numbered(i, i + (i % SIDE ? 1 : SIDE), i % SIDE ? i % SIDE : i / SIDE);
    append_slice(1000000, 1000100, "n7");
    const size_t offset = append_slice(1000010, 1000050, "new");
    append_slice(1000020, 1000030, "n1");
    summarise("folded");
    cr_expect_eq(weight_of("\nn7;(other)"), 40);
    cr_expect_eq(weight_of(""), TC_MAX_STACKS + 100);
    expect_found(TC_FOUND_GROUPED, 1, offset);
}

Test(summary, frames_past_the_depth_limit_are_grouped)
{
    const uint64_t depth = TC_MAX_STACK_DEPTH + 10;
    for (uint64_t i = 0; i < depth; i++)
        append_slice(i, 2 * depth - i, "f");
    summarise("folded");
    cr_expect_eq(weight_of("f;(other)"), 20);
    cr_expect_eq(weight_of(""), 2 * depth);
    cr_expect_not_null(strstr(summarise("svg"), "<title>(other)\n20 ns"));
}

static size_t largest_write;

static int note_write(void *state, const uint8_t *data, size_t size)
{
    largest_write = size > largest_write ? size : largest_write;
    return tc_buffer_append(state, data, size) == TC_OK ? 0 : -1;
}

Test(summary, rows_far_larger_than_their_ends_come_in_order_and_in_small_pieces)
{
    enum {
        DEPTH = 400
    };
    static char name[30000];
    memset(name, 'x', sizeof name - 1);
    tc_append_string_slot(&trace, 1, name);
    for (uint64_t i = 0; i < 2 * DEPTH; i++)
        TC_APPEND(&trace, i < DEPTH ? TC_BEGIN : TC_END_SLICE, i, .name_slot = i < DEPTH);
    tc_bytes unread = {trace.data, trace.size};
    tc_try_streams(&got, tc_source_from_memory(&unread), (tc_byte_sink){note_write, &got.output},
                   (tc_trial){.to = "jsonl"});
    cr_assert_eq(got.status, TC_OK);
    cr_expect_lt(largest_write, got.output.size / 2);
    size_t rows = 0;
    for (const uint8_t *at = got.output.data; at < tc_buffer_end(&got.output); rows++) {
        const uint8_t *end = memchr(at, '\n', (size_t)(tc_buffer_end(&got.output) - at));
        char ending[96];
        const size_t size = (size_t)snprintf(
            ending, sizeof ending, "\"args\":\"{}\",\"id\":%zu,\"parent_id\":%zu,\"track\":\"\"}",
            DEPTH - rows, DEPTH - 1 - rows);
        cr_assert(end && memcmp(end - size, ending, size) == 0, "row %zu", rows);
        at = end + 1;
    }
    cr_expect_eq(rows, DEPTH);
}

/* Series number n has the values 1 to `count`, times 2^(n % 51), so that all octaves are used. */
Test(summary, percentiles_of_more_series_than_one_pass_holds)
{
    enum {
        SERIES = 140
    };
    tc_context context = {0};
    tc_durations durations = tc_durations_new(&context);
    tc_percentiles wanted[SERIES];
    for (uint32_t n = 0; n < SERIES; n++) {
        wanted[n] = (tc_percentiles){.series = n, .count = n % 2 ? 8200 : 8000};
        wanted[n].max = wanted[n].count << n % 51;
        tc_status status = TC_OK;
        for (uint64_t value = wanted[n].count; value > 0 && status == TC_OK; value--)
            status = tc_durations_add(&durations, n, value << n % 51);
        cr_assert_eq(status, TC_OK);
    }
    cr_assert_eq(tc_find_percentiles(&durations, SERIES, wanted + 1, SERIES - 1), TC_OK);
    for (uint32_t n = 1; n < SERIES; n++) {
        const uint64_t found[] = {wanted[n].p50, wanted[n].p99};
        const uint64_t right[] = {wanted[n].count / 2 << n % 51,
                                  wanted[n].count / 100 * 99 << n % 51};
        for (size_t i = 0; i < 2; i++) {
            const uint64_t error = found[i] > right[i] ? found[i] - right[i] : right[i] - found[i];
            cr_expect_leq(error, n % 2 ? right[i] / 256 : 0, "series %u", n);
        }
    }
    tc_durations_free(&durations);
    tc_context_free(&context);
}

Test(summary, durations_round_into_the_next_unit)
{
    static const struct {
        uint64_t nanoseconds;
        const char *text;
    } cases[] = {{0, "0 ns"},
                 {999, "999 ns"},
                 {1005, "1.01 us"},
                 {999994, "999.99 us"},
                 {999995, "1.00 ms"},
                 {999995000, "1.00 s"},
                 {UINT64_MAX, "18446744073.71 s"}};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        uint8_t text[TC_SUM_ROOM];
        *tc_put_duration(text, cases[i].nanoseconds) = '\0';
        cr_expect_str_eq((const char *)text, cases[i].text);
    }
}
