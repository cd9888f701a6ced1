#include "passes/sort/whole_blobs.h"

#include "passes/sort/sort.h"

#include <stdlib.h>

/* Only the last blob of the input can be cut. */
typedef struct last_blob {
    uint64_t offset;
    uint64_t size;
} last_blob;

static bool starts_blob(const tc_record *record)
{
    return record->kind == TC_BLOB_EVENT || record->kind == TC_LARGE_BLOB;
}

static tc_status measure(void *state, tc_job *job)
{
    last_blob *last = state;
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (starts_blob(&records[i]))
            *last = (last_blob){.offset = records[i].offset};
        else if (records[i].kind == TC_BLOB_PIECE)
            last->size += records[i].as.blob.payload->size;
    }
    return TC_OK;
}

/* Blobs reach this only once all have been measured. */
static tc_status correct(void *state, tc_job *job)
{
    const last_blob *last = state;
    tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (starts_blob(&records[i]) && records[i].offset == last->offset)
            records[i].as.large.size = last->size;
    }
    return TC_OK;
}

tc_status tc_add_whole_blobs(tc_pipeline *pipeline)
{
    last_blob *last = calloc(1, sizeof *last);
    if (!last)
        return TC_ERR_MEMORY;
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = last, .run = measure, .ordered = true, .destroy = free});
    TC_TRY(tc_add_sort(pipeline, TC_LARGE_BLOB_KINDS, NULL));
    tc_pipeline_add(pipeline, (tc_stage){.state = last, .run = correct});
    return TC_OK;
}
