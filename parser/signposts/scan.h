/* Taking text apart. What takes a pointer moves that text on, if it succeeds. */
#ifndef TC_PARSER_SIGNPOSTS_SCAN_H
#define TC_PARSER_SIGNPOSTS_SCAN_H

#include "core/buffer.h"

#include <stdbool.h>
#include <string.h>

TC_INLINE tc_bytes sp_bytes(const char *text)
{
    return (tc_bytes){(const uint8_t *)text, strlen(text)};
}

TC_INLINE tc_bytes sp_contents(const tc_buffer *buffer)
{
    return (tc_bytes){buffer->data, buffer->size};
}

TC_INLINE tc_bytes sp_first(tc_bytes text, size_t size)
{
    return (tc_bytes){text.data, size < text.size ? size : text.size};
}

/* `size` is at most that of the text. */
TC_INLINE tc_bytes sp_after(tc_bytes text, size_t size)
{
    return size ? (tc_bytes){text.data + size, text.size - size} : text;
}

TC_INLINE bool sp_starts_with(tc_bytes text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

TC_INLINE bool sp_is(tc_bytes text, const char *word)
{
    return text.size == strlen(word) && sp_starts_with(text, word);
}

TC_INLINE bool sp_take(tc_bytes *text, const char *start)
{
    if (!sp_starts_with(*text, start))
        return false;
    *text = sp_after(*text, strlen(start));
    return true;
}

TC_INLINE bool sp_is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

tc_bytes sp_trim_start(tc_bytes text);
tc_bytes sp_trim_end(tc_bytes text);
tc_bytes sp_trim(tc_bytes text);

/* Where `part` first or last occurs, or else the size of the text. */
size_t sp_find(tc_bytes text, const char *part);
size_t sp_find_last(tc_bytes text, const char *part);

TC_INLINE bool sp_contains(tc_bytes text, const char *part)
{
    return sp_find(text, part) < text.size;
}

/* Takes what comes before `separator`, and the separator. */
bool sp_take_until(tc_bytes *text, const char *separator, tc_bytes *taken);

/* Takes white space, and then what comes before any more. */
tc_bytes sp_take_word(tc_bytes *text);

/* Takes a line with its end, and gives it without white space at its end. */
tc_bytes sp_take_line(tc_bytes *text);

/* Whether a line has control bytes that no terminal shows. */
bool sp_is_binary(tc_bytes line);

#endif
