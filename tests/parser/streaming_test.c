#include "tests/support/compressed.h"
#include "tests/support/digest.h"
#include "tests/support/mixed_trace.h"
#include "tests/support/trace.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static tc_buffer trace;
static tc_buffer payload;
static tc_outcome expected;
static tc_outcome got;

static void free_buffers(void)
{
    tc_buffer_free(&trace);
    tc_buffer_free(&payload);
    tc_outcome_free(&expected);
    tc_outcome_free(&got);
}

TestSuite(streaming, .fini = free_buffers);
TestSuite(threads_streaming, .fini = free_buffers);

static void expect_same_records(tc_trial trial, const char *label)
{
    tc_try_reading(&got, &trace, trial);
    const char *differing = tc_differing_finding(&got, &expected);
    cr_assert_null(differing, "%s in batches of %zu: %s", label, trial.batch_size, differing);
    cr_assert_eq(tc_seen_count(&got), tc_seen_count(&expected), "%s", label);
    for (size_t i = 0; i < tc_seen_count(&got); i++) {
        const tc_seen *a = tc_seen_at(&got, i);
        const tc_seen *b = tc_seen_at(&expected, i);
        cr_assert(a->offset == b->offset && a->meaning == b->meaning && a->spelling == b->spelling,
                  "%s in batches of %zu: offset %" PRIu64, label, trial.batch_size, b->offset);
    }
}

Test(streaming, fixtures_read_the_same_in_reads_and_batches_of_any_size)
{
    static const char *const names[] = {
        "every-record.fxt",     "every-record-be.fxt", "providers.fxt",
        "leftovers.fxt",        "quirks.fxt",          "no-magic.fxt",
        "demo.ftf.gz",          "demo.ftf.zst",        "damaged-bad-argument.fxt",
        "damaged-cut.fxt",      "damaged-garbage.fxt", "damaged-wrong-size.fxt",
        "damaged-zero-size.fxt"};
    static const size_t sizes[] = {1, 7, 8, 9, 24, 61, 256, 1000};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        trace.size = 0;
        tc_append_fixture(&trace, names[i]);
        tc_try_reading(&expected, &trace, (tc_trial){0});
        for (size_t at = 0; at < TC_COUNT_OF(sizes); at++)
            expect_same_records((tc_trial){.read_size = sizes[at], .batch_size = sizes[at]},
                                names[i]);
    }
}

Test(streaming, a_long_trace_reads_the_same_in_reads_and_batches_of_any_size)
{
    static const size_t sizes[] = {509, 4096, 65537, 1 << 20};
    tc_make_mixed_trace(&trace, 1, 5000);
    tc_try_reading(&expected, &trace, (tc_trial){0});
    cr_assert_eq(tc_count_findings(&expected, TC_DAMAGE), 0);
    for (size_t i = 0; i < TC_COUNT_OF(sizes); i++) {
        expect_same_records((tc_trial){.read_size = sizes[i]}, "mixed");
        expect_same_records((tc_trial){.batch_size = sizes[i]}, "mixed");
    }
}

/* Looks at what follows the only record of this kind. */
static void expect_whole_payload(tc_record_kind kind)
{
    size_t index = 0;
    while (tc_seen_at(&got, index)->kind != kind)
        index++;
    const tc_seen *run = tc_seen_at(&got, index + 1);
    cr_expect_eq(run->kind, TC_BLOB_PIECE);
    cr_expect_eq(run->size, payload.size);
    cr_expect_eq(run->meaning, tc_digest_bytes(0, tc_buffer_bytes(&payload)));
    cr_expect_gt(run->pieces, 10, "the payload was held whole");
    cr_expect_eq(tc_count_findings(&got, TC_DAMAGE) + tc_count_findings(&got, TC_QUIRK), 0);
}

static void expect_blob_to_stream(tc_record_kind kind)
{
    tc_start_trace(&trace);
    TC_APPEND(&trace, kind, 500, .name = "dump", .payload = tc_buffer_bytes(&payload));
    const size_t after = TC_APPEND(&trace, TC_INSTANT, 400, .name = "after");
    tc_try_reading(&got, &trace, (tc_trial){0});
    expect_whole_payload(kind);
    cr_expect_not_null(tc_seen_from(&got, after));

    tc_try_converting(&expected, &trace, (tc_trial){.to = "fxt"});
    cr_expect(tc_buffers_equal(&expected.output, &trace));
    tc_try_converting(&expected, &trace, (tc_trial){.to = "fxt", .sort = true, .sort_memory = 1});
    tc_try_reading(&got, &expected.output, (tc_trial){0});
    expect_whole_payload(kind);
}

Test(streaming, a_large_blob_passes_in_pieces)
{
    tc_append_noise(&payload, (2 << 20) + 3);
    expect_blob_to_stream(TC_BLOB_EVENT);
    expect_blob_to_stream(TC_LARGE_BLOB);
}

Test(streaming, records_inside_a_large_blob_stay_payload)
{
    tc_make_mixed_trace(&payload, 2, 20000);
    expect_blob_to_stream(TC_BLOB_EVENT);
}

/* Long texts use up most of the pool's room, and short ones the rest. */
static void fill_symbol_pool(void)
{
    static char text[32000];
    for (size_t size = sizeof text - 1, count = 220; size >= 4; size /= 2, count = 3) {
        for (size_t i = 0; i < count; i++) {
            memset(text, 'x', size);
            text[size] = '\0';
            text[0] = (char)('a' + i % 16);
            text[1] = (char)('a' + i / 16);
            tc_append_string_slot(&trace, 1, text);
        }
    }
}

static _Atomic size_t pooled_event_names;

static tc_status count_pooled_names(void *state, tc_job *job)
{
    (void)state;
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++)
        pooled_event_names += tc_is_event(&records[i]) && records[i].name->symbol != 0;
    return TC_OK;
}

static tc_status add_pooled_name_counter(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = count_pooled_names});
    return TC_OK;
}

enum {
    USES = 3000,
    USES_OF_A_DEFINITION = 150 /* these span several batches */
};

static const char *name_at(uint64_t ticks, char name[32])
{
    (void)snprintf(name, 32, "definition %" PRIu64, ticks / USES_OF_A_DEFINITION);
    return name;
}

static void expect_names_of_their_time(void)
{
    char name[32];
    size_t count = 0;
    for (size_t i = 0; i < tc_seen_count(&got); i++) {
        const tc_seen *seen = tc_seen_at(&got, i);
        if (seen->kind == TC_COMPLETE) {
            cr_assert_str_eq(seen->name, name_at((uint64_t)seen->time, name));
            count++;
        }
    }
    cr_expect_eq(count, USES);
}

Test(threads_streaming, a_redefined_slot_outlives_the_batches_that_use_it)
{
    char name[32];
    tc_start_trace(&trace);
    fill_symbol_pool();
    for (uint64_t ticks = 0; ticks < USES; ticks++) {
        if (ticks % USES_OF_A_DEFINITION == 0)
            tc_append_string_slot(&trace, 1, name_at(ticks, name));
        TC_APPEND(&trace, TC_COMPLETE, ticks, .extra = ticks + 1, .name_slot = 1);
    }
    tc_trial trial = {.threads = 8, .batch_size = 2048, .add_stages = add_pooled_name_counter};
    tc_try_reading(&got, &trace, trial);
    cr_expect_eq(pooled_event_names, 0, "the pool is not full");
    expect_names_of_their_time();

    trial.to = "fxt";
    trial.sort = true;
    tc_try_converting(&expected, &trace, trial);
    tc_try_reading(&got, &expected.output, (tc_trial){0});
    expect_names_of_their_time();
}
