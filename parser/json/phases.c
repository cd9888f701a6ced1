#include "parser/json/phases.h"

#include "core/held.h"
#include "parser/json/metadata.h"
#include "parser/json/own_instants.h"

/* Keeps the ids of flows made by "bind_id" apart from the others. */
enum {
    BOUND_FLOWS = 1
};

/* An event on its way to being a record. */
typedef struct draft {
    json_builder *builder;
    json_event *event;
    char phase; /* 0 if it is not one character */
    tc_fixed start;
    tc_record record;
    tc_arg extra[2]; /* two thread times, or one and how a flow binds */
    size_t extra_count;
} draft;

static tc_record_kind kind_of(char phase)
{
    switch (phase) {
    case 'B':
        return TC_BEGIN;
    case 'E':
        return TC_END_SLICE;
    case 'X':
        return TC_COMPLETE;
    case 'C':
        return TC_COUNTER;
    case 'b':
    case 'S':
        return TC_ASYNC_BEGIN;
    case 'n':
    case 'T':
    case 'p':
        return TC_ASYNC_INSTANT;
    case 'e':
    case 'F':
        return TC_ASYNC_END;
    case 's':
        return TC_FLOW_BEGIN;
    case 't':
        return TC_FLOW_STEP;
    case 'f':
        return TC_FLOW_END;
    default:
        return TC_INSTANT;
    }
}

static bool is_one_of(char phase, const char *phases)
{
    return phase && strchr(phases, phase);
}

/* The exact end is what is rounded, so that slices that nest still do. */
static bool read_end(draft *d)
{
    const tc_json_value *dur = json_take(d->event, JSON_DUR);
    tc_fixed length = {0};
    if (TC_UNLIKELY(!dur))
        json_found(d->builder, TC_FOUND_NO_DURATION);
    else if (!json_parse_time(d->builder, dur->text, JSON_MICROSECONDS, &length))
        return false;
    if (TC_UNLIKELY(length.value < 0)) {
        json_found(d->builder, TC_FOUND_END_BEFORE_START);
        length = (tc_fixed){0};
    }
    const int32_t excess = d->start.excess + length.excess;
    length.value += excess >= TC_EXCESS_PER_UNIT / 2;
    length.value -= excess < -TC_EXCESS_PER_UNIT / 2 && length.value > 0;
    d->record.as.slice.end = json_add_times(d->builder, d->start.value, length.value);
    return true;
}

static bool take_time(draft *d, json_field field, int64_t *time)
{
    const tc_json_value *value = json_field_of(d->event, field);
    tc_fixed fixed;
    if (!value || !json_parse_time(d->builder, value->text, JSON_MICROSECONDS, &fixed))
        return false;
    json_take(d->event, field);
    *time = fixed.value;
    return true;
}

static void read_thread_times(draft *d)
{
    const uint8_t kind = d->record.kind;
    int64_t start = 0;
    int64_t length = 0;
    if (!take_time(d, JSON_TTS, &start))
        return;
    d->extra[d->extra_count++] = tc_thread_time_arg(
        kind == TC_END_SLICE ? TC_ARG_THREAD_END_TIME : TC_ARG_THREAD_TIME, start);
    if (kind == TC_COMPLETE && take_time(d, JSON_TDUR, &length))
        d->extra[d->extra_count++] =
            tc_thread_time_arg(TC_ARG_THREAD_END_TIME, json_add_times(d->builder, start, length));
}

/* Node gives every event a "dur" and a "tdur" of 0. On a begin or an end, any other would clash
 * with the real one if the two are written as one event. */
static TC_COLD void drop_idle_lengths(draft *d)
{
    static const json_field lengths[] = {JSON_DUR, JSON_TDUR};
    const bool is_half = d->record.kind == TC_BEGIN || d->record.kind == TC_END_SLICE;
    for (size_t i = 0; i < TC_COUNT_OF(lengths); i++) {
        const tc_json_value *value = json_field_of(d->event, lengths[i]);
        uint64_t length = 0;
        const bool is_zero = json_integer(value, &length) && length == 0;
        if (value && is_half && !is_zero)
            json_found(d->builder, TC_FOUND_LOST_ARGUMENT);
        if (is_half || is_zero)
            json_take(d->event, lengths[i]);
    }
}

static void read_instant(draft *d)
{
    const bool is_plain = d->phase == 'i' || d->phase == 'I';
    if (!is_plain && !is_one_of(d->phase, "RPNODVvc()="))
        json_found(d->builder, TC_FOUND_UNKNOWN_PHASE);
    if (!is_plain && d->phase > ' ' && d->phase <= '~' && d->phase != '"' && d->phase != '\\')
        d->record.as.instant.json_phase = d->phase;
    const tc_json_value *scope = json_take(d->event, JSON_S);
    if (scope && tc_json_is(scope, "g"))
        d->record.as.instant.scope = TC_SCOPE_GLOBAL;
    else if (scope && tc_json_is(scope, "p"))
        d->record.as.instant.scope = TC_SCOPE_PROCESS;
}

static uint64_t hash_of(const tc_string *string)
{
    return tc_hash_bytes((const uint8_t *)string->bytes, string->size);
}

/* The value of "id2" or else "id"; false if there is neither. */
static bool take_id(json_event *event, tc_json_value *id, bool *is_local)
{
    const tc_json_value *id2 = json_take(event, JSON_ID2);
    const tc_json_value *plain = json_take(event, JSON_ID);
    *is_local = id2 && tc_json_find(id2, "local", id);
    if (*is_local || (id2 && tc_json_find(id2, "global", id)))
        return true;
    if (plain)
        *id = *plain;
    return plain != NULL;
}

/* The model matches spans on category and id, and flows on id, so whatever else JSON matches them
 * on goes into the id. Without an id, the rest still tells them apart. */
static tc_status read_matching_id(draft *d)
{
    tc_record *record = &d->record;
    tc_json_value value;
    bool is_local = false;
    uint64_t id = 0;
    if (take_id(d->event, &value, &is_local))
        TC_TRY(json_id(d->builder, &value, &id));
    if (is_local)
        id = json_join_ids(id, record->thread.pid);
    const tc_json_value *scope = json_take(d->event, JSON_SCOPE);
    if (scope && scope->text.size > 0) {
        uint64_t scope_id = 0;
        TC_TRY(json_id(d->builder, scope, &scope_id));
        id = json_join_ids(scope_id, id);
    }
    if (tc_is_flow(record))
        id = json_join_ids(id, hash_of(record->category));
    if (tc_is_flow(record) || is_one_of(d->phase, "STpF"))
        id = json_join_ids(id, hash_of(record->name));
    record->as.id = id;
    return TC_OK;
}

static void read_binding(draft *d)
{
    const tc_json_value *binding = json_take(d->event, JSON_BP);
    if (d->record.kind == TC_FLOW_END && !(binding && tc_json_is(binding, "e")))
        d->extra[d->extra_count++] = (tc_arg){.name = &tc_empty_string, .type = TC_ARG_BINDS_NEXT};
}

/* An id that is text joins the name, as in Chrome's viewer, since a hash would label the row. */
static tc_status read_counter_id(draft *d)
{
    json_builder *b = d->builder;
    tc_json_value id;
    bool is_local = false;
    if (!take_id(d->event, &id, &is_local) || json_integer(&id, &d->record.as.id))
        return TC_OK;
    tc_buffer *name = &b->scratch;
    tc_bytes text;
    name->size = 0;
    d->record.as.id = 0;
    TC_TRY(tc_json_text(&b->decoder, &id, &text));
    TC_TRY(tc_buffer_append(name, d->record.name->bytes, d->record.name->size));
    TC_TRY(tc_buffer_append(name, "[", 1));
    TC_TRY(tc_buffer_append(name, text.data, text.size));
    TC_TRY(tc_buffer_append(name, "]", 1));
    const tc_json_value joined = {{name->data, name->size}, TC_JSON_STRING, false};
    return json_name(b, &joined, &d->record.name);
}

static void unquote_numbers(json_event *event)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(json_member, &event->args); i++) {
        tc_json_value *value = &TC_ITEMS(json_member, &event->args)[i].value;
        tc_arg number = {0};
        if (value->type == TC_JSON_STRING && tc_number_arg(value->text, &number))
            value->type = TC_JSON_DECIMAL;
    }
}

static bool take_flag(json_event *event, json_field field)
{
    const tc_json_value *flag = json_take(event, field);
    uint64_t number = 0;
    return flag && (flag->type == TC_JSON_TRUE || tc_json_is(flag, "true") ||
                    (json_integer(flag, &number) && number != 0));
}

/* Leaves `flow` as it is if the event has none. */
static TC_COLD tc_status read_bound_flow(draft *d, tc_record *flow)
{
    const bool flows_in = take_flag(d->event, JSON_FLOW_IN);
    const bool flows_out = take_flag(d->event, JSON_FLOW_OUT);
    if (!flows_in && !flows_out)
        return TC_OK;
    uint64_t id = 0;
    TC_TRY(json_id(d->builder, json_take(d->event, JSON_BIND_ID), &id));
    json_take(d->event, JSON_BP);
    *flow = json_record(d->builder, !flows_in   ? TC_FLOW_BEGIN
                                    : flows_out ? TC_FLOW_STEP
                                                : TC_FLOW_END);
    flow->time = d->record.time;
    flow->thread = d->record.thread;
    flow->category = d->record.category;
    flow->name = d->record.name;
    flow->as.id = json_join_ids(BOUND_FLOWS, id);
    const tc_arg binding = {flow->category, .value.u = d->record.as.id, .type = TC_ARG_BINDS_SPAN};
    return tc_merge_args(d->builder->decoder.batch, flow, &binding,
                         tc_is_one_of(&d->record, TC_SPAN_KINDS));
}

static tc_status read_details(draft *d)
{
    switch (d->record.kind) {
    case TC_BEGIN:
    case TC_END_SLICE:
    case TC_COMPLETE:
        return TC_OK;
    case TC_INSTANT:
        read_instant(d);
        return TC_OK;
    case TC_COUNTER:
        unquote_numbers(d->event);
        return read_counter_id(d);
    default:
        if (tc_is_flow(&d->record))
            read_binding(d);
        return read_matching_id(d);
    }
}

static bool is_of_profile(const draft *d)
{
    const tc_string *name = d->record.name;
    return d->phase == 'P'
               ? tc_string_equals(name, "Profile") || tc_string_equals(name, "ProfileChunk")
               : tc_string_equals(name, "CpuProfile");
}

/* The event stays too, since DevTools needs it in JSON. */
static TC_COLD tc_status read_profile(const draft *d)
{
    json_builder *b = d->builder;
    const tc_json_value *given = json_field_of(d->event, JSON_ID);
    uint64_t id = 0;
    if (given)
        TC_TRY(json_id(b, given, &id));
    (void)json_profile_builder(b);
    return v8_take_event(&b->v8, &d->record, id, json_find_member(&d->event->args, "data"));
}

static tc_status add_record(draft *d)
{
    if (d->record.kind == TC_INSTANT && is_of_profile(d) && !d->builder->ignores_losses)
        TC_TRY(read_profile(d));
    TC_TRY(json_attach_args(d->builder, d->event, d->extra, d->extra_count, &d->record));
    if (d->record.kind == TC_INSTANT)
        TC_TRY(json_restore_own_instant(d->builder, d->event, &d->record));
    return json_add(d->builder, &d->record);
}

/* The flow event goes inside its slice. */
static TC_COLD tc_status add_with_bound_flow(draft *d)
{
    tc_record flow = {.kind = TC_REMOVED};
    TC_TRY(read_bound_flow(d, &flow));
    const bool has_flow = flow.kind != TC_REMOVED;
    const bool is_end = d->record.kind == TC_END_SLICE || d->record.kind == TC_ASYNC_END;
    if (has_flow && is_end)
        TC_TRY(json_add(d->builder, &flow));
    TC_TRY(add_record(d));
    return has_flow && !is_end ? json_add(d->builder, &flow) : TC_OK;
}

static tc_status read_owner_and_names(json_builder *b, const json_event *event, tc_record *record)
{
    TC_TRY(json_process(b, json_field_of(event, JSON_PID), &record->thread.pid));
    TC_TRY(json_thread(b, json_field_of(event, JSON_TID), &record->thread));
    b->latest_pid = record->thread.pid;
    TC_TRY(json_name(b, json_field_of(event, JSON_NAME), &record->name));
    return json_name(b, json_field_of(event, JSON_CAT), &record->category);
}

tc_status json_add_event(json_builder *b, json_event *event)
{
    const tc_json_value *ph = json_field_of(event, JSON_PH);
    const tc_json_value *ts = json_field_of(event, JSON_TS);
    if (TC_UNLIKELY(!ph || ph->type != TC_JSON_STRING)) {
        /* Producers end their arrays with {}, to be rid of the last comma. */
        const bool is_empty = !event->present && event->args.size + event->others.size == 0;
        return is_empty ? TC_OK : json_reject(b);
    }
    tc_bytes phase;
    TC_TRY(tc_json_text(&b->decoder, ph, &phase));
    draft d;
    d.builder = b;
    d.event = event;
    d.phase = phase.size == 1 ? (char)phase.data[0] : 0;
    d.extra_count = 0;
    if (TC_UNLIKELY(d.phase == 'M'))
        return json_add_metadata(b, event);

    tc_record_init(&d.record, kind_of(d.phase));
    if (!ts || !json_parse_time(b, ts->text, JSON_MICROSECONDS, &d.start) ||
        (d.record.kind == TC_COMPLETE && !read_end(&d)))
        return json_reject(b);
    d.record.offset = b->offset;
    d.record.time = d.start.value;
    TC_TRY(read_owner_and_names(b, event, &d.record));
    TC_TRY(read_details(&d));
    if (TC_UNLIKELY(d.record.kind != TC_COMPLETE &&
                    (event->present & (1U << JSON_DUR | 1U << JSON_TDUR))))
        drop_idle_lengths(&d);
    read_thread_times(&d);
    return TC_UNLIKELY(json_field_of(event, JSON_BIND_ID)) ? add_with_bound_flow(&d)
                                                           : add_record(&d);
}
