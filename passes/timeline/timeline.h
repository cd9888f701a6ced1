/* Puts a trace in time order with its slices properly nested: survey, sort, pair, sort, nest. */
#ifndef TC_PASSES_TIMELINE_TIMELINE_H
#define TC_PASSES_TIMELINE_TIMELINE_H

#include "core/pipeline.h"

typedef struct tc_order_options {
    uint64_t kinds;             /* the records to sort; the others come out first */
    bool shift;                 /* see passes/timeline/shift.h */
    bool bind_flows;            /* see passes/timeline/pair.h */
    bool pair_all;              /* makes every slice a complete event */
    bool split;                 /* see passes/timeline/nest.h */
    bool any_depth;             /* likewise */
    const bool **has_completes; /* if not NULL, is pointed at that of passes/timeline/survey.h */
} tc_order_options;

tc_status tc_add_ordering(tc_pipeline *pipeline, tc_order_options options);

/* All of that but nesting. */
tc_status tc_add_time_order(tc_pipeline *pipeline, tc_order_options options);

#endif
