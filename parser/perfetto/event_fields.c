#include "parser/perfetto/event_fields.h"

#include "core/limits.h"
#include "parser/perfetto/annotations.h"
#include "parser/perfetto/skipped.h"
#include "parser/perfetto/stacks.h"
#include "parser/perfetto/typed_args.h"

void pftrace_event_free(pftrace_event *event)
{
    tc_buffer_free(&event->args);
    tc_buffer_free(&event->flows);
    tc_buffer_free(&event->scratch);
}

/* Counts the argument that is being made after the event's last. */
TC_INLINE tc_status accept_arg(pftrace_event *event)
{
    const tc_arg *arg = (const tc_arg *)(void *)tc_buffer_end(&event->args);
    event->args.size += sizeof *arg;
    event->text_size += tc_arg_text_size(arg);
    if (TC_UNLIKELY(event->text_size > TC_MAX_VALUE_SIZE))
        return pftrace_fail_limit(event->sink, TC_MAX_VALUE_SIZE, "bytes of text in an event");
    if (TC_UNLIKELY(event->args.size > TC_MAX_ARGS * sizeof *arg))
        return pftrace_fail_limit(event->sink, TC_MAX_ARGS, "arguments of an event");
    return TC_OK;
}

tc_status pftrace_add_event_arg(pftrace_event *event, tc_arg arg)
{
    TC_TRY(tc_buffer_reserve(&event->args, sizeof arg));
    memcpy(tc_buffer_end(&event->args), &arg, sizeof arg);
    return accept_arg(event);
}

TC_INLINE tc_status add_annotation(pftrace_event *event, tc_bytes message)
{
    TC_TRY(tc_buffer_reserve(&event->args, sizeof(tc_arg)));
    TC_TRY(pftrace_read_annotation(event->sink, event->sequence, message,
                                   (tc_arg *)(void *)tc_buffer_end(&event->args)));
    return accept_arg(event);
}

tc_status pftrace_add_event_flow(pftrace_event *event, uint64_t id, tc_record_kind kind)
{
    if (TC_ITEM_COUNT(pftrace_flow, &event->flows) == TC_MAX_EVENT_FLOWS)
        return pftrace_fail_limit(event->sink, TC_MAX_EVENT_FLOWS, "flows of an event");
    pftrace_flow *flow = tc_buffer_push(&event->flows, sizeof *flow);
    if (!flow)
        return TC_ERR_MEMORY;
    *flow = (pftrace_flow){id, kind};
    return TC_OK;
}

/* Which use of an id is the first is known only in time order, so none is called a begin. */
static tc_status add_flows(pftrace_event *event, pb_field field)
{
    const uint64_t number = field.tag >> 3;
    const tc_record_kind kind =
        number == EVENT_FLOW_ID || number == EVENT_OLD_FLOW_ID ? TC_FLOW_STEP : TC_FLOW_END;
    if ((field.tag & 7) != PB_LENGTH)
        return pftrace_add_event_flow(event, field.value, kind);
    const unsigned type = number >= EVENT_FLOW_ID ? PB_FIXED64 : PB_VARINT;
    pb_cursor packed = pftrace_open(event->sink, pb_content(&field));
    for (uint64_t id = 0; pb_next_packed(&packed, type, &id);)
        TC_TRY(pftrace_add_event_flow(event, id, kind));
    return TC_OK;
}

/* Gives the arguments that are made here pooled names, like all others. */
static tc_status add_named(pftrace_event *event, const tc_string *name, tc_arg arg)
{
    TC_TRY(pftrace_name(event->sink, tc_string_bytes(name), &arg.name));
    return pftrace_add_event_arg(event, arg);
}

/* `field` has an iid or the location itself. */
static tc_status add_location(pftrace_event *event, const tc_string *name, pb_field field)
{
    tc_arg arg = {.type = TC_ARG_STRING};
    const tc_string *interned =
        pftrace_find_interned(event->sequence, PFTRACE_LOCATIONS, field.value);
    if ((field.tag & 7) == PB_LENGTH)
        TC_TRY(pftrace_read_location(event->sink, pb_content(&field), &arg));
    else if (interned)
        TC_TRY(pftrace_read_location(event->sink, tc_string_bytes(interned), &arg));
    else
        TC_TRY(pftrace_placeholder(event->sink, "location", field.value, &arg.value.string));
    return add_named(event, name, arg);
}

static const tc_string source_name = TC_STRING("source");

static tc_status add_task(pftrace_event *event, tc_bytes message)
{
    static const tc_string name = TC_STRING("posted_from");
    const pb_field location =
        pb_get(pftrace_open(event->sink, message), PB_NUMBER(TASK_LOCATION_IID));
    return location.tag ? add_location(event, &name, location) : TC_OK;
}

/* Perfetto shows a location that is only a file as the message's tag. */
static tc_status add_log_origin(pftrace_event *event, pb_field iid)
{
    static const tc_string tag_name = TC_STRING("tag");
    const tc_string *interned =
        pftrace_find_interned(event->sequence, PFTRACE_LOCATIONS, iid.value);
    const pb_cursor location =
        pftrace_open(event->sink, tc_string_bytes(interned ? interned : &tc_empty_string));
    const pb_field file = pb_get(location, PB_BYTES(LOCATION_FILE));
    if (!file.tag || pb_get(location, PB_BYTES(LOCATION_FUNCTION)).tag ||
        pb_get(location, PB_NUMBER(LOCATION_LINE)).tag)
        return add_location(event, &source_name, iid);
    tc_arg tag = {.type = TC_ARG_STRING};
    TC_TRY(pftrace_name(event->sink, pb_content(&file), &tag.value.string));
    return add_named(event, &tag_name, tag);
}

static tc_status add_log(pftrace_event *event, tc_bytes message)
{
    static const tc_string priority_name = TC_STRING("priority");
    const pb_cursor cursor = pftrace_open(event->sink, message);
    const pb_field location = pb_get(cursor, PB_NUMBER(LOG_LOCATION_IID));
    const uint64_t priority = pb_get(cursor, PB_NUMBER(LOG_PRIORITY)).value;
    if (location.tag)
        TC_TRY(add_log_origin(event, location));
    if (priority != 0 && priority != PRIORITY_INFO)
        TC_TRY(
            add_named(event, &priority_name, (tc_arg){.value.u = priority, .type = TC_ARG_UINT64}));
    return pftrace_interned_text(event->sink, event->sequence, PFTRACE_LOG_BODIES,
                                 pb_get(cursor, PB_NUMBER(LOG_BODY_IID)).value,
                                 &event->rare.log_body);
}

static tc_status add_stack(pftrace_event *event, pb_field field)
{
    static const tc_string name = TC_STRING("frames");
    tc_arg arg = {0};
    TC_TRY(pftrace_read_event_stack(event->sink, event->sequence, field, &event->scratch, &arg));
    return add_named(event, &name, arg);
}

static tc_status add_typed(pftrace_event *event, pb_field field)
{
    tc_arg arg;
    TC_TRY(pftrace_read_typed_arg(event->sink, event->sequence, field, &arg));
    if (arg.name)
        return pftrace_add_event_arg(event, arg);
    pftrace_skip_field(event->sink, PFTRACE_IN_EVENT, field.tag >> 3);
    return TC_OK;
}

static bool take_extras(pftrace_event *event, pb_field field)
{
    pftrace_rare_fields *rare = &event->rare;
    const uint64_t number = field.tag >> 3;
    if (number == EVENT_EXTRA_VALUE)
        pftrace_add_extras(event->sink, &rare->extra_values, field, PB_VARINT);
    else if (number == EVENT_EXTRA_TRACK)
        pftrace_add_extras(event->sink, &rare->extra_tracks, field, PB_VARINT);
    else if (number == EVENT_EXTRA_DOUBLE_VALUE)
        pftrace_add_extras(event->sink, &rare->extra_double_values, field, PB_FIXED64);
    else if (number == EVENT_EXTRA_DOUBLE_TRACK)
        pftrace_add_extras(event->sink, &rare->extra_double_tracks, field, PB_VARINT);
    else
        return false;
    return true;
}

static TC_COLD tc_status take_rare_field(pftrace_event *event, uint64_t tag, uint64_t value,
                                         const uint8_t *data)
{
    const pb_field field = {tag, value, data};
    pftrace_rare_fields *rare = &event->rare;
    event->has_rare_fields = true;
    switch (field.tag) {
    case PB_BYTES(EVENT_FLOW_ID):
    case PB_BYTES(EVENT_TERMINATING_FLOW_ID):
    case PB_NUMBER(EVENT_OLD_FLOW_ID):
    case PB_BYTES(EVENT_OLD_FLOW_ID):
    case PB_NUMBER(EVENT_OLD_TERMINATING_FLOW_ID):
    case PB_BYTES(EVENT_OLD_TERMINATING_FLOW_ID):
        return add_flows(event, field);
    case PB_BYTES(EVENT_LEGACY):
        rare->legacy = pb_content(&field);
        return TC_OK;
    case PB_NUMBER(EVENT_TIME_DELTA_US):
    case PB_NUMBER(EVENT_TIME_US):
        rare->time_us = field;
        return TC_OK;
    case PB_NUMBER(EVENT_CPU_TIME_DELTA_US):
    case PB_NUMBER(EVENT_CPU_TIME_US):
        rare->cpu_time_us = field;
        return TC_OK;
    case PB_BYTES(EVENT_LOG_MESSAGE):
        return add_log(event, pb_content(&field));
    case PB_BYTES(EVENT_TASK):
        return add_task(event, pb_content(&field));
    case PB_BYTES(EVENT_LOCATION):
    case PB_NUMBER(EVENT_LOCATION_IID):
        return add_location(event, &source_name, field);
    case PB_BYTES(EVENT_CALLSTACK):
    case PB_NUMBER(EVENT_CALLSTACK_IID):
        return add_stack(event, field);
    default:
        return take_extras(event, field) ? TC_OK : add_typed(event, field);
    }
}

static tc_status put_category(pftrace_event *event, tc_bytes text)
{
    if (event->sink->text.size > 0)
        TC_TRY(pftrace_put(event->sink, ","));
    return pftrace_put_bytes(event->sink, text);
}

static tc_status put_interned_category(pftrace_event *event, uint64_t iid)
{
    const tc_string *category;
    TC_TRY(pftrace_interned_text(event->sink, event->sequence, PFTRACE_CATEGORIES, iid, &category));
    return put_category(event, tc_string_bytes(category));
}

static TC_COLD tc_status join_categories(pftrace_event *event, tc_bytes message)
{
    pftrace_sink *sink = event->sink;
    sink->text.size = 0;
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(EVENT_CATEGORY_IID))
            TC_TRY(put_interned_category(event, field.value));
        if (field.tag == PB_BYTES(EVENT_CATEGORY))
            TC_TRY(put_category(event, pb_content(&field)));
        if (field.tag != PB_BYTES(EVENT_CATEGORY_IID))
            continue;
        pb_cursor packed = pftrace_open(sink, pb_content(&field));
        for (uint64_t iid = 0; pb_next_packed(&packed, PB_VARINT, &iid);)
            TC_TRY(put_interned_category(event, iid));
    }
    return pftrace_name(sink, pftrace_text(sink), &event->category);
}

TC_INLINE void reset(pftrace_event *event, pftrace_sequence *sequence)
{
    if (event->has_rare_fields) {
        pftrace_rare_fields *rare = &event->rare;
        rare->legacy = (tc_bytes){0};
        rare->time_us = rare->cpu_time_us = (pb_field){0};
        rare->log_body = NULL;
        rare->extra_tracks.count = rare->extra_values.count = 0;
        rare->extra_double_tracks.count = rare->extra_double_values.count = 0;
    }
    event->sequence = sequence;
    event->is_own = sequence->is_own;
    event->type = 0;
    event->counter_type = TC_ARG_NULL;
    event->track = sequence->defaults.track;
    event->has_track = event->has_rare_fields = false;
    event->category = event->name = &tc_empty_string;
    event->args.size = event->flows.size = event->text_size = 0;
}

TC_INLINE tc_status take_field(pftrace_event *event, pb_field field)
{
    if (field.tag == PB_NUMBER(EVENT_TYPE)) {
        event->type = field.value;
    } else if (field.tag == PB_NUMBER(EVENT_TRACK)) {
        event->track = field.value;
        event->has_track = true;
    } else if (field.tag == PB_NUMBER(EVENT_NAME_IID)) {
        return pftrace_interned_text(event->sink, event->sequence, PFTRACE_NAMES, field.value,
                                     &event->name);
    } else if (field.tag == PB_BYTES(EVENT_ANNOTATION)) {
        return add_annotation(event, pb_content(&field));
    } else if (field.tag == PB_BYTES(EVENT_NAME)) {
        return pftrace_name(event->sink, pb_content(&field), &event->name);
    } else if (field.tag == PB_WORD(EVENT_FLOW_ID)) {
        return pftrace_add_event_flow(event, field.value, TC_FLOW_STEP);
    } else if (field.tag == PB_WORD(EVENT_TERMINATING_FLOW_ID)) {
        return pftrace_add_event_flow(event, field.value, TC_FLOW_END);
    } else if (field.tag == PB_NUMBER(EVENT_COUNTER_VALUE) ||
               field.tag == PB_WORD(EVENT_DOUBLE_COUNTER_VALUE)) {
        event->counter_type = (field.tag & 7) == PB_VARINT ? TC_ARG_INT64 : TC_ARG_DOUBLE;
        event->counter_bits = field.value;
    } else {
        return take_rare_field(event, field.tag, field.value, field.data);
    }
    return TC_OK;
}

tc_status pftrace_parse_event(pftrace_event *event, pftrace_sequence *sequence, tc_bytes message)
{
    pftrace_sink *sink = event->sink;
    pb_field category = {0};
    size_t category_count = 0;
    reset(event, sequence);
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(EVENT_CATEGORY_IID) || field.tag == PB_BYTES(EVENT_CATEGORY) ||
            field.tag == PB_BYTES(EVENT_CATEGORY_IID)) {
            category = field;
            category_count++;
        } else {
            TC_TRY(take_field(event, field));
        }
    }
    event->track = pftrace_uuid(sink, event->track);
    if (category_count == 1 && category.tag == PB_NUMBER(EVENT_CATEGORY_IID))
        return pftrace_interned_text(sink, sequence, PFTRACE_CATEGORIES, category.value,
                                     &event->category);
    if (category_count == 1 && category.tag == PB_BYTES(EVENT_CATEGORY))
        return pftrace_name(sink, pb_content(&category), &event->category);
    return category_count > 0 ? join_categories(event, message) : TC_OK;
}
