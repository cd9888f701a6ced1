#include "parser/signposts/scan.h"

tc_bytes sp_trim_start(tc_bytes text)
{
    size_t spaces = 0;
    while (spaces < text.size && sp_is_space(text.data[spaces]))
        spaces++;
    return sp_after(text, spaces);
}

tc_bytes sp_trim_end(tc_bytes text)
{
    while (text.size > 0 && sp_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

tc_bytes sp_trim(tc_bytes text)
{
    return sp_trim_end(sp_trim_start(text));
}

size_t sp_find(tc_bytes text, const char *part)
{
    const size_t size = strlen(part);
    for (size_t at = 0; at + size <= text.size; at++) {
        const uint8_t *first = memchr(text.data + at, part[0], text.size - at);
        if (!first)
            break;
        at = (size_t)(first - text.data);
        if (at + size <= text.size && memcmp(first, part, size) == 0)
            return at;
    }
    return text.size;
}

size_t sp_find_last(tc_bytes text, const char *part)
{
    for (size_t at = text.size; at-- > 0;) {
        if (text.data[at] == (uint8_t)part[0] && sp_starts_with(sp_after(text, at), part))
            return at;
    }
    return text.size;
}

bool sp_take_until(tc_bytes *text, const char *separator, tc_bytes *taken)
{
    const size_t at = sp_find(*text, separator);
    if (at == text->size)
        return false;
    *taken = sp_first(*text, at);
    *text = sp_after(*text, at + strlen(separator));
    return true;
}

tc_bytes sp_take_word(tc_bytes *text)
{
    const tc_bytes rest = sp_trim_start(*text);
    size_t size = 0;
    while (size < rest.size && !sp_is_space(rest.data[size]))
        size++;
    *text = sp_after(rest, size);
    return sp_first(rest, size);
}

tc_bytes sp_take_line(tc_bytes *text)
{
    tc_bytes line = *text;
    if (!sp_take_until(text, "\n", &line))
        *text = sp_after(*text, text->size);
    return sp_trim_end(line);
}

bool sp_is_binary(tc_bytes line)
{
    for (size_t i = 0; i < line.size; i++) {
        const uint8_t byte = line.data[i];
        if (byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033'))
            return true;
    }
    return false;
}
