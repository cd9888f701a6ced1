/* Notes how each thread records its slices, so that later passes do only the work it needs. */
#ifndef TC_PASSES_TIMELINE_SURVEY_H
#define TC_PASSES_TIMELINE_SURVEY_H

#include "core/pipeline.h"
#include "core/table.h"

/* Complete once the stages before it have drained. */
typedef struct tc_survey {
    tc_context *context;
    tc_table threads;
    bool binds_flows;
    bool pairs_all;             /* every begin is to be paired with its end */
    _Atomic bool needs_pairing; /* some thread does */
    bool has_completes;         /* the trace has complete events, or pairing makes some */
} tc_survey;

/* The pipeline owns *survey. */
tc_status tc_add_survey(tc_pipeline *pipeline, bool binds_flows, tc_survey **survey);

/* Whether a thread has flow events that are to be bound to its slices. */
bool tc_thread_binds_flows(tc_survey *survey, tc_thread thread);

/* Whether the ends of a thread's slices must be known at their start: it has flows to bind, flows
 * that wait for the next slice, or both begin and complete events. */
bool tc_thread_needs_pairing(tc_survey *survey, tc_thread thread);

#endif
