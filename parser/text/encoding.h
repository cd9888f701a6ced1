/* The encodings that text files come in, and how each becomes UTF-8. */
#ifndef TC_PARSER_TEXT_ENCODING_H
#define TC_PARSER_TEXT_ENCODING_H

#include "core/buffer.h"

#include <stdbool.h>

typedef enum tc_encoding {
    TC_UTF8,
    TC_UTF16_LE,
    TC_UTF16_BE,
} tc_encoding;

/* How much of a text tells its encoding. */
enum {
    TC_ENCODING_PROBE_SIZE = 4
};

/* Sets *mark_size to that of the byte-order mark, or 0. UTF-16 without a mark is told by two ASCII
 * characters. */
tc_encoding tc_detect_encoding(tc_bytes start, size_t *mark_size);

/* Appends UTF-8 to `text`, and leaves in *units a character that is not whole yet, unless they are
 * the last. Half a character becomes one byte that is not UTF-8, for writers to report. */
tc_status tc_decode_utf16(tc_bytes *units, tc_encoding encoding, bool are_last, tc_buffer *text);

/* How many bytes of UTF-16 gave this text. */
size_t tc_utf16_size(tc_bytes text);

/* Old Macs end lines with CR alone. Turns each CR that no LF follows into one, up to the first real
 * LF, and returns whether there is one: in such a text a later CR is only a character. */
bool tc_convert_lone_crs(uint8_t *text, size_t size);

/* For a format's probe: fills the empty buffer `text` with `start` as a tc_text_source would give
 * it, zero bytes after it included. The caller frees it, whatever the result. */
tc_status tc_decode_start(tc_bytes start, tc_buffer *text);

/* Sets *matches to what `is_of_format` says of that text. */
tc_status tc_probe_text(tc_bytes start, bool (*is_of_format)(tc_bytes text), bool *matches);

/* Writes one to four bytes, and returns the end. */
uint8_t *tc_put_code_point(uint8_t *to, uint32_t code);

TC_INLINE bool tc_is_high_surrogate(uint32_t unit)
{
    return unit >> 10 == 0xd800 >> 10;
}

TC_INLINE bool tc_is_low_surrogate(uint32_t unit)
{
    return unit >> 10 == 0xdc00 >> 10;
}

TC_INLINE uint32_t tc_join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

#endif
