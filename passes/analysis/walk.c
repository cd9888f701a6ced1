#include "passes/analysis/walk.h"

#include "core/limits.h"
#include "core/open_spans.h"
#include "passes/analysis/names.h"

enum {
    MAX_IDLE_STACK_SIZE = 8 << 10
};

typedef struct lane {
    tc_buffer slices; /* the open ones, innermost last */
    uint32_t number;  /* 0 until it is used */
} lane;

typedef struct thread_lanes {
    tc_key thread;
    tc_buffer lanes;
} thread_lanes;

typedef struct walker {
    tc_context *context;
    const tc_outline *outline;
    tc_slice_visitor visitor;
    tc_table threads;
    tc_open_spans spans;
    uint32_t lane_count;
    size_t held_size;
    bool has_visited;
    size_t drained_threads;
} walker;

static TC_COLD tc_status hold_begin(walker *w, tc_slice *slice, const tc_record *begin)
{
    slice->begin = malloc(sizeof *slice->begin);
    if (!slice->begin)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(slice->begin, begin));
    w->held_size += slice->begin->size;
    if (w->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(w->context, begin->offset, TC_MAX_HELD_BYTES, "bytes in open slices");
}

TC_INLINE tc_status visit_begin(walker *w, tc_slice *slice, const tc_slice *parent,
                                const tc_record *begin)
{
    slice->start = begin->time;
    slice->offset = begin->offset;
    w->has_visited = true;
    if (w->visitor.holds_begins)
        TC_TRY(hold_begin(w, slice, begin));
    return w->visitor.begin ? w->visitor.begin(w->visitor.state, slice, parent, begin) : TC_OK;
}

/* Frees what the slice holds, whatever the result. */
TC_INLINE tc_status visit_end(walker *w, tc_job *job, tc_slice *slice, const tc_record *end)
{
    if (!end)
        tc_found(w->context, TC_FOUND_UNFINISHED, slice->offset);
    slice->duration = (uint64_t)(end ? end->time : w->outline->latest) - (uint64_t)slice->start;
    const tc_status status = w->visitor.end(w->visitor.state, job, slice, end);
    w->held_size -= slice->begin ? slice->begin->size : 0;
    tc_slice_free(slice);
    return status;
}

TC_INLINE tc_status get_lane(walker *w, const tc_record *record, lane **own)
{
    thread_lanes *thread = tc_table_get(&w->threads, tc_thread_key(record->thread));
    if (!thread)
        return TC_ERR_MEMORY;
    if (TC_UNLIKELY(record->lane >= TC_ITEM_COUNT(lane, &thread->lanes)))
        TC_TRY(tc_extend_zeroed(&thread->lanes, (size_t)record->lane + 1, sizeof(lane)));
    *own = &TC_ITEMS(lane, &thread->lanes)[record->lane];
    if (TC_UNLIKELY((*own)->number == 0))
        (*own)->number = ++w->lane_count;
    return TC_OK;
}

TC_INLINE tc_status begin_slice(walker *w, const tc_record *begin)
{
    lane *own;
    TC_TRY(get_lane(w, begin, &own));
    const bool is_root = own->slices.size == 0;
    tc_slice *slice = tc_buffer_push(&own->slices, sizeof *slice);
    if (!slice)
        return TC_ERR_MEMORY;
    const tc_slice *parent = is_root ? NULL : slice - 1;
    *slice = (tc_slice){.depth = parent ? parent->depth + 1 : 0, .stack = own->number};
    return visit_begin(w, slice, parent, begin);
}

TC_INLINE tc_status end_innermost(walker *w, tc_job *job, lane *own, const tc_record *end)
{
    own->slices.size -= sizeof(tc_slice);
    tc_slice *slice = (tc_slice *)(void *)tc_buffer_end(&own->slices);
    TC_TRY(visit_end(w, job, slice, end));
    if (slice->depth > 0)
        slice[-1].in_children += slice->duration;
    else if (own->slices.capacity > MAX_IDLE_STACK_SIZE)
        tc_buffer_free(&own->slices);
    return TC_OK;
}

TC_INLINE tc_status end_slice(walker *w, tc_job *job, const tc_record *end)
{
    lane *own;
    TC_TRY(get_lane(w, end, &own));
    return own->slices.size > 0 ? end_innermost(w, job, own, end) : TC_OK;
}

static tc_status begin_span(walker *w, const tc_record *begin)
{
    void *item;
    TC_TRY(tc_begin_span(&w->spans, begin, &item));
    return visit_begin(w, item, NULL, begin);
}

static tc_status end_span(walker *w, tc_job *job, const tc_record *end)
{
    tc_slice *span = tc_end_span(&w->spans, end);
    if (span)
        return visit_end(w, job, span, end);
    tc_found(w->context, TC_FOUND_LOST_END, end->offset);
    return TC_OK;
}

TC_INLINE tc_status walk_record(walker *w, tc_job *job, const tc_record *record)
{
    switch (record->kind) {
    case TC_BEGIN:
        return begin_slice(w, record);
    case TC_END_SLICE:
        return end_slice(w, job, record);
    case TC_ASYNC_BEGIN:
        return begin_span(w, record);
    case TC_ASYNC_END:
        return end_span(w, job, record);
    case TC_BACKTRACE:
        if (!w->visitor.sample)
            return TC_OK;
        w->has_visited = true;
        return w->visitor.sample(w->visitor.state, record);
    default:
        return TC_OK;
    }
}

static tc_status walk_job(void *state, tc_job *job)
{
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++)
        TC_TRY(walk_record(state, job, &records[i]));
    return TC_OK;
}

/* A lane that still has a slice open, or NULL. Frees the lanes that it passes. */
static lane *next_open_lane(walker *w)
{
    for (; w->drained_threads < w->threads.count; w->drained_threads++) {
        tc_buffer *lanes = &((thread_lanes *)tc_table_at(&w->threads, w->drained_threads))->lanes;
        for (; lanes->size > 0; lanes->size -= sizeof(lane)) {
            lane *last = &TC_ITEMS(lane, lanes)[TC_ITEM_COUNT(lane, lanes) - 1];
            if (last->slices.size > 0)
                return last;
            tc_buffer_free(&last->slices);
        }
    }
    return NULL;
}

static tc_status drain(void *state, tc_job *job)
{
    walker *w = state;
    if (!w->has_visited)
        tc_found(w->context, TC_FOUND_NO_SLICES, TC_NOWHERE);
    for (size_t ended = 0; ended < TC_BATCH_RECORDS; ended++) {
        lane *open = next_open_lane(w);
        tc_slice *span = open ? NULL : tc_end_any_span(&w->spans);
        if (open)
            TC_TRY(end_innermost(w, job, open, NULL));
        else if (span)
            TC_TRY(visit_end(w, job, span, NULL));
        else
            return ended > 0 ? TC_OK : TC_END;
    }
    return TC_OK;
}

static void free_lanes(tc_buffer *lanes)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(lane, lanes); i++) {
        tc_buffer *slices = &TC_ITEMS(lane, lanes)[i].slices;
        for (size_t depth = 0; depth < TC_ITEM_COUNT(tc_slice, slices); depth++)
            tc_slice_free(&TC_ITEMS(tc_slice, slices)[depth]);
        tc_buffer_free(slices);
    }
    tc_buffer_free(lanes);
}

static void free_span(void *item)
{
    tc_slice_free(item);
}

static void destroy(void *state)
{
    walker *w = state;
    for (size_t i = 0; i < w->threads.count; i++)
        free_lanes(&((thread_lanes *)tc_table_at(&w->threads, i))->lanes);
    tc_table_free(&w->threads);
    tc_open_spans_free(&w->spans, free_span);
    free(w);
}

tc_status tc_add_slice_walk(tc_pipeline *pipeline, const tc_outline *outline,
                            tc_slice_visitor visitor)
{
    walker *w = malloc(sizeof *w);
    if (!w)
        return TC_ERR_MEMORY;
    *w = (walker){.context = pipeline->context,
                  .outline = outline,
                  .visitor = visitor,
                  .threads = TC_TABLE_OF(thread_lanes),
                  .spans = tc_open_spans_new(pipeline->context, sizeof(tc_slice))};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = w, .run = walk_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
