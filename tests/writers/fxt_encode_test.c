#include "writers/fxt/encode.h"

#include "tests/support/compressed.h"
#include "tests/support/samples.h"

#include <criterion/criterion.h>

static void expect_encoding(const tc_sample *sample, bool big_endian)
{
    tc_batch batch = {.big_endian = big_endian};
    const tc_record record = tc_sample_record(sample);
    cr_assert_eq(tc_batch_add(&batch, &record), TC_OK);
    if (sample->payload) {
        tc_record piece = tc_record_of(TC_BLOB_PIECE);
        piece.as.blob.payload = sample->payload;
        cr_assert_eq(tc_batch_add(&batch, &piece), TC_OK);
    }
    tc_buffer encoded = {0};
    tc_buffer expected = {0};
    cr_assert_eq(tc_fxt_encode(&batch, &encoded), TC_OK);
    tc_append_spelled(&expected, sample->words, big_endian);
    cr_expect(tc_buffers_equal(&encoded, &expected), "%s is not %s", sample->label, sample->words);
    tc_buffer_free(&expected);
    tc_buffer_free(&encoded);
    tc_batch_free(&batch);
}

Test(fxt_encode, each_kind_gives_the_words_of_the_table)
{
    for (const tc_sample *sample = tc_samples; sample->label; sample++)
        expect_encoding(sample, false);
}

Test(fxt_encode, big_endian_swaps_words_but_not_text)
{
    for (const tc_sample *sample = tc_samples; sample->label; sample++)
        expect_encoding(sample, true);
}

Test(fxt_encode, the_samples_cover_every_kind_and_argument_type)
{
    uint64_t kinds = TC_KIND(TC_BLOB_PIECE);
    uint64_t types = 0;
    for (const tc_sample *sample = tc_samples; sample->label; sample++) {
        kinds |= TC_KIND(sample->record.kind);
        types |= sample->record.arg_count ? TC_KIND(sample->record.args->type) : 0;
    }
    cr_expect_eq(kinds, TC_FXT_KINDS);
    cr_expect_eq(types, TC_KIND(TC_ARG_BLOB + 1) - 1);
}
