#include "parser/perfetto/json_text.h"

#include "core/limits.h"
#include "core/number.h"
#include "core/text.h"

#include <math.h>

static tc_status put_comma(pfr_sink *sink)
{
    const uint8_t last = sink->text.size > 0 ? tc_buffer_end(&sink->text)[-1] : '[';
    return last == '[' || last == '{' || last == ':' ? TC_OK : pfr_put(sink, ",");
}

static tc_string string_of(tc_bytes text)
{
    return (tc_string){.bytes = (const char *)text.data, .size = (uint32_t)text.size};
}

tc_status pfr_put_json_string(pfr_sink *sink, tc_bytes text)
{
    const tc_string string = text.size > 0 ? string_of(text) : tc_empty_string;
    bool replaced = false;
    TC_TRY(pfr_open_json(sink, "\""));
    TC_TRY(pfr_reserve_text(sink, TC_TEXT_GROWTH * text.size));
    tc_buffer_end_at(&sink->text, tc_put_json_text(tc_buffer_end(&sink->text), &string, &replaced));
    if (replaced)
        pfr_found(sink, TC_FOUND_INVALID_UTF8);
    return pfr_put(sink, "\"");
}

tc_status pfr_put_json_key(pfr_sink *sink, tc_bytes key)
{
    TC_TRY(pfr_put_json_string(sink, key));
    return pfr_put(sink, ":");
}

tc_status pfr_open_json(pfr_sink *sink, const char *bracket)
{
    TC_TRY(put_comma(sink));
    return pfr_put(sink, bracket);
}

/* How a number starts, or all of a value that has no digits. What viewers would misread as a
 * number is a string, as in JSON output. */
static const char *start_of(const tc_arg *value)
{
    switch (value->type) {
    case TC_ARG_NULL:
        return "null";
    case TC_ARG_BOOL:
        return value->value.u ? "true" : "false";
    case TC_ARG_POINTER:
        return "\"0x";
    case TC_ARG_UINT64:
        return value->value.u > INT64_MAX ? "\"" : "";
    case TC_ARG_DOUBLE:
        if (isinf(value->value.real))
            return value->value.real > 0 ? "\"Infinity" : "\"-Infinity";
        return isnan(value->value.real) ? "\"NaN" : "";
    default:
        return "";
    }
}

tc_status pfr_put_json_scalar(pfr_sink *sink, const tc_arg *value)
{
    const char *start = start_of(value);
    TC_TRY(pfr_open_json(sink, start));
    TC_TRY(pfr_reserve_text(sink, TC_NUMBER_ROOM));
    uint8_t *to = tc_buffer_end(&sink->text);
    if (value->type == TC_ARG_INT64)
        to = tc_put_int(to, value->value.i);
    else if (value->type == TC_ARG_UINT64)
        to = tc_put_uint(to, value->value.u);
    else if (value->type == TC_ARG_POINTER)
        to = tc_put_hex(to, value->value.u);
    else if (value->type == TC_ARG_DOUBLE && isfinite(value->value.real))
        to = tc_put_double(to, value->value.real);
    tc_buffer_end_at(&sink->text, to);
    return *start == '"' ? pfr_put(sink, "\"") : TC_OK;
}

/* Copies JSON text, token by token. */
typedef struct copier {
    const uint8_t *at;
    const uint8_t *end;
    uint8_t *to;
    bool replaced;
} copier;

static void skip_space(copier *c)
{
    while (c->at < c->end && (*c->at == ' ' || *c->at == '\n' || *c->at == '\r' || *c->at == '\t'))
        c->at++;
}

static bool copy_one_of(copier *c, const char *choices)
{
    if (c->at == c->end || *c->at == 0 || !strchr(choices, *c->at))
        return false;
    *c->to++ = *c->at++;
    return true;
}

static bool copy_mark(copier *c, char mark)
{
    skip_space(c);
    if (c->at == c->end || *c->at != (uint8_t)mark)
        return false;
    *c->to++ = *c->at++;
    return true;
}

static bool copy_digits(copier *c)
{
    const uint8_t *start = c->at;
    while (c->at < c->end && *c->at >= '0' && *c->at <= '9')
        *c->to++ = *c->at++;
    return c->at > start;
}

static bool copy_number(copier *c)
{
    (void)copy_one_of(c, "-");
    if (!copy_one_of(c, "0") && !copy_digits(c))
        return false;
    if (copy_one_of(c, ".") && !copy_digits(c))
        return false;
    if (!copy_one_of(c, "eE"))
        return true;
    (void)copy_one_of(c, "+-");
    return copy_digits(c);
}

static bool copy_escape(copier *c)
{
    if (!copy_one_of(c, "u"))
        return copy_one_of(c, "\"\\/bfnrt");
    for (int digit = 0; digit < 4; digit++) {
        if (!copy_one_of(c, "0123456789abcdefABCDEF"))
            return false;
    }
    return true;
}

static bool copy_string(copier *c)
{
    if (!copy_mark(c, '"'))
        return false;
    do {
        const uint8_t *start = c->at;
        while (c->at < c->end && *c->at != '"' && *c->at != '\\')
            c->at++;
        const tc_string run = string_of((tc_bytes){start, (size_t)(c->at - start)});
        c->to = tc_put_json_text(c->to, &run, &c->replaced);
        if (copy_mark(c, '"'))
            return true;
    } while (copy_mark(c, '\\') && copy_escape(c));
    return false;
}

static bool copy_scalar(copier *c)
{
    static const char *const words[] = {"true", "false", "null"};
    skip_space(c);
    if (c->at < c->end && *c->at == '"')
        return copy_string(c);
    for (size_t i = 0; i < TC_COUNT_OF(words); i++) {
        const size_t size = strlen(words[i]);
        if ((size_t)(c->end - c->at) >= size && memcmp(c->at, words[i], size) == 0) {
            memcpy(c->to, c->at, size);
            c->at += size;
            c->to += size;
            return true;
        }
    }
    return copy_number(c);
}

static bool copy_value(copier *c, unsigned max_depth)
{
    char closers[TC_MAX_NESTING];
    unsigned depth = 0;
    for (;;) {
        if (depth > 0 && closers[depth - 1] == '}' && !(copy_string(c) && copy_mark(c, ':')))
            return false;
        if (copy_mark(c, '{') || copy_mark(c, '[')) {
            if (depth == max_depth)
                return false;
            closers[depth++] = c->to[-1] == '{' ? '}' : ']';
            if (!copy_mark(c, closers[depth - 1]))
                continue;
            depth--;
        } else if (!copy_scalar(c)) {
            return false;
        }
        while (depth > 0 && copy_mark(c, closers[depth - 1]))
            depth--;
        if (depth == 0)
            return true;
        if (!copy_mark(c, ','))
            return false;
    }
}

tc_status pfr_put_json(pfr_sink *sink, tc_bytes json, unsigned max_depth, bool *is_valid)
{
    const size_t size = sink->text.size;
    TC_TRY(put_comma(sink));
    TC_TRY(pfr_reserve_text(sink, TC_TEXT_GROWTH * json.size));
    copier c = {json.data, json.data + json.size, tc_buffer_end(&sink->text), false};
    *is_valid = copy_value(&c, max_depth);
    skip_space(&c);
    *is_valid = *is_valid && c.at == c.end;
    if (!*is_valid) {
        sink->text.size = size;
        return pfr_put_json_string(sink, json);
    }
    if (c.replaced)
        pfr_found(sink, TC_FOUND_INVALID_UTF8);
    tc_buffer_end_at(&sink->text, c.to);
    return TC_OK;
}

tc_status pfr_take_json(pfr_sink *sink, tc_arg *arg)
{
    arg->type = TC_ARG_JSON;
    arg->value.string = tc_batch_string(sink->batch, sink->text.data, sink->text.size);
    return arg->value.string ? TC_OK : TC_ERR_MEMORY;
}
