/* Strings and argument values as JSON. There must be JSON_ARG_ROOM bytes of room for each, and what
 * core/text.h asks for its text. */
#ifndef TC_CORE_JSON_VALUES_H
#define TC_CORE_JSON_VALUES_H

#include "core/literal.h"
#include "core/number.h"
#include "core/text.h"

#include <math.h>

enum {
    JSON_ARG_ROOM = 64
};

TC_INLINE uint8_t *json_put_text(uint8_t *to, const tc_string *text, bool *replaced)
{
    *to = '"';
    to = TC_LIKELY(text->is_plain) ? tc_put_string(to + 1, text)
                                   : tc_put_json_text(to + 1, text, replaced);
    *to = '"';
    return to + 1;
}

TC_INLINE uint8_t *json_put_hex(uint8_t *to, uint64_t value)
{
    return TC_PUT(tc_put_hex(TC_PUT(to, "\"0x"), value), "\"");
}

/* Perfetto reads numbers as int64, and larger ones only as strings. */
TC_INLINE uint8_t *json_put_unsigned(uint8_t *to, uint64_t value)
{
    if (TC_LIKELY(value <= INT64_MAX))
        return tc_put_uint(to, value);
    return TC_PUT(tc_put_uint(TC_PUT(to, "\""), value), "\"");
}

TC_INLINE uint8_t *json_put_real(uint8_t *to, double value)
{
    /* Perfetto v47 drops an event that has a subnormal number. */
    if (fpclassify(value) == FP_SUBNORMAL)
        return TC_PUT(tc_put_double(TC_PUT(to, "\""), value), "\"");
    if (isfinite(value))
        return tc_put_double(to, value);
    if (isnan(value))
        return TC_PUT(to, "\"NaN\"");
    return value > 0 ? TC_PUT(to, "\"Infinity\"") : TC_PUT(to, "\"-Infinity\"");
}

TC_INLINE uint8_t *json_put_blob(uint8_t *to, const tc_string *bytes)
{
    return TC_PUT(tc_put_hex_bytes(TC_PUT(to, "\""), bytes), "\"");
}

TC_INLINE uint8_t *json_put_value(uint8_t *to, const tc_arg *arg, bool *replaced)
{
    if (arg->type == TC_ARG_STRING)
        return json_put_text(to, arg->value.string, replaced);
    switch (arg->type) {
    case TC_ARG_INT32:
    case TC_ARG_INT64:
        return tc_put_int(to, arg->value.i);
    case TC_ARG_UINT32:
    case TC_ARG_UINT64:
    case TC_ARG_KOID:
        return json_put_unsigned(to, arg->value.u);
    case TC_ARG_POINTER:
        return json_put_hex(to, arg->value.u);
    case TC_ARG_DOUBLE:
        return json_put_real(to, arg->value.real);
    case TC_ARG_BOOL:
        return arg->value.u ? TC_PUT(to, "true") : TC_PUT(to, "false");
    case TC_ARG_JSON:
    case TC_ARG_EVENT_KEY:
        return tc_put_string(to, arg->value.string);
    case TC_ARG_BLOB:
        return json_put_blob(to, arg->value.string);
    default:
        return TC_PUT(to, "null");
    }
}

/* Closes a list whose members each end in a comma. */
TC_INLINE uint8_t *json_close_list(uint8_t *to, char bracket)
{
    to -= to[-1] == ',';
    *to = (uint8_t)bracket;
    return to + 1;
}

#endif
