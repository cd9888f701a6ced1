/* The stacks of two sets of runs as one tree, with each frame's weight on either side.
 *
 * Numbers that differ from run to run are masked, as in "thread #" and "ProfilerStep#", or nothing
 * beneath them would match. */
#ifndef TC_PASSES_ANALYSIS_STACK_CHANGES_H
#define TC_PASSES_ANALYSIS_STACK_CHANGES_H

#include "passes/analysis/runs.h"
#include "passes/analysis/stacks.h"

typedef struct tc_frame_change {
    uint64_t self[TC_SIDES];
    uint64_t total[TC_SIDES];
} tc_frame_change;

typedef struct tc_stack_changes {
    tc_stacks tree; /* only its names and frames */
    tc_stack_source source;
    tc_buffer frames; /* of tc_frame_change, beside those of the tree */
} tc_stack_changes;

tc_stack_changes tc_stack_changes_new(tc_context *context);
void tc_stack_changes_free(tc_stack_changes *changes);

/* Adds the complete stacks of one run. */
tc_status tc_add_run_stacks(tc_stack_changes *changes, const tc_stacks *run, tc_side side);

/* Makes the weights those of the mean run, and sets the totals. A frame of the tree then weighs
 * the greater of its two self weights, so that it has room for both. */
void tc_settle_stack_changes(tc_stack_changes *changes, const size_t run_counts[TC_SIDES]);

TC_INLINE tc_frame_change *tc_change_of_frame(const tc_stack_changes *changes, uint32_t number)
{
    return &TC_ITEMS(tc_frame_change, &changes->frames)[number];
}

#endif
