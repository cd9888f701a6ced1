/* The flows that are open. Their events come in the order in which they take effect. Many never
 * end, so where they are too many, those that have been idle longest are forgotten. */
#ifndef TC_PASSES_TIMELINE_FLOWS_H
#define TC_PASSES_TIMELINE_FLOWS_H

#include "core/limits.h"
#include "passes/timeline/timeline.h"

typedef struct tc_flows {
    tc_context *context;
    tc_flow_form form;
    tc_table open;
    uint64_t flow_count;
    uint64_t arrow_count;
    size_t held_size;
} tc_flows;

/* How one event joins its flow. Arrows are numbered from 1, and 0 is none. */
typedef struct tc_flow_link {
    uint64_t arrow_in;
    uint64_t arrow_out;
    int64_t source_start; /* of the slice that arrow_in comes from */
    bool is_instant;      /* arrow_in comes from another thread at this very time */
} tc_flow_link;

TC_INLINE bool tc_are_too_many_flows(size_t count, size_t held_size)
{
    return count > TC_MAX_OPEN_IDS || held_size > TC_MAX_HELD_BYTES;
}

/* Whether a flow is among those to forget, which are at least half of the `count` that are open.
 * Its latest event has been followed by `idle_for` events of other flows. */
TC_INLINE bool tc_is_idle_flow(uint64_t idle_for, size_t count)
{
    return idle_for >= count / 2;
}

tc_flows tc_flows_new(tc_context *context, tc_flow_form form);
void tc_flows_free(tc_flows *flows);

/* Gives an event, which lies in a slice that started at `slice_start`, the form of `flows`. A step
 * of no open flow becomes its begin; an end of none is reported, and becomes TC_REMOVED. */
tc_status tc_follow_flow(tc_flows *flows, tc_batch *batch, tc_record *event, int64_t slice_start,
                         tc_flow_link *link);

#endif
