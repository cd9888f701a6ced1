#include "writers/json/streaming.h"

#include "core/json_text.h"
#include "core/limits.h"
#include "core/ticks.h"
#include "passes/timeline/end_names.h"
#include "passes/timeline/flows.h"
#include "passes/timeline/open.h"

#include <stdlib.h>

typedef struct streamed_thread {
    tc_key id;
    size_t depth;
    bool has_edges;
    bool has_completes;
    int64_t latest_edge;
    int64_t complete_start; /* of the latest */
    int64_t complete_end;
    /* The rest are for a copy. */
    bool has_empty_complete;
    int64_t empty_complete; /* the time of the latest */
    bool is_unordered;
    uint32_t innermost; /* of its open begins */
    uint64_t strays;
    uint64_t first_stray;
} streamed_thread;

typedef struct streamer {
    tc_flows flows;
    tc_table threads;
    size_t depth; /* of all threads together */
    bool has_completes;
    bool has_tied_edges;
    /* The rest are for a copy. */
    tc_open_slices open;
    tc_table spans;
    bool keeps_strays;
} streamer;

typedef struct open_spans {
    tc_open_stack stack;
    int64_t latest_edge;
} open_spans;

static bool take_edge(streamer *s, streamed_thread *thread, const tc_record *edge)
{
    const bool is_late = thread->has_edges && edge->time < thread->latest_edge;
    const bool is_stray = edge->kind == TC_END_SLICE && thread->depth == 0;
    const bool is_interleaved = s->depth > thread->depth;
    s->has_tied_edges |= edge->kind == TC_END_SLICE && edge->time == thread->latest_edge;
    thread->has_edges = true;
    thread->latest_edge = edge->time;
    if (!is_stray) {
        thread->depth += edge->kind == TC_BEGIN ? 1 : SIZE_MAX;
        s->depth += edge->kind == TC_BEGIN ? 1 : SIZE_MAX;
    }
    return is_late || is_stray || is_interleaved;
}

static bool take_complete(streamer *s, streamed_thread *thread, const tc_record *complete)
{
    const int64_t start = complete->time;
    const int64_t end = complete->as.slice.end;
    const bool outlasts = start >= thread->complete_start && start < thread->complete_end &&
                          end > thread->complete_end;
    const bool ends_inside = start < thread->complete_start && end > thread->complete_start &&
                             end < thread->complete_end;
    const bool overlaps = thread->has_completes && (outlasts || ends_inside);
    s->has_completes = thread->has_completes = true;
    thread->complete_start = start;
    thread->complete_end = end;
    return overlaps;
}

/* Takes a slice or a flow event, and says whether a viewer may misread the trace so far. */
static bool take_event(streamer *s, streamed_thread *thread, const tc_record *event)
{
    if (tc_is_flow(event))
        return tc_find_arg_of_type(event, TC_ARG_BINDS_SPAN) ||
               (s->has_completes &&
                (event->time < thread->complete_start || event->time >= thread->complete_end));
    const bool is_odd =
        event->kind == TC_COMPLETE ? take_complete(s, thread, event) : take_edge(s, thread, event);
    return is_odd || (thread->has_edges && thread->has_completes) ||
           (s->has_tied_edges && s->has_completes);
}

static tc_status stream_job(void *state, tc_job *job)
{
    streamer *s = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        if (!tc_is_one_of(record, TC_THREAD_SLICE_KINDS | TC_FLOW_KINDS))
            continue;
        streamed_thread *thread = tc_table_get(&s->threads, tc_thread_key(record->thread));
        if (!thread)
            return TC_ERR_MEMORY;
        if (take_event(s, thread, record))
            tc_found(s->flows.context, TC_FOUND_AMBIGUOUS_NESTING, record->offset);
        tc_flow_link link;
        if (tc_is_flow(record))
            TC_TRY(tc_follow_flow(&s->flows, &job->batch, record, record->time, &link));
    }
    return TC_OK;
}

/* Viewers close the innermost slice, whatever an end is called. */
static tc_status pair_edge(streamer *s, tc_batch *batch, tc_open_stack *stack,
                           const tc_record *edge, bool *is_stray, bool *is_odd)
{
    tc_record names = *edge;
    names.arg_count = 0;
    if (edge->kind == TC_BEGIN || edge->kind == TC_ASYNC_BEGIN)
        return tc_open_slice_in(&s->open, stack, &names);
    const uint32_t innermost = stack->innermost;
    uint32_t slot = 0;
    TC_TRY(tc_close_slice_in(&s->open, stack, edge, &slot));
    *is_stray = slot == 0;
    *is_odd |= slot != innermost;
    return slot ? tc_release_slice(&s->open, slot, batch, &names) : TC_OK;
}

static tc_status check_span(streamer *s, tc_batch *batch, const tc_record *edge, bool *is_odd)
{
    open_spans *spans = tc_table_get(&s->spans, tc_span_key(edge));
    bool is_stray = false;
    if (!spans)
        return TC_ERR_MEMORY;
    *is_odd = spans->stack.innermost && edge->time < spans->latest_edge;
    spans->latest_edge = edge->time;
    TC_TRY(pair_edge(s, batch, &spans->stack, edge, &is_stray, is_odd));
    if (!spans->stack.innermost)
        tc_table_remove(&s->spans, spans);
    return TC_OK;
}

static tc_status check_edge(streamer *s, tc_batch *batch, streamed_thread *thread,
                            const tc_record *edge, bool *is_odd)
{
    tc_open_stack stack = {thread->id, thread->innermost};
    bool is_stray = false;
    thread->is_unordered |= thread->has_edges && edge->time < thread->latest_edge;
    *is_odd = take_event(s, thread, edge);
    TC_TRY(pair_edge(s, batch, &stack, edge, &is_stray, is_odd));
    thread->innermost = stack.innermost;
    if (is_stray && thread->strays++ == 0)
        thread->first_stray = edge->offset;
    return TC_OK;
}

/* Perfetto binds a flow event to a slice of no length that starts together with the one meant. */
static bool is_misbound(const streamed_thread *thread, const tc_record *flow)
{
    return thread->has_empty_complete && flow->time == thread->empty_complete &&
           flow->time == thread->complete_start && flow->time < thread->complete_end;
}

static tc_status check_on_thread(streamer *s, tc_batch *batch, const tc_record *event, bool *is_odd)
{
    streamed_thread *thread = tc_table_get(&s->threads, tc_thread_key(event->thread));
    if (!thread)
        return TC_ERR_MEMORY;
    if (s->threads.count > TC_MAX_THREADS)
        return tc_fail_limit(s->open.context, event->offset, TC_MAX_THREADS, "threads");
    if (event->kind == TC_BEGIN || event->kind == TC_END_SLICE)
        return check_edge(s, batch, thread, event, is_odd);
    if (event->kind == TC_COMPLETE && event->as.slice.end == event->time) {
        thread->has_empty_complete = true;
        thread->empty_complete = event->time;
        return TC_OK;
    }
    /* Viewers put the longer of two that start together outside, in whichever order they come. */
    if (event->kind == TC_COMPLETE && event->time == thread->complete_start)
        thread->complete_end = event->as.slice.end;
    *is_odd = tc_is_flow(event) ? is_misbound(thread, event) : take_event(s, thread, event);
    return TC_OK;
}

/* Viewers read atrace markers by other rules than events. */
static bool is_ftrace_line(const tc_record *text)
{
    return tc_spells_previous(text) && tc_part_of(text) == TC_PART_FTRACE_LINE;
}

static tc_status check_job(void *state, tc_job *job)
{
    streamer *s = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        bool is_odd = false;
        if (i + 1 < tc_batch_count(&job->batch) && is_ftrace_line(record + 1))
            continue;
        if (tc_is_one_of(record, TC_SPAN_KINDS))
            TC_TRY(check_span(s, &job->batch, record, &is_odd));
        else if (tc_is_one_of(record, TC_THREAD_SLICE_KINDS | TC_FLOW_KINDS))
            TC_TRY(check_on_thread(s, &job->batch, record, &is_odd));
        if (is_odd)
            tc_found(s->open.context, TC_FOUND_AMBIGUOUS_NESTING, record->offset);
    }
    return TC_OK;
}

/* On a thread that is out of order, an end's begin may have come after it. */
static tc_status count_strays(void *state, tc_job *job)
{
    (void)job;
    streamer *s = state;
    for (size_t i = 0; i < s->threads.count && s->keeps_strays; i++) {
        const streamed_thread *thread = tc_table_at(&s->threads, i);
        for (uint64_t n = thread->is_unordered ? thread->depth : 0; n < thread->strays; n++)
            tc_found(s->open.context, TC_FOUND_STRAY_END, thread->first_stray);
    }
    return TC_END;
}

static void destroy(void *state)
{
    streamer *s = state;
    tc_flows_free(&s->flows);
    tc_table_free(&s->threads);
    tc_table_free(&s->spans);
    tc_open_slices_free(&s->open);
    free(s);
}

static tc_status add_streamer(tc_pipeline *pipeline, tc_job_function *run, bool keeps_strays)
{
    const streamer initial = {.flows = tc_flows_new(pipeline->context, TC_FLOWS_UNIFORM),
                              .threads = TC_TABLE_OF(streamed_thread),
                              .open = tc_open_slices_new(pipeline->context),
                              .spans = TC_TABLE_OF(open_spans),
                              .keeps_strays = keeps_strays};
    const tc_stage stage = {.run = run, .ordered = true, .drain = count_strays, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_add_json_streaming(tc_pipeline *pipeline, tc_properties properties)
{
    TC_TRY(tc_add_end_names(pipeline, properties, false));
    return add_streamer(pipeline, stream_job, false);
}

tc_status tc_add_json_checks(tc_pipeline *pipeline, bool keeps_strays)
{
    return add_streamer(pipeline, check_job, keeps_strays);
}
