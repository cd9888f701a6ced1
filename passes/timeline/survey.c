#include "passes/timeline/survey.h"

#include "core/limits.h"

#include <stdlib.h>

#define BEGINS_AND_ENDS (TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE))
#define SURVEYED_KINDS (BEGINS_AND_ENDS | TC_KIND(TC_COMPLETE) | TC_FLOW_KINDS)

/* Stands in a set of kinds for flow ends that bind to the next slice. */
#define BINDS_NEXT TC_KIND(TC_REMOVED)

typedef struct thread_kinds {
    tc_key thread;
    uint64_t kinds;
} thread_kinds;

static bool binds_flows(const tc_survey *survey, const thread_kinds *seen)
{
    return survey->binds_flows && (seen->kinds & TC_FLOW_KINDS);
}

static bool needs_pairing(const tc_survey *survey, const thread_kinds *seen)
{
    return binds_flows(survey, seen) || (seen->kinds & BINDS_NEXT) ||
           ((seen->kinds & BEGINS_AND_ENDS) &&
            (survey->pairs_all || (seen->kinds & TC_KIND(TC_COMPLETE))));
}

bool tc_thread_binds_flows(tc_survey *survey, tc_thread thread)
{
    const thread_kinds *seen = tc_table_find(&survey->threads, tc_thread_key(thread));
    return seen && binds_flows(survey, seen);
}

bool tc_thread_needs_pairing(tc_survey *survey, tc_thread thread)
{
    const thread_kinds *seen = tc_table_find(&survey->threads, tc_thread_key(thread));
    return seen && needs_pairing(survey, seen);
}

static tc_status survey_job(void *state, tc_job *job)
{
    tc_survey *survey = state;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        uint64_t kind = TC_KIND(records[i].kind);
        if (!(kind & SURVEYED_KINDS))
            continue;
        if (records[i].kind == TC_FLOW_END && tc_find_arg_of_type(&records[i], TC_ARG_BINDS_NEXT))
            kind |= BINDS_NEXT;
        thread_kinds *seen = tc_table_get(&survey->threads, tc_thread_key(records[i].thread));
        if (!seen)
            return TC_ERR_MEMORY;
        if (TC_LIKELY((seen->kinds & kind) == kind))
            continue;
        if (survey->threads.count > TC_MAX_THREADS)
            return tc_fail_limit(survey->context, records[i].offset, TC_MAX_THREADS, "threads");
        seen->kinds |= kind;
        if (needs_pairing(survey, seen))
            survey->needs_pairing = true;
        survey->has_completes |= survey->needs_pairing || records[i].kind == TC_COMPLETE;
    }
    return TC_OK;
}

static void destroy(void *state)
{
    tc_survey *survey = state;
    tc_table_free(&survey->threads);
    free(survey);
}

tc_status tc_add_survey(tc_pipeline *pipeline, bool binds_flows, tc_survey **survey)
{
    *survey = malloc(sizeof **survey);
    if (!*survey)
        return TC_ERR_MEMORY;
    **survey = (tc_survey){.context = pipeline->context,
                           .threads = TC_TABLE_OF(thread_kinds),
                           .binds_flows = binds_flows};
    tc_pipeline_add(
        pipeline,
        (tc_stage){.state = *survey, .run = survey_job, .ordered = true, .destroy = destroy});
    return TC_OK;
}
