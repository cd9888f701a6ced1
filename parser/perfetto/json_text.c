#include "parser/perfetto/json_text.h"

#include "core/number.h"
#include "core/text.h"
#include "core/text_store.h"

#include <math.h>

static tc_status put_comma(pftrace_sink *sink)
{
    const uint8_t last = sink->text.size > 0 ? tc_buffer_end(&sink->text)[-1] : '[';
    return last == '[' || last == '{' || last == ':' ? TC_OK : pftrace_put(sink, ",");
}

static tc_string string_of(tc_bytes text)
{
    return (tc_string){.bytes = (const char *)text.data, .size = (uint32_t)text.size};
}

tc_status pftrace_put_json_string(pftrace_sink *sink, tc_bytes text)
{
    const tc_string string = text.size > 0 ? string_of(text) : tc_empty_string;
    bool replaced = false;
    TC_TRY(pftrace_open_json(sink, "\""));
    TC_TRY(pftrace_reserve_text(sink, TC_TEXT_GROWTH * text.size));
    tc_buffer_end_at(&sink->text, tc_put_json_text(tc_buffer_end(&sink->text), &string, &replaced));
    if (replaced)
        pftrace_found(sink, TC_FOUND_INVALID_UTF8);
    return pftrace_put(sink, "\"");
}

tc_status pftrace_put_json_key(pftrace_sink *sink, tc_bytes key)
{
    TC_TRY(pftrace_put_json_string(sink, key));
    return pftrace_put(sink, ":");
}

tc_status pftrace_open_json(pftrace_sink *sink, const char *bracket)
{
    TC_TRY(put_comma(sink));
    return pftrace_put(sink, bracket);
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

tc_status pftrace_put_json_scalar(pftrace_sink *sink, const tc_arg *value)
{
    const char *start = start_of(value);
    TC_TRY(pftrace_open_json(sink, start));
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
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
    return *start == '"' ? pftrace_put(sink, "\"") : TC_OK;
}

/* Sets *is_valid to whether the text is one value that can lie `depth` deep. */
static tc_status parse_json(pftrace_sink *sink, tc_bytes text, unsigned depth, tc_json_value *value,
                            bool *is_valid)
{
    tc_buffer *copy = &sink->json_copy;
    copy->size = 0;
    TC_TRY(tc_buffer_reserve(copy, text.size + 1));
    TC_TRY(tc_buffer_append(copy, text.data, text.size));
    memset(tc_buffer_end(copy), 0, 1 + TC_SLACK);
    tc_json json = tc_json_over((tc_bytes){copy->data, copy->size});
    json.depth = depth;
    *is_valid = tc_json_read(&json, value) && tc_json_peek(&json) == 0 && json.at == json.end;
    return TC_OK;
}

static void report_replaced(pftrace_sink *sink)
{
    if (sink->json.replaced)
        pftrace_found(sink, TC_FOUND_INVALID_UTF8);
    sink->json.replaced = false;
}

tc_status pftrace_put_json(pftrace_sink *sink, tc_bytes json, unsigned depth)
{
    tc_json_value value;
    bool is_valid = false;
    TC_TRY(parse_json(sink, json, depth, &value, &is_valid));
    if (!is_valid)
        return pftrace_put_json_string(sink, json);
    TC_TRY(put_comma(sink));
    TC_TRY(tc_json_compact(&sink->json, &value, &sink->text));
    report_replaced(sink);
    return TC_OK;
}

tc_status pftrace_read_json(pftrace_sink *sink, tc_bytes json, tc_arg *arg)
{
    const tc_json_value no_key = {tc_string_bytes(&tc_empty_string), TC_JSON_STRING, false};
    const tc_string *name = arg->name;
    tc_json_value value;
    bool is_valid = false;
    TC_TRY(parse_json(sink, json, 0, &value, &is_valid));
    if (!is_valid)
        value = (tc_json_value){json, TC_JSON_STRING, false};
    TC_TRY(tc_json_arg(&sink->json, &no_key, &value, arg));
    arg->name = name;
    report_replaced(sink);
    return TC_OK;
}

tc_status pftrace_take_json(pftrace_sink *sink, tc_arg *arg)
{
    arg->type = TC_ARG_JSON;
    arg->value.string = tc_batch_string(sink->batch, sink->text.data, sink->text.size);
    return arg->value.string ? tc_share_text(sink->context, sink->batch, &arg->value.string)
                             : TC_ERR_MEMORY;
}
