#include "passes/analysis/audit.h"

#include "core/limits.h"
#include "core/ticks.h"
#include "passes/timeline/timeline.h"

#include <stdlib.h>

typedef struct lone_flow {
    tc_key id;
    uint64_t offset;
} lone_flow;

typedef struct auditor {
    const tc_timeline *timeline;
    tc_table lone_flows; /* those that have had a begin and no more */
} auditor;

bool tc_is_timeline_fault(tc_finding finding)
{
    static const bool faults[TC_FINDING_COUNT] = {
        [TC_FOUND_LOST_END] = true,       [TC_FOUND_UNFINISHED] = true,
        [TC_FOUND_OVERLAP] = true,        [TC_FOUND_LOST_FLOW_END] = true,
        [TC_FOUND_UNBOUND_FLOW] = true,   [TC_FOUND_LOOSE_FLOW] = true,
        [TC_FOUND_NO_EVENTS] = true,      [TC_FOUND_REPEATED_BEGIN] = true,
        [TC_FOUND_LONE_BEGIN] = true,     [TC_FOUND_LONE_END] = true,
        [TC_FOUND_LONE_END_PROBE] = true, [TC_FOUND_LONE_START_PROBE] = true,
    };
    return faults[finding];
}

static void give_up_flows(auditor *a)
{
    for (size_t i = 0; i < a->lone_flows.count; i++)
        tc_found(a->timeline->context, TC_FOUND_LOOSE_FLOW,
                 ((const lone_flow *)tc_table_at(&a->lone_flows, i))->offset);
    tc_table_free(&a->lone_flows);
}

static tc_status audit_flow(auditor *a, const tc_record *event)
{
    if (!event->as.flow.slot)
        tc_found(a->timeline->context, TC_FOUND_UNBOUND_FLOW, event->offset);
    lone_flow *lone = tc_table_find(&a->lone_flows, tc_word_key(event->as.id));
    if (lone && event->kind == TC_FLOW_BEGIN)
        tc_found(a->timeline->context, TC_FOUND_LOOSE_FLOW, lone->offset);
    if (lone)
        tc_table_remove(&a->lone_flows, lone);
    if (event->kind != TC_FLOW_BEGIN)
        return TC_OK;
    if (a->lone_flows.count == TC_MAX_OPEN_IDS)
        give_up_flows(a);
    if (!(lone = tc_table_add(&a->lone_flows, tc_word_key(event->as.id))))
        return TC_ERR_MEMORY;
    lone->offset = event->offset;
    return TC_OK;
}

static tc_status audit_job(void *state, tc_job *job)
{
    auditor *a = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        if (tc_is_flow(record))
            TC_TRY(audit_flow(a, record));
        else if (tc_is_one_of(record, TC_SLICE_KINDS) && record->time == TC_NEVER)
            tc_found(a->timeline->context, TC_FOUND_UNFINISHED, record->offset);
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    auditor *a = state;
    tc_context *context = a->timeline->context;
    (void)job;
    give_up_flows(a);
    if (a->timeline->facts.earliest > a->timeline->facts.latest)
        tc_found(context, TC_FOUND_NO_EVENTS, TC_NOWHERE);
    /* That is about an output, and there is none. */
    tc_report_forget(&context->report, TC_FOUND_AMBIGUOUS_FLOW);
    return TC_END;
}

static void destroy(void *state)
{
    tc_table_free(&((auditor *)state)->lone_flows);
    free(state);
}

tc_status tc_add_audit(tc_pipeline *pipeline, tc_properties properties)
{
    const tc_timeline_options options = {.properties = properties,
                                         .kinds = TC_SLICE_KINDS | TC_FLOW_KINDS,
                                         .drops_others = true,
                                         .drops_slice_args = true,
                                         .any_depth = true,
                                         .ends_unfinished = true};
    auditor initial = {.lone_flows = TC_TABLE_OF(lone_flow)};
    TC_TRY(tc_add_timeline(pipeline, &options, &initial.timeline));
    const tc_stage stage = {.run = audit_job, .ordered = true, .drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
