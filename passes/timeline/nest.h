/* Puts each slice on a lane of its thread where it nests properly.
 *
 * Takes records in time order, with each thread's slices either all begin and end events or all
 * complete events. A slice that overlaps another partly, or lies too deep for viewers, gets a lane
 * other than 0. An end without a begin is left out. */
#ifndef TC_PASSES_TIMELINE_NEST_H
#define TC_PASSES_TIMELINE_NEST_H

#include "core/pipeline.h"

/* With `split`, each complete event comes out as a begin and, in its place in time, an end.
 * With `any_depth`, only overlaps change lane. */
tc_status tc_add_nesting(tc_pipeline *pipeline, bool split, bool any_depth);

#endif
