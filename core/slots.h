/* Items of one size with small numbers, from 1, that are used again once they are given back. */
#ifndef TC_CORE_SLOTS_H
#define TC_CORE_SLOTS_H

#include "core/buffer.h"

/* Each item starts with a uint32_t, which links the unused ones. All else of an item stays as it
 * was when it was given back; a new one is zeroed. Taking one may move the others. */
typedef struct tc_slots {
    tc_buffer items;
    uint32_t first_unused;
} tc_slots;

#define TC_SLOT(type, slots, number) (&TC_ITEMS(type, &(slots)->items)[(number)-1])

TC_INLINE uint32_t *tc_slot_link(const tc_slots *slots, size_t item_size, uint32_t number)
{
    return (uint32_t *)(void *)(slots->items.data + (number - 1) * item_size);
}

TC_INLINE tc_status tc_take_slot(tc_slots *slots, size_t item_size, uint32_t *number)
{
    *number = slots->first_unused;
    if (TC_LIKELY(*number)) {
        slots->first_unused = *tc_slot_link(slots, item_size, *number);
        return TC_OK;
    }
    *number = (uint32_t)(slots->items.size / item_size) + 1;
    return tc_extend_zeroed(&slots->items, *number, item_size);
}

TC_INLINE void tc_give_slot_back(tc_slots *slots, size_t item_size, uint32_t number)
{
    *tc_slot_link(slots, item_size, number) = slots->first_unused;
    slots->first_unused = number;
}

/* Item `number` of an array that is kept beside some slots or symbols, zeroed at first. NULL if out
 * of memory. */
TC_INLINE void *tc_beside_slot(tc_buffer *array, size_t item_size, uint32_t number)
{
    if (TC_UNLIKELY(number * item_size >= array->size) &&
        tc_extend_zeroed(array, (size_t)number + 1, item_size) != TC_OK)
        return NULL;
    return array->data + number * item_size;
}

#endif
