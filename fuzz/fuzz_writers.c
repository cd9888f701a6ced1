/* The passes and writers: whatever the reader yields, each output is valid and accounts for it. */
#include "fuzz/census.h"
#include "fuzz/compression.h"
#include "fuzz/require.h"
#include "fuzz/trial.h"
#include "fuzz/utf8.h"
#include "fuzz/valid_fxt.h"
#include "fuzz/valid_json.h"
#include "fuzz/valid_perfetto.h"
#include "fuzz/valid_summary.h"

#include <string.h>

typedef struct subject {
    tc_bytes input;
    trial_settings settings;
    census census;
} subject;

typedef struct writer_test {
    const char *format;
    void (*require_valid)(const subject *s, const trial *result);
} writer_test;

static void require_slices_kept(const subject *s, const trial *result, event_counts written)
{
    const uint64_t *read = s->census.counts;
    require(written.starts == slice_starts(&s->census) + read[TC_ASYNC_BEGIN],
            "each slice and span starts once");
    require(written.ends + times_found(result, TC_FOUND_LOST_END) ==
                slice_ends(&s->census) + read[TC_ASYNC_END],
            "each end is written or reported");
}

static void require_scheduling_kept(const subject *s, const trial *result, event_counts written)
{
    const uint64_t read = s->census.counts[TC_CONTEXT_SWITCH] + s->census.counts[TC_WAKEUP];
    require(written.scheduling + times_found(result, TC_FOUND_LOST_SCHEDULING) ==
                read + times_found(result, TC_FOUND_SCHEDULING_GAP),
            "each scheduling record is written or reported");
}

static void require_json(const subject *s, const trial *result)
{
    const event_counts written = require_valid_json(bytes_of(&result->output));
    require_slices_kept(s, result, written);
    require_scheduling_kept(s, result, written);
}

static void require_perfetto(const subject *s, const trial *result)
{
    const event_counts written =
        require_valid_perfetto(bytes_of(&result->output), s->census.has_perfetto_blob);
    require_slices_kept(s, result, written);
    if (!s->census.has_perfetto_blob)
        require_scheduling_kept(s, result, written);
}

/* Sorting makes a begin of a step that has none, so the two are counted as one kind. */
static census without_flow_steps(census of)
{
    of.counts[TC_FLOW_BEGIN] += of.counts[TC_FLOW_STEP];
    of.digests[TC_FLOW_BEGIN] += of.digests[TC_FLOW_STEP];
    of.counts[TC_FLOW_STEP] = of.digests[TC_FLOW_STEP] = 0;
    return of;
}

static void require_records_kept(const subject *s, const trial *result, const census *read,
                                 const census *written)
{
    const uint64_t lost_flow_ends = times_found(result, TC_FOUND_LOST_FLOW_END);
    /* Sorted, an async end has its begin's names or is left out; require_slices_kept() counts. */
    const uint64_t paired_kinds =
        TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE) | TC_KIND(TC_COMPLETE) | TC_KIND(TC_ASYNC_END);
    for (tc_record_kind kind = 0; kind < TC_BUFFER_FULL; kind++) {
        /* Sorting may join begins and ends, and a full buffer is marked with an instant. */
        if (s->settings.writing.sort && (paired_kinds & TC_KIND(kind)))
            continue;
        const uint64_t marks = kind == TC_INSTANT ? read->counts[TC_BUFFER_FULL] : 0;
        const uint64_t lost = kind == TC_FLOW_END ? lost_flow_ends : 0;
        require(written->counts[kind] + lost == read->counts[kind] + marks,
                "new FXT has as many events of each kind");
        const bool is_reported_changed =
            lost > 0 || times_found(result, TC_FOUND_SHORTENED) > 0 ||
            (kind == TC_WAKEUP && times_found(result, TC_FOUND_RENUMBERED) > 0); /* its waker */
        require(written->digests[kind] == read->digests[kind] || marks > 0 || is_reported_changed,
                "new FXT has the same times, names and arguments");
    }
    require(lost_flow_ends > 0 ||
                written->flow_time_sum + times_found(result, TC_FOUND_MOVED_FLOW) ==
                    read->flow_time_sum,
            "flow events keep their times, but for reported moves");
}

static void require_fxt(const subject *s, const trial *result)
{
    const tc_bytes output = bytes_of(&result->output);
    require_valid_fxt(output);

    census read = s->census;
    census written = take_census(output, &s->settings.reading);
    if (s->settings.writing.sort) {
        read = without_flow_steps(read);
        written = without_flow_steps(written);
    }
    require(!s->settings.writing.sort || !written.is_unsorted, "sorted FXT is in time order");
    require_records_kept(s, result, &read, &written);
    require_slices_kept(
        s, result,
        (event_counts){.starts = slice_starts(&written) + written.counts[TC_ASYNC_BEGIN],
                       .ends = slice_ends(&written) + written.counts[TC_ASYNC_END]});
}

static uint64_t digest_lines_in_any_order(tc_bytes text)
{
    uint64_t digest = 0;
    for (const uint8_t *end; (end = memchr(text.data, '\n', text.size));) {
        const size_t size = (size_t)(end - text.data);
        const bool has_comma = size > 0 && end[-1] == ',';
        digest += digest_bytes(0, (tc_bytes){text.data, size - has_comma});
        text = (tc_bytes){end + 1, text.size - size - 1};
    }
    return digest;
}

/* With --stream, an event that is held over the end of a batch comes later in the file. If it was
 * the first, then another one chooses the time offset. */
static bool same_json_events(const trial *a, const trial *b)
{
    return tc_report_tally(&a->report, TC_FOUND_REBASED).amount !=
               tc_report_tally(&b->report, TC_FOUND_REBASED).amount ||
           digest_lines_in_any_order(bytes_of(&a->output)) ==
               digest_lines_in_any_order(bytes_of(&b->output));
}

static void test_writer(const subject *s, const writer_test *test, bool compare_with_defaults)
{
    trial_settings settings = s->settings;
    settings.writing.format = output_format(test->format);
    trial result = try_convert(s->input, &settings);
    require(result.status == TC_OK, "the conversion succeeds");
    test->require_valid(s, &result);
    if (compare_with_defaults) {
        settings.batch_size = settings.sort_memory = 0;
        trial roomy = try_convert(s->input, &settings);
        const bool is_streamed = settings.writing.stream && test->require_valid == require_json;
        require(roomy.status == TC_OK && (is_streamed ? same_json_events(&result, &roomy)
                                                      : same_output(&result, &roomy)),
                "the output does not depend on batches or spills");
        trial_free(&roomy);
    }
    trial_free(&result);
}

static bool is_printable_lines(tc_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        const bool is_c1 = i > 0 && text.data[i - 1] == 0xc2 && byte < 0xa0;
        if ((byte < ' ' && byte != '\n') || byte == 0x7f || is_c1)
            return false;
    }
    return is_utf8(text);
}

static uint64_t count_lines(tc_bytes text)
{
    uint64_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n';
    return count;
}

/* In the census's batches, since those decide how many records a long run of bytes makes. */
static void test_dump(const subject *s)
{
    const trial_settings settings = {.reading = s->settings.reading,
                                     .writing.format = &tc_output_dump};
    trial dump = try_convert(s->input, &settings);
    uint64_t records = 0;
    for (size_t kind = 0; kind < TC_COUNT_OF(s->census.counts); kind++)
        records += s->census.counts[kind];
    require(is_printable_lines(bytes_of(&dump.output)),
            "a dump is UTF-8 with no control characters but newlines");
    require(dump.status == TC_OK && count_lines(bytes_of(&dump.output)) == records,
            "a dump has one line for each record");
    trial_free(&dump);
}

static trial summarise(const subject *s, const char *format)
{
    trial_settings settings = s->settings;
    settings.writing.format = output_format(format);
    trial result = try_convert(s->input, &settings);
    require(result.status == TC_OK, "the summary succeeds");
    return result;
}

static void test_summaries(const subject *s, uint64_t *entropy)
{
    trial table = summarise(s, "jsonl");
    const table_totals totals = require_valid_table(bytes_of(&table.output));
    require(totals.rows == slice_starts(&s->census) + s->census.counts[TC_ASYNC_BEGIN],
            "each slice and span has one row");
    trial_free(&table);

    const bool is_folded = choose(entropy, 2) == 0;
    trial stacks = summarise(s, is_folded ? "folded" : "svg");
    if (is_folded) {
        const uint64_t weight = require_valid_folded(bytes_of(&stacks.output));
        require(slice_starts(&s->census) == 0 || weight == totals.root_time,
                "the stacks add up to the root slices");
    } else {
        require_valid_svg(bytes_of(&stacks.output));
    }
    trial_free(&stacks);
}

static void test_tables(const subject *s, uint64_t *entropy)
{
    size_t count = 0;
    while (tc_table_kinds[count])
        count++;
    subject chosen = *s;
    chosen.settings.writing.table = tc_table_kinds[choose(entropy, count)];
    trial table = summarise(&chosen, "parquet");
    require_framed_parquet(bytes_of(&table.output));
    trial_free(&table);
}

static void test_writers(tc_bytes input)
{
    static const writer_test tests[] = {
        {"json", require_json},
        {"perfetto", require_perfetto},
        {"fxt", require_fxt},
    };
    uint64_t entropy = entropy_of(input.size);
    subject s = {.input = input, .settings = choose_settings(&entropy)};
    s.settings.reading.format = tc_find_input_format("fxt");
    s.settings.writing.repair = true;
    s.census = take_census(input, &s.settings.reading);
    test_dump(&s);
    /* Comparing doubles a writer's cost, so they take turns. */
    const size_t compared = choose(&entropy, TC_COUNT_OF(tests));
    for (size_t i = 0; i < TC_COUNT_OF(tests); i++)
        test_writer(&s, &tests[i], i == compared);
    test_summaries(&s, &entropy);
    test_tables(&s, &entropy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const tc_bytes input = {data, size};
    unpacked plain = unpack(input);
    if (plain.is_usable && !is_other_format(input, "fxt"))
        test_writers(input);
    tc_buffer_free(&plain.bytes);
    return 0;
}
