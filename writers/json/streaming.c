#include "writers/json/streaming.h"

#include "core/ticks.h"
#include "passes/timeline/end_names.h"
#include "passes/timeline/flows.h"

#include <stdlib.h>

/* Viewer ids have bounded the number of these. */
typedef struct streamed_thread {
    tc_key id;
    size_t depth;
    bool has_edges;
    bool has_completes;
    int64_t latest_edge;
    int64_t complete_start; /* of the latest */
    int64_t complete_end;
} streamed_thread;

typedef struct streamer {
    tc_flows flows;
    tc_table threads;
    size_t depth; /* of all threads together */
    bool has_completes;
    bool has_tied_edges;
} streamer;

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

static void destroy(void *state)
{
    streamer *s = state;
    tc_flows_free(&s->flows);
    tc_table_free(&s->threads);
    free(s);
}

tc_status tc_add_json_streaming(tc_pipeline *pipeline, tc_properties properties)
{
    TC_TRY(tc_add_end_names(pipeline, properties, false));
    const streamer initial = {.flows = tc_flows_new(pipeline->context, TC_FLOWS_UNIFORM),
                              .threads = TC_TABLE_OF(streamed_thread)};
    const tc_stage stage = {.run = stream_job, .ordered = true, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
