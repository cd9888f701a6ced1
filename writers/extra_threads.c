#include "writers/extra_threads.h"

#include "core/slots.h"
#include "writers/rows.h"
#include "writers/viewer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LABEL_SIZE = 64
};

typedef struct lane_thread {
    tc_key thread_and_lane;
    uint64_t tid;
} lane_thread;

typedef struct moved_span {
    tc_thread thread;
    tc_key row;
} moved_span;

typedef struct mover {
    const tc_timeline *timeline;
    tc_id_map *tids;
    tc_table lanes;
    tc_rows rows;
    tc_buffer spans; /* by slot */
    tc_batch *batch;
    size_t index; /* of the record at hand */
} mover;

static tc_status add_thread(const mover *m, uint64_t pid, const tc_string *name, const char *label,
                            uint64_t *tid)
{
    *tid = tc_id_map_take_spare(m->tids);
    tc_record *object = tc_batch_insert(m->batch, m->index);
    if (!object)
        return TC_ERR_MEMORY;
    TC_TRY(tc_make_name_object(m->batch, TC_OBJECT_THREAD, (tc_thread){pid, *tid}, name, label,
                               object));
    object->as.object.is_extra_row = true;
    return TC_OK;
}

static tc_status move_from_lane(mover *m, tc_record *record)
{
    const tc_thread thread = record->thread;
    const tc_key key = {tc_hash_word(tc_hash_word(0, thread.pid), record->lane), thread.tid};
    lane_thread *lane = tc_table_get(&m->lanes, key);
    if (!lane)
        return TC_ERR_MEMORY;
    if (lane->tid == 0) {
        const tc_string *name = tc_thread_name(&m->timeline->tracks, thread);
        char label[LABEL_SIZE];
        const int used =
            name->size > 0 ? 0 : snprintf(label, sizeof label, "tid %" PRIu64, thread.tid);
        (void)snprintf(label + used, sizeof label - (size_t)used, " (overlap %" PRIu32 ")",
                       record->lane);
        TC_TRY(add_thread(m, thread.pid, name, label, &lane->tid));
    }
    record->thread.tid = lane->tid;
    record->lane = 0;
    return TC_OK;
}

static tc_status move_span(mover *m, tc_record *edge)
{
    moved_span *span = tc_beside_slot(&m->spans, sizeof *span, edge->as.slice.slot);
    if (!span)
        return TC_ERR_MEMORY;
    if (edge->kind == TC_ASYNC_END) {
        TC_TRY(tc_free_track(&m->rows, span->row, span->thread.tid));
    } else {
        span->row = tc_row_of(edge, &tc_empty_string);
        span->thread = (tc_thread){edge->thread.pid, tc_take_free_track(&m->rows, span->row)};
        if (span->thread.tid == 0)
            TC_TRY(add_thread(m, edge->thread.pid, tc_row_name(edge), "", &span->thread.tid));
    }
    edge->thread = span->thread;
    edge->as.slice.parent = 0;
    if (edge->kind == TC_ASYNC_END)
        span->thread.tid = 0;
    edge->kind = edge->kind == TC_ASYNC_END ? TC_END_SLICE : TC_BEGIN;
    return TC_OK;
}

static tc_status move_flow(mover *m, tc_record *event)
{
    const moved_span *span = tc_beside_slot(&m->spans, sizeof *span, event->as.flow.slot);
    if (span && span->thread.tid)
        event->thread = span->thread;
    return span ? TC_OK : TC_ERR_MEMORY;
}

static tc_status move_job(void *state, tc_job *job)
{
    mover *m = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    m->batch = &job->batch;
    for (size_t i = 0; i < count; i++) {
        tc_record *record = &records[i];
        if (TC_LIKELY(record->lane == 0 && !tc_is_one_of(record, TC_SPAN_KINDS | TC_FLOW_KINDS)))
            continue;
        m->index = i;
        if (record->lane > 0)
            TC_TRY(move_from_lane(m, record));
        else if (tc_is_flow(record))
            TC_TRY(move_flow(m, record));
        else if (record->as.slice.has_flows)
            TC_TRY(move_span(m, record));
    }
    return tc_batch_apply_insertions(m->batch);
}

static void destroy(void *state)
{
    mover *m = state;
    tc_table_free(&m->lanes);
    tc_rows_free(&m->rows);
    tc_buffer_free(&m->spans);
    free(m);
}

tc_status tc_add_extra_threads(tc_pipeline *pipeline, const tc_timeline *timeline, tc_id_map *tids)
{
    const mover initial = {timeline, tids, TC_TABLE_OF(lane_thread), .rows = tc_rows_new()};
    const tc_stage stage = {.run = move_job, .ordered = true, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
