#include "parser/text/scan.h"

#include <strings.h>

bool tc_text_is_in_any_case(tc_bytes text, const char *string)
{
    return text.size == strlen(string) &&
           (text.size == 0 || strncasecmp((const char *)text.data, string, text.size) == 0);
}

size_t tc_find_text(tc_bytes text, const char *part)
{
    for (size_t at = 0; at < text.size; at++) {
        at += tc_find_byte(tc_text_from(text, at), part[0]);
        if (tc_starts_with(tc_text_from(text, at), part))
            return at;
    }
    return text.size;
}

size_t tc_find_last(tc_bytes text, const char *part)
{
    for (size_t at = text.size; at-- > 0;) {
        if (text.data[at] == (uint8_t)part[0] && tc_starts_with(tc_text_from(text, at), part))
            return at;
    }
    return text.size;
}

size_t tc_count_blanks(tc_bytes text)
{
    size_t count = 0;
    while (count < text.size && tc_is_blank(text.data[count]))
        count++;
    return count;
}

size_t tc_count_digits(tc_bytes text)
{
    size_t count = 0;
    while (count < text.size && tc_is_digit(text.data[count]))
        count++;
    return count;
}

bool tc_is_digits(tc_bytes text)
{
    return text.size > 0 && tc_count_digits(text) == text.size;
}

bool tc_is_identifier(tc_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!tc_is_word_byte(text.data[i]))
            return false;
    }
    return text.size > 0 && !tc_is_digit(text.data[0]);
}

bool tc_is_binary(tc_bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = line.data[i];
        if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033'))
            return true;
    }
    return false;
}

tc_bytes tc_trim_start(tc_bytes text)
{
    while (text.size > 0 && tc_is_space(text.data[0]))
        text = tc_text_from(text, 1);
    return text;
}

tc_bytes tc_trim_end(tc_bytes text)
{
    while (text.size > 0 && tc_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

tc_bytes tc_trim(tc_bytes text)
{
    return tc_trim_end(tc_trim_start(text));
}

bool tc_split_at(tc_bytes *text, const char *separator, tc_bytes *before)
{
    const size_t at = tc_find_text(*text, separator);
    if (at == text->size)
        return false;
    *before = tc_text_before(*text, at);
    *text = tc_text_from(*text, at + strlen(separator));
    return true;
}

tc_bytes tc_split_off_last(tc_bytes *text, const char *separator)
{
    tc_bytes last = tc_text_from(*text, tc_find_last(*text, separator));
    text->size -= last.size;
    (void)tc_drop_start(&last, separator);
    return last;
}

tc_bytes tc_take_until(tc_bytes *text, char separator)
{
    const tc_bytes taken = tc_text_before(*text, tc_find_byte(*text, separator));
    *text = tc_text_from(*text, taken.size + (taken.size < text->size));
    return taken;
}

tc_bytes tc_take_line(tc_bytes *text)
{
    return tc_trim_end(tc_take_until(text, '\n'));
}

tc_bytes tc_take_word(tc_bytes *text)
{
    const tc_bytes rest = tc_text_from(*text, tc_count_blanks(*text));
    size_t size = 0;
    while (size < rest.size && !tc_is_blank(rest.data[size]))
        size++;
    *text = tc_text_from(rest, size);
    return tc_text_before(rest, size);
}

tc_bytes tc_take_last_word(tc_bytes *text)
{
    const tc_bytes rest = tc_trim_end(*text);
    size_t start = rest.size;
    while (start > 0 && !tc_is_blank(rest.data[start - 1]))
        start--;
    *text = tc_text_before(rest, start);
    return tc_text_from(rest, start);
}
