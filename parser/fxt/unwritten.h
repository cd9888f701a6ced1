/* Tells what a program had not yet written to a mapped file when it ended: words that still hold
 * FXT_UNWRITTEN, and records that end with one. */
#ifndef TC_PARSER_FXT_UNWRITTEN_H
#define TC_PARSER_FXT_UNWRITTEN_H

#include "core/buffer.h"
#include "core/context.h"
#include "core/fxt.h"

typedef struct fxt_unwritten {
    bool big_endian;
    bool is_expected; /* the trace has had such a word, so records are worth looking at */
} fxt_unwritten;

TC_INLINE bool fxt_is_unwritten_word(uint64_t word)
{
    return word == FXT_UNWRITTEN || word == FXT_NOT_CLOSED;
}

/* The size of the unwritten words or the unfinished record that `bytes` start with, or 0. They are
 * at `offset` in the input, and what they tell of is reported. */
size_t fxt_take_unwritten(fxt_unwritten *unwritten, tc_bytes bytes, tc_context *context,
                          uint64_t offset);

/* Lowers the limit of a stretch of `bytes`, so that it stops before any of those. */
size_t fxt_limit_to_written(const fxt_unwritten *unwritten, tc_bytes bytes, size_t limit);

#endif
