#include "parser/perfetto/descriptors.h"

#include "parser/perfetto/skipped.h"

#include <stdlib.h>

typedef struct descriptor {
    uint64_t uuid;
    uint64_t parent;
    pftrace_track_kind kind;
    tc_bytes name;
    tc_bytes details; /* the message of its process, thread or counter */
    tc_thread thread;
    tc_track place;
    uint64_t merge_key;
    uint64_t labels_hash;
    bool is_own; /* traceconv wrote it */
} descriptor;

static tc_status add_metadata(pftrace_sink *sink, tc_thread thread, const tc_string *name,
                              tc_arg value)
{
    tc_record *record = pftrace_add(sink, TC_METADATA, 0, thread);
    if (!record)
        return TC_ERR_MEMORY;
    record->name = name;
    return pftrace_set_args(sink, record, &value, 1);
}

/* Adds the rank, and the labels that are in sink->text, as JSON's metadata has them. */
static tc_status add_order_and_labels(pftrace_sink *sink, uint8_t type, const descriptor *d)
{
    static const tc_string orders[] = {[TC_OBJECT_PROCESS] = TC_STRING("process_sort_index"),
                                       [TC_OBJECT_THREAD] = TC_STRING("thread_sort_index")};
    static const tc_string order_key = TC_STRING("sort_index");
    static const tc_string labels = TC_STRING("process_labels");
    static const tc_string labels_key = TC_STRING("labels");
    if (d->place.has_order)
        TC_TRY(add_metadata(sink, d->thread, &orders[type],
                            (tc_arg){&order_key, .value.i = d->place.order, .type = TC_ARG_INT64}));
    if (sink->text.size == 0)
        return TC_OK;
    tc_arg text = {.name = &labels_key, .type = TC_ARG_STRING};
    TC_TRY(pftrace_name(sink, pftrace_text(sink), &text.value.string));
    return add_metadata(sink, d->thread, &labels, text);
}

static tc_status announce(pftrace_tracks *tracks, uint8_t type, descriptor *d)
{
    pftrace_sink *sink = tracks->sink;
    const tc_string *name;
    TC_TRY(pftrace_name(sink, d->name, &name));
    TC_TRY(pftrace_add_object(sink, type, d->thread, name));
    /* Producers repeat their descriptors whenever they clear their state. */
    const pftrace_track *known = tc_table_find(&tracks->table, tc_word_key(d->uuid));
    d->labels_hash = tc_hash_bytes(sink->text.data, sink->text.size);
    const bool is_repeated = known && known->labels_hash == d->labels_hash &&
                             known->place.has_order == d->place.has_order &&
                             known->place.order == d->place.order;
    return is_repeated ? TC_OK : add_order_and_labels(sink, type, d);
}

static void take_sort_index(descriptor *d, const pb_field *index)
{
    d->place.order = d->place.has_order ? d->place.order : (int32_t)index->value;
    d->place.has_order = true;
}

/* traceconv never describes two threads or processes with the same ids, so there a second uuid is
 * damage. */
static uint64_t identity_of(const descriptor *d)
{
    return d->is_own ? UINT64_MAX : d->uuid;
}

static tc_status put_label(pftrace_sink *sink, tc_bytes label)
{
    if (sink->text.size > 0)
        TC_TRY(pftrace_put(sink, ","));
    return pftrace_put_bytes(sink, label);
}

static tc_status read_process(pftrace_tracks *tracks, descriptor *d)
{
    tc_bytes command = {0};
    tc_bytes name = {0};
    tracks->sink->text.size = 0;
    pb_cursor cursor = pftrace_open(tracks->sink, d->details);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(PROCESS_PID))
            d->thread.pid = pb_int32(&field);
        else if (field.tag == PB_BYTES(PROCESS_NAME))
            name = pb_content(&field);
        else if (field.tag == PB_BYTES(PROCESS_COMMAND) && !command.data)
            command = pb_content(&field);
        else if (field.tag == PB_NUMBER(PROCESS_SORT_INDEX))
            take_sort_index(d, &field);
        else if (field.tag == PB_BYTES(PROCESS_LABEL))
            TC_TRY(put_label(tracks->sink, pb_content(&field)));
    }
    if (name.size > 0 || command.size > 0)
        d->name = name.size > 0 ? name : command;
    if (tracks->sink->is_broken)
        return TC_OK;
    TC_TRY(pftrace_identify_process(&tracks->owners, identity_of(d), &d->thread.pid));
    return announce(tracks, TC_OBJECT_PROCESS, d);
}

static tc_status read_thread(pftrace_tracks *tracks, pftrace_sequence *sequence, descriptor *d)
{
    tracks->sink->text.size = 0;
    pb_cursor cursor = pftrace_open(tracks->sink, d->details);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(THREAD_PID))
            d->thread.pid = pb_int32(&field);
        else if (field.tag == PB_NUMBER(THREAD_TID))
            d->thread.tid = field.value;
        else if (field.tag == PB_BYTES(THREAD_NAME))
            d->name = pb_content(&field);
        else if (field.tag == PB_NUMBER(THREAD_SORT_INDEX))
            take_sort_index(d, &field);
        else if (field.tag == PB_NUMBER(THREAD_TIME_US))
            sequence->time_us = field.value;
        else if (field.tag == PB_NUMBER(THREAD_CPU_TIME_US))
            sequence->cpu_time_us = field.value;
    }
    if (tracks->sink->is_broken)
        return TC_OK;
    const pftrace_track *parent = tc_table_find(&tracks->table, tc_word_key(d->parent));
    const bool may_be_process = !parent || parent->kind == PFTRACE_PROCESS_TRACK;
    TC_TRY(pftrace_identify_thread(&tracks->owners, identity_of(d), may_be_process ? d->parent : 0,
                                   &d->thread));
    sequence->thread = d->thread;
    sequence->has_thread = true;
    TC_TRY(pftrace_note_first_thread(tracks, TC_NO_PID, d->thread));
    TC_TRY(pftrace_note_first_thread(tracks, d->thread.pid, d->thread));
    return announce(tracks, TC_OBJECT_THREAD, d);
}

tc_status pftrace_read_process(pftrace_tracks *tracks, tc_bytes message)
{
    return read_process(tracks, &(descriptor){.details = message});
}

tc_status pftrace_read_thread(pftrace_tracks *tracks, pftrace_sequence *sequence, tc_bytes message)
{
    return read_thread(tracks, sequence, &(descriptor){.details = message});
}

static tc_status read_counter(pftrace_sink *sink, pftrace_track *track, tc_bytes message)
{
    static const tc_string units[] = PERFETTO_UNITS;
    if (!track->counter)
        track->counter = calloc(1, sizeof *track->counter);
    if (!track->counter)
        return TC_ERR_MEMORY;
    const pb_cursor cursor = pftrace_open(sink, message);
    track->counter->type = (uint8_t)pb_get(cursor, PB_NUMBER(COUNTER_TYPE)).value;
    track->counter->multiplier = (int64_t)pb_get(cursor, PB_NUMBER(COUNTER_MULTIPLIER)).value;
    track->counter->is_incremental = pb_get(cursor, PB_NUMBER(COUNTER_IS_INCREMENTAL)).value != 0;
    const uint64_t unit = pb_get(cursor, PB_NUMBER(COUNTER_UNIT)).value;
    const pb_field unit_name = pb_get(cursor, PB_BYTES(COUNTER_UNIT_NAME));
    const tc_bytes text = unit > 0 && unit < TC_COUNT_OF(units) ? tc_string_bytes(&units[unit])
                                                                : pb_content(&unit_name);
    return track->counter->unit || text.size == 0
               ? TC_OK
               : pftrace_keep(sink, text, true, &track->counter->unit);
}

static descriptor parse_descriptor(pftrace_sink *sink, tc_bytes message)
{
    descriptor d = {.kind = PFTRACE_PLAIN_TRACK};
    uint64_t merging = 0;
    pb_cursor cursor = pftrace_open(sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        switch (field.tag) {
        case PB_NUMBER(TRACK_UUID):
            d.uuid = pftrace_uuid(sink, field.value);
            break;
        case PB_NUMBER(TRACK_PARENT):
            d.parent = pftrace_uuid(sink, field.value);
            break;
        case PB_BYTES(TRACK_NAME):
        case PB_BYTES(TRACK_STATIC_NAME):
        case PB_BYTES(TRACK_ATRACE_NAME):
            d.name = pb_content(&field);
            break;
        case PB_BYTES(TRACK_THREAD):
            d.kind = PFTRACE_THREAD_TRACK;
            d.details = pb_content(&field);
            break;
        case PB_BYTES(TRACK_PROCESS):
        case PB_BYTES(TRACK_COUNTER):
            if (d.kind == PFTRACE_THREAD_TRACK)
                break;
            d.kind = field.tag == PB_BYTES(TRACK_PROCESS) ? PFTRACE_PROCESS_TRACK
                                                          : PFTRACE_COUNTER_TRACK;
            d.details = pb_content(&field);
            break;
        case PB_NUMBER(TRACK_RANK):
            d.place.order = (int32_t)field.value;
            d.place.has_order = true;
            break;
        case PB_NUMBER(TRACK_CHILD_ORDERING):
            d.place.child_ordering = field.value <= CHILDREN_BY_RANK ? (uint8_t)field.value : 0;
            break;
        case PB_NUMBER(TRACK_MERGING):
            merging = field.value;
            break;
        case PB_NUMBER(TRACK_MERGE_NUMBER):
            d.merge_key = tc_hash_word(1, field.value);
            break;
        case PB_BYTES(TRACK_MERGE_TEXT):
            d.merge_key = tc_hash_bytes(field.data, field.value);
            break;
        case PB_NUMBER(TRACK_PROCESS_ORDERING):
        case PB_NUMBER(TRACK_THREAD_ORDERING):
            break; /* ranks always count */
        default:
            pftrace_skip_field(sink, PFTRACE_IN_TRACK, field.tag >> 3);
        }
    }
    d.place.is_counter = d.kind == PFTRACE_COUNTER_TRACK;
    if (merging != MERGES_BY_KEY)
        d.merge_key = merging == MERGES_NEVER ? d.uuid : 0;
    return d;
}

/* A thread or process takes its latest name. Any other track keeps its first, as in Perfetto. */
static tc_status rename_track(pftrace_tracks *tracks, pftrace_track *track, const descriptor *d)
{
    const bool is_late = track->kind == PFTRACE_UNDESCRIBED && track->role > PFTRACE_WAITING;
    const bool is_named_anew = d->kind == PFTRACE_THREAD_TRACK && !track->counter;
    if (d->name.size == 0 || (track->name->size > 0 && !is_late && !is_named_anew))
        return TC_OK;
    TC_TRY(pftrace_release(tracks->sink, &track->name));
    TC_TRY(pftrace_keep(tracks->sink, d->name, true, &track->name));
    if (track->counter)
        track->counter->has_series = false;
    if (is_late && track->role == PFTRACE_ON_THREAD)
        return pftrace_add_object(tracks->sink, TC_OBJECT_THREAD, track->thread, track->name);
    return TC_OK;
}

/* A track that was described before traceconv's sequence began is not taken to be of that. */
static bool is_own(pftrace_tracks *tracks, const pftrace_sequence *sequence, uint64_t uuid)
{
    if (!tracks->sink->has_own_sequence || sequence->id.first != 0)
        return false;
    const pftrace_track *known = tc_table_find(&tracks->table, tc_word_key(uuid));
    return !known || known->kind == PFTRACE_UNDESCRIBED || known->own_hash != 0;
}

/* traceconv repeats its descriptors in case one is damaged. Sets *is_repeated if this one says
 * nothing new; otherwise it takes the place of the earlier one, for the events that follow. */
static tc_status compare_own(pftrace_tracks *tracks, const descriptor *d, tc_bytes message,
                             bool *is_repeated)
{
    uint64_t hash = tc_hash_bytes(message.data, message.size);
    pftrace_track *track = d->parent ? tc_table_find(&tracks->table, tc_word_key(d->parent)) : NULL;
    if (track)
        hash = tc_hash_word(hash, track->own_hash);
    TC_TRY(pftrace_get_track(tracks, d->uuid, &track));
    *is_repeated = track->own_hash == hash;
    track->own_hash = hash;
    track->generation = tracks->generation;
    if (*is_repeated || track->role == PFTRACE_WAITING)
        return TC_OK;
    TC_TRY(pftrace_release(tracks->sink, &track->name));
    track->name = &tc_empty_string;
    track->role = PFTRACE_UNUSED;
    track->number = 0;
    track->is_nested = false;
    if (track->counter)
        track->counter->has_series = false;
    return TC_OK;
}

tc_status pftrace_read_track_descriptor(pftrace_tracks *tracks, pftrace_sequence *sequence,
                                        tc_bytes message)
{
    pftrace_sink *sink = tracks->sink;
    descriptor d = parse_descriptor(sink, message);
    bool is_repeated = false;
    d.is_own = is_own(tracks, sequence, d.uuid);
    if (d.is_own && !sink->is_broken)
        TC_TRY(compare_own(tracks, &d, message, &is_repeated));
    if (is_repeated)
        return TC_OK;
    if (d.kind == PFTRACE_THREAD_TRACK)
        TC_TRY(read_thread(tracks, sequence, &d));
    else if (d.kind == PFTRACE_PROCESS_TRACK)
        TC_TRY(read_process(tracks, &d));
    if (sink->is_broken)
        return TC_OK;
    pftrace_track *track = tc_table_find(&tracks->table, tc_word_key(d.parent));
    if (track)
        track->is_parent = true;
    TC_TRY(pftrace_get_track(tracks, d.uuid, &track));
    TC_TRY(rename_track(tracks, track, &d));
    /* A counter has no slices that must stay together, so a late descriptor can still place it. */
    if (track->kind == PFTRACE_UNDESCRIBED && track->role == PFTRACE_ASYNC &&
        d.kind == PFTRACE_COUNTER_TRACK) {
        track->role = PFTRACE_UNUSED;
        track->number = 0;
    }
    if (track->role <= PFTRACE_WAITING)
        track->thread = d.thread;
    track->kind = (uint8_t)d.kind;
    track->parent = d.parent;
    track->place = d.place;
    track->merge_key = d.merge_key;
    track->labels_hash = d.labels_hash;
    track->generation = tracks->generation;
    return d.kind == PFTRACE_COUNTER_TRACK ? read_counter(sink, track, d.details) : TC_OK;
}
