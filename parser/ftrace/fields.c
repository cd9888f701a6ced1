#include "parser/ftrace/fields.h"

#include "parser/text/numbers.h"

enum {
    MAX_FIELDS = 64 /* the last takes the rest of the line */
};

static bool is_new_key(const ftrace_builder *b, tc_bytes current, tc_bytes key)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_arg, &b->args); i++) {
        if (tc_texts_equal(tc_string_bytes(TC_ITEMS(tc_arg, &b->args)[i].name), key))
            return false;
    }
    return !tc_texts_equal(current, key) && !tc_text_is(key, "common_cpu");
}

/* Takes the text up to a word that starts with a key and "=", and those two. A key that came before
 * counts as text, so that no two arguments have one name. *next is empty if there is none. */
static tc_bytes take_value(const ftrace_builder *b, tc_bytes *body, tc_bytes current,
                           tc_bytes *next)
{
    const tc_bytes all = *body;
    const bool has_room = TC_ITEM_COUNT(tc_arg, &b->args) + 1 < MAX_FIELDS;
    /* After a key, the first word is its value even if it holds another "=". */
    if (current.size > 0 && tc_count_blanks(*body) == 0)
        (void)tc_take_word(body);
    for (tc_bytes word; has_room && (word = tc_take_word(body)).size > 0;) {
        *next = tc_text_before(word, tc_find_byte(word, '='));
        if (next->size == word.size || !tc_is_identifier(*next) || !is_new_key(b, current, *next))
            continue;
        const size_t start = (size_t)(word.data - all.data);
        *body = tc_text_from(all, start + next->size + 1);
        tc_bytes value = tc_trim(tc_text_before(all, start));
        (void)tc_drop_end(&value, ",");
        return value;
    }
    next->size = 0;
    return tc_trim(all);
}

static tc_status add_field(ftrace_builder *b, tc_bytes key, tc_bytes value)
{
    /* With a leading zero it may be octal, hexadecimal or a mask. */
    const bool is_padded = value.size > 1 && value.data[0] == '0';
    tc_arg arg = {.type = TC_ARG_INT64};
    if (is_padded || !tc_parse_int(value, &arg.value.i)) {
        arg.type = TC_ARG_STRING;
        arg.value.string = tc_batch_string(b->batch, value.data, value.size);
        if (!arg.value.string)
            return TC_ERR_MEMORY;
    }
    return ftrace_add_arg(b, key, arg);
}

tc_status ftrace_add_fields(ftrace_builder *b, tc_bytes body)
{
    tc_bytes key = {0};
    const tc_bytes text = take_value(b, &body, key, &key);
    if (text.size > 0)
        TC_TRY(add_field(b, tc_text_of(tc_text_is(key, "text") ? "" : "text"), text));
    while (key.size > 0) {
        const tc_bytes current = key;
        TC_TRY(add_field(b, current, take_value(b, &body, current, &key)));
    }
    return TC_OK;
}
