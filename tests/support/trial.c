#include "tests/support/trial.h"

#include "tests/support/compressed.h"
#include "tests/support/digest.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

typedef struct limited_source {
    tc_bytes unread;
    size_t read_size;
} limited_source;

static int read_limited(void *state, uint8_t *data, size_t size, size_t *got)
{
    limited_source *source = state;
    const bool is_limited = source->read_size > 0 && source->read_size < size;
    *got = tc_bytes_take(&source->unread, data, is_limited ? source->read_size : size);
    return 0;
}

static const tc_output_format *format_named(const char *name)
{
    for (const tc_output_format *const *format = tc_output_formats; *format; format++) {
        if (strcmp((*format)->name, name) == 0)
            return *format;
    }
    return &tc_output_dump;
}

static tc_context start_trial(tc_outcome *outcome, const tc_trial *trial)
{
    outcome->output.size = outcome->seen.size = 0;
    return (tc_context){.threads = trial->threads,
                        .sort_memory = trial->sort_memory,
                        .batch_size = trial->batch_size};
}

static void finish_trial(tc_outcome *outcome, tc_context *context)
{
    outcome->error = context->error;
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++)
        outcome->findings[i] = tc_report_tally(&context->report, (tc_finding)i);
    if (outcome->output.data)
        *tc_buffer_end(&outcome->output) = 0;
    tc_context_free(context);
}

static tc_status open_piece(void *state, tc_byte_sink *sink)
{
    *sink = *(const tc_byte_sink *)state;
    return TC_OK;
}

static tc_status close_piece(void *state)
{
    (void)state;
    return TC_OK;
}

static void keep_pieces(void *state)
{
    (void)state;
}

static tc_status merge(tc_context *context, tc_byte_source first, tc_bytes second,
                       tc_byte_sink sink, const tc_write_options *writing)
{
    const tc_read_options reading = {0};
    tc_merger *merger = tc_merger_new(context, TC_ALIGN_START);
    tc_status status = merger ? tc_merge_input(context, merger, first, &reading, "first", 0)
                              : tc_fail(context, TC_ERR_MEMORY, "out of memory");
    if (status == TC_OK)
        status =
            tc_merge_input(context, merger, tc_source_from_memory(&second), &reading, "second", 0);
    if (status == TC_OK)
        status = tc_write_merged(context, merger, sink, writing);
    tc_merger_free(merger);
    return status;
}

tc_read_options tc_trial_reading(const tc_trial *trial)
{
    tc_read_options reading = {.format = trial->from ? tc_find_input_format(trial->from) : NULL,
                               .tick_rate = trial->tick_rate,
                               .columns = trial->columns,
                               .weight = trial->weight,
                               .prefers_samples = trial->charts_samples,
                               .charts_samples = trial->charts_samples};
    for (size_t i = 0; i < TC_COUNT_OF(trial->pairs) && trial->pairs[i]; i++)
        reading.pairs[reading.pair_count++] = trial->pairs[i];
    return reading;
}

void tc_try_streams(tc_outcome *outcome, tc_byte_source source, tc_byte_sink sink, tc_trial trial)
{
    tc_context context = start_trial(outcome, &trial);
    const tc_read_options reading = tc_trial_reading(&trial);
    if (trial.to) {
        const tc_write_options writing = {.format = format_named(trial.to),
                                          .compression = trial.compression,
                                          .sort = trial.sort,
                                          .stream = trial.stream,
                                          .repair = trial.repair,
                                          .no_rebase = trial.no_rebase,
                                          .selection = trial.selection,
                                          .table =
                                              trial.table ? tc_find_table_kind(trial.table) : NULL};
        const tc_split_options splitting = {
            trial.split_every, trial.split_size, {&sink, open_piece, close_piece, keep_pieces}};
        if (trial.merge_with.size > 0)
            outcome->status = merge(&context, source, trial.merge_with, sink, &writing);
        else if (trial.split_every > 0 || trial.split_size > 0)
            outcome->status = tc_split(&context, source, &reading, &writing, &splitting);
        else
            outcome->status = tc_convert(&context, source, &reading, sink, &writing);
    } else {
        outcome->status = tc_check(&context, source, &reading);
    }
    finish_trial(outcome, &context);
}

void tc_try(tc_outcome *outcome, tc_bytes input, tc_trial trial)
{
    limited_source source = {input, trial.read_size};
    tc_try_streams(outcome, (tc_byte_source){read_limited, &source},
                   tc_sink_to_buffer(&outcome->output), trial);
}

void tc_try_converting(tc_outcome *outcome, const tc_buffer *input, tc_trial trial)
{
    tc_try(outcome, tc_buffer_bytes(input), trial);
    cr_assert_eq(outcome->status, TC_OK, "%s", outcome->error.message);
}

static bool is_run_of_bytes(const tc_record *record)
{
    return record->kind == TC_BLOB_PIECE || record->kind >= TC_UNKNOWN;
}

static tc_seen summary_of(const tc_record *record)
{
    tc_seen seen = {.kind = record->kind,
                    .offset = record->offset,
                    .time = record->time,
                    .end = record->kind == TC_COMPLETE ? record->as.slice.end : 0,
                    .thread = record->thread,
                    .lane = record->lane};
    if (is_run_of_bytes(record))
        return seen;
    const size_t room = sizeof seen.name - 1;
    memcpy(seen.name, record->name->bytes, record->name->size < room ? record->name->size : room);
    seen.meaning = tc_digest_meaning(record);
    seen.spelling = tc_digest_spelling(record);
    return seen;
}

static tc_seen *last_seen(const tc_outcome *outcome)
{
    const size_t count = tc_seen_count(outcome);
    return count ? &TC_ITEMS(tc_seen, &outcome->seen)[count - 1] : NULL;
}

static tc_status remember(tc_outcome *outcome, const tc_record *record)
{
    tc_seen *seen = last_seen(outcome);
    if (!seen || !is_run_of_bytes(record) || seen->kind != record->kind ||
        seen->offset + seen->size != record->offset) {
        seen = tc_buffer_push(&outcome->seen, sizeof *seen);
        if (!seen)
            return TC_ERR_MEMORY;
        *seen = summary_of(record);
    }
    if (is_run_of_bytes(record)) {
        seen->meaning = tc_digest_bytes(seen->meaning, tc_string_bytes(record->as.blob.payload));
        seen->size += record->as.blob.payload->size;
        seen->pieces++;
    }
    return TC_OK;
}

static tc_status collect(void *state, tc_job *job)
{
    tc_outcome *outcome = state;
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (records[i].kind != TC_REMOVED)
            TC_TRY(remember(outcome, &records[i]));
    }
    return tc_buffer_append(&outcome->output, job->output.data, job->output.size);
}

static tc_status run_reader(tc_pipeline *pipeline, tc_input *input, const tc_trial *trial,
                            tc_outcome *outcome)
{
    const tc_read_options reading = {.tick_rate = trial->tick_rate};
    const tc_input_format *format;
    TC_TRY(tc_choose_input_format(pipeline->context, input, &reading, &format));
    TC_TRY(format->add_reader(pipeline, input, &reading));
    if (trial->add_stages)
        TC_TRY(trial->add_stages(pipeline));
    tc_pipeline_add(pipeline, (tc_stage){.state = outcome, .run = collect, .ordered = true});
    return tc_pipeline_run(pipeline);
}

void tc_try_reading(tc_outcome *outcome, const tc_buffer *input, tc_trial trial)
{
    limited_source source = {tc_buffer_bytes(input), trial.read_size};
    tc_context context = start_trial(outcome, &trial);
    tc_pipeline pipeline = {.context = &context};
    tc_input *opened;
    cr_assert_eq(tc_input_open(&context, (tc_byte_source){read_limited, &source}, &opened), TC_OK);
    outcome->status = run_reader(&pipeline, opened, &trial, outcome);
    tc_pipeline_free(&pipeline);
    tc_input_close(opened);
    finish_trial(outcome, &context);
    cr_assert_eq(outcome->status, TC_OK, "%s", outcome->error.message);
}

void tc_outcome_free(tc_outcome *outcome)
{
    tc_buffer_free(&outcome->output);
    tc_buffer_free(&outcome->seen);
}

size_t tc_seen_count(const tc_outcome *outcome)
{
    return TC_ITEM_COUNT(tc_seen, &outcome->seen);
}

const tc_seen *tc_seen_at(const tc_outcome *outcome, size_t index)
{
    if (index >= tc_seen_count(outcome))
        cr_assert_fail("there are only %zu records", tc_seen_count(outcome));
    return &TC_ITEMS(tc_seen, &outcome->seen)[index];
}

static int compare_offsets(const void *key, const void *item)
{
    const uint64_t wanted = *(const uint64_t *)key;
    const uint64_t offset = ((const tc_seen *)item)->offset;
    return (wanted > offset) - (wanted < offset);
}

const tc_seen *tc_seen_from(const tc_outcome *outcome, uint64_t offset)
{
    return bsearch(&offset, outcome->seen.data, tc_seen_count(outcome), sizeof(tc_seen),
                   compare_offsets);
}

uint64_t tc_count_findings(const tc_outcome *outcome, tc_severity severity)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++) {
        if (tc_finding_describe((tc_finding)i)->severity == severity)
            count += outcome->findings[i].count;
    }
    return count;
}

const char *tc_differing_finding(const tc_outcome *a, const tc_outcome *b)
{
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++) {
        if (memcmp(&a->findings[i], &b->findings[i], sizeof(tc_tally)) != 0)
            return tc_finding_describe((tc_finding)i)->key;
    }
    return NULL;
}
