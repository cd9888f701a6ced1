/* Runs of bytes: borrowed views, and growable buffers that also serve as arrays. */
#ifndef TC_CORE_BUFFER_H
#define TC_CORE_BUFFER_H

#include "core/compiler.h"
#include "core/status.h"

#include <stddef.h>
#include <stdint.h>

typedef struct tc_bytes {
    const uint8_t *data;
    size_t size;
} tc_bytes;

/* Bytes that may be read or overwritten past the reserved room of a buffer, and read past the end
 * of a string, so that short runs can be copied in whole vectors. */
enum {
    TC_SLACK = 32
};

/* Zeroed, a buffer is empty and ready. */
typedef struct tc_buffer {
    uint8_t *data;
    size_t size;
    size_t capacity; /* TC_SLACK more bytes are allocated */
} tc_buffer;

/* A buffer's contents as an array. */
#define TC_ITEMS(type, buffer) ((type *)(void *)(buffer)->data)
#define TC_ITEM_COUNT(type, buffer) ((buffer)->size / sizeof(type))

tc_status tc_buffer_grow(tc_buffer *buffer, size_t room);
tc_status tc_buffer_append(tc_buffer *buffer, const void *data, size_t size);
/* Adds zeroed items until there are `count`. */
tc_status tc_extend_zeroed(tc_buffer *items, size_t count, size_t item_size);
void tc_buffer_swap(tc_buffer *a, tc_buffer *b);
void tc_buffer_free(tc_buffer *buffer);

TC_INLINE tc_bytes tc_buffer_bytes(const tc_buffer *buffer)
{
    return (tc_bytes){buffer->data, buffer->size};
}

/* Empties one of many buffers, keeping its memory only if that is little. */
TC_INLINE void tc_buffer_empty(tc_buffer *buffer)
{
    enum {
        MAX_IDLE_CAPACITY = 1024
    };
    buffer->size = 0;
    if (TC_UNLIKELY(buffer->capacity > MAX_IDLE_CAPACITY))
        tc_buffer_free(buffer);
}

/* Makes room for `room` bytes after `size`, which may move the data. Afterwards `data` is not
 * NULL. */
TC_INLINE tc_status tc_buffer_reserve(tc_buffer *buffer, size_t room)
{
    return TC_LIKELY(room < buffer->capacity - buffer->size) ? TC_OK : tc_buffer_grow(buffer, room);
}

/* Adds `size` uninitialised bytes and returns them, or NULL when out of memory. */
TC_INLINE void *tc_buffer_push(tc_buffer *buffer, size_t size)
{
    if (tc_buffer_reserve(buffer, size) != TC_OK)
        return NULL;
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

/* Encoders reserve, write from tc_buffer_end() through a local pointer, and hand that back. */
TC_INLINE uint8_t *tc_buffer_end(const tc_buffer *buffer)
{
    return buffer->data + buffer->size;
}

TC_INLINE void tc_buffer_end_at(tc_buffer *buffer, const uint8_t *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

#endif
