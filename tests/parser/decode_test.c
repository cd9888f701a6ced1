#include "tests/support/digest.h"
#include "tests/support/samples.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>

static void expect_payload(const tc_seen *piece, const tc_string *payload)
{
    cr_expect_eq(piece->kind, TC_BLOB_PIECE);
    cr_expect_eq(piece->meaning, tc_digest_bytes(0, tc_string_bytes(payload)));
}

static void expect_decoding(const tc_sample *sample, bool big_endian)
{
    tc_buffer trace = {0};
    tc_outcome got = {0};
    tc_append_spelled(&trace, tc_sample_prelude, big_endian);
    const size_t offset = tc_append_spelled(&trace, sample->words, big_endian);
    tc_try_reading(&got, &trace, (tc_trial){0});

    const tc_record expected = tc_sample_record(sample);
    const tc_seen *last = tc_seen_at(&got, tc_seen_count(&got) - 1);
    const tc_seen *seen = sample->payload ? last - 1 : last;
    cr_expect_eq(seen->offset, offset, "%s", sample->label);
    cr_expect_eq(seen->kind, expected.kind, "%s", sample->label);
    cr_expect_eq(seen->meaning, tc_digest_meaning(&expected), "%s", sample->label);
    cr_expect_eq(seen->spelling, tc_digest_spelling(&expected), "%s", sample->label);
    if (sample->payload)
        expect_payload(last, sample->payload);

    const bool is_quirk = expected.kind == TC_BUFFER_FULL || expected.fxt.leftovers;
    cr_expect_eq(tc_count_findings(&got, TC_QUIRK), is_quirk, "%s", sample->label);
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE), 0, "%s", sample->label);
    tc_outcome_free(&got);
    tc_buffer_free(&trace);
}

Test(decode, the_words_of_the_table_give_each_kind)
{
    for (const tc_sample *sample = tc_samples; sample->label; sample++)
        expect_decoding(sample, false);
}

Test(decode, big_endian_words_give_the_same)
{
    for (const tc_sample *sample = tc_samples; sample->label; sample++)
        expect_decoding(sample, true);
}
