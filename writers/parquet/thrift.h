/* Thrift's compact protocol, as far as Parquet's headers need it. The caller makes the room. */
#ifndef TC_WRITERS_PARQUET_THRIFT_H
#define TC_WRITERS_PARQUET_THRIFT_H

#include "core/protobuf.h"

typedef enum thrift_type {
    THRIFT_I32 = 5,
    THRIFT_I64 = 6,
    THRIFT_BINARY = 8,
    THRIFT_LIST = 9,
    THRIFT_STRUCT = 12,
} thrift_type;

enum {
    THRIFT_MAX_DEPTH = 6
};

/* A field's id is written as its step from the one before, which must be from 1 to 15. */
typedef struct thrift_writer {
    uint8_t *to;
    unsigned depth;
    unsigned last_ids[THRIFT_MAX_DEPTH];
} thrift_writer;

TC_INLINE uint64_t thrift_zigzag(int64_t value)
{
    return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline void thrift_field(thrift_writer *w, unsigned id, thrift_type type)
{
    *w->to++ = (uint8_t)((id - w->last_ids[w->depth]) << 4 | type);
    w->last_ids[w->depth] = id;
}

/* These three write an element of a list. */
static inline void thrift_integer(thrift_writer *w, int64_t value)
{
    w->to = pb_put_varint(w->to, thrift_zigzag(value));
}

static inline void thrift_bytes(thrift_writer *w, const void *bytes, size_t size)
{
    w->to = pb_put_varint(w->to, size);
    memcpy(w->to, bytes, size);
    w->to += size;
}

static inline void thrift_open(thrift_writer *w)
{
    w->last_ids[++w->depth] = 0;
}

/* Ends a struct, the outermost one too. */
static inline void thrift_close(thrift_writer *w)
{
    *w->to++ = 0;
    w->depth -= w->depth > 0;
}

static inline void thrift_i32(thrift_writer *w, unsigned id, int32_t value)
{
    thrift_field(w, id, THRIFT_I32);
    thrift_integer(w, value);
}

static inline void thrift_i64(thrift_writer *w, unsigned id, uint64_t value)
{
    thrift_field(w, id, THRIFT_I64);
    thrift_integer(w, (int64_t)value);
}

static inline void thrift_binary(thrift_writer *w, unsigned id, const void *bytes, size_t size)
{
    thrift_field(w, id, THRIFT_BINARY);
    thrift_bytes(w, bytes, size);
}

static inline void thrift_text(thrift_writer *w, unsigned id, const char *text)
{
    thrift_binary(w, id, text, strlen(text));
}

static inline void thrift_struct(thrift_writer *w, unsigned id)
{
    thrift_field(w, id, THRIFT_STRUCT);
    thrift_open(w);
}

static inline void thrift_empty_struct(thrift_writer *w, unsigned id)
{
    thrift_struct(w, id);
    thrift_close(w);
}

static inline void thrift_list(thrift_writer *w, unsigned id, thrift_type of, uint64_t count)
{
    enum {
        LONG_LIST = 15
    };
    thrift_field(w, id, THRIFT_LIST);
    *w->to++ = (uint8_t)((count < LONG_LIST ? count : LONG_LIST) << 4 | of);
    if (count >= LONG_LIST)
        w->to = pb_put_varint(w->to, count);
}

#endif
