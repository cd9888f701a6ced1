#include "parser/perfetto/weights.h"

#include "core/limits.h"
#include "core/sample.h"
#include "parser/perfetto/skipped.h"
#include "parser/text/scan.h"

/* A descriptor that is interned, or a default, is read again at each use. */
enum {
    MAX_DESCRIPTOR_SIZE = 4096
};

typedef struct weights_reader {
    pftrace_sink *sink;
    pftrace_sequence *sequence;
    tc_buffer *args;
    size_t count;
} weights_reader;

static tc_status add_weight(weights_reader *r, const tc_string *type, uint64_t value)
{
    const tc_arg weight = {type, .value.u = value, .type = TC_ARG_WEIGHT};
    if (r->count++ < TC_MAX_WEIGHTS)
        return tc_buffer_append(r->args, &weight, sizeof weight);
    pftrace_skip(r->sink, TC_FOUND_SKIPPED_PROFILE, "weights past the 64th");
    return TC_OK;
}

static tc_status add_described(weights_reader *r, tc_bytes message, uint64_t value)
{
    const pb_cursor descriptor =
        pftrace_open(r->sink, tc_text_before(message, MAX_DESCRIPTOR_SIZE));
    const pb_field name = pb_get(descriptor, PB_BYTES(WEIGHT_TYPE_NAME));
    const pb_field own_unit = pb_get(descriptor, PB_BYTES(WEIGHT_TYPE_UNIT_TEXT));
    const uint64_t unit = pb_get(descriptor, PB_NUMBER(WEIGHT_TYPE_UNIT)).value;
    const uint64_t multiplier = pb_get(descriptor, PB_NUMBER(WEIGHT_TYPE_MULTIPLIER)).value;
    const char *known_unit = unit == WEIGHT_IN_NANOSECONDS ? "nanoseconds"
                             : unit == WEIGHT_IN_BYTES     ? "bytes"
                                                           : "count";
    if (__builtin_mul_overflow(value, multiplier ? multiplier : 1, &value) || value > INT64_MAX) {
        pftrace_found(r->sink, TC_FOUND_ROUNDED_WEIGHT);
        value = INT64_MAX;
    }
    const tc_string *type;
    TC_TRY(tc_spell_weight_type(name.value ? pb_content(&name) : tc_text_of("weight"),
                                own_unit.value ? pb_content(&own_unit) : tc_text_of(known_unit),
                                &r->sink->text));
    TC_TRY(pftrace_name(r->sink, pftrace_text(r->sink), &type));
    return add_weight(r, type, value);
}

static tc_bytes interned_descriptor(weights_reader *r, uint64_t iid)
{
    const tc_string *message = pftrace_find_interned(r->sequence, PFTRACE_WEIGHT_TYPES, iid);
    if (!message)
        pftrace_found(r->sink, TC_FOUND_UNRESOLVED);
    return message ? tc_string_bytes(message) : (tc_bytes){0};
}

/* Repeated numbers, packed or not. */
typedef struct numbers {
    pb_cursor fields;
    unsigned field;
    pb_cursor packed;
} numbers;

static bool next_number(numbers *list, uint64_t *number)
{
    pb_field field;
    while (!pb_next_packed(&list->packed, PB_VARINT, number)) {
        if (!pb_next(&list->fields, &field))
            return false;
        *number = field.value;
        if (field.tag == PB_NUMBER(list->field))
            return true;
        if (field.tag == PB_BYTES(list->field))
            list->packed = pb_cursor_on(pb_content(&field), list->fields.is_broken);
    }
    return true;
}

static tc_status read_followers(weights_reader *r, pb_cursor sample, pb_cursor defaults)
{
    numbers weights = {.fields = sample, .field = STACK_SAMPLE_FOLLOWER_WEIGHT};
    numbers iids = {.fields = sample, .field = STACK_SAMPLE_FOLLOWER_TYPE_IID};
    pb_field given;
    for (uint64_t weight = 0, iid = 0; next_number(&weights, &weight);) {
        if (next_number(&iids, &iid))
            TC_TRY(add_described(r, interned_descriptor(r, iid), weight));
        else if (pb_next_tagged(&sample, PB_BYTES(STACK_SAMPLE_FOLLOWER_TYPE), &given) ||
                 pb_next_tagged(&defaults, PB_BYTES(SAMPLE_DEFAULTS_FOLLOWER_TYPE), &given))
            TC_TRY(add_described(r, pb_content(&given), weight));
        else
            pftrace_skip(r->sink, TC_FOUND_SKIPPED_PROFILE, "weights without a description");
    }
    return TC_OK;
}

static tc_status read_stack_weights(weights_reader *r, pb_cursor sample)
{
    const tc_string *kept = r->sequence->sample_defaults;
    const pb_cursor defaults = pftrace_open(
        r->sink, kept && kept->size <= MAX_DESCRIPTOR_SIZE ? tc_string_bytes(kept) : (tc_bytes){0});
    const pb_field weight = pb_get(sample, PB_NUMBER(STACK_SAMPLE_WEIGHT));
    const pb_field iid = pb_get(sample, PB_NUMBER(STACK_SAMPLE_TYPE_IID));
    pb_field type = pb_get(sample, PB_BYTES(STACK_SAMPLE_TYPE));
    if (!type.tag)
        type = pb_get(defaults, PB_BYTES(SAMPLE_DEFAULTS_TYPE));
    if (weight.tag)
        TC_TRY(add_described(r, iid.value ? interned_descriptor(r, iid.value) : pb_content(&type),
                             weight.value));
    return read_followers(r, sample, defaults);
}

static tc_status read_own_weight(weights_reader *r, pb_cursor weight)
{
    const pb_field text = pb_get(weight, PB_BYTES(ANNOTATION_NAME));
    const tc_string *type;
    if (text.tag)
        TC_TRY(pftrace_name(r->sink, pb_content(&text), &type));
    else
        TC_TRY(pftrace_interned_text(r->sink, r->sequence, PFTRACE_ARG_NAMES,
                                     pb_get(weight, PB_NUMBER(ANNOTATION_NAME_IID)).value, &type));
    return add_weight(r, type, pb_get(weight, PB_NUMBER(ANNOTATION_INT)).value);
}

tc_status pftrace_read_weights(pftrace_sink *sink, pftrace_sequence *sequence, pb_field sample,
                               tc_buffer *args)
{
    weights_reader r = {sink, sequence, args, 0};
    pb_cursor cursor = pftrace_open(sink, pb_content(&sample));
    if (sample.tag == PB_BYTES(PACKET_STACK_SAMPLE))
        return read_stack_weights(&r, cursor);
    for (pb_field field; pb_next_tagged(&cursor, PB_BYTES(SAMPLE_OWN_WEIGHT), &field);)
        TC_TRY(read_own_weight(&r, pftrace_open(sink, pb_content(&field))));
    return TC_OK;
}
