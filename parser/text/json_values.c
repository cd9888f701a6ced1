#include "parser/text/json_values.h"

#include "core/text.h"
#include "parser/text/encoding.h"

#include <math.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd,
    MAX_UNQUOTED_GROWTH = 4, /* inf becomes "Infinity" */
};

static const uint8_t *decode_character(const uint8_t *at, const uint8_t *end, uint32_t *code,
                                       bool *replaced)
{
    at = tc_json_decode_escape(at, end, code);
    if (tc_is_high_surrogate(*code) && at < end && *at == '\\') {
        uint32_t low = 0;
        const uint8_t *after = tc_json_decode_escape(at, end, &low);
        if (tc_is_low_surrogate(low)) {
            *code = tc_join_surrogates(*code, low);
            return after;
        }
    }
    if (tc_is_high_surrogate(*code) || tc_is_low_surrogate(*code)) {
        *code = REPLACEMENT_CHARACTER;
        *replaced = true;
    }
    return at;
}

/* Of the escapes, only those of control characters come about by chance in a path. */
static bool was_escaped(const tc_json_decoder *decoder, tc_bytes text)
{
    const uint8_t *const end = text.data + text.size;
    bool is_deliberate = !decoder->expects_bare_backslashes;
    for (const uint8_t *at = text.data; (at = memchr(at, '\\', (size_t)(end - at))); at += 2) {
        if (!tc_json_is_escape(at, end))
            return false;
        is_deliberate = is_deliberate || !strchr("bfnrt", at[1]);
    }
    return is_deliberate;
}

tc_status tc_json_unescape(tc_json_decoder *decoder, tc_bytes escaped, tc_bytes *text)
{
    TC_TRY(tc_buffer_reserve(&decoder->unescaped, escaped.size));
    uint8_t *to = decoder->unescaped.data;
    const uint8_t *const end = escaped.data + escaped.size;
    for (const uint8_t *at = escaped.data; at < end;) {
        if (*at == '\\') {
            uint32_t code = 0;
            at = decode_character(at, end, &code, &decoder->replaced);
            to = tc_put_code_point(to, code);
        } else {
            *to++ = *at++;
        }
    }
    memset(to, 0, TC_SLACK);
    *text = (tc_bytes){decoder->unescaped.data, (size_t)(to - decoder->unescaped.data)};
    return TC_OK;
}

static TC_COLD tc_status decode_string(tc_json_decoder *decoder, tc_bytes written, tc_bytes *text)
{
    return was_escaped(decoder, written) ? tc_json_unescape(decoder, written, text) : TC_OK;
}

tc_status tc_json_text(tc_json_decoder *decoder, const tc_json_value *value, tc_bytes *text)
{
    *text = value->text;
    return TC_UNLIKELY(value->has_escapes) ? decode_string(decoder, value->text, text) : TC_OK;
}

tc_status tc_json_keep_text(tc_json_decoder *decoder, const tc_json_value *value, tc_arena *arena,
                            tc_bytes *text)
{
    TC_TRY(tc_json_text(decoder, value, text));
    if (!value->has_escapes)
        return TC_OK;
    uint8_t *copy = tc_arena_alloc(arena, text->size);
    if (!copy)
        return TC_ERR_MEMORY;
    text->data = memcpy(copy, text->data, text->size);
    return TC_OK;
}

static tc_status copy_to_batch(tc_json_decoder *decoder, tc_bytes text, const tc_string **string)
{
    *string = tc_batch_string(decoder->batch, text.data, text.size);
    return *string ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_json_name(tc_json_decoder *decoder, const tc_json_value *value, const tc_string **name)
{
    tc_bytes text;
    TC_TRY(tc_json_text(decoder, value, &text));
    TC_TRY(tc_symbols_intern(decoder->symbols, text, name));
    return TC_LIKELY(*name) ? TC_OK : copy_to_batch(decoder, text, name);
}

static tc_status compact_string(tc_json_decoder *decoder, const tc_json_value *value,
                                tc_buffer *output)
{
    tc_bytes text;
    TC_TRY(tc_json_text(decoder, value, &text));
    TC_TRY(tc_buffer_reserve(output, TC_TEXT_GROWTH * text.size + 2));
    const tc_string string = {.bytes = (const char *)text.data, .size = (uint32_t)text.size};
    uint8_t *to = tc_buffer_end(output);
    *to = '"';
    to = tc_put_json_text(to + 1, &string, &decoder->replaced);
    *to = '"';
    tc_buffer_end_at(output, to + 1);
    return TC_OK;
}

static const char *non_finite_string(tc_bytes text)
{
    double real = 0;
    (void)tc_parse_double(text, &real);
    if (isnan(real))
        return "\"NaN\"";
    return real > 0 ? "\"Infinity\"" : "\"-Infinity\"";
}

static uint8_t *put_unquoted(uint8_t *to, const tc_json_value *value)
{
    const uint8_t *at = value->text.data;
    const uint8_t *end = at + value->text.size;
    if (TC_UNLIKELY(value->type == TC_JSON_NON_FINITE)) {
        at = (const uint8_t *)non_finite_string(value->text);
        end = at + strlen((const char *)at);
    }
    if (*at == '-')
        *to++ = *at++;
    while (*at == '0' && end - at > 1 && tc_is_digit(at[1]))
        at++;
    while (at < end)
        *to++ = *at++;
    return to;
}

static tc_status compact_scalar(tc_json_decoder *decoder, const tc_json_value *value,
                                tc_buffer *output)
{
    if (value->type == TC_JSON_STRING)
        return compact_string(decoder, value, output);
    TC_TRY(tc_buffer_reserve(output, MAX_UNQUOTED_GROWTH * value->text.size));
    tc_buffer_end_at(output, put_unquoted(tc_buffer_end(output), value));
    return TC_OK;
}

/* A shortcut for arrays of plain integers, such as the shapes of tensors; false for all else. */
static bool append_integers(tc_bytes text, tc_buffer *output)
{
    uint8_t *to = tc_buffer_end(output);
    uint8_t previous = '[';
    bool is_leading_zero = false;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        if (byte <= ' ')
            continue;
        if (tc_is_digit(byte) ? is_leading_zero
                              : byte != ',' && byte != '[' && (byte != ']' || previous == ','))
            return false;
        is_leading_zero = byte == '0' && !tc_is_digit(previous);
        *to++ = previous = byte;
    }
    tc_buffer_end_at(output, to);
    return true;
}

tc_status tc_json_compact(tc_json_decoder *decoder, const tc_json_value *value, tc_buffer *output)
{
    if (value->type < TC_JSON_ARRAY)
        return compact_scalar(decoder, value, output);
    TC_TRY(tc_buffer_reserve(output, value->text.size));
    if (append_integers(value->text, output))
        return TC_OK;
    /* The text was checked, so it is only a row of scalars and punctuation. */
    for (tc_json json = tc_json_over(value->text); json.at < json.end;) {
        const uint8_t next = tc_json_peek(&json);
        const bool is_closer = next == '}' || next == ']';
        tc_json_value scalar;
        if (is_closer || next == ',' || next == ':' || next == '{' || next == '[') {
            TC_TRY(tc_buffer_reserve(output, 1));
            output->size -= is_closer && tc_buffer_end(output)[-1] == ',';
            output->data[output->size++] = *json.at++;
        } else if (tc_json_read(&json, &scalar)) {
            TC_TRY(compact_scalar(decoder, &scalar, output));
        }
    }
    return TC_OK;
}

tc_status tc_json_compact_string(tc_json_decoder *decoder, const tc_json_value *value,
                                 const tc_string **string)
{
    tc_buffer *compacted = &decoder->compacted;
    compacted->size = 0;
    TC_TRY(tc_json_compact(decoder, value, compacted));
    return copy_to_batch(decoder, tc_buffer_bytes(compacted), string);
}

bool tc_number_arg(tc_bytes text, tc_arg *arg)
{
    if (tc_parse_int(text, &arg->value.i))
        arg->type = TC_ARG_INT64;
    else if (tc_parse_uint(text, &arg->value.u))
        arg->type = TC_ARG_UINT64;
    else if (tc_parse_double(text, &arg->value.real))
        arg->type = TC_ARG_DOUBLE;
    else
        return false;
    return true;
}

tc_status tc_json_arg(tc_json_decoder *decoder, const tc_json_value *key,
                      const tc_json_value *value, tc_arg *arg)
{
    tc_bytes text;
    *arg = (tc_arg){.type = TC_ARG_NULL};
    TC_TRY(tc_json_name(decoder, key, &arg->name));
    switch (value->type) {
    case TC_JSON_NULL:
        return TC_OK;
    case TC_JSON_FALSE:
    case TC_JSON_TRUE:
        arg->type = TC_ARG_BOOL;
        arg->value.u = value->type == TC_JSON_TRUE;
        return TC_OK;
    case TC_JSON_STRING:
        arg->type = TC_ARG_STRING;
        TC_TRY(tc_json_text(decoder, value, &text));
        return copy_to_batch(decoder, text, &arg->value.string);
    case TC_JSON_ARRAY:
    case TC_JSON_OBJECT:
        arg->type = TC_ARG_JSON;
        return tc_json_compact_string(decoder, value, &arg->value.string);
    default:
        (void)tc_number_arg(value->text, arg);
        return TC_OK;
    }
}

void tc_json_decoder_free(tc_json_decoder *decoder)
{
    tc_buffer_free(&decoder->unescaped);
    tc_buffer_free(&decoder->compacted);
}
