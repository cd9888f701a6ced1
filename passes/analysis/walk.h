/* Follows the stack of each thread and the async spans, and tells a visitor of each slice.
 *
 * Takes records in time order, with every slice as a begin and an end on a lane where it nests.
 * Each lane is a stack of its own, and an async span has neither parent nor children. What never
 * ends is ended at the latest time of the trace. */
#ifndef TC_PASSES_ANALYSIS_WALK_H
#define TC_PASSES_ANALYSIS_WALK_H

#include "passes/analysis/outline.h"
#include "passes/analysis/slice.h"

typedef struct tc_slice_visitor {
    void *state;
    bool holds_begins;
    /* May be NULL. `parent` is NULL at the root. */
    tc_status (*begin)(void *state, tc_slice *slice, const tc_slice *parent,
                       const tc_record *begin);
    /* `end` is NULL for a slice that never ended. */
    tc_status (*end)(void *state, tc_job *job, const tc_slice *slice, const tc_record *end);
    /* For each TC_BACKTRACE. NULL if the visitor has no use for them. */
    tc_status (*sample)(void *state, const tc_record *sample);
} tc_slice_visitor;

tc_status tc_add_slice_walk(tc_pipeline *pipeline, const tc_outline *outline,
                            tc_slice_visitor visitor);

#endif
