#include "parser/text/json.h"

#include "core/limits.h"

enum {
    HEX_ESCAPE_SIZE = 6
};

bool tc_json_is_escape(const uint8_t *at, const uint8_t *end)
{
    uint32_t code = 0;
    return (end - at >= 2 && (at[1] == '"' || at[1] == '\\' || at[1] == 'n')) ||
           tc_json_decode_escape(at, end, &code) != at + 1;
}

/* Whether what follows the quote at `at` is what follows a string. */
static bool closes_string(tc_json json, const uint8_t *at)
{
    json.at = at + 1;
    const uint8_t next = tc_json_peek(&json);
    json.at++;
    return next == '}' || next == ']' || (next == ',' && tc_json_peek(&json) == '"');
}

bool tc_json_read_odd_string(tc_json *json, tc_json_value *string)
{
    const uint8_t *at = json->at;
    bool has_escapes = false;
    bool has_bad_escape = false;
    bool has_controls = false;
    while (at < json->end && *(at = tc_json_find_special(at)) != '"') {
        if (tc_is_zeroed(at, json->end)) {
            json->at = at;
            return tc_json_fail(json);
        }
        /* A string that was never escaped may end with a backslash, as a folder's name does. */
        const bool is_escape = *at == '\\' && tc_json_is_escape(at, json->end);
        const bool is_last = has_bad_escape && at[1] == '"' && closes_string(*json, at + 1);
        has_escapes |= *at == '\\';
        has_controls |= *at != '\\';
        has_bad_escape |= *at == '\\' && !is_escape;
        at += is_escape && !is_last ? 2 : 1;
    }
    if (at >= json->end) {
        json->at = json->end;
        return tc_json_fail(json);
    }
    *string = (tc_json_value){{json->at, (size_t)(at - json->at)}, TC_JSON_STRING, has_escapes};
    if (json->mending && has_controls && tc_find_garbling(string->text) == TC_BINARY)
        json->mending->has_binary = true;
    else if (json->mending && has_bad_escape)
        json->mending->has_bad_escape = true;
    json->at = at + 1;
    return true;
}

static bool take_digits(tc_json *json)
{
    if (!tc_is_digit(*json->at))
        return tc_json_fail(json);
    json->at = tc_json_skip_digits(json->at);
    return true;
}

static bool read_number(tc_json *json, tc_json_type *type)
{
    json->at = tc_json_skip_digits(json->at);
    *type = TC_JSON_INTEGER;
    if (*json->at == '.') {
        *type = TC_JSON_DECIMAL;
        json->at++;
        if (!take_digits(json))
            return false;
    }
    if ((*json->at | 0x20) != 'e')
        return true;
    *type = TC_JSON_DECIMAL;
    json->at++;
    json->at += *json->at == '-' || *json->at == '+';
    return take_digits(json);
}

static bool read_word(tc_json *json, bool has_minus, tc_json_type *type)
{
    static const struct {
        const char *text;
        tc_json_type type;
    } words[] = {{"null", TC_JSON_NULL},      {"false", TC_JSON_FALSE},
                 {"true", TC_JSON_TRUE},      {"NaN", TC_JSON_NON_FINITE},
                 {"nan", TC_JSON_NON_FINITE}, {"Infinity", TC_JSON_NON_FINITE},
                 {"inf", TC_JSON_NON_FINITE}};
    const uint8_t *word = json->at;
    while ((uint8_t)((*json->at | 0x20) - 'a') < 26)
        json->at++;
    const size_t size = (size_t)(json->at - word);
    for (size_t i = 0; i < TC_COUNT_OF(words); i++) {
        *type = words[i].type;
        if (size == strlen(words[i].text) && memcmp(word, words[i].text, size) == 0 &&
            (!has_minus || *type == TC_JSON_NON_FINITE))
            return true;
    }
    return tc_json_fail(json);
}

static bool read_unquoted(tc_json *json, tc_json_type *type)
{
    const bool has_minus = *json->at == '-';
    json->at += has_minus;
    return tc_is_digit(*json->at) ? read_number(json, type) : read_word(json, has_minus, type);
}

static void mend_decimal_comma(const tc_json *json, const uint8_t *comma)
{
    tc_json_overwrite(json, comma, '.');
    json->mending->has_decimal_comma = true;
}

bool tc_json_read_comma_number(tc_json *json, tc_json_value *value)
{
    mend_decimal_comma(json, tc_json_skip_digits(json->at + 1));
    return tc_json_read_other(json, value);
}

TC_INLINE bool pass_unquoted(tc_json *json, bool is_member)
{
    const uint8_t *start = json->at;
    tc_json_value scalar;
    if (!read_unquoted(json, &scalar.type))
        return false;
    if (TC_LIKELY(!is_member || scalar.type != TC_JSON_INTEGER ||
                  !tc_json_is_at_decimal_comma(json)))
        return true;
    mend_decimal_comma(json, json->at);
    json->at = start;
    return read_unquoted(json, &scalar.type);
}

/* Passes over a scalar, or into an object or array, whose closing bracket goes in `closers`. */
TC_INLINE bool step_in(tc_json *json, char closers[static TC_MAX_NESTING])
{
    tc_json_value scalar;
    const uint8_t first = tc_json_peek(json);
    if (first == '"')
        return tc_json_read_string(json, &scalar);
    if (first != '{' && first != '[')
        return pass_unquoted(json, closers[json->depth - 1] == '}');
    if (json->depth >= TC_MAX_NESTING) {
        json->fault = TC_JSON_TOO_DEEP;
        return false;
    }
    closers[json->depth] = first == '{' ? '}' : ']';
    return tc_json_enter(json, (char)first);
}

static bool skip_nested(tc_json *json)
{
    char closers[TC_MAX_NESTING];
    const unsigned outside = json->depth;
    bool has_item = true;
    while (!has_item || step_in(json, closers)) {
        tc_json_value key;
        if (json->fault || json->depth <= outside)
            break;
        has_item = closers[json->depth - 1] == '}' ? tc_json_next_member(json, &key)
                                                   : tc_json_next_element(json);
    }
    return !json->fault;
}

bool tc_json_read_other(tc_json *json, tc_json_value *value)
{
    const uint8_t *start = json->at;
    const bool is_nested = *start == '{' || *start == '[';
    tc_json_type type = *start == '{' ? TC_JSON_OBJECT : TC_JSON_ARRAY;
    const bool is_sound = is_nested ? skip_nested(json) : read_unquoted(json, &type);
    *value = (tc_json_value){{start, (size_t)(json->at - start)}, type, false};
    return is_sound;
}

const uint8_t *tc_json_decode_escape(const uint8_t *at, const uint8_t *end, uint32_t *code)
{
    static const char letters[] = "\"\\/bfnrt";
    static const uint8_t meanings[] = "\"\\/\b\f\n\r\t";
    uint64_t unit = 0;
    if (end - at >= HEX_ESCAPE_SIZE && at[1] == 'u' && tc_parse_hex((tc_bytes){at + 2, 4}, &unit)) {
        *code = (uint32_t)unit;
        return at + HEX_ESCAPE_SIZE;
    }
    const char *letter = end - at >= 2 && at[1] ? strchr(letters, at[1]) : NULL;
    *code = letter ? meanings[letter - letters] : '\\';
    return at + (letter ? 2 : 1);
}

bool tc_json_is(const tc_json_value *value, const char *text)
{
    if (value->type != TC_JSON_STRING)
        return false;
    const uint8_t *at = value->text.data;
    const uint8_t *const end = at + value->text.size;
    for (; at < end && *text; text++) {
        uint32_t code = *at;
        at = code == '\\' ? tc_json_decode_escape(at, end, &code) : at + 1;
        if (code != (uint8_t)*text)
            return false;
    }
    return at == end && !*text;
}

bool tc_json_find(const tc_json_value *object, const char *key, tc_json_value *value)
{
    if (object->type != TC_JSON_OBJECT)
        return false;
    tc_json json = tc_json_over(object->text);
    tc_json_value name;
    tc_json_enter(&json, '{');
    while (tc_json_next_member(&json, &name) && tc_json_read(&json, value)) {
        if (tc_json_is(&name, key))
            return true;
    }
    return false;
}
