/* Taking text apart. What takes a pointer shortens that text by what it finds. */
#ifndef TC_PARSER_TEXT_SCAN_H
#define TC_PARSER_TEXT_SCAN_H

#include "core/buffer.h"

#include <stdbool.h>
#include <string.h>

/* White space within a line. */
TC_INLINE bool tc_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

TC_INLINE bool tc_is_space(uint8_t byte)
{
    return tc_is_blank(byte) || byte == '\n';
}

TC_INLINE bool tc_is_digit(uint8_t byte)
{
    return (uint8_t)(byte - '0') <= 9;
}

TC_INLINE bool tc_is_word_byte(uint8_t byte)
{
    return (uint8_t)((byte | 0x20) - 'a') < 26 || tc_is_digit(byte) || byte == '_';
}

TC_INLINE tc_bytes tc_text_of(const char *string)
{
    return (tc_bytes){(const uint8_t *)string, strlen(string)};
}

TC_INLINE tc_bytes tc_text_before(tc_bytes text, size_t index)
{
    return (tc_bytes){text.data, index < text.size ? index : text.size};
}

/* `index` is at most the size of the text. */
TC_INLINE tc_bytes tc_text_from(tc_bytes text, size_t index)
{
    return index ? (tc_bytes){text.data + index, text.size - index} : text;
}

TC_INLINE bool tc_texts_equal(tc_bytes a, tc_bytes b)
{
    return a.size == b.size && (b.size == 0 || memcmp(a.data, b.data, b.size) == 0);
}

TC_INLINE bool tc_text_is(tc_bytes text, const char *string)
{
    return tc_texts_equal(text, tc_text_of(string));
}

bool tc_text_is_in_any_case(tc_bytes text, const char *string);

TC_INLINE bool tc_starts_with(tc_bytes text, const char *start)
{
    return tc_text_is(tc_text_before(text, strlen(start)), start);
}

TC_INLINE bool tc_ends_with(tc_bytes text, const char *end)
{
    return text.size >= strlen(end) && tc_text_is(tc_text_from(text, text.size - strlen(end)), end);
}

TC_INLINE bool tc_drop_start(tc_bytes *text, const char *start)
{
    if (!tc_starts_with(*text, start))
        return false;
    *text = tc_text_from(*text, strlen(start));
    return true;
}

TC_INLINE bool tc_drop_end(tc_bytes *text, const char *end)
{
    if (!tc_ends_with(*text, end))
        return false;
    text->size -= strlen(end);
    return true;
}

/* These three give the size of the text if there is none. */
size_t tc_find_text(tc_bytes text, const char *part);
size_t tc_find_last(tc_bytes text, const char *part);

TC_INLINE size_t tc_find_byte(tc_bytes text, char byte)
{
    const uint8_t *found = text.size ? memchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

TC_INLINE bool tc_contains(tc_bytes text, const char *part)
{
    return tc_find_text(text, part) < text.size;
}

TC_INLINE tc_status tc_append_text(tc_buffer *buffer, tc_bytes text)
{
    return tc_buffer_append(buffer, text.data, text.size);
}

/* These two count at the start of the text. */
size_t tc_count_blanks(tc_bytes text);
size_t tc_count_digits(tc_bytes text);

bool tc_is_digits(tc_bytes text);
bool tc_is_identifier(tc_bytes text);

/* Whether a line has control bytes that no terminal shows. */
bool tc_is_binary(tc_bytes line);

tc_bytes tc_trim_start(tc_bytes text);
tc_bytes tc_trim_end(tc_bytes text);
tc_bytes tc_trim(tc_bytes text);

/* Takes the first `separator` and what comes before it. Without one, it changes nothing. */
bool tc_split_at(tc_bytes *text, const char *separator, tc_bytes *before);
/* Takes the last `separator`, and gives what follows it. Without one, it takes nothing. */
tc_bytes tc_split_off_last(tc_bytes *text, const char *separator);

/* Takes the first `separator`, and gives what comes before it. Without one, it takes all. */
tc_bytes tc_take_until(tc_bytes *text, char separator);
/* Takes a line with its LF, and gives it without white space at its end. */
tc_bytes tc_take_line(tc_bytes *text);

/* Blanks separate words. These give empty text if there is none. */
tc_bytes tc_take_word(tc_bytes *text);
tc_bytes tc_take_last_word(tc_bytes *text);

#endif
