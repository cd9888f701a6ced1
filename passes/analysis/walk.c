#include "passes/analysis/walk.h"

#include "core/limits.h"
#include "core/slots.h"
#include "core/ticks.h"

#include <stdlib.h>

typedef struct walker {
    tc_subject subject;
    tc_slice_visitor visitor;
    tc_buffer slices; /* by slot */
    size_t held_size;
    size_t unheld_count; /* of the open slices whose begin lies in the batch */
    bool has_visited;
} walker;

static tc_status hold_begin(walker *w, tc_slice *slice)
{
    slice->held = malloc(sizeof *slice->held);
    if (!slice->held)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(slice->held, slice->begin));
    slice->begin = &slice->held->record;
    w->held_size += slice->held->size;
    if (w->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(w->subject.whole->context, slice->begin->offset, TC_MAX_HELD_BYTES,
                         "bytes in open slices");
}

/* Most slices end in the batch in which they began, and need no copy. */
static tc_status hold_open_begins(walker *w, const tc_record *records, size_t count)
{
    for (const tc_record *record = records; record < records + count && w->unheld_count > 0;
         record++) {
        if (record->kind != TC_BEGIN && record->kind != TC_ASYNC_BEGIN)
            continue;
        tc_slice *slice = &TC_ITEMS(tc_slice, &w->slices)[record->as.slice.slot];
        if (slice->begin != record)
            continue;
        TC_TRY(hold_begin(w, slice));
        w->unheld_count--;
    }
    return TC_OK;
}

TC_INLINE void free_begin(walker *w, tc_slice *slice)
{
    w->unheld_count -= slice->begin && !slice->held;
    slice->begin = NULL;
    if (TC_LIKELY(!slice->held))
        return;
    w->held_size -= slice->held->size;
    tc_held_free(slice->held);
    free(slice->held);
    slice->held = NULL;
}

TC_INLINE tc_slice *parent_of(const walker *w, const tc_record *edge)
{
    return edge->as.slice.parent ? &TC_ITEMS(tc_slice, &w->slices)[edge->as.slice.parent] : NULL;
}

TC_INLINE tc_status begin_slice(walker *w, const tc_record *begin)
{
    tc_slice *slice = tc_beside_slot(&w->slices, sizeof *slice, begin->as.slice.slot);
    if (!slice)
        return TC_ERR_MEMORY;
    const tc_slice *parent = parent_of(w, begin);
    *slice = (tc_slice){.start = begin->time,
                        .begin = w->visitor.holds_begins ? begin : NULL,
                        .depth = begin->as.slice.depth,
                        .root = parent ? parent->root : begin->as.slice.slot,
                        .is_async = begin->kind == TC_ASYNC_BEGIN};
    w->has_visited = true;
    w->unheld_count += w->visitor.holds_begins;
    return w->visitor.begin ? w->visitor.begin(w->visitor.state, slice, parent, begin) : TC_OK;
}

TC_INLINE tc_status end_slice(walker *w, tc_job *job, const tc_record *end)
{
    tc_slice *slice = &TC_ITEMS(tc_slice, &w->slices)[end->as.slice.slot];
    tc_slice *parent = parent_of(w, end);
    const bool is_finished = end->time != TC_NEVER;
    if (TC_UNLIKELY(!is_finished) && !w->visitor.is_second)
        tc_found(w->subject.whole->context, TC_FOUND_UNFINISHED, end->offset);
    slice->duration = (uint64_t)(is_finished ? end->time : w->subject.whole->facts.latest) -
                      (uint64_t)slice->start;
    if (parent)
        parent->in_children += slice->duration;
    TC_TRY(w->visitor.end(w->visitor.state, job, slice, is_finished ? end : NULL));
    free_begin(w, slice);
    return TC_OK;
}

static tc_status visit_sample(walker *w, const tc_record *sample)
{
    w->has_visited = true;
    if (tc_goes_by_samples(w->subject))
        return w->visitor.sample(w->visitor.state, sample);
    if (!w->visitor.is_second)
        tc_found(w->subject.whole->context,
                 w->visitor.makes_stacks ? TC_FOUND_NOT_STACKED : TC_FOUND_UNUSED_SAMPLES,
                 sample->offset);
    return TC_OK;
}

static tc_status walk_job(void *state, tc_job *job)
{
    walker *w = state;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        if (record->kind == TC_BEGIN || record->kind == TC_ASYNC_BEGIN) {
            TC_TRY(begin_slice(w, record));
        } else if (record->kind == TC_END_SLICE || record->kind == TC_ASYNC_END) {
            TC_TRY(end_slice(w, job, record));
        } else if (record->kind == TC_BACKTRACE && w->visitor.sample) {
            TC_TRY(visit_sample(w, record));
        }
    }
    return count > 0 ? hold_open_begins(w, records, count) : TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    static const tc_string hint = TC_STRING("--samples makes slices of its samples");
    const walker *w = state;
    tc_context *context = w->subject.whole->context;
    (void)job;
    if (w->has_visited || w->visitor.is_second || (w->visitor.sample && context->prefers_samples))
        return TC_END;
    tc_found(context, TC_FOUND_NO_SLICES, TC_NOWHERE);
    if (w->subject.selected->facts.has_dropped_samples)
        tc_report_add_topic(&context->report, TC_FOUND_NO_SLICES, TC_NOWHERE,
                            tc_string_bytes(&hint));
    return TC_END;
}

static void destroy(void *state)
{
    walker *w = state;
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_slice, &w->slices); i++)
        free_begin(w, &TC_ITEMS(tc_slice, &w->slices)[i]);
    tc_buffer_free(&w->slices);
    free(w);
}

tc_status tc_add_slice_walk(tc_pipeline *pipeline, tc_subject subject, tc_slice_visitor visitor)
{
    const walker initial = {.subject = subject, .visitor = visitor};
    const tc_stage stage = {.run = walk_job, .ordered = true, .drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
