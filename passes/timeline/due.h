/* The ends of the complete events that are open, as a heap with the next one first. */
#ifndef TC_PASSES_TIMELINE_DUE_H
#define TC_PASSES_TIMELINE_DUE_H

#include "core/buffer.h"

#include <stdbool.h>

typedef struct nest_due {
    int64_t time;
    uint64_t number; /* in the order of starting, since the later of a tie ends first */
    uint32_t slot;
} nest_due;

TC_INLINE bool nest_ends_first(const nest_due *a, const nest_due *b)
{
    return a->time != b->time ? a->time < b->time : a->number > b->number;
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
