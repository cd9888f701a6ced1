#include "parser/probes/fields.h"

size_t probes_find_last(tc_bytes text, char byte)
{
    for (size_t at = text.size; at > 0; at--) {
        if (text.data[at - 1] == (uint8_t)byte)
            return at - 1;
    }
    return text.size;
}

size_t probes_find_text(tc_bytes text, const char *part)
{
    size_t at = 0;
    while (at < text.size && !starts_with(text_from(text, at), part))
        at++;
    return at;
}

tc_bytes probes_take_last_field(tc_bytes *rest)
{
    const tc_bytes text = without_last_blanks(*rest);
    size_t start = text.size;
    while (start > 0 && !is_blank(text.data[start - 1]))
        start--;
    *rest = text_before(text, start);
    return text_from(text, start);
}

tc_bytes probes_take_until(tc_bytes *rest, char separator)
{
    const tc_bytes field = text_before(*rest, find_byte(*rest, separator));
    *rest = text_from(*rest, field.size + (field.size < rest->size));
    return field;
}

tc_bytes probes_take_line(tc_bytes *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != '\n' && rest->data[size] != '\r')
        size++;
    const tc_bytes line = text_before(*rest, size);
    *rest = text_from(*rest, size + (size < rest->size));
    return without_last_blanks(line);
}

/* bpftrace prints a program's path as it was typed. Gives 0 for any other text. */
static size_t size_of_type_and_path(tc_bytes text)
{
    tc_bytes path = text;
    if (!drop_start(&path, "usdt:") && !drop_start(&path, "uprobe:") &&
        !drop_start(&path, "uretprobe:"))
        return 0;
    const size_t colon = find_byte(path, ':');
    const bool is_path = colon < path.size && find_byte(path, '/') < colon;
    return is_path ? text.size - path.size + colon : 0;
}

tc_bytes probes_take_symbol(tc_bytes *rest)
{
    const tc_bytes text = text_from(*rest, count_blanks(*rest));
    size_t size = size_of_type_and_path(text);
    size_t depth = 0;
    for (; size < text.size && (depth > 0 || !is_blank(text.data[size])); size++) {
        const uint8_t byte = text.data[size];
        depth += byte == '(' || byte == '[';
        depth -= depth > 0 && (byte == ')' || byte == ']');
    }
    if (depth > 0)
        return take_field(rest);
    *rest = text_from(text, size);
    return text_before(text, size);
}

tc_bytes probes_take_value(tc_bytes *rest)
{
    const tc_bytes text = text_from(*rest, count_blanks(*rest));
    size_t size = 0;
    bool is_quoted = false;
    for (; size < text.size && (is_quoted || !is_blank(text.data[size])); size++)
        is_quoted ^= text.data[size] == '"';
    if (is_quoted)
        return take_field(rest);
    *rest = text_from(text, size);
    return text_before(text, size);
}

bool probes_is_identifier(tc_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!is_word_byte(text.data[i]))
            return false;
    }
    return text.size > 0 && !tc_is_digit(text.data[0]);
}
