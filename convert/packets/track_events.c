/* What a track event means for later times, as Perfetto takes it. */
#include "convert/packets/intake.h"

#include "core/limits.h"
#include "core/ticks.h"
#include "parser/perfetto/roles.h"

enum {
    NS_PER_US = 1000
};

/* Values of extra counters, of one type, with their tracks. */
typedef struct extra_values {
    size_t count;
    size_t track_count;
    pb_field values[PFTRACE_MAX_EXTRA_COUNTERS];
    uint64_t tracks[PFTRACE_MAX_EXTRA_COUNTERS];
    pcut_delta deltas[PFTRACE_MAX_EXTRA_COUNTERS]; /* with no place if it is not incremental */
} extra_values;

/* What few events have. */
typedef struct rare_fields {
    pb_field old_deltas[3]; /* of time, thread time and instructions */
    extra_values extras[2]; /* integers, then doubles */
} rare_fields;

typedef struct track_event {
    tc_bytes fields;
    uint64_t type;
    uint64_t track;
    bool has_track;
    bool is_plain; /* the reader would find nothing wrong, and keep nothing of it for later ones */
    char phase;
    uint64_t flow_count;
    pb_field value;
    tc_bytes name;
    uint64_t name_key; /* 0 unless the name is interned */
    tc_bytes legacy;
} track_event;

static tc_bytes interned(const pcut_intake *in, pftrace_table table, uint64_t iid)
{
    const tc_string *text = pftrace_find_interned(in->heard->sequence, table, iid);
    return text ? tc_string_bytes(text) : (tc_bytes){0};
}

TC_INLINE void take_interned_name(const pcut_intake *in, track_event *event, uint64_t iid)
{
    const tc_string *name = pftrace_find_interned(in->heard->sequence, PFTRACE_NAMES, iid);
    event->name = name ? tc_string_bytes(name) : (tc_bytes){0};
    event->name_key = name ? tc_name_key(name) : 0;
    event->is_plain &= name != NULL;
}

/* So that a name has one key, whether or not it is interned. */
static TC_COLD tc_status find_name_key(const pcut_intake *in, tc_bytes name, uint64_t *key)
{
    const tc_string *pooled = NULL;
    TC_TRY(tc_symbols_intern(&in->trace->context->symbols, name, &pooled));
    const tc_string loose = {.bytes = (const char *)name.data, .size = (uint32_t)name.size};
    *key = tc_name_key(pooled ? pooled : &loose);
    return TC_OK;
}

/* Takes one number, or a packed run of them. */
static void take_extras(extra_values *extras, pb_field field, unsigned type, bool are_tracks)
{
    bool is_broken = false;
    const bool is_packed = (field.tag & 7) == PB_LENGTH;
    pb_cursor run = pb_cursor_on(is_packed ? pb_content(&field) : (tc_bytes){0}, &is_broken);
    size_t *count = are_tracks ? &extras->track_count : &extras->count;
    while (*count < PFTRACE_MAX_EXTRA_COUNTERS &&
           (!is_packed || pb_next_packed(&run, type, &field.value))) {
        field.data = is_packed ? run.at : field.data;
        if (are_tracks)
            extras->tracks[(*count)++] = field.value;
        else
            extras->values[(*count)++] = field;
        if (!is_packed)
            break;
    }
}

static void set_old_time(pcut_intake *in, uint64_t time_us)
{
    const pftrace_wide_time time = (pftrace_wide_time)(int64_t)time_us * NS_PER_US;
    in->has_time = pcut_time_of(
        in, pftrace_implied_moment(in->heard->clocks, MONOTONIC_CLOCK, time), &in->packet.time);
}

/* `payload` is the message that holds the field. */
static tc_status take_old_delta(pcut_intake *in, unsigned sum, pb_field field, tc_bytes payload)
{
    pcut_delta delta;
    TC_TRY(pcut_add_up(in, PCUT_OLD_SUM, sum, field.value, &delta));
    if (sum == EVENT_TIME_DELTA_US)
        set_old_time(in, in->sequence->reference_us + delta.before + field.value);
    delta.place = (uint64_t)(field.data - payload.data);
    return pcut_append_delta(&in->deltas, delta);
}

TC_INLINE bool is_interned(const pcut_intake *in, pftrace_table table, uint64_t iid)
{
    return pftrace_find_interned(in->heard->sequence, table, iid) != NULL;
}

TC_INLINE bool is_plain_annotation(const pcut_intake *in, tc_bytes annotation)
{
    bool is_odd = false;
    pb_cursor cursor = pb_cursor_on(annotation, &is_odd);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(ANNOTATION_NAME_IID))
            is_odd |= !is_interned(in, PFTRACE_ARG_NAMES, field.value);
        else if (field.tag == PB_NUMBER(ANNOTATION_STRING_IID))
            is_odd |= !is_interned(in, PFTRACE_ARG_VALUES, field.value);
        else if ((field.tag & 7) == PB_LENGTH)
            is_odd |=
                field.tag != PB_BYTES(ANNOTATION_NAME) && field.tag != PB_BYTES(ANNOTATION_STRING);
    }
    return !is_odd;
}

/* False if it is none of the usual ones. */
TC_INLINE bool take_usual_field(const pcut_intake *in, track_event *event, pb_field field)
{
    if (field.tag == PB_NUMBER(EVENT_TYPE)) {
        event->type = field.value;
    } else if (field.tag == PB_NUMBER(EVENT_TRACK)) {
        event->track = field.value;
        event->has_track = true;
    } else if (field.tag == PB_NUMBER(EVENT_NAME_IID)) {
        take_interned_name(in, event, field.value);
    } else if (field.tag == PB_BYTES(EVENT_ANNOTATION)) {
        event->is_plain &= is_plain_annotation(in, pb_content(&field));
    } else if (field.tag == PB_NUMBER(EVENT_CATEGORY_IID)) {
        event->is_plain &= is_interned(in, PFTRACE_CATEGORIES, field.value);
    } else if (field.tag == PB_BYTES(EVENT_NAME)) {
        event->name = pb_content(&field);
        event->name_key = 0;
    } else if (field.tag == PB_NUMBER(EVENT_COUNTER_VALUE) ||
               field.tag == PB_WORD(EVENT_DOUBLE_COUNTER_VALUE)) {
        event->value = field;
    } else if (field.tag == PB_WORD(EVENT_FLOW_ID) ||
               field.tag == PB_WORD(EVENT_TERMINATING_FLOW_ID)) {
        event->flow_count++;
    } else {
        return field.tag == PB_BYTES(EVENT_CATEGORY);
    }
    return true;
}

static void take_rare_field(pcut_intake *in, track_event *event, rare_fields *rare, pb_field field)
{
    const unsigned number = pcut_number(&field);
    if (number == EVENT_EXTRA_VALUE || number == EVENT_EXTRA_TRACK)
        take_extras(&rare->extras[0], field, PB_VARINT, number == EVENT_EXTRA_TRACK);
    else if (number == EVENT_EXTRA_DOUBLE_VALUE)
        take_extras(&rare->extras[1], field, PB_FIXED64, false);
    else if (number == EVENT_EXTRA_DOUBLE_TRACK)
        take_extras(&rare->extras[1], field, PB_VARINT, true);
    switch (field.tag) {
    case PB_BYTES(EVENT_LEGACY):
        event->legacy = pb_content(&field);
        event->phase = (char)pcut_get(event->legacy, PB_NUMBER(LEGACY_PHASE)).value;
        break;
    case PB_NUMBER(EVENT_TIME_US):
        set_old_time(in, field.value);
        break;
    case PB_NUMBER(EVENT_TIME_DELTA_US):
        rare->old_deltas[0] = field;
        break;
    case PB_NUMBER(EVENT_CPU_TIME_DELTA_US):
        rare->old_deltas[1] = field;
        break;
    case PB_NUMBER(EVENT_INSTRUCTIONS_DELTA):
        rare->old_deltas[2] = field;
        break;
    default:
        break;
    }
}

/* Sets *delta, which has no place unless the counter is incremental. */
static tc_status count_value(pcut_intake *in, const track_event *event, uint64_t track,
                             const pb_field *value, bool is_double, pcut_delta *delta)
{
    *delta = (pcut_delta){0};
    if (!tc_table_find(&in->incremental_counters, (tc_key){track, in->packet.machine}))
        return TC_OK;
    TC_TRY(pcut_add_up(in, is_double ? PCUT_DOUBLE_COUNTER_SUM : PCUT_COUNTER_SUM, track,
                       value->value, delta));
    delta->place = (uint64_t)(value->data - event->fields.data);
    return pcut_append_delta(&in->deltas, *delta);
}

static tc_status count_extras(pcut_intake *in, const track_event *event, extra_values *extras,
                              bool are_doubles)
{
    const pftrace_defaults *defaults = &in->heard->sequence->defaults;
    const pftrace_extras *implied =
        are_doubles ? &defaults->extra_double_tracks : &defaults->extra_tracks;
    if (extras->count > 0 && extras->track_count == 0) {
        extras->track_count = implied->count;
        memcpy(extras->tracks, implied->items, sizeof extras->tracks);
    }
    if (extras->count > extras->track_count)
        extras->count = extras->track_count;
    for (size_t i = 0; i < extras->count; i++)
        TC_TRY(count_value(in, event, extras->tracks[i], &extras->values[i], are_doubles,
                           &extras->deltas[i]));
    return TC_OK;
}

static uint64_t counter_key(const pcut_intake *in, uint64_t track)
{
    return pcut_hash_number(pcut_key(in, PACKET_TRACK_EVENT), track);
}

/* The packet at hand as the start of one that stands for a part of it. */
static uint8_t *start_stand_in(pcut_intake *in, pcut_part *part)
{
    *part = (pcut_part){.time = in->packet.time,
                        .machine = in->packet.machine,
                        .sequence = in->packet.sequence,
                        .context = in->packet.context};
    in->deltas.size = 0;
    uint8_t *to = pb_put_uint(in->built.data, PACKET_SEQUENCE_ID, part->sequence);
    return part->machine ? pb_put_uint(to, PACKET_MACHINE, part->machine) : to;
}

/* An extra value carries in as a counter event of its own. */
static tc_status imply_counters(pcut_intake *in, const extra_values *extras, bool are_doubles)
{
    for (size_t i = 0; i < extras->count; i++) {
        pcut_part part;
        TC_TRY(pcut_start(&in->built, 0));
        uint8_t *event = pb_open(start_stand_in(in, &part), PACKET_TRACK_EVENT);
        uint8_t *to = pb_put_uint(event, EVENT_TYPE, TYPE_COUNTER);
        to = pb_put_uint(to, EVENT_TRACK, extras->tracks[i]);
        to = are_doubles ? pb_put_fixed64(to, EVENT_DOUBLE_COUNTER_VALUE, extras->values[i].value)
                         : pb_put_uint(to, EVENT_COUNTER_VALUE, extras->values[i].value);
        pcut_delta delta = extras->deltas[i];
        if (delta.place) {
            delta.place = (uint64_t)(to - event);
            TC_TRY(pcut_append_delta(&in->deltas, delta));
        }
        part.role = PCUT_VALUE;
        part.flags = PCUT_IS_IMPLIED;
        part.key = counter_key(in, extras->tracks[i]);
        part.deltas = tc_buffer_bytes(&in->deltas);
        part.bytes = pcut_finish(&in->built, pb_close(event, to));
        TC_TRY(pcut_add_timed(in->trace, &part));
    }
    return TC_OK;
}

/* Appends the event's categories and name as text, and mixes them into *key. */
static TC_COLD tc_status spell_names(pcut_intake *in, const track_event *event, bool name_is_key,
                                     uint64_t *key)
{
    tc_buffer *names = &in->encoded;
    names->size = 0;
    for (pcut_walk walk = {.rest = event->fields};
         pcut_step(&walk) && names->size < TC_MAX_VALUE_SIZE;) {
        tc_bytes category = {0};
        if (walk.field.tag == PB_BYTES(EVENT_CATEGORY))
            category = pb_content(&walk.field);
        else if (walk.field.tag == PB_NUMBER(EVENT_CATEGORY_IID))
            category = interned(in, PFTRACE_CATEGORIES, walk.field.value);
        if (!category.data)
            continue;
        *key = pcut_hash_text(*key, category);
        TC_TRY(tc_buffer_reserve(names, category.size + PCUT_HEADROOM));
        tc_buffer_end_at(names, pcut_put_message(tc_buffer_end(names), EVENT_CATEGORY, category));
    }
    *key = name_is_key ? pcut_hash_text(*key, event->name) : *key;
    TC_TRY(tc_buffer_reserve(names, event->name.size + PCUT_HEADROOM));
    tc_buffer_end_at(names, pcut_put_message(tc_buffer_end(names), EVENT_NAME, event->name));
    return TC_OK;
}

/* Whether the event lies on a thread that it does not give as a track. Sets its ids if known. */
static bool find_thread(const pcut_intake *in, const track_event *event, int32_t *pid, int32_t *tid)
{
    const pftrace_sequence *sequence = in->heard->sequence;
    const pb_field own_pid = pcut_get(event->legacy, PB_NUMBER(LEGACY_PID));
    const pb_field own_tid = pcut_get(event->legacy, PB_NUMBER(LEGACY_TID));
    *pid = (int32_t)(own_pid.tag ? own_pid.value : sequence->thread.pid);
    *tid = (int32_t)(own_tid.tag ? own_tid.value : sequence->thread.tid);
    if (event->track != 0)
        return false;
    return (own_pid.tag && own_tid.tag) ||
           (sequence->has_thread && (!event->has_track || !event->type));
}

/* `end_phase` is 0 for a slice of a track or thread. */
static tc_status place_on_stack(pcut_intake *in, const track_event *event, pcut_role role,
                                char end_phase)
{
    pcut_part *part = &in->packet;
    int32_t pid = 0;
    int32_t tid = 0;
    const bool is_on_thread = find_thread(in, event, &pid, &tid);
    part->role = role;
    part->name = event->name_key;
    if (!part->name && event->name.size > 0 && role != PCUT_PLAIN)
        TC_TRY(find_name_key(in, event->name, &part->name));
    part->key = pcut_key(in, (uint64_t)end_phase << 8 | is_on_thread);
    in->encoded.size = 0;
    if (end_phase) {
        const bool is_local = pcut_get(event->legacy, PB_NUMBER(LEGACY_LOCAL_ID)).tag;
        part->key = pcut_hash_values(
            pcut_key(in, is_local ? (uint64_t)pid << 8 | (uint8_t)end_phase : (uint8_t)end_phase),
            event->legacy,
            PCUT_LIST(LEGACY_ID, LEGACY_LOCAL_ID, LEGACY_GLOBAL_ID, LEGACY_ID_SCOPE));
        TC_TRY(spell_names(in, event, end_phase == 'F', &part->key));
    } else {
        const uint64_t thread = (uint64_t)(uint32_t)pid << 32 | (uint32_t)tid;
        part->key = pcut_hash_number(part->key, is_on_thread ? thread : event->track);
    }
    if (role != PCUT_BEGIN)
        return TC_OK;

    TC_TRY(pcut_start(&in->closing, event->legacy.size + in->encoded.size));
    uint8_t *content = pb_open(in->closing.data, PACKET_TRACK_EVENT);
    uint8_t *to = pcut_put(content, tc_buffer_bytes(&in->encoded));
    to = is_on_thread ? to : pb_put_uint(to, EVENT_TRACK, event->track);
    if (end_phase || is_on_thread) {
        uint8_t *legacy = pb_open(to, EVENT_LEGACY);
        to = pb_put_uint(legacy, LEGACY_PHASE, (uint8_t)(end_phase ? end_phase : 'E'));
        to =
            pcut_put_only(to, event->legacy,
                          PCUT_LIST(LEGACY_ID, LEGACY_LOCAL_ID, LEGACY_GLOBAL_ID, LEGACY_ID_SCOPE));
        to = is_on_thread ? pb_put_int(pb_put_int(to, LEGACY_PID, pid), LEGACY_TID, tid) : to;
        to = pb_close(legacy, to);
    } else {
        to = pb_put_uint(to, EVENT_TYPE, TYPE_SLICE_END);
    }
    part->closing = pcut_finish(&in->closing, pb_close(content, to));
    return TC_OK;
}

static tc_status take_complete(pcut_intake *in, const track_event *event)
{
    const int64_t us = (int64_t)pcut_get(event->legacy, PB_NUMBER(LEGACY_DURATION_US)).value;
    if (us <= 0 || us > PFTRACE_MAX_TIME / NS_PER_US)
        return TC_OK;
    TC_TRY(place_on_stack(in, event, PCUT_BEGIN, 0));
    in->packet.flags |= PCUT_IS_COMPLETE;
    in->packet.duration = (uint64_t)us * NS_PER_US;
    in->packet.name = TC_MAX_SYMBOLS + in->trace->next_position; /* which only its own end has */
    return TC_OK;
}

static TC_COLD tc_status take_phase(pcut_intake *in, const track_event *event)
{
    switch (event->phase) {
    case 'B':
    case 'E':
        return place_on_stack(in, event, event->phase == 'B' ? PCUT_BEGIN : PCUT_END, 0);
    case 'b':
    case 'e':
        return place_on_stack(in, event, event->phase == 'b' ? PCUT_BEGIN : PCUT_END, 'e');
    case 'S':
    case 'F':
        return place_on_stack(in, event, event->phase == 'S' ? PCUT_BEGIN : PCUT_END, 'F');
    case 'X':
        return take_complete(in, event);
    case 'C':
        in->packet.role = PCUT_VALUE;
        in->packet.key = pcut_hash_values(
            pcut_hash_text(pcut_key(in, in->heard->sequence->thread.pid), event->name),
            event->legacy, PCUT_LIST(LEGACY_ID, LEGACY_LOCAL_ID, LEGACY_GLOBAL_ID, LEGACY_PID));
        return TC_OK;
    case 'M': /* names and labels */
    case 'P': /* chunks of a profile, which each build on all before */
        in->has_time = false;
        return TC_OK;
    default:
        return place_on_stack(in, event, PCUT_PLAIN, 0);
    }
}

static tc_status take_meaning(pcut_intake *in, const track_event *event)
{
    if (event->type == TYPE_COUNTER || event->type == TYPE_STATE) {
        in->packet.role = PCUT_VALUE;
        in->packet.key = counter_key(in, event->track);
        const bool is_double = event->value.tag == PB_WORD(EVENT_DOUBLE_COUNTER_VALUE);
        return event->value.tag ? count_value(in, event, event->track, &event->value, is_double,
                                              &(pcut_delta){0})
                                : TC_OK;
    }
    if (event->phase)
        return take_phase(in, event);
    const pcut_role role = event->type == TYPE_SLICE_BEGIN ? PCUT_BEGIN
                           : event->type == TYPE_SLICE_END ? PCUT_END
                                                           : PCUT_PLAIN;
    return place_on_stack(in, event, role, 0);
}

static tc_status add_event(pcut_intake *in, const track_event *event)
{
    /* For a standing part, a track would say that it may be left out. */
    in->packet.track = in->has_time ? event->track : 0;
    TC_TRY(pcut_take_packet(in));
    return in->has_time || !event->track ? TC_OK
                                         : pcut_add_track(&in->trace->needed_tracks, event->track);
}

static tc_status add_implied(pcut_intake *in, const rare_fields *rare)
{
    if (in->packet.flags & PCUT_IS_COMPLETE) {
        pcut_part end = {.time = tc_time_after(in->packet.time, (int64_t)in->packet.duration),
                         .role = PCUT_END,
                         .flags = PCUT_IS_IMPLIED,
                         .key = in->packet.key,
                         .name = in->packet.name};
        TC_TRY(pcut_add_timed(in->trace, &end));
    }
    TC_TRY(imply_counters(in, &rare->extras[0], false));
    return imply_counters(in, &rare->extras[1], true);
}

static TC_COLD tc_status take_rare_event(pcut_intake *in, track_event *event)
{
    rare_fields rare = {0};
    for (pcut_walk walk = {.rest = event->fields}; pcut_step(&walk);)
        take_rare_field(in, event, &rare, walk.field);
    for (size_t i = 0; i < TC_COUNT_OF(rare.old_deltas); i++) {
        const pb_field *delta = &rare.old_deltas[i];
        if (delta->tag)
            TC_TRY(take_old_delta(in, pcut_number(delta), *delta, event->fields));
    }
    if (!event->name.data && event->legacy.data)
        take_interned_name(in, event, pcut_get(event->legacy, PB_NUMBER(LEGACY_NAME_IID)).value);
    TC_TRY(take_meaning(in, event));
    TC_TRY(count_extras(in, event, &rare.extras[0], false));
    TC_TRY(count_extras(in, event, &rare.extras[1], true));
    TC_TRY(add_event(in, event));
    return in->has_time ? add_implied(in, &rare) : TC_OK;
}

/* Those that the reader would make of a plain event. An instant with flows becomes a slice. */
TC_INLINE uint64_t count_records(const track_event *event)
{
    if (event->type == TYPE_COUNTER)
        return event->value.tag != 0;
    if (event->type < TYPE_SLICE_BEGIN || event->type > TYPE_INSTANT)
        return 0;
    return 1 + event->flow_count + (event->type == TYPE_INSTANT && event->flow_count > 0);
}

tc_status pcut_take_track_event(pcut_intake *in)
{
    pftrace_heard *heard = in->heard;
    track_event event = {
        .fields = heard->packet->event, .track = heard->sequence->defaults.track, .is_plain = true};
    bool is_broken = false;
    bool is_usual = true;
    pb_cursor cursor = pb_cursor_on(event.fields, &is_broken);
    for (pb_field field; pb_next(&cursor, &field);)
        is_usual &= take_usual_field(in, &event, field);
    if (TC_UNLIKELY(is_broken))
        return TC_OK;
    if (TC_UNLIKELY(!is_usual)) {
        track_event copy = event; /* so that the usual event can stay in registers */
        return take_rare_event(in, &copy);
    }
    if (event.is_plain && in->has_time && pcut_may_vouch(in, in->packet.time) &&
        pftrace_is_track_fixed(heard->tracks, event.track))
        heard->vouched_count = count_records(&event);
    TC_TRY(take_meaning(in, &event));
    return add_event(in, &event);
}

/* Each sample becomes a packet of its own, since its time adds to those of the sequence's events.
 */
tc_status pcut_take_streaming_profile(pcut_intake *in, tc_bytes profile)
{
    const pb_field priority = pcut_get(profile, PB_NUMBER(STREAMING_PRIORITY));
    bool is_broken = false;
    pb_cursor stacks = pb_cursor_on(profile, &is_broken);
    pb_cursor times = stacks;
    pb_field stack;
    pb_field time;
    while (pb_next_tagged(&stacks, PB_NUMBER(STREAMING_CALLSTACK), &stack) &&
           pb_next_tagged(&times, PB_NUMBER(STREAMING_TIME_DELTA_US), &time)) {
        pcut_part part;
        TC_TRY(pcut_start(&in->built, 0));
        uint8_t *content = pb_open(start_stand_in(in, &part), PACKET_STREAMING_PROFILE);
        uint8_t *to = pb_put_uint(content, STREAMING_CALLSTACK, stack.value);
        time.data = to = pb_put_uint(to, STREAMING_TIME_DELTA_US, time.value);
        TC_TRY(take_old_delta(in, EVENT_TIME_DELTA_US, time, (tc_bytes){content, 0}));
        to = priority.tag ? pb_put_uint(to, STREAMING_PRIORITY, priority.value) : to;
        part.time = in->packet.time;
        part.deltas = tc_buffer_bytes(&in->deltas);
        part.bytes = pcut_finish(&in->built, pb_close(content, to));
        TC_TRY(pcut_add_timed(in->trace, &part));
    }
    return TC_OK;
}
