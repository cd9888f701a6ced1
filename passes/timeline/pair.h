/* The timeline's look ahead: gives each slice its end and its flows, where the survey says that
 * they are needed. It takes records in time order. A slice comes out once it has ended, so the
 * result must be sorted again. */
#ifndef TC_PASSES_TIMELINE_PAIR_H
#define TC_PASSES_TIMELINE_PAIR_H

#include "passes/timeline/flows.h"
#include "passes/timeline/open.h"
#include "passes/timeline/survey.h"

/* An early one works only where the survey pairs spans early, and the other only where it does not.
 */
tc_status tc_add_pairing(tc_pipeline *pipeline, tc_survey *survey, bool is_early);

/* The rest is shared by pair.c and bind.c. */

typedef struct pair_thread {
    tc_open_stack begun;
    tc_thread_habits habits;
    tc_buffer completes; /* the slots of complete events that a flow event may yet lie in */
    size_t sweep_at;
    tc_buffer awaiting;   /* flow ends that bind to the next slice */
    int64_t latest_start; /* this and the other times are TC_NEVER until there is one */
                          /* The rest are for a thread with flows. */
    uint32_t latest_slot; /* the latest slice to start, while that is held */

    int64_t latest_empty; /* a pair of no length */
    int64_t latest_flow;

} pair_thread;

typedef struct pairer {
    tc_survey *survey;
    bool is_early;
    tc_context *context;
    tc_batch *batch;
    tc_open_slices open;
    tc_flows flows;
    tc_table threads;
    tc_table spans; /* of tc_open_stack */
    size_t drained_threads;
} pairer;

TC_INLINE tc_record *pair_held(const pairer *p, uint32_t slot)
{
    return &tc_open_slice_at(&p->open, slot)->held.record;
}

/* bind.c takes these, for a thread with flows. */
tc_status bind_complete(pairer *p, pair_thread *thread, const tc_record *complete);
tc_status bind_begin(pairer *p, pair_thread *thread, uint32_t slot);
tc_status bind_end(pairer *p, pair_thread *thread, uint32_t slot, int64_t time);
tc_status bind_flow(pairer *p, pair_thread *thread, tc_record *event);

/* Adds to the batch something that a thread holds for its flows, or gives TC_END. */
tc_status bind_drain(pairer *p, pair_thread *thread);

#endif
