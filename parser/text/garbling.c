#include "parser/text/garbling.h"

#include "core/text.h"
#include "parser/text/scan.h"

/* Nearly all text has none, and this is quick to tell. */
static bool has_controls(tc_bytes text)
{
    for (size_t at = 0; at < text.size; at += TC_BLOCK_SIZE) {
        const tc_block bytes = tc_load_block(text.data + at);
        const size_t plain =
            tc_first_true(tc_are_controls(bytes) & ((bytes < '\t') | (bytes > '\r')));
        if (plain < TC_BLOCK_SIZE)
            return at + plain < text.size;
    }
    return false;
}

tc_garbling tc_find_garbling(tc_bytes text)
{
    if (TC_LIKELY(!has_controls(text)))
        return TC_NOT_GARBLED;
    for (size_t at = 0; at < text.size; at++) {
        if (tc_is_zeroed(text.data + at, text.data + text.size))
            return TC_ZEROED;
    }
    return tc_is_binary(text) && !tc_is_utf8(text) ? TC_BINARY : TC_NOT_GARBLED;
}
