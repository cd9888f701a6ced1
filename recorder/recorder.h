/* One provider's state, which belongs to the thread that is using it. */
#ifndef TC_RECORDER_RECORDER_H
#define TC_RECORDER_RECORDER_H

#include "core/arena.h"
#include "recorder/definitions.h"
#include "recorder/mapped_file.h"
#include "recorder/thread_names.h"

/* A checked event is put together here, and reaches the buffer only once it is whole and right. */
typedef struct tc_open_event {
    traceconv_status status; /* TRACECONV_OK while one is open, or else why none is */
    traceconv_signature missing;
    uint64_t header; /* as if the arguments so far were all */
    uint64_t ticks;
    size_t arg_words;
    uint64_t args[TC_MAX_RECORD_WORDS];
} tc_open_event;

/* What the destination did not get, and must be told of before it gets more. */
typedef struct tc_arrears {
    bool any;
    bool lost_events;
    bool incomplete; /* memory ran out, so nothing more can be sent */
    tc_definitions definitions;
} tc_arrears;

typedef struct tc_interned {
    tc_key hash_and_try; /* texts of equal hash take the next try */
    const char *text;
    traceconv_string_slot slot;
} tc_interned;

/* A category and name that a macro has used. */
typedef struct tc_site {
    tc_key addresses;
    uint64_t id_mask;
    traceconv_string_slot category;
    traceconv_string_slot name;
} tc_site;

struct traceconv_recorder {
    traceconv_cursor cursor; /* first, so that it leads back here */
    traceconv_recording *recording;
    uint32_t provider;

    /* The recording's lock guards these, since a thread that calls exit() delivers for all. The
     * buffer is `own_buffer`, borrowed, or the chunk. Its first word is kept for a provider section
     * record. */
    uint64_t *buffer;
    const uint64_t *undelivered;
    tc_chunk chunk;
    size_t last_chunk_words; /* that were used */
    bool is_dropping;        /* the destination lent none, and `own_buffer` stands in */
    bool is_announced;       /* the destination has the provider info record */
    tc_arrears arrears;
    tc_opener opener;

    size_t first_permanent_slot;
    size_t next_permanent_slot;
    tc_table interned;
    tc_arena interned_text;
    tc_table sites;
    bool thread_is_set[FXT_THREAD_SLOTS];
    bool string_is_set[FXT_STRING_SLOTS];

    tc_open_event event;
    uint64_t own_buffer[]; /* room for the largest record, whatever the buffer size */
};

/* The cursor, with room for `words`. */
TC_INLINE traceconv_cursor *tc_recorder_reserve(traceconv_recorder *recorder, size_t words)
{
    traceconv_cursor *cursor = &recorder->cursor;
    if (TC_UNLIKELY((size_t)(cursor->end - cursor->next) < words))
        traceconv_fast_refill(cursor, words);
    return cursor;
}

/* Fails with TRACECONV_ERR_MEMORY, and only for a thread. */
traceconv_status tc_recorder_write_naming(traceconv_recorder *recorder, const tc_naming *naming);

/* Unlike tc_hash_bytes(), reads nothing after the text, which is the caller's. */
TC_INLINE uint64_t tc_hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = tc_hash_word(hash, (unsigned char)*text);
    return hash;
}

TC_INLINE bool tc_string_is_set(const traceconv_recorder *recorder, traceconv_string_slot slot)
{
    return slot < FXT_STRING_SLOTS && recorder->string_is_set[slot];
}

/* Whether events of this kind end with an id or an end time. */
TC_INLINE bool tc_has_last_word(uint64_t kind)
{
    return kind == TRACECONV_COUNTER || kind >= TRACECONV_SLICE_COMPLETE;
}

#endif
