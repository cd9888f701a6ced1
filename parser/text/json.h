/* A JSON tokenizer over text in memory. It allocates nothing, and its values point into the text.
 *
 * Beyond strict JSON it takes what producers really write: a comma before a closing bracket,
 * leading zeros, NaN and Infinity (also as printf spells them), and any bytes in a string but for a
 * run of zeros, which is what a lost page reads as.
 *
 *     tc_json json = tc_json_over(text);
 *     tc_json_value key, value;
 *     if (tc_json_enter(&json, '{'))
 *         while (tc_json_next_member(&json, &key) && tc_json_read(&json, &value))
 *             ...
 *     if (json.fault) ...
 *
 * To stream, start over with more text when the fault is TC_JSON_CUT. */
#ifndef TC_PARSER_TEXT_JSON_H
#define TC_PARSER_TEXT_JSON_H

#include "parser/text/garbling.h"
#include "parser/text/numbers.h"

typedef enum tc_json_fault {
    TC_JSON_SOUND,
    TC_JSON_CUT, /* the text ends too soon */
    TC_JSON_BROKEN,
    TC_JSON_TOO_DEEP, /* past TC_MAX_NESTING */
} tc_json_fault;

/* For the owner of a text, who lets the tokenizer mend it in place and hears of what was odd. */
typedef struct tc_json_mending {
    uint8_t *text;          /* the buffer that the cursor is in */
    bool has_decimal_comma; /* one has become a point */
    bool has_bad_escape;
    bool has_binary; /* in a string */
} tc_json_mending;

/* A call that meets a fault returns false and leaves `at` there. Make no more calls after it. */
typedef struct tc_json {
    const uint8_t *at;
    const uint8_t *end;
    tc_json_mending *mending; /* or NULL */
    tc_json_fault fault;
    unsigned depth; /* of the objects and arrays that were entered */
    bool is_first;  /* nothing has been read in the innermost of them */
} tc_json;

typedef enum tc_json_type {
    TC_JSON_NULL,
    TC_JSON_FALSE,
    TC_JSON_TRUE,
    TC_JSON_INTEGER, /* digits alone, after any minus; it need not fit 64 bits */
    TC_JSON_DECIMAL,
    TC_JSON_NON_FINITE,
    TC_JSON_STRING,
    TC_JSON_ARRAY,
    TC_JSON_OBJECT,
} tc_json_type;

typedef struct tc_json_value {
    tc_bytes text; /* as written; of a string, what is between the quotes */
    tc_json_type type;
    bool has_escapes;
} tc_json_value;

/* A zero byte follows `text`, and TC_SLACK readable ones, as with a tc_text_source or a tc_line.
 * The text of an object or array that tc_json_read() gave will also do. */
TC_INLINE tc_json tc_json_over(tc_bytes text)
{
    return (tc_json){.at = text.data, .end = text.data + text.size};
}

TC_INLINE bool tc_json_is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Passes over white space, and returns the byte after it, which is 0 at the end. */
TC_INLINE uint8_t tc_json_peek(tc_json *json)
{
    while (TC_UNLIKELY(*json->at <= ' ') && tc_json_is_space(*json->at))
        json->at++;
    return *json->at;
}

/* Notes that what stands at `at` is not what should, and returns false. */
TC_INLINE bool tc_json_fail(tc_json *json)
{
    json->fault = json->at >= json->end ? TC_JSON_CUT : TC_JSON_BROKEN;
    return false;
}

TC_INLINE bool tc_json_expect(tc_json *json, char byte)
{
    if (TC_UNLIKELY(tc_json_peek(json) != (uint8_t)byte))
        return tc_json_fail(json);
    json->at++;
    return true;
}

/* Field by field, since a wide load of what was just stored in narrow ones stalls. */
TC_INLINE void tc_json_copy_value(tc_json_value *to, const tc_json_value *from)
{
    to->text.data = from->text.data;
    to->text.size = from->text.size;
    to->type = from->type;
    to->has_escapes = from->has_escapes;
}

/* Only with a mending. */
TC_INLINE void tc_json_overwrite(const tc_json *json, const uint8_t *at, char byte)
{
    json->mending->text[at - json->mending->text] = (uint8_t)byte;
}

/* These three serve the inline functions below. */
bool tc_json_read_comma_number(tc_json *json, tc_json_value *value);
bool tc_json_read_odd_string(tc_json *json, tc_json_value *string);
bool tc_json_read_other(tc_json *json, tc_json_value *value);

/* Such a call gets copies, so that the caller's own cursor and value can stay in registers. */
TC_INLINE bool tc_json_read_with(bool (*read)(tc_json *, tc_json_value *), tc_json *json,
                                 tc_json_value *value)
{
    tc_json cursor = *json;
    tc_json_value result = {0};
    const bool is_sound = read(&cursor, &result);
    json->at = cursor.at;
    json->fault = cursor.fault;
    tc_json_copy_value(value, &result);
    return is_sound;
}

/* The first quote, backslash or control byte. */
TC_INLINE const uint8_t *tc_json_find_special(const uint8_t *at)
{
    for (;; at += TC_BLOCK_SIZE) {
        const tc_block bytes = tc_load_block(at);
        const size_t plain =
            tc_first_true((bytes == '"') | (bytes == '\\') | tc_are_controls(bytes));
        if (TC_LIKELY(plain < TC_BLOCK_SIZE))
            return at + plain;
    }
}

TC_INLINE bool tc_json_read_string(tc_json *json, tc_json_value *string)
{
    if (!tc_json_expect(json, '"'))
        return false;
    const uint8_t *stop = tc_json_find_special(json->at);
    if (TC_UNLIKELY(*stop != '"'))
        return tc_json_read_with(tc_json_read_odd_string, json, string);
    *string = (tc_json_value){{json->at, (size_t)(stop - json->at)}, TC_JSON_STRING, false};
    json->at = stop + 1;
    return true;
}

TC_INLINE const uint8_t *tc_json_skip_digits(const uint8_t *at)
{
    for (;; at += TC_BLOCK_SIZE) {
        const tc_block bytes = tc_load_block(at);
        const size_t digits = tc_first_true((bytes < '0') | (bytes > '9'));
        if (TC_LIKELY(digits < TC_BLOCK_SIZE))
            return at + digits;
    }
}

TC_INLINE bool tc_json_is_at_decimal_comma(const tc_json *json)
{
    return TC_UNLIKELY(tc_is_digit(json->at[1])) && json->at[0] == ',' && json->mending;
}

/* Reads any value. An object or array is checked, and comes whole. */
TC_INLINE bool tc_json_read(tc_json *json, tc_json_value *value)
{
    const uint8_t first = tc_json_peek(json);
    if (first == '"')
        return tc_json_read_string(json, value);
    if (tc_is_digit(first)) {
        const uint8_t *stop = tc_json_skip_digits(json->at);
        tc_json_type type = TC_JSON_INTEGER;
        if (*stop == '.' && tc_is_digit(stop[1])) {
            type = TC_JSON_DECIMAL;
            stop = tc_json_skip_digits(stop + 1);
        }
        if (TC_LIKELY(*stop != '.' && (*stop | 0x20) != 'e')) {
            *value = (tc_json_value){{json->at, (size_t)(stop - json->at)}, type, false};
            json->at = stop;
            return true;
        }
    }
    return tc_json_read_with(tc_json_read_other, json, value);
}

/* Reads the value of a key. There a comma between digits can only be a decimal one, as printf
 * writes in many locales, and with a mending it is taken so. */
TC_INLINE bool tc_json_read_member(tc_json *json, tc_json_value *value)
{
    if (!tc_json_read(json, value))
        return false;
    if (TC_LIKELY(value->type != TC_JSON_INTEGER || !tc_json_is_at_decimal_comma(json)))
        return true;
    json->at = value->text.data;
    return tc_json_read_with(tc_json_read_comma_number, json, value);
}

/* Goes into the object ('{') or array ('[') that must come next. */
TC_INLINE bool tc_json_enter(tc_json *json, char bracket)
{
    json->depth++;
    json->is_first = true;
    return tc_json_expect(json, bracket);
}

/* Moves on to the next item, or past `closer`, which gives false. */
TC_INLINE bool tc_json_next_item(tc_json *json, char closer)
{
    const bool has_comma = !json->is_first && tc_json_peek(json) == ',';
    const bool may_follow = json->is_first || has_comma;
    json->at += has_comma;
    json->is_first = false;
    if (tc_json_peek(json) != (uint8_t)closer)
        return may_follow || tc_json_fail(json);
    json->at++;
    json->depth--;
    return false;
}

/* After each of these that is true, read or enter one value. */
TC_INLINE bool tc_json_next_element(tc_json *json)
{
    return tc_json_next_item(json, ']');
}

TC_INLINE bool tc_json_next_member(tc_json *json, tc_json_value *key)
{
    return tc_json_next_item(json, '}') && tc_json_read_string(json, key) &&
           tc_json_expect(json, ':');
}

/* Whether `value` is this string, however its ASCII is escaped. */
bool tc_json_is(const tc_json_value *value, const char *text);

/* Finds a member of a value that tc_json_read() gave; false if that is no object, or has none. */
bool tc_json_find(const tc_json_value *object, const char *key, tc_json_value *value);

/* Whether the backslash at `at` starts an escape, in text that stops at `end`. */
bool tc_json_is_escape(const uint8_t *at, const uint8_t *end);

/* Decodes the escape that `at` points to, in a string's text that stops at `end`, and returns what
 * follows it. A backslash that starts no escape is itself. Surrogates come one at a time. */
const uint8_t *tc_json_decode_escape(const uint8_t *at, const uint8_t *end, uint32_t *code);

#endif
