#include "writers/json/spelling.h"

#include "core/slots.h"
#include "core/ticks.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

/* All that a viewer stacks on a thread. */
#define STACKED_KINDS                                                                              \
    (TC_THREAD_SLICE_KINDS | TC_FLOW_KINDS | TC_KIND(TC_INSTANT) | TC_KIND(TC_LOG) |               \
     TC_KIND(TC_BACKTRACE) | TC_KIND(TC_BLOB_EVENT))

typedef struct open_slice {
    int64_t begin_event; /* its time, or TC_NEVER if the slice is joined into one event */
    int64_t end;
    bool has_args;
} open_slice;

typedef struct open_flow {
    tc_key id;
    int64_t time; /* of its latest event, as that is written */
    tc_thread thread;
} open_flow;

typedef struct speller {
    const tc_timeline *timeline;
    bool is_settled;
    bool writes_pairs;
    bool parts_namesakes;
    _Atomic bool goes_by_thread;
    tc_buffer slices; /* by slot */
    tc_table flows;
    size_t sweep_at;
} speller;

static bool has_several_threads(const tc_trace_facts *facts)
{
    return facts->threads_with_slices > 1 || facts->has_span_flows;
}

/* DevTools expects its own events to be complete ones, and throws on the end of a Paint. */
static bool suits_speedscope_in_pairs(const tc_trace_facts *facts)
{
    return facts->has_touching_slices && !facts->has_devtools_events;
}

bool tc_json_needs_ends(const tc_trace_facts *facts)
{
    if (suits_speedscope_in_pairs(facts) && !(facts->kinds & TC_FLOW_KINDS))
        return false;
    return (facts->kinds & TC_KIND(TC_COMPLETE)) ||
           (has_several_threads(facts) && !facts->nests_empty_slices);
}

static void settle(speller *s)
{
    const tc_trace_facts *facts = &s->timeline->facts;

    s->is_settled = true;
    s->writes_pairs = !tc_json_needs_ends(facts) || facts->flows_need_ends ||
                      (suits_speedscope_in_pairs(facts) && !facts->has_instant_arrows);
    s->parts_namesakes = facts->has_touching_slices && facts->has_bare_slices;
    s->goes_by_thread = (s->writes_pairs || facts->ties_with_unfinished) &&
                        (has_several_threads(facts) || facts->may_overlap);
    if (!s->writes_pairs && facts->complete_flows_need_ends)
        tc_found(s->timeline->context, TC_FOUND_AMBIGUOUS_FLOW, TC_NOWHERE);
}

static tc_status spell_edge(speller *s, tc_record *edge)
{
    const tc_slice_fields *fields = &edge->as.slice;
    open_slice *slice = tc_beside_slot(&s->slices, sizeof *slice, fields->slot);
    if (!slice)
        return TC_ERR_MEMORY;
    if (edge->kind == TC_BEGIN) {
        /* Perfetto would put a complete event ahead of a begin of the same time. */
        const open_slice *parent = &TC_ITEMS(open_slice, &s->slices)[fields->parent];
        const bool follows_begin =
            fields->parent && parent->begin_event == edge->time && fields->end > edge->time;
        const bool is_joined = !s->writes_pairs && fields->end != TC_NEVER && !follows_begin;
        *slice = (open_slice){is_joined ? TC_NEVER : edge->time, fields->end, edge->arg_count > 0};
    } else if (s->parts_namesakes && !slice->has_args && edge->arg_count == 0 &&
               edge->time > slice->begin_event) {
        /* speedscope takes a begin ahead of an end of its time if their names and arguments are
         * equal, which would join two calls into one. */
        static const tc_arg nothing = {.name = &tc_empty_string, .type = TC_ARG_NOTHING};
        edge->args = &nothing;
        edge->arg_count = 1;
    }
    if (slice->begin_event == TC_NEVER)
        edge->kind = edge->kind == TC_BEGIN ? TC_COMPLETE : TC_REMOVED;
    return TC_OK;
}

/* So that flows which never end take no memory. */
static void forget_past_flows(speller *s, int64_t now)
{
    enum {
        FIRST_SWEEP = 1 << 12
    };
    for (size_t i = s->flows.count; i-- > 0;) {
        open_flow *flow = tc_table_at(&s->flows, i);
        if (flow->time < now)
            tc_table_remove(&s->flows, flow);
    }
    s->sweep_at = 2 * s->flows.count + FIRST_SWEEP;
}

/* Viewers take equal times in the order of the file, so an event that would come before the last
 * one of its flow is written 1 ns later. */
static tc_status keep_flow_in_order(speller *s, tc_record *event)
{
    if (s->flows.count >= s->sweep_at)
        forget_past_flows(s, event->time);
    open_flow *flow = tc_table_get(&s->flows, tc_word_key(event->as.id));
    const open_slice *slice = tc_beside_slot(&s->slices, sizeof *slice, event->as.flow.slot);
    if (!flow || !slice)
        return TC_ERR_MEMORY;
    const tc_thread own = event->thread;
    const bool is_written_first =
        own.tid != flow->thread.tid ? own.tid < flow->thread.tid : own.pid < flow->thread.pid;
    const int64_t earliest = flow->time + is_written_first;
    if (event->kind != TC_FLOW_BEGIN && event->time < earliest) {
        const bool has_room = event->as.flow.slot && earliest <= slice->end;
        tc_found(s->timeline->context, has_room ? TC_FOUND_MOVED_FLOW : TC_FOUND_AMBIGUOUS_FLOW,
                 event->offset);
        event->time = has_room ? earliest : event->time;
    }
    flow->time = event->time;
    flow->thread = own;
    if (event->kind == TC_FLOW_END)
        tc_table_remove(&s->flows, flow);
    return TC_OK;
}

static tc_status spell_job(void *state, tc_job *job)
{
    speller *s = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        /* Scheduling may pass the timeline by, and so come before the facts are known. */
        if (TC_UNLIKELY(!s->is_settled) && tc_has_time(record) && !tc_is_sched(record))
            settle(s);
        if (s->writes_pairs && !s->goes_by_thread && !s->parts_namesakes)
            break;
        if (tc_is_one_of(record, TC_THREAD_SLICE_KINDS))
            TC_TRY(spell_edge(s, record));
        else if (tc_is_flow(record) && s->goes_by_thread)
            TC_TRY(keep_flow_in_order(s, record));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    speller *s = state;
    tc_buffer_free(&s->slices);
    tc_table_free(&s->flows);
    free(s);
}

tc_status tc_add_json_spelling(tc_pipeline *pipeline, const tc_timeline *timeline)
{
    const speller initial = {.timeline = timeline, .flows = TC_TABLE_OF(open_flow)};
    const tc_stage stage = {.run = spell_job, .ordered = true, .destroy = destroy};
    const speller *s = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return s ? tc_add_sort_by(pipeline, TC_BY_THREAD_ID, STACKED_KINDS, &s->goes_by_thread)
             : TC_ERR_MEMORY;
}
