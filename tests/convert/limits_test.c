/* Each limit is refused by name, at the record that passes it. The zstd window's is tested with
 * the input layer. */
#include "core/limits.h"

#include "tests/support/sanitizers.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    LONG_TEXT = 32000,
    LONGEST_FLOW_NAME = 512,
    /* Pooled text does not count towards a limit on bytes, and a little bookkeeping may. */
    MOST_POOLED_BYTES = 8 << 20,
    MOST_OVERHEAD = 256,
    SERIES_IN_A_COUNTER = 8,
};

typedef void item_appender(tc_buffer *trace, uint64_t number);

/* Makes its input as it is read. */
typedef struct generator {
    item_appender *append;
    uint64_t allowed; /* how many items must be accepted */
    uint64_t count;
    uint64_t made;
    uint64_t offset;
    uint64_t end_of_allowed;
    tc_buffer chunk;
    tc_bytes unread;
} generator;

static int generate(void *state, uint8_t *data, size_t size, size_t *got)
{
    generator *g = state;
    if (g->unread.size == 0) {
        g->offset += g->chunk.size;
        g->chunk.size = 0;
        while (g->made < g->count && g->chunk.size < size) {
            g->append(&g->chunk, g->made);
            if (++g->made == g->allowed)
                g->end_of_allowed = g->offset + g->chunk.size;
        }
        g->unread = (tc_bytes){g->chunk.data, g->chunk.size};
    }
    *got = tc_bytes_take(&g->unread, data, size);
    return 0;
}

static int discard(void *state, const uint8_t *data, size_t size)
{
    (void)state;
    (void)data;
    (void)size;
    return 0;
}

static void convert(generator *g, tc_trial trial, tc_outcome *got)
{
    tc_start_trace(&g->chunk);
    tc_append_thread_slot(&g->chunk, 1, (tc_thread){TC_TEST_PID, TC_TEST_TID});
    g->unread = (tc_bytes){g->chunk.data, g->chunk.size};
    tc_try_streams(got, (tc_byte_source){generate, g}, (tc_byte_sink){discard, NULL}, trial);
    tc_buffer_free(&g->chunk);
}

static void expect_refusal(generator g, tc_trial trial, int limit, const char *things)
{
    tc_outcome got = {0};
    convert(&g, trial, &got);

    char message[sizeof got.error.message];
    (void)snprintf(message, sizeof message, "over the limit of %d %s", limit, things);
    cr_expect_eq(got.status, TC_ERR_LIMIT);
    cr_expect_str_eq(got.error.message, message, "not \"%s\": %s", message, got.error.message);
    cr_expect(g.end_of_allowed > 0 && got.error.offset >= g.end_of_allowed,
              "refused too soon, at %" PRIu64, got.error.offset);
}

static generator one_past(uint64_t allowed, item_appender *append)
{
    return (generator){.append = append, .allowed = allowed, .count = allowed + 1};
}

static generator past_bytes(uint64_t limit, uint64_t item_size, item_appender *append)
{
    return (generator){.append = append,
                       .allowed = limit / (item_size + MOST_OVERHEAD),
                       .count = (limit + MOST_POOLED_BYTES) / item_size};
}

/* The fault sweep already leads the sanitizers out of a conversion that fails midway. */
static void skip_under_sanitizers(void)
{
    if (TC_IS_SANITIZED)
        cr_skip_test("millions of records, or 256 MB of text, take too long under sanitizers");
}

/* Valid until the next call. */
static const char *distinct_text(uint64_t number, size_t size)
{
    static char text[LONG_TEXT + 1];
    memset(text, 'x', size);
    text[size] = '\0';
    for (size_t i = 0; number > 0; number /= 16)
        text[i++] = (char)('a' + number % 16);
    return text;
}

static void provider(tc_buffer *trace, uint64_t number)
{
    tc_append_provider_section(trace, (uint32_t)number);
}

Test(limits, providers)
{
    expect_refusal(one_past(TC_MAX_PROVIDERS, provider), (tc_trial){0}, TC_MAX_PROVIDERS,
                   "providers");
}

static void empty_string_slot(tc_buffer *trace, uint64_t number)
{
    if (number % INT16_MAX == 0)
        provider(trace, number);
    tc_append_string_slot(trace, (uint16_t)(number % INT16_MAX + 1), NULL);
}

/* Every generated trace starts with one thread slot. */
Test(limits, slots)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_SLOTS - 1, empty_string_slot), (tc_trial){0}, TC_MAX_SLOTS,
                   "string and thread slots");
}

static void long_string_slot(tc_buffer *trace, uint64_t number)
{
    tc_append_string_slot(trace, (uint16_t)(number + 1), distinct_text(number, LONG_TEXT));
}

Test(limits, bytes_in_string_slots)
{
    skip_under_sanitizers();
    expect_refusal(past_bytes(TC_MAX_STRING_BYTES, LONG_TEXT, long_string_slot),
                   (tc_trial){.to = "fxt"}, TC_MAX_STRING_BYTES, "bytes in string slots");
}

static void long_thread_name(tc_buffer *trace, uint64_t number)
{
    if (number == 0)
        long_string_slot(trace, 0);
    TC_APPEND(trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_THREAD, .extra = number + 1,
              .name_slot = 1);
}

Test(limits, bytes_in_names)
{
    expect_refusal(one_past(TC_MAX_STRING_BYTES / LONG_TEXT, long_thread_name),
                   (tc_trial){.to = "json"}, TC_MAX_STRING_BYTES,
                   "bytes in thread and process names");
}

static void begin_on_new_thread(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_BEGIN, number, .thread = {1, number + 1});
}

Test(limits, threads)
{
    skip_under_sanitizers();
    const generator threads = one_past(TC_MAX_THREADS, begin_on_new_thread);
    expect_refusal(threads, (tc_trial){.to = "perfetto"}, TC_MAX_THREADS, "threads");
    expect_refusal(threads, (tc_trial){.to = "json", .sort = true}, TC_MAX_THREADS, "threads");
}

static void process(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_KERNEL_OBJECT, 0, .type = TC_OBJECT_PROCESS, .extra = number + 1);
}

Test(limits, processes)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_THREADS, process), (tc_trial){.to = "json"}, TC_MAX_THREADS,
                   "processes");
}

static void counter(tc_buffer *trace, uint64_t number)
{
    static const char *const names[SERIES_IN_A_COUNTER] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    tc_test_arg series[SERIES_IN_A_COUNTER + 1] = {0};
    for (size_t i = 0; i < SERIES_IN_A_COUNTER; i++)
        series[i] = TC_NUMBER_ARG(names[i], TC_ARG_INT32, 1);
    TC_APPEND(trace, TC_COUNTER, number, .thread_slot = 1, .extra = number, .args = series);
}

Test(limits, counter_series)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_TRACKS / SERIES_IN_A_COUNTER, counter),
                   (tc_trial){.to = "perfetto"}, TC_MAX_TRACKS, "counter series");
}

static void overlapping_slice(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_COMPLETE, number, .thread_slot = 1, .extra = number + UINT32_MAX);
}

/* The first slice is on the thread's own row. */
Test(limits, rows_for_overlapping_slices)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_TRACKS + 1, overlapping_slice), (tc_trial){.to = "perfetto"},
                   TC_MAX_TRACKS, "rows for overlapping slices");
}

static void begin(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_BEGIN, number + 10, .thread_slot = 1);
}

/* On a thread that also has a complete event, begins are held until their ends come. */
static void make_thread_pair_slices(tc_buffer *trace, uint64_t number)
{
    if (number == 0)
        TC_APPEND(trace, TC_COMPLETE, 0, .thread_slot = 1, .extra = 1);
}

static void held_begin(tc_buffer *trace, uint64_t number)
{
    make_thread_pair_slices(trace, number);
    begin(trace, number);
}

Test(limits, open_slices)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_OPEN_SLICES, begin), (tc_trial){.to = "perfetto"},
                   TC_MAX_OPEN_SLICES, "open slices");
    expect_refusal(one_past(TC_MAX_OPEN_SLICES, held_begin), (tc_trial){.to = "perfetto"},
                   TC_MAX_OPEN_SLICES, "open slices");
}

static void long_held_begin(tc_buffer *trace, uint64_t number)
{
    make_thread_pair_slices(trace, number);
    TC_APPEND(trace, TC_BEGIN, number + 10, .name = distinct_text(number, LONG_TEXT));
}

Test(limits, bytes_in_open_slices)
{
    skip_under_sanitizers();
    expect_refusal(past_bytes(TC_MAX_HELD_BYTES, LONG_TEXT, long_held_begin),
                   (tc_trial){.to = "perfetto"}, TC_MAX_HELD_BYTES, "bytes in open slices");
}

/* The last two are the ends of the first flow and of the latest. */
static void flow(tc_buffer *trace, uint64_t number)
{
    const uint64_t last = TC_MAX_OPEN_IDS;
    const uint64_t ended = number == last + 1 ? 0 : last;
    TC_APPEND(trace, number <= last ? TC_FLOW_BEGIN : TC_FLOW_END, number, .thread_slot = 1,
              .extra = number <= last ? number : ended);
}

static void expect_forgotten_flows(generator g, tc_trial trial, uint64_t lost_ends)
{
    tc_outcome got = {0};
    convert(&g, trial, &got);
    cr_expect_eq(got.status, TC_OK, "%s", got.error.message);
    cr_expect_gt(got.findings[TC_FOUND_FORGOTTEN_FLOW].count, 0);
    cr_expect_eq(got.findings[TC_FOUND_LOST_FLOW_END].count, lost_ends);
}

Test(limits, too_many_open_flows_cost_only_the_oldest)
{
    static const tc_selection cut = {.no_args = true};
    skip_under_sanitizers();
    const generator flows = {.append = flow, .count = TC_MAX_OPEN_IDS + 3};
    expect_forgotten_flows(flows, (tc_trial){.to = "json", .stream = true}, 1);
    expect_forgotten_flows(flows, (tc_trial){.to = "perfetto", .selection = &cut}, 1);
}

static void flow_in_one_slice(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, number ? TC_FLOW_BEGIN : TC_BEGIN, number, .thread_slot = 1, .extra = number);
}

Test(limits, arrows_past_those_that_a_slice_holds_go_on_instants)
{
    generator flows = {.append = flow_in_one_slice, .count = TC_MAX_EVENT_FLOWS + 10};
    tc_outcome got = {0};
    convert(&flows, (tc_trial){.to = "perfetto"}, &got);
    cr_expect_eq(got.status, TC_OK, "%s", got.error.message);
    cr_expect_eq(got.findings[TC_FOUND_CROWDED_SLICE].count, 10);
}

static void long_flow(tc_buffer *trace, uint64_t number)
{
    const char *text = distinct_text(number, LONGEST_FLOW_NAME);
    TC_APPEND(trace, TC_FLOW_BEGIN, number, .extra = number, .category = text, .name = text);
}

/* The pool takes the same text once for both names. */
Test(limits, too_many_bytes_in_open_flows_cost_only_the_oldest)
{
    skip_under_sanitizers();
    generator flows = past_bytes(TC_MAX_HELD_BYTES, 2 * (uint64_t)LONGEST_FLOW_NAME, long_flow);
    flows.count += MOST_POOLED_BYTES / (2 * LONGEST_FLOW_NAME);
    expect_forgotten_flows(flows, (tc_trial){.to = "json"}, 0);
}

static void span(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_ASYNC_BEGIN, number, .thread_slot = 1);
}

Test(limits, open_async_spans)
{
    skip_under_sanitizers();
    expect_refusal(one_past(TC_MAX_OPEN_IDS, span), (tc_trial){.to = "perfetto"}, TC_MAX_OPEN_IDS,
                   "open async spans");
}

static void long_span(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_ASYNC_BEGIN, number, .extra = number,
              .name = distinct_text(number, LONG_TEXT));
}

Test(limits, bytes_in_open_async_spans)
{
    skip_under_sanitizers();
    expect_refusal(past_bytes(TC_MAX_HELD_BYTES, LONG_TEXT, long_span),
                   (tc_trial){.to = "perfetto"}, TC_MAX_HELD_BYTES, "bytes in open slices");
}

static void module(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_MODULE, number, .thread = {number / 1000 + 1, 1}, .extra = number % 1000);
}

Test(limits, modules)
{
    expect_refusal(one_past(TC_MAX_MAPPINGS, module), (tc_trial){.to = "perfetto"}, TC_MAX_MAPPINGS,
                   "modules");
}

static void mapping(tc_buffer *trace, uint64_t number)
{
    TC_APPEND(trace, TC_MAPPING, number, .mapping = {.start = number, .size = 1});
}

Test(limits, mappings)
{
    expect_refusal(one_past(TC_MAX_MAPPINGS, mapping), (tc_trial){.to = "perfetto"},
                   TC_MAX_MAPPINGS, "mappings");
}

static void unfinished_packet(tc_buffer *trace, uint64_t number)
{
    static const uint8_t start_of_64_kib[LONG_TEXT] = {0x0a, 0x80, 0x80, 0x04};
    TC_APPEND(trace, TC_BLOB, 0, .type = TC_BLOB_PERFETTO, .name = distinct_text(number, 8),
              .payload = {start_of_64_kib, LONG_TEXT});
}

Test(limits, bytes_in_unfinished_packets)
{
    generator blobs = past_bytes(TC_MAX_EMBEDDED_BYTES, LONG_TEXT, unfinished_packet);
    blobs.count = TC_MAX_EMBEDDED_BYTES / LONG_TEXT + 1;
    expect_refusal(blobs, (tc_trial){.to = "perfetto"}, TC_MAX_EMBEDDED_BYTES,
                   "bytes in unfinished Perfetto packets");
}
