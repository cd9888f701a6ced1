/* Protobuf's wire format. Each function writes at `to`, where there is room, and returns the end.
 */
#ifndef TC_WRITERS_PERFETTO_WIRE_H
#define TC_WRITERS_PERFETTO_WIRE_H

#include "core/perfetto.h"
#include "core/text.h"
#include "core/word.h"

TC_INLINE uint8_t *pb_put_varint(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

TC_INLINE uint8_t *pb_put_tag(uint8_t *to, unsigned field, unsigned wire_type)
{
    return pb_put_varint(to, field << 3 | wire_type);
}

TC_INLINE uint8_t *pb_put_uint(uint8_t *to, unsigned field, uint64_t value)
{
    return pb_put_varint(pb_put_tag(to, field, PB_VARINT), value);
}

TC_INLINE uint8_t *pb_put_int(uint8_t *to, unsigned field, int64_t value)
{
    return pb_put_uint(to, field, (uint64_t)value);
}

/* For a double too, given its bits. */
TC_INLINE uint8_t *pb_put_fixed64(uint8_t *to, unsigned field, uint64_t value)
{
    to = pb_put_tag(to, field, PB_FIXED64);
    tc_store_word(to, value, false);
    return to + TC_WORD;
}

/* Starts a message or string, and returns the place of its content, which pb_close() wants back. */
TC_INLINE uint8_t *pb_open(uint8_t *to, unsigned field)
{
    return pb_put_tag(to, field, PB_LENGTH) + 1;
}

/* One byte was left for the length. The rare longer content moves up. */
TC_INLINE uint8_t *pb_close(uint8_t *content, uint8_t *end)
{
    const size_t size = (size_t)(end - content);
    if (TC_LIKELY(size < 0x80)) {
        content[-1] = (uint8_t)size;
        return end;
    }
    const size_t extra = (size_t)(63 - __builtin_clzll(size)) / 7;
    memmove(content + extra, content, size);
    pb_put_varint(content - 1, size);
    return end + extra;
}

TC_INLINE uint8_t *pb_put_bytes(uint8_t *to, unsigned field, const void *bytes, size_t size)
{
    to = pb_put_varint(pb_put_tag(to, field, PB_LENGTH), size);
    memcpy(to, bytes, size);
    return to + size;
}

TC_INLINE uint8_t *pb_put_literal(uint8_t *to, unsigned field, const char *text)
{
    return pb_put_bytes(to, field, text, strlen(text));
}

/* See core/text.h for `replaced`, and for the room needed. */
TC_INLINE uint8_t *pb_put_text(uint8_t *to, unsigned field, const tc_string *text, bool *replaced)
{
    uint8_t *content = pb_open(to, field);
    return pb_close(content, tc_put_utf8(content, text, replaced));
}

#endif
