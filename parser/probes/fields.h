/* Takes a line of text apart, field by field. */
#ifndef TC_PARSER_PROBES_FIELDS_H
#define TC_PARSER_PROBES_FIELDS_H

#include "parser/text/numbers.h"

#include <string.h>

TC_INLINE bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

TC_INLINE bool is_word_byte(uint8_t byte)
{
    return (uint8_t)((byte | 0x20) - 'a') < 26 || tc_is_digit(byte) || byte == '_';
}

TC_INLINE tc_bytes text_of(const char *string)
{
    return (tc_bytes){(const uint8_t *)string, strlen(string)};
}

TC_INLINE tc_bytes text_before(tc_bytes text, size_t index)
{
    return (tc_bytes){text.data, index};
}

TC_INLINE tc_bytes text_from(tc_bytes text, size_t index)
{
    return index ? (tc_bytes){text.data + index, text.size - index} : text;
}

TC_INLINE bool texts_equal(tc_bytes a, tc_bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

TC_INLINE bool text_is(tc_bytes text, const char *string)
{
    return texts_equal(text, text_of(string));
}

TC_INLINE bool starts_with(tc_bytes text, const char *start)
{
    return text.size >= strlen(start) && text_is(text_before(text, strlen(start)), start);
}

TC_INLINE bool ends_with(tc_bytes text, const char *end)
{
    return text.size >= strlen(end) && text_is(text_from(text, text.size - strlen(end)), end);
}

/* These two shorten *text if it starts or ends so. */
TC_INLINE bool drop_start(tc_bytes *text, const char *start)
{
    if (!starts_with(*text, start))
        return false;
    *text = text_from(*text, strlen(start));
    return true;
}

TC_INLINE bool drop_end(tc_bytes *text, const char *end)
{
    if (!ends_with(*text, end))
        return false;
    text->size -= strlen(end);
    return true;
}

/* These three give text.size if there is none. */
TC_INLINE size_t find_byte(tc_bytes text, char byte)
{
    const uint8_t *found = text.size ? memchr(text.data, byte, text.size) : NULL;
    return found ? (size_t)(found - text.data) : text.size;
}

size_t probes_find_last(tc_bytes text, char byte);
size_t probes_find_text(tc_bytes text, const char *part);

TC_INLINE size_t count_blanks(tc_bytes text)
{
    size_t count = 0;
    while (count < text.size && is_blank(text.data[count]))
        count++;
    return count;
}

TC_INLINE size_t count_digits(tc_bytes text)
{
    size_t count = 0;
    while (count < text.size && tc_is_digit(text.data[count]))
        count++;
    return count;
}

TC_INLINE bool is_digits(tc_bytes text)
{
    return text.size > 0 && count_digits(text) == text.size;
}

TC_INLINE tc_bytes without_last_blanks(tc_bytes text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

TC_INLINE tc_bytes trimmed(tc_bytes text)
{
    return without_last_blanks(text_from(text, count_blanks(text)));
}

/* Each of these takes one field from *rest, and gives empty text if there is none. */
TC_INLINE tc_bytes take_field(tc_bytes *rest)
{
    const tc_bytes text = text_from(*rest, count_blanks(*rest));
    size_t size = 0;
    while (size < text.size && !is_blank(text.data[size]))
        size++;
    *rest = text_from(text, size);
    return text_before(text, size);
}

tc_bytes probes_take_last_field(tc_bytes *rest);
/* Up to `separator`, which goes too. */
tc_bytes probes_take_until(tc_bytes *rest, char separator);
/* Up to LF or CR, without blanks at its end. */
tc_bytes probes_take_line(tc_bytes *rest);
/* Blanks inside brackets are part of it, as in "-[View draw:rect:]" or "f(int, int)". */
tc_bytes probes_take_symbol(tc_bytes *rest);
/* Blanks between double quotes are part of it. */
tc_bytes probes_take_value(tc_bytes *rest);

/* Whether text is a C identifier. */
bool probes_is_identifier(tc_bytes text);

#endif
