#include "api/deferral.h"

#include "core/json_text.h"
#include "writers/json/edit.h"

tc_status api_add_json_text(api_deferral *deferral, const traceconv_record *record, tc_batch *batch)
{
    const bool is_changed = record->is_changed || record->time_is_changed;
    const tc_record *given = record->json_text;
    if (is_changed && (!given || tc_part_of(given) >= TC_PART_KEY))
        deferral->can_copy = false;
    if (!given || !deferral->can_copy)
        return TC_OK;
    tc_buffer *bytes = &deferral->text;
    const tc_bytes old = tc_string_bytes(given->as.blob.payload);
    bytes->size = 0;
    TC_TRY(tc_buffer_append(bytes, old.data, old.size));
    if (is_changed)
        TC_TRY(tc_json_apply_changes(bytes, given - 1, &record->record));
    tc_record text = *given;
    text.time = record->record.time;
    text.thread = record->record.thread;
    text.name = &tc_empty_string; /* the reader's symbol; only pieces of keys need it */
    text.as.blob.payload = tc_batch_string(batch, bytes->data, bytes->size);
    return text.as.blob.payload ? tc_batch_add(batch, &text) : TC_ERR_MEMORY;
}

static tc_status replay(void *state, tc_job *job)
{
    api_deferral *deferral = state;
    TC_TRY(tc_spool_read(&deferral->records, &job->batch));
    tc_record *records = tc_batch_records(&job->batch);
    size_t kept = 0;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (deferral->can_copy || records[i].kind != TC_JSON_TEXT)
            records[kept++] = records[i];
    }
    job->batch.records.size = kept * sizeof *records;
    return TC_OK;
}

void api_add_replay(tc_pipeline *pipeline, api_deferral *deferral)
{
    tc_pipeline_add(pipeline, (tc_stage){.state = deferral, .drain = replay});
}

void api_deferral_free(api_deferral *deferral)
{
    tc_spool_free(&deferral->records);
    tc_buffer_free(&deferral->text);
}
