/* Messages as lists of fields, to be copied with some left out. A malformed one ends early. */
#ifndef TC_CONVERT_PACKETS_FIELDS_H
#define TC_CONVERT_PACKETS_FIELDS_H

#include "core/hash.h"
#include "core/perfetto.h"

/* Beside those of core/perfetto.h, the field numbers that only a cut needs. */
enum {
    PACKET_STREAMING_PROFILE = 54,
    PACKET_SERVICE_EVENT = 69,
    STREAMING_CALLSTACK = 1,
    STREAMING_TIME_DELTA_US = 2,
    STREAMING_PRIORITY = 3,
    SERVICE_HAS_FLUSHED = 3,
    SERVICE_HAS_READ_BUFFERS = 4,
    SERVICE_STARTS_FLUSH = 9,
    EVENT_INSTRUCTIONS_DELTA = 8,
    EVENT_INSTRUCTIONS = 20,
    BUNDLE_DESCRIPTOR = 11,
    COMPACT_WAKING_FLAGS = 12,
    FTRACE_FREED_TASK = 240,
    FREED_TASK_TID = 2,
};

/* The room for the few small fields that are added to a message, and for its lengths to grow. */
enum {
    PCUT_HEADROOM = 256
};

/* Field numbers, ending with 0. */
#define PCUT_LIST(...) ((const unsigned[]){__VA_ARGS__, 0})

/* The fields that say whose a packet is. */
#define PCUT_OWNER_FIELDS PACKET_UID, PACKET_SEQUENCE_ID, PACKET_PID, PACKET_MACHINE

/* Those that change the state of its sequence, or depend on it. */
#define PCUT_STATE_FIELDS                                                                          \
    PACKET_SEQUENCE_FLAGS, PACKET_STATE_CLEARED, PACKET_FOLLOWS_LOSS, PACKET_IS_FIRST,             \
        PACKET_DEFAULTS, PACKET_INTERNED_DATA

typedef struct pcut_walk {
    tc_bytes rest;
    pb_field field;
    tc_bytes whole; /* the field with its tag */
    bool is_broken;
} pcut_walk;

TC_INLINE bool pcut_step(pcut_walk *walk)
{
    pb_cursor cursor = pb_cursor_on(walk->rest, &walk->is_broken);
    if (!pb_next(&cursor, &walk->field))
        return false;
    walk->whole = (tc_bytes){walk->rest.data, (size_t)(cursor.at - walk->rest.data)};
    walk->rest = (tc_bytes){cursor.at, walk->rest.size - walk->whole.size};
    return true;
}

TC_INLINE unsigned pcut_number(const pb_field *field)
{
    return (unsigned)(field->tag >> 3);
}

TC_INLINE bool pcut_is_listed(const unsigned *numbers, unsigned number)
{
    for (; *numbers; numbers++) {
        if (*numbers == number)
            return true;
    }
    return false;
}

TC_INLINE pb_field pcut_get(tc_bytes message, uint64_t tag)
{
    bool is_broken = false;
    return pb_get(pb_cursor_on(message, &is_broken), tag);
}

TC_INLINE tc_bytes pcut_get_content(tc_bytes message, unsigned number)
{
    const pb_field field = pcut_get(message, PB_BYTES(number));
    return pb_content(&field);
}

TC_INLINE uint8_t *pcut_put(uint8_t *to, tc_bytes bytes)
{
    if (bytes.size > 0)
        memcpy(to, bytes.data, bytes.size);
    return to + bytes.size;
}

TC_INLINE uint8_t *pcut_put_message(uint8_t *to, unsigned number, tc_bytes content)
{
    return pcut_put(pb_put_varint(pb_put_tag(to, number, PB_LENGTH), content.size), content);
}

/* Empties `buffer`, and makes room for a message that is made from `size` bytes. */
TC_INLINE tc_status pcut_start(tc_buffer *buffer, size_t size)
{
    buffer->size = 0;
    return tc_buffer_reserve(buffer, size + PCUT_HEADROOM);
}

TC_INLINE tc_bytes pcut_finish(tc_buffer *buffer, const uint8_t *end)
{
    tc_buffer_end_at(buffer, end);
    return tc_buffer_bytes(buffer);
}

TC_INLINE uint64_t pcut_hash_text(uint64_t hash, tc_bytes text)
{
    return tc_hash_word(tc_hash_word(0, hash), tc_hash_bytes(text.data, text.size));
}

TC_INLINE uint64_t pcut_hash_number(uint64_t hash, uint64_t number)
{
    return tc_hash_word(tc_hash_word(1, hash), number);
}

uint8_t *pcut_put_only(uint8_t *to, tc_bytes message, const unsigned *numbers);
uint8_t *pcut_put_without(uint8_t *to, tc_bytes message, const unsigned *numbers);

/* Mixes in the values of the listed fields. */
uint64_t pcut_hash_values(uint64_t hash, tc_bytes message, const unsigned *numbers);

/* Mixes in which fields there are. */
uint64_t pcut_hash_shape(uint64_t hash, tc_bytes message);

#endif
