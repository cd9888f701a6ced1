#include "passes/timeline/shift.h"

#include "core/ticks.h"

#include <stdlib.h>

typedef struct shifter {
    tc_context *context;
    int64_t shift;
    bool is_settled;
    bool has_anchor;
    tc_record anchor; /* held until the shift is known */
} shifter;

static int64_t shifted(const shifter *s, int64_t time, uint64_t offset)
{
    bool overflowed = false;
    const int64_t sum = tc_add_times(time, s->shift, &overflowed);
    if (overflowed)
        tc_found(s->context, TC_FOUND_TIME_OVERFLOW, offset);
    return sum;
}

static void take_untimed(shifter *s, tc_record *record)
{
    if (record->kind == TC_TIME_OFFSET) {
        s->shift = shifted(s, (int64_t)record->as.id, record->offset);
        record->kind = TC_REMOVED;
    } else if (record->kind == TC_CLOCK && record->as.clock.has_anchor) {
        if (s->has_anchor)
            tc_found(s->context, TC_FOUND_LOST_ANCHOR, record->offset);
        else
            s->anchor = *record;
        s->has_anchor = true;
        record->kind = TC_REMOVED;
    }
}

static tc_status insert(tc_batch *batch, size_t index, const tc_record *record)
{
    tc_record *inserted = tc_batch_insert(batch, index);
    if (!inserted)
        return TC_ERR_MEMORY;
    *inserted = *record;
    return TC_OK;
}

static tc_status release_anchor(shifter *s, tc_batch *batch, size_t index)
{
    s->is_settled = true;
    if (!s->has_anchor)
        return TC_OK;
    tc_record *anchor = &s->anchor;
    anchor->time = shifted(s, anchor->time, anchor->offset);
    if (anchor->time < 0) {
        anchor->as.clock.wall_time -= (uint64_t)anchor->time;
        anchor->time = 0;
    }
    return insert(batch, index, anchor);
}

static tc_status settle(shifter *s, tc_batch *batch, size_t index)
{
    const tc_record *first = &tc_batch_records(batch)[index];
    const int64_t start = tc_time_after(first->time, s->shift);
    if (start < 0) {
        tc_record moved = tc_record_of(TC_TIME_OFFSET);
        moved.as.id = (uint64_t)start;
        s->shift = -first->time;
        tc_found(s->context, TC_FOUND_SHIFTED, first->offset);
        tc_report_add_amount(&s->context->report, TC_FOUND_SHIFTED, (uint64_t)-start);
        TC_TRY(insert(batch, index, &moved));
    }
    return release_anchor(s, batch, index);
}

static tc_status shift_job(void *state, tc_job *job)
{
    shifter *s = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count && !(s->is_settled && s->shift == 0); i++) {
        tc_record *record = &records[i];
        /* A later sort must find the pieces of a large blob at its time. */
        const bool is_blob = s->is_settled && (TC_KIND(record->kind) & TC_LARGE_BLOB_KINDS);
        if (!tc_has_time(record) && !is_blob) {
            take_untimed(s, record);
            continue;
        }
        if (!s->is_settled)
            TC_TRY(settle(s, &job->batch, i));
        record->time = shifted(s, record->time, record->offset);
        if (record->kind == TC_COMPLETE)
            record->as.slice.end = shifted(s, record->as.slice.end, record->offset);
    }
    return tc_batch_apply_insertions(&job->batch);
}

/* For a trace in which nothing has a time. */
static tc_status drain(void *state, tc_job *job)
{
    shifter *s = state;
    if (s->is_settled)
        return TC_END;
    TC_TRY(release_anchor(s, &job->batch, 0));
    return tc_batch_apply_insertions(&job->batch);
}

tc_status tc_add_time_shift(tc_pipeline *pipeline)
{
    shifter *s = calloc(1, sizeof *s);
    if (!s)
        return TC_ERR_MEMORY;
    s->context = pipeline->context;
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = s, .run = shift_job, .ordered = true, .drain = drain, .destroy = free});
    return TC_OK;
}
