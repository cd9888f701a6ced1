/* Protobuf's wire format, read and written. A message that is read has TC_SLACK readable bytes
 * after it. A function that writes does so at `to`, where there is room, and returns the end. */
#ifndef TC_CORE_PROTOBUF_H
#define TC_CORE_PROTOBUF_H

#include "core/text.h"
#include "core/word.h"

/* Wire types. */
enum {
    PB_VARINT = 0,
    PB_FIXED64 = 1,
    PB_LENGTH = 2,
    PB_FIXED32 = 5
};

/* Tags, to switch on: a field of the wrong wire type is then just an unknown one. */
#define PB_NUMBER(field) ((field) << 3 | PB_VARINT)
#define PB_WORD(field) ((field) << 3 | PB_FIXED64)
#define PB_HALF_WORD(field) ((field) << 3 | PB_FIXED32)
#define PB_BYTES(field) ((field) << 3 | PB_LENGTH)

enum {
    PB_MAX_VARINT_SIZE = 10
};

typedef struct pb_cursor {
    const uint8_t *at;
    const uint8_t *end;
    bool *is_broken; /* set when the message turns out to be malformed */
} pb_cursor;

typedef struct pb_field {
    uint64_t tag;
    uint64_t value;      /* or the size of the content */
    const uint8_t *data; /* of the content */
} pb_field;

TC_INLINE pb_cursor pb_cursor_on(tc_bytes message, bool *is_broken)
{
    return (pb_cursor){message.data, message.size ? message.data + message.size : message.data,
                       is_broken};
}

TC_INLINE tc_bytes pb_content(const pb_field *field)
{
    return (tc_bytes){field->data, (size_t)field->value};
}

/* For an int32, which some producers do not extend to 64 bits. */
TC_INLINE uint64_t pb_int32(const pb_field *field)
{
    return (uint64_t)(int64_t)(int32_t)field->value;
}

TC_INLINE double pb_float(const pb_field *field)
{
    const uint32_t bits = (uint32_t)field->value;
    float value;
    memcpy(&value, &bits, sizeof value);
    return (double)value;
}

/* Closes up the seven low bits of each byte. */
TC_INLINE uint64_t pb_join_groups(uint64_t word)
{
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT32_MAX) | word >> 32 << 28;
}

/* Moves *at past a varint, which may take it into the slack. False if that is too long. */
TC_INLINE bool pb_read_varint(const uint8_t **at, uint64_t *value)
{
    const uint8_t *bytes = *at;
    if (TC_LIKELY(bytes[0] < 0x80)) {
        *value = bytes[0];
        *at = bytes + 1;
        return true;
    }
    if (bytes[1] < 0x80) {
        *value = (bytes[0] & 0x7fU) | (unsigned)bytes[1] << 7;
        *at = bytes + 2;
        return true;
    }
    const uint64_t word = tc_load_word(bytes, false);
    const uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    *value = pb_join_groups(word & (last_bytes ^ (last_bytes - 1)));
    if (last_bytes) {
        *at = bytes + (unsigned)__builtin_ctzll(last_bytes) / 8 + 1;
        return true;
    }
    *value |= (uint64_t)(bytes[8] & 0x7f) << 56;
    *at = bytes + 9;
    if (bytes[8] < 0x80)
        return true;
    *value |= (uint64_t)bytes[9] << 63;
    *at = bytes + 10;
    return bytes[9] < 0x80;
}

/* Moves *at past the tag and size of a field whose content need not be in view. False if it is not
 * of type PB_LENGTH. */
TC_INLINE bool pb_read_header(const uint8_t **at, uint64_t *tag, uint64_t *size)
{
    return pb_read_varint(at, tag) && (*tag & 7) == PB_LENGTH && pb_read_varint(at, size);
}

TC_INLINE bool pb_break(pb_cursor *cursor)
{
    *cursor->is_broken = true;
    cursor->at = cursor->end;
    return false;
}

/* Takes the next of a run of packed numbers of type PB_VARINT or PB_FIXED64, if there is one. */
TC_INLINE bool pb_next_packed(pb_cursor *cursor, unsigned type, uint64_t *value)
{
    if (cursor->at == cursor->end)
        return false;
    if (type == PB_FIXED64) {
        *value = tc_load_word(cursor->at, false);
        cursor->at += TC_WORD;
    } else if (!pb_read_varint(&cursor->at, value)) {
        return pb_break(cursor);
    }
    return cursor->at <= cursor->end || pb_break(cursor);
}

/* Takes the next field, if there is one and it is well formed. */
TC_INLINE bool pb_next(pb_cursor *cursor, pb_field *field)
{
    const uint8_t *at = cursor->at;
    if (at == cursor->end)
        return false;
    if (TC_UNLIKELY(!pb_read_varint(&at, &field->tag) || field->tag < PB_NUMBER(1)))
        return pb_break(cursor);
    const unsigned type = field->tag & 7;
    if (type == PB_VARINT) {
        if (TC_UNLIKELY(!pb_read_varint(&at, &field->value) || at > cursor->end))
            return pb_break(cursor);
        field->data = cursor->at = at;
    } else if (TC_LIKELY(type == PB_LENGTH)) {
        if (TC_UNLIKELY(!pb_read_varint(&at, &field->value) || at > cursor->end ||
                        field->value > (uint64_t)(cursor->end - at)))
            return pb_break(cursor);
        field->data = at;
        cursor->at = at + field->value;
    } else {
        field->value = tc_load_word(at, false) & (type == PB_FIXED64 ? UINT64_MAX : UINT32_MAX);
        at += type == PB_FIXED64 ? sizeof(uint64_t) : sizeof(uint32_t);
        if (TC_UNLIKELY((type != PB_FIXED64 && type != PB_FIXED32) || at > cursor->end))
            return pb_break(cursor);
        field->data = cursor->at = at;
    }
    return true;
}

/* Takes the next field with this tag, if there is one. */
TC_INLINE bool pb_next_tagged(pb_cursor *cursor, uint64_t tag, pb_field *field)
{
    while (pb_next(cursor, field)) {
        if (field->tag == tag)
            return true;
    }
    return false;
}

/* The last field with this tag, which is the one that counts; all zero if there is none. */
TC_INLINE pb_field pb_get(pb_cursor cursor, uint64_t tag)
{
    pb_field last = {0};
    for (pb_field field; pb_next_tagged(&cursor, tag, &field);)
        last = field;
    return last;
}

TC_INLINE uint8_t *pb_put_varint(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

/* The same without a branch, for values whose sizes cannot be foreseen. It may write in the slack.
 */
TC_INLINE uint8_t *pb_put_uneven_varint(uint8_t *to, uint64_t value)
{
    if (TC_UNLIKELY(value >> 56))
        return pb_put_varint(to, value);
    uint64_t word = (value & 0xfffffff) | value >> 28 << 32;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x0fffc0000fffc000)) << 2;
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x3f803f803f803f80)) << 1;
    const unsigned last = (unsigned)(63 - __builtin_clzll(word | 1)) / 8;
    tc_store_word(to, word | tc_low_bytes(UINT64_C(0x8080808080808080), last), false);
    return to + last + 1;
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
