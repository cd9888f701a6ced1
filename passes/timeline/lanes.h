/* The slices that are open on one thread, or the async spans of one id, each on a lane where it
 * nests properly. This is the state of passes/timeline/nest.c. */
#ifndef TC_PASSES_TIMELINE_LANES_H
#define TC_PASSES_TIMELINE_LANES_H

#include "core/held.h"
#include "core/slots.h"
#include "passes/timeline/timeline.h"

/* The links are slots, or 0. */
typedef struct nest_slice {
    uint32_t older; /* those of one stack, in the order in which they started */
    uint32_t newer;

    uint32_t lane;
    uint32_t track;

    bool is_span;
    bool is_empty;
    bool has_copies;        /* among its names */
    tc_slice_fields fields; /* with the id that its stack has */

    uint64_t offset;

    tc_thread thread; /* of its end */
    tc_kept_names names;
    tc_held *ending; /* has the arguments that belong on its end; or NULL */
} nest_slice;

typedef struct nest_lane {
    uint32_t innermost;
    uint32_t next_free; /* the number of another empty lane, or 0 */
} nest_lane;

/* What few stacks need. */
typedef struct nest_extras {
    uint32_t recent_lane;
    uint32_t first_free;
    tc_buffer lanes; /* from number 1 on */
    /* What waits for a flow event of the present time: first ends, and then complete events. */
    tc_buffer due_ends;   /* of slots */
    tc_buffer due_starts; /* of tc_held */
    uint32_t ends_taken;
    uint32_t starts_taken;
} nest_extras;

typedef struct nest_stack {
    tc_key key;
    uint32_t newest;
    uint32_t innermost;  /* on lane 0 */
    nest_extras *extras; /* or NULL */
} nest_stack;

typedef struct nest_lanes {
    tc_context *context;
    tc_slots slices;
    uint32_t max_depth;
    size_t extra_count;
} nest_lanes;

TC_INLINE nest_slice *nest_slice_at(const nest_lanes *lanes, uint32_t slot)
{
    return TC_SLOT(nest_slice, &lanes->slices, slot);
}

/* `number` is not 0. */
TC_INLINE nest_lane *nest_lane_at(const nest_stack *stack, uint32_t number)
{
    return &TC_ITEMS(nest_lane, &stack->extras->lanes)[number - 1];
}

TC_INLINE uint32_t *nest_innermost(nest_stack *stack, uint32_t lane)
{
    return TC_LIKELY(lane == 0) ? &stack->innermost : &nest_lane_at(stack, lane)->innermost;
}

/* Makes sure that the stack has its extras. */
tc_status nest_need_extras(nest_stack *stack);

/* An empty lane other than 0. */
tc_status nest_spare_lane(nest_lanes *lanes, nest_stack *stack, uint64_t offset, uint32_t *number);

/* The lane for a slice whose end is known. */
tc_status nest_choose_lane(nest_lanes *lanes, nest_stack *stack, const tc_record *slice,
                           uint32_t *number);

/* Makes a slice, which has its lane, the innermost there. */
TC_INLINE void nest_enter(const nest_lanes *lanes, nest_stack *stack, uint32_t slot)
{
    nest_slice *slice = nest_slice_at(lanes, slot);
    uint32_t *innermost = nest_innermost(stack, slice->lane);
    slice->fields.slot = slot;
    slice->fields.parent = *innermost;
    slice->fields.depth = *innermost ? nest_slice_at(lanes, *innermost)->fields.depth + 1 : 0;
    slice->older = stack->newest;
    slice->newer = 0;
    if (slice->older)
        nest_slice_at(lanes, slice->older)->newer = slot;
    *innermost = stack->newest = slot;
}

TC_INLINE void nest_leave(const nest_lanes *lanes, nest_stack *stack, const nest_slice *slice)
{
    *nest_innermost(stack, slice->lane) = slice->fields.parent;
    if (TC_UNLIKELY(slice->lane > 0) && !slice->fields.parent) {
        nest_lane_at(stack, slice->lane)->next_free = stack->extras->first_free;
        stack->extras->first_free = slice->lane;
    }
    *(slice->newer ? &nest_slice_at(lanes, slice->newer)->older : &stack->newest) = slice->older;
    if (slice->older)
        nest_slice_at(lanes, slice->older)->newer = slice->newer;
}

void nest_free_stack(nest_lanes *lanes, nest_stack *stack);

#endif
