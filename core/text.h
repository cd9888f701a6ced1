/* Text from a trace, made safe for each place where it is written.
 *
 * The tc_put functions write at `to` and return the end. `to` has room for TC_TEXT_GROWTH times
 * the string's size, and TC_SLACK more. Each byte that is not part of valid UTF-8 (overlong forms
 * and surrogates are not) becomes U+FFFD and sets *replaced, which is otherwise left alone. */
#ifndef TC_CORE_TEXT_H
#define TC_CORE_TEXT_H

#include "core/record.h"

#include <string.h>

enum {
    TC_TEXT_GROWTH = 6
};

/* The inside of a JSON string, as raw UTF-8 with only quotes, backslashes and controls escaped. */
uint8_t *tc_put_json_text(uint8_t *to, const tc_string *string, bool *replaced);

/* For tc_string's `is_plain`. */
bool tc_is_plain_text(const tc_string *string);

bool tc_is_utf8(tc_bytes text);

/* Valid UTF-8, with nothing escaped. */
uint8_t *tc_put_utf8(uint8_t *to, const tc_string *string, bool *replaced);

/* For a terminal: backslashes and double quotes get a backslash; controls (C0, DEL, C1), line and
 * paragraph separators, bidirectional controls and invalid bytes become \n, \t or \xNN for each
 * byte. Reads no byte past `text`. */
uint8_t *tc_put_printable(uint8_t *to, tc_bytes text);

/* The size of the character that starts `text` if tc_put_printable() escapes it as a control or a
 * separator, with its code in *code; or else 0. `text` is not empty. */
size_t tc_control_size(tc_bytes text, uint32_t *code);

/* Makes each such character a space, in place, and returns the new end. Sets *replaced if any. */
uint8_t *tc_blank_controls(uint8_t *start, const uint8_t *end, bool *replaced);

/* A copy of bytes that are mostly few, and can be read up to the next multiple of 16. */
TC_INLINE uint8_t *tc_put_short(uint8_t *to, const uint8_t *bytes, size_t size)
{
    enum {
        VECTOR_SIZE = 16
    };
    for (size_t at = 0; at < size; at += VECTOR_SIZE)
        memcpy(to + at, bytes + at, VECTOR_SIZE);
    return to + size;
}

/* The bytes as they are, for text that is already fit for its place. */
TC_INLINE uint8_t *tc_put_string(uint8_t *to, const tc_string *string)
{
    return tc_put_short(to, (const uint8_t *)string->bytes, string->size);
}

/* At most `limit` bytes of `text`, cut between UTF-8 characters. */
tc_bytes tc_shorten(tc_bytes text, size_t limit);

/* Two lower-case hex digits for each byte. */
uint8_t *tc_put_hex_bytes(uint8_t *to, const tc_string *string);

#endif
