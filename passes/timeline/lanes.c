#include "passes/timeline/lanes.h"

#include "core/limits.h"

#include <stdlib.h>

enum {
    LANES_TO_TRY = 8 /* of those in use, so that placing a slice takes constant time */
};

static uint32_t lane_count(const nest_stack *stack)
{
    return stack->extras ? 1 + (uint32_t)TC_ITEM_COUNT(nest_lane, &stack->extras->lanes) : 1;
}

tc_status nest_need_extras(nest_stack *stack)
{
    if (!stack->extras)
        stack->extras = calloc(1, sizeof *stack->extras);
    return stack->extras ? TC_OK : TC_ERR_MEMORY;
}

tc_status nest_spare_lane(nest_lanes *lanes, nest_stack *stack, uint64_t offset, uint32_t *number)
{
    TC_TRY(nest_need_extras(stack));
    *number = stack->extras->first_free;
    if (*number) {
        stack->extras->first_free = nest_lane_at(stack, *number)->next_free;
        return TC_OK;
    }
    if (++lanes->extra_count > TC_MAX_TRACKS)
        return tc_fail_limit(lanes->context, offset, TC_MAX_TRACKS, "rows for overlapping slices");
    *number = lane_count(stack);
    return tc_extend_zeroed(&stack->extras->lanes, *number, sizeof(nest_lane));
}

/* Whether a lane is in use, and its innermost slice can take `slice` as its child. */
static bool encloses(const nest_lanes *lanes, nest_stack *stack, uint32_t number,
                     const tc_record *slice)
{
    const uint32_t slot = *nest_innermost(stack, number);
    const nest_slice *outer = slot ? nest_slice_at(lanes, slot) : NULL;
    return outer && outer->fields.depth + 1 < lanes->max_depth &&
           outer->fields.end >= slice->as.slice.end &&
           (outer->fields.end > slice->time || slice->as.slice.ends_after_flow);
}

tc_status nest_choose_lane(nest_lanes *lanes, nest_stack *stack, const tc_record *slice,
                           uint32_t *number)
{
    *number = stack->extras ? stack->extras->recent_lane : 0;
    if (encloses(lanes, stack, *number, slice))
        return TC_OK;

    *number = 0;
    if (stack->innermost) {
        const uint32_t tried = lane_count(stack) < LANES_TO_TRY ? lane_count(stack) : LANES_TO_TRY;
        while (*number < tried && !encloses(lanes, stack, *number, slice))
            ++*number;
        if (*number == tried)
            TC_TRY(nest_spare_lane(lanes, stack, slice->offset, number));
    }
    if (stack->extras)
        stack->extras->recent_lane = *number;
    return TC_OK;
}

void nest_free_stack(nest_lanes *lanes, nest_stack *stack)
{
    nest_extras *extras = stack->extras;
    if (!extras)
        return;
    lanes->extra_count -= lane_count(stack) - 1;
    tc_buffer_free(&extras->lanes);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_held, &extras->due_starts); i++)
        tc_held_free(&TC_ITEMS(tc_held, &extras->due_starts)[i]);
    tc_buffer_free(&extras->due_starts);
    tc_buffer_free(&extras->due_ends);
    free(extras);
}
