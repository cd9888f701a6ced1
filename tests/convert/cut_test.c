/* A trace that is cut at any byte gives every whole record, in valid output. */
#include "core/word.h"
#include "tests/support/compressed.h"
#include "tests/support/json.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"
#include "writers/fxt/encode.h"

#include <criterion/criterion.h>

static tc_buffer whole;
static tc_buffer stored;
static tc_buffer yielded; /* what a reference decompressor gets out of the cut file */
static tc_outcome original;
static tc_outcome got;

static void free_buffers(void)
{
    tc_buffer_free(&whole);
    tc_buffer_free(&stored);
    tc_buffer_free(&yielded);
    tc_outcome_free(&original);
    tc_outcome_free(&got);
}

TestSuite(cut, .fini = free_buffers);

static void load(const char *fixture)
{
    tc_append_fixture(&whole, fixture);
    tc_try_reading(&original, &whole, (tc_trial){0});
}

/* Walks the size fields alone. */
static size_t end_of_whole_records(size_t size)
{
    size_t end = 0;
    while (end < size) {
        const uint64_t header = tc_load_word(whole.data + end, false);
        const uint64_t words = header >> 4 & ((header & 15) == 15 ? 0xffffffff : 0xfff);
        if (end + words * TC_WORD > size)
            break;
        end += words * TC_WORD;
    }
    return end;
}

static void expect_cut_findings(size_t size, bool is_compressed)
{
    const size_t end = end_of_whole_records(size);
    const tc_tally *record = &got.findings[TC_FOUND_CUT_RECORD];
    const tc_tally *compression = &got.findings[TC_FOUND_COMPRESSION_CUT];
    cr_expect_eq(record->count, end < size, "cut at %zu", size);
    cr_expect(end == size || (record->first_offset == end && record->amount == size - end),
              "cut at %zu", size);
    cr_expect_eq(compression->count, is_compressed);
    cr_expect(!is_compressed || compression->first_offset == size);
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), record->count + compression->count);
}

static size_t slices_before(size_t end)
{
    size_t count = 0;
    for (size_t i = 0; i < tc_seen_count(&original); i++) {
        const tc_seen *seen = tc_seen_at(&original, i);
        count += seen->kind == TC_COMPLETE && seen->offset < end;
    }
    return count;
}

static void expect_json_and_copy(tc_bytes cut, tc_compression compression)
{
    yielded.size = 0;
    (void)tc_append_decompressed(&yielded, compression, cut);
    tc_try(&got, cut, (tc_trial){.to = "json"});
    cr_assert_eq(got.status, yielded.size < TC_WORD ? TC_ERR_FORMAT : TC_OK, "cut at %zu: %s",
                 cut.size, got.error.message);
    if (got.status != TC_OK)
        return;
    expect_cut_findings(yielded.size, compression != TC_PLAIN);
    cJSON *document = tc_parse_json(&got.output);
    cr_expect_eq(tc_count_json_events(document, "X") + tc_count_json_events(document, "E"),
                 slices_before(end_of_whole_records(yielded.size)), "cut at %zu", cut.size);
    cJSON_Delete(document);

    tc_try(&got, cut, (tc_trial){.to = "fxt"});
    cr_expect(got.status == TC_OK && tc_buffers_equal(&got.output, &yielded), "cut at %zu",
              cut.size);
}

static void cut_everywhere(tc_compression compression)
{
    load("child-first.fxt");
    cr_assert_gt(slices_before(whole.size), 4);
    tc_append_compressed(&stored, compression, tc_buffer_bytes(&whole), 100);
    for (size_t size = 0; size < stored.size; size++)
        expect_json_and_copy((tc_bytes){stored.data, size}, compression);
}

Test(cut, plain)
{
    cut_everywhere(TC_PLAIN);
}

Test(cut, gzip)
{
    cut_everywhere(TC_GZIP);
}

Test(cut, zstd)
{
    cut_everywhere(TC_ZSTD);
}

static void expect_records_before(size_t end)
{
    for (size_t i = 0; i < tc_seen_count(&original); i++) {
        const tc_seen *wanted = tc_seen_at(&original, i);
        if (wanted->offset < end && tc_seen_at(&got, i)->meaning != wanted->meaning)
            cr_assert_fail("record %zu is lost in a cut after %zu", i, end);
    }
}

/* The step is prime to the size of a word, so cuts fall in every word and at every place in one. */
Test(cut, within_every_kind_of_record)
{
    load("every-record.fxt");
    for (size_t size = TC_WORD; size < whole.size; size += 7) {
        const tc_buffer cut = {whole.data, size, size};
        tc_try_reading(&got, &cut, (tc_trial){.add_stages = tc_add_fxt_encoder});
        expect_records_before(end_of_whole_records(size));
        expect_cut_findings(size, false);
        cr_expect(tc_buffers_equal(&got.output, &cut), "cut at %zu", size);
    }
}
