#include "parser/perfetto/typed_args.h"

#include "parser/perfetto/annotations.h"
#include "parser/perfetto/chrome_schema.h"
#include "parser/perfetto/json_text.h"
#include "parser/perfetto/skipped.h"

typedef struct arg_reader {
    pftrace_sink *sink;
    pftrace_sequence *sequence;
} arg_reader;

static const pftrace_typed_field *find_field(const pftrace_typed_field *message,
                                             const pb_field *field)
{
    const bool has_bytes = (field->tag & 7) == PB_LENGTH;
    for (size_t i = 0; i < message->count; i++) {
        const pftrace_typed_field *known = &message->fields[i];
        const bool needs_bytes = known->type == PFTRACE_TEXT || known->type == PFTRACE_MESSAGE;
        if (known->number == field->tag >> 3)
            return has_bytes == needs_bytes || (has_bytes && known->is_repeated) ? known : NULL;
    }
    return NULL;
}

/* For the schema's own names, which need no escapes. */
static tc_status put_word(pftrace_sink *sink, const char *word, const char *ending)
{
    TC_TRY(pftrace_open_json(sink, "\""));
    TC_TRY(pftrace_put(sink, word));
    return pftrace_put(sink, ending);
}

static tc_status put_number(const arg_reader *r, const pftrace_typed_field *known, uint64_t value)
{
    static const tc_arg_type types[] = {[PFTRACE_SIGNED] = TC_ARG_INT64,
                                        [PFTRACE_UNSIGNED] = TC_ARG_UINT64,
                                        [PFTRACE_BOOL] = TC_ARG_BOOL,
                                        [PFTRACE_DOUBLE] = TC_ARG_DOUBLE,
                                        [PFTRACE_ENUM] = TC_ARG_INT64};
    if (known->type == PFTRACE_ENUM && value < known->count && known->names[value])
        return put_word(r->sink, known->names[value], "\"");
    if (known->type < TC_COUNT_OF(types))
        return pftrace_put_json_scalar(r->sink,
                                       &(tc_arg){.value.u = value, .type = types[known->type]});
    const bool is_location = known->type == PFTRACE_LOCATION_IID;
    const tc_string *entry = pftrace_find_interned(r->sequence, PFTRACE_LOCATIONS, value);
    if (is_location && entry)
        return pftrace_put_location(r->sink, tc_string_bytes(entry));
    TC_TRY(is_location ? pftrace_placeholder(r->sink, "location", value, &entry)
                       : pftrace_interned_text(r->sink, r->sequence, PFTRACE_HISTOGRAM_NAMES, value,
                                               &entry));
    return pftrace_put_json_string(r->sink, tc_string_bytes(entry));
}

/* NOLINTBEGIN(misc-no-recursion): only as deep as the schema, which has no cycle */
static tc_status put_message(const arg_reader *r, const pftrace_typed_field *message,
                             tc_bytes content);

static tc_status put_value(const arg_reader *r, const pftrace_typed_field *known, pb_field field)
{
    if (known->type == PFTRACE_MESSAGE)
        return put_message(r, known, pb_content(&field));
    if (known->type == PFTRACE_TEXT)
        return pftrace_put_json_string(r->sink, pb_content(&field));
    if ((field.tag & 7) != PB_LENGTH)
        return put_number(r, known, field.value);
    pb_cursor packed = pftrace_open(r->sink, pb_content(&field));
    for (uint64_t value = 0; pb_next_packed(&packed, PB_VARINT, &value);)
        TC_TRY(put_number(r, known, value));
    return TC_OK;
}

/* `first` is the field's first occurrence, and `rest` follows it. */
static tc_status put_member(const arg_reader *r, const pftrace_typed_field *known, pb_field first,
                            pb_cursor rest)
{
    TC_TRY(put_word(r->sink, known->name, "\":"));
    if (!known->is_repeated) {
        const pb_field last = pb_get(rest, first.tag);
        return put_value(r, known, last.tag ? last : first);
    }
    TC_TRY(pftrace_put(r->sink, "["));
    TC_TRY(put_value(r, known, first));
    for (pb_field next; pb_next_tagged(&rest, first.tag, &next);)
        TC_TRY(put_value(r, known, next));
    return pftrace_put(r->sink, "]");
}

static tc_status put_message(const arg_reader *r, const pftrace_typed_field *message,
                             tc_bytes content)
{
    uint64_t done = 0; /* a bit for each of its fields */
    TC_TRY(pftrace_open_json(r->sink, "{"));
    pb_cursor cursor = pftrace_open(r->sink, content);
    for (pb_field field; pb_next(&cursor, &field);) {
        const pftrace_typed_field *known = find_field(message, &field);
        if (!known) {
            pftrace_skip_part(r->sink, message->name);
            continue;
        }
        const uint64_t bit = UINT64_C(1) << (known - message->fields);
        if (!(done & bit))
            TC_TRY(put_member(r, known, field, cursor));
        done |= bit;
    }
    return pftrace_put(r->sink, "}");
}
/* NOLINTEND(misc-no-recursion) */

tc_status pftrace_read_typed_arg(pftrace_sink *sink, pftrace_sequence *sequence, pb_field field,
                                 tc_arg *arg)
{
    const pftrace_typed_field *known = find_field(&pftrace_chrome_event, &field);
    *arg = (tc_arg){0};
    if (!known)
        return TC_OK;
    sink->text.size = 0;
    TC_TRY(put_message(&(arg_reader){sink, sequence}, known, pb_content(&field)));
    TC_TRY(pftrace_take_json(sink, arg));
    return pftrace_literal(sink, known->name, &arg->name);
}
