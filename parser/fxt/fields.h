/* The bounded cursor through which decoding reads its input, and the fields that records share.
 *
 * Taking past the end marks the cursor and yields zeros, so a record's fields can be taken one
 * after another and checked once. */
#ifndef TC_PARSER_FXT_FIELDS_H
#define TC_PARSER_FXT_FIELDS_H

#include "parser/fxt/decode.h"

/* Over one record or argument. */
typedef struct fxt_cursor {
    fxt_decoder *decoder;
    const uint8_t *at;
    size_t left;
    uint64_t header; /* the bits that no field has taken; in the end, the reserved ones */
    bool big_endian;
    bool overrun;
} fxt_cursor;

/* A string that points at `bytes`, with the padding that follows them. */
const tc_string *fxt_view_string(fxt_decoder *decoder, const uint8_t *bytes, size_t size);
/* The same for a name, which is pooled if it can be. */
const tc_string *fxt_view_name(fxt_decoder *decoder, const uint8_t *bytes, size_t size);

const tc_string *fxt_undefined_string(fxt_decoder *decoder, uint16_t slot);
tc_thread fxt_undefined_thread(fxt_decoder *decoder, uint8_t slot);
const tc_fxt_leftovers *fxt_keep_leftovers(fxt_decoder *decoder, tc_fxt_leftovers leftovers);

tc_arg fxt_undecoded_args(fxt_decoder *decoder, tc_bytes bytes, unsigned count, tc_finding why);

/* NULL, with the outcome set, if out of memory. */
TC_INLINE void *fxt_alloc(fxt_decoder *decoder, size_t size)
{
    void *memory = tc_arena_alloc(decoder->arena, size);
    if (TC_UNLIKELY(!memory))
        decoder->findings |= FXT_NO_MEMORY;
    return memory;
}

TC_INLINE uint64_t take_field(fxt_cursor *cursor, fxt_field field)
{
    const uint64_t value = fxt_get(cursor->header, field);
    cursor->header &= ~fxt_mask(field);
    return value;
}

/* `size` bytes and their padding, or NULL. */
TC_INLINE const uint8_t *take_bytes(fxt_cursor *cursor, uint64_t size)
{
    const uint64_t padded_size = tc_round_up_to_word(size);
    if (TC_UNLIKELY(padded_size > cursor->left)) {
        cursor->overrun = true;
        return NULL;
    }
    cursor->at += padded_size;
    cursor->left -= padded_size;
    return cursor->at - padded_size;
}

TC_INLINE uint64_t take_word(fxt_cursor *cursor)
{
    const uint8_t *word = take_bytes(cursor, TC_WORD);
    return TC_LIKELY(word) ? tc_load_word(word, cursor->big_endian) : 0;
}

TC_INLINE const tc_string *take_text(fxt_cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = take_bytes(cursor, size);
    return bytes ? fxt_view_string(cursor->decoder, bytes, size) : &tc_empty_string;
}

TC_INLINE const tc_string *string_in_slot(fxt_decoder *decoder, uint16_t slot)
{
    const fxt_string_slot *defined = fxt_string_in(decoder->providers, slot);
    if (TC_UNLIKELY(!defined))
        return fxt_undefined_string(decoder, slot);
    decoder->text_size += defined->size;
    return defined->string;
}

/* The string that `field` refers to. Names recur and are pooled; values mostly do not. */
TC_INLINE const tc_string *take_string(fxt_cursor *cursor, fxt_field field, uint16_t *kept_ref,
                                       bool is_name)
{
    const uint16_t ref = (uint16_t)take_field(cursor, field);
    if (ref < TC_FXT_INLINE) {
        *kept_ref = ref;
        return string_in_slot(cursor->decoder, ref);
    }
    *kept_ref = TC_FXT_INLINE;
    const size_t size = (size_t)ref - TC_FXT_INLINE;
    if (!is_name)
        return take_text(cursor, size);
    const uint8_t *bytes = take_bytes(cursor, size);
    return bytes ? fxt_view_name(cursor->decoder, bytes, size) : &tc_empty_string;
}

TC_INLINE void take_category(fxt_cursor *cursor, fxt_field field, tc_record *record)
{
    record->category = take_string(cursor, field, &record->fxt.category_ref, true);
}

TC_INLINE void take_name(fxt_cursor *cursor, fxt_field field, tc_record *record)
{
    record->name = take_string(cursor, field, &record->fxt.name_ref, true);
}

TC_INLINE tc_thread thread_in_slot(fxt_decoder *decoder, uint8_t slot)
{
    const tc_thread *thread = fxt_thread_in(decoder->providers, slot);
    return TC_LIKELY(thread) ? *thread : fxt_undefined_thread(decoder, slot);
}

TC_INLINE tc_thread take_thread(fxt_cursor *cursor, fxt_field field, uint8_t *kept_ref)
{
    const uint8_t ref = (uint8_t)take_field(cursor, field);
    *kept_ref = ref;
    if (ref != 0)
        return thread_in_slot(cursor->decoder, ref);
    const uint64_t pid = take_word(cursor);
    return (tc_thread){pid, take_word(cursor)};
}

TC_INLINE int64_t time_of(fxt_decoder *decoder, const tc_tick_rate *rate, uint64_t ticks)
{
    if (TC_LIKELY(ticks <= rate->max_ticks))
        return tc_ticks_to_ns(rate, ticks);
    decoder->findings |= FXT_FOUND(TC_FOUND_TIME_OVERFLOW);
    return TC_LATEST_TIME;
}

TC_INLINE void take_time(fxt_cursor *cursor, tc_record *record)
{
    record->fxt.ticks = take_word(cursor);
    record->time = time_of(cursor->decoder, &cursor->decoder->providers->rate, record->fxt.ticks);
}

/* What no field has taken, or NULL if that is nothing. */
TC_INLINE const tc_fxt_leftovers *take_leftovers(const fxt_cursor *cursor)
{
    if (TC_LIKELY((cursor->header | cursor->left) == 0))
        return NULL;
    return fxt_keep_leftovers(
        cursor->decoder,
        (tc_fxt_leftovers){.header_bits = cursor->header, .spare = {cursor->at, cursor->left}});
}

#endif
