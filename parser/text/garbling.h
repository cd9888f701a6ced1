/* What a zeroed page or an overwritten run leaves in text. Either can start in one event's string
 * or line and end in a later one's, and so join them into one that reads well. */
#ifndef TC_PARSER_TEXT_GARBLING_H
#define TC_PARSER_TEXT_GARBLING_H

#include "core/block.h"
#include "core/buffer.h"
#include "core/word.h"

#include <stdbool.h>

typedef enum tc_garbling {
    TC_NOT_GARBLED,
    TC_BINARY, /* it has both control bytes and bytes that are not UTF-8, as a producer's may too */
    TC_ZEROED,
} tc_garbling;

/* Whether a word of zeros starts at `at`. Fewer may be the padding of a name. */
TC_INLINE bool tc_is_zeroed(const uint8_t *at, const uint8_t *end)
{
    return end - at >= TC_WORD && tc_load_word(at, false) == 0;
}

TC_INLINE tc_block tc_are_controls(tc_block bytes)
{
    return (bytes & -' ') == 0;
}

/* TC_SLACK readable bytes follow `text`. */
tc_garbling tc_find_garbling(tc_bytes text);

#endif
