/* The arguments of a record. One that is bad or unknown costs only itself. */
#ifndef TC_PARSER_FXT_ARGS_H
#define TC_PARSER_FXT_ARGS_H

#include "parser/fxt/fields.h"

/* Returns false for an unknown type. */
TC_INLINE bool take_value(fxt_cursor *cursor, tc_arg *arg)
{
    if (arg->type == TC_ARG_STRING) {
        arg->value.string = take_string(cursor, FXT_ARG_STRING, &arg->fxt.value_ref, false);
        return true;
    }
    switch (arg->type) {
    case TC_ARG_NULL:
        return true;
    case TC_ARG_INT32:
        arg->value.i = (int32_t)take_field(cursor, FXT_ARG_VALUE);
        return true;
    case TC_ARG_UINT32:
        arg->value.u = take_field(cursor, FXT_ARG_VALUE);
        return true;
    case TC_ARG_INT64:
    case TC_ARG_UINT64:
    case TC_ARG_DOUBLE:
    case TC_ARG_POINTER:
    case TC_ARG_KOID:
        arg->value.u = take_word(cursor);
        return true;
    case TC_ARG_BOOL:
        arg->value.u = take_field(cursor, FXT_ARG_BOOL);
        return true;
    case TC_ARG_BLOB:
        arg->value.string = take_text(cursor, take_field(cursor, FXT_ARG_VALUE));
        return true;
    default:
        return false;
    }
}

TC_INLINE void decode_arg(const fxt_cursor *record, uint64_t header, size_t size, tc_arg *arg)
{
    fxt_decoder *decoder = record->decoder;
    const fxt_findings before = decoder->findings;
    fxt_cursor cursor = {.decoder = decoder,
                         .at = record->at + TC_WORD,
                         .left = size - TC_WORD,
                         .header = header & ~fxt_mask(FXT_WORDS),
                         .big_endian = record->big_endian};
    *arg = (tc_arg){.type = (tc_arg_type)take_field(&cursor, FXT_TYPE)};
    arg->name = take_string(&cursor, FXT_ARG_NAME, &arg->fxt.name_ref, true);
    const bool is_known = take_value(&cursor, arg);
    if (TC_LIKELY(is_known && !cursor.overrun)) {
        arg->fxt_leftovers = take_leftovers(&cursor);
        return;
    }
    /* What was found in fields that are not used after all does not count. */
    decoder->findings &= before | FXT_NO_MEMORY;
    *arg = fxt_undecoded_args(decoder, (tc_bytes){record->at, size}, 1,
                              is_known ? TC_FOUND_BAD_ARGUMENT : TC_FOUND_UNKNOWN_ARGUMENT);
}

/* The record needs `reserved` more bytes after its arguments. */
TC_INLINE void take_args(fxt_cursor *cursor, fxt_field field, size_t reserved, tc_record *record)
{
    const unsigned count = (unsigned)take_field(cursor, field);
    if (count == 0 || cursor->overrun || cursor->left < reserved)
        return;
    tc_arg *args = fxt_alloc(cursor->decoder, count * sizeof *args);
    if (TC_UNLIKELY(!args))
        return;
    record->args = args;
    record->arg_count = count;
    for (unsigned i = 0; i < count; i++) {
        const tc_bytes rest = {cursor->at, cursor->left - reserved};
        const uint64_t header = rest.size ? tc_load_word(rest.data, cursor->big_endian) : 0;
        const size_t size = TC_WORD * fxt_get(header, FXT_WORDS);
        if (TC_UNLIKELY(size == 0 || size > rest.size)) {
            /* Without this argument's size, the later ones cannot be found. */
            args[i] = fxt_undecoded_args(cursor->decoder, rest, count - i, TC_FOUND_BAD_ARGUMENT);
            record->arg_count = i + 1;
            take_bytes(cursor, rest.size);
            return;
        }
        decode_arg(cursor, header, size, &args[i]);
        take_bytes(cursor, size);
    }
}

#endif
