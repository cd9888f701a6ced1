#include "core/buffer.h"

#include <stdlib.h>
#include <string.h>

TC_COLD tc_status tc_buffer_grow(tc_buffer *buffer, size_t room)
{
    if (room > SIZE_MAX / 4 - buffer->size)
        return TC_ERR_MEMORY;
    size_t capacity = buffer->capacity + buffer->capacity / 2;
    if (capacity <= buffer->size + room)
        capacity = buffer->size + room + 1;
    uint8_t *data = realloc(buffer->data, capacity + TC_SLACK);
    if (!data)
        return TC_ERR_MEMORY;
    buffer->data = data;
    buffer->capacity = capacity;
    return TC_OK;
}

tc_status tc_buffer_append(tc_buffer *buffer, const void *data, size_t size)
{
    if (size == 0)
        return TC_OK;
    void *room = tc_buffer_push(buffer, size);
    if (!room)
        return TC_ERR_MEMORY;
    memcpy(room, data, size);
    return TC_OK;
}

void tc_buffer_swap(tc_buffer *a, tc_buffer *b)
{
    const tc_buffer first = *a;
    *a = *b;
    *b = first;
}

void tc_buffer_free(tc_buffer *buffer)
{
    free(buffer->data);
    *buffer = (tc_buffer){0};
}

tc_status tc_extend_zeroed(tc_buffer *items, size_t count, size_t item_size)
{
    if (items->size >= count * item_size)
        return TC_OK;
    const size_t size = count * item_size - items->size;
    void *added = tc_buffer_push(items, size);
    if (!added)
        return TC_ERR_MEMORY;
    memset(added, 0, size);
    return TC_OK;
}
