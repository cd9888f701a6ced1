/* The ends of the complete events that are open, as a heap with the next one first. */
#ifndef TC_PASSES_TIMELINE_DUE_H
#define TC_PASSES_TIMELINE_DUE_H

#include "core/buffer.h"
#include "core/limits.h"

#include <stdbool.h>

enum {
    NEST_SLOT_BITS = 23
};

_Static_assert(TC_MAX_OPEN_SLICES + TC_MAX_OPEN_IDS < 1 << NEST_SLOT_BITS, "slots must fit");

typedef struct nest_due {
    int64_t time;
    uint64_t number_and_slot;
} nest_due;

/* `number` is in the order of starting, since the later of a tie ends first. */
TC_INLINE nest_due nest_due_of(int64_t time, uint64_t number, uint32_t slot)
{
    return (nest_due){time, number << NEST_SLOT_BITS | slot};
}

TC_INLINE uint32_t nest_due_slot(nest_due due)
{
    return due.number_and_slot & ((1U << NEST_SLOT_BITS) - 1);
}

TC_INLINE bool nest_ends_first(const nest_due *a, const nest_due *b)
{
    return a->time != b->time ? a->time < b->time : a->number_and_slot > b->number_and_slot;
}

TC_INLINE tc_status nest_push_due(tc_buffer *ends, nest_due end)
{
    size_t at = TC_ITEM_COUNT(nest_due, ends);
    if (!tc_buffer_push(ends, sizeof end))
        return TC_ERR_MEMORY;
    nest_due *heap = TC_ITEMS(nest_due, ends);
    for (; at > 0 && nest_ends_first(&end, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = end;
    return TC_OK;
}

TC_INLINE nest_due nest_pop_due(tc_buffer *ends)
{
    ends->size -= sizeof(nest_due);
    nest_due *heap = TC_ITEMS(nest_due, ends);
    const nest_due first = heap[0];
    const size_t count = TC_ITEM_COUNT(nest_due, ends);
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && nest_ends_first(&heap[child + 1], &heap[child]);
        if (nest_ends_first(&heap[count], &heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

#endif
