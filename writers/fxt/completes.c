#include "writers/fxt/completes.h"

#include "core/ticks.h"

#include <stdlib.h>

typedef struct joiner {
    const tc_timeline *timeline;
} joiner;

/* FXT's own complete events are no worse for staying as they are. */
static bool needs_end_events(const tc_timeline *timeline)
{
    const tc_trace_facts *facts = &timeline->facts;
    return facts->flows_need_ends ||
           (facts->complete_flows_need_ends && !timeline->options.properties.is_fxt);
}

static tc_status join_job(void *state, tc_job *job)
{
    const joiner *j = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *edge = &tc_batch_records(&job->batch)[i];
        if (tc_is_one_of(edge, TC_THREAD_SLICE_KINDS) && edge->as.slice.is_complete &&
            edge->as.slice.end != TC_NEVER && !needs_end_events(j->timeline))
            edge->kind = edge->kind == TC_BEGIN ? TC_COMPLETE : TC_REMOVED;
    }
    return TC_OK;
}

tc_status tc_add_fxt_completes(tc_pipeline *pipeline, const tc_timeline *timeline)
{
    const tc_stage stage = {.run = join_job, .destroy = free};
    return tc_pipeline_add_copy(pipeline, stage, &(joiner){timeline}, sizeof(joiner))
               ? TC_OK
               : TC_ERR_MEMORY;
}
