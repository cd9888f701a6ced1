#include "writers/perfetto/tracks.h"

#include "core/limits.h"
#include "core/number.h"

#include <stdlib.h>

/* A track descriptor under way. */
typedef struct descriptor {
    uint64_t uuid;
    uint64_t parent;
    uint8_t *packet;
    uint8_t *content;
    uint8_t *to;
} descriptor;

/* A track that a TC_TRACK record gave. Its children lie under its first uuid. */
typedef struct node {
    perfetto_track first;
    bool is_first_taken; /* by events */
    tc_held described;
} node;

perfetto_tracks perfetto_tracks_new(perfetto_sequence *sequence)
{
    return (perfetto_tracks){.sequence = sequence,
                             .last_uuid = PERFETTO_DEFAULT_TRACK,
                             .processes = TC_TABLE_OF(perfetto_owner),
                             .threads = TC_TABLE_OF(perfetto_owner),
                             .tree = TC_TABLE_OF(node),
                             .lanes = TC_TABLE_OF(perfetto_track),
                             .counters = TC_TABLE_OF(perfetto_track)};
}

static void free_owners(tc_table *owners)
{
    for (size_t i = 0; i < owners->count; i++) {
        perfetto_owner *owner = tc_table_at(owners, i);
        if (owner->object)
            tc_held_free(owner->object);
        free(owner->object);
        free(tc_string_memory(owner->labels));
    }
    tc_table_free(owners);
}

void perfetto_tracks_free(perfetto_tracks *tracks)
{
    free_owners(&tracks->processes);
    free_owners(&tracks->threads);
    for (size_t i = 0; i < tracks->tree.count; i++)
        tc_held_free(&((node *)tc_table_at(&tracks->tree, i))->described);
    tc_table_free(&tracks->tree);
    tc_table_free(&tracks->lanes);
    tc_table_free(&tracks->counters);
    perfetto_repeats_free(&tracks->repeats);
}

void perfetto_avoid_small_uuids(perfetto_tracks *tracks)
{
    tracks->last_uuid |= UINT64_C(0x74) << 40;
    tracks->default_is_taken = true;
}

static tc_status open_descriptor(perfetto_tracks *tracks, uint64_t uuid, uint64_t parent,
                                 size_t text_size, descriptor *d)
{
    d->uuid = uuid;
    d->parent = parent;
    TC_TRY(perfetto_use_track(&tracks->repeats, tracks->sequence, parent));
    d->packet = perfetto_open_packet(tracks->sequence, TC_TEXT_GROWTH * text_size);
    if (!d->packet)
        return TC_ERR_MEMORY;
    d->content = pb_open(d->packet, PACKET_TRACK_DESCRIPTOR);
    d->to = pb_put_uint(d->content, TRACK_UUID, uuid);
    if (parent)
        d->to = pb_put_uint(d->to, TRACK_PARENT, parent);
    return TC_OK;
}

static tc_status close_descriptor(perfetto_tracks *tracks, const descriptor *d)
{
    const tc_buffer *output = tracks->sequence->output;
    const size_t start = output->size;
    perfetto_close_packet(tracks->sequence, d->packet, pb_close(d->content, d->to));
    TC_TRY(perfetto_keep_descriptor(&tracks->repeats, tracks->sequence, d->uuid,
                                    (tc_bytes){output->data + start, output->size - start}));
    perfetto_repeat_with(&tracks->repeats, d->uuid, d->parent);
    return TC_OK;
}

static uint8_t *put_numbered(uint8_t *to, unsigned field, const char *label, uint64_t number)
{
    uint8_t *text = pb_open(to, field);
    for (to = text; *label; label++)
        *to++ = (uint8_t)*label;
    return pb_close(text, tc_put_uint(to, number));
}

static tc_status describe_owner(perfetto_tracks *tracks, perfetto_owner *owner,
                                const tc_record *object)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    if (owner->track.uuid == 0) {
        owner->track.uuid =
            is_thread && !tracks->default_is_taken ? PERFETTO_DEFAULT_TRACK : ++tracks->last_uuid;
        tracks->default_is_taken |= is_thread;
    }
    bool *replaced = &tracks->sequence->replaced;
    descriptor d;
    TC_TRY(open_descriptor(tracks, owner->track.uuid, 0,
                           (size_t)object->name->size + (owner->labels ? owner->labels->size : 0),
                           &d));
    if (owner->has_order)
        d.to = pb_put_int(d.to, TRACK_RANK, owner->order);
    uint8_t *details = pb_open(d.to, is_thread ? TRACK_THREAD : TRACK_PROCESS);
    d.to = pb_put_uint(details, PROCESS_PID, object->thread.pid); /* or THREAD_PID, its equal */
    if (is_thread)
        d.to = pb_put_uint(d.to, THREAD_TID, object->thread.tid);
    if (object->name->size > 0)
        d.to = pb_put_text(d.to, is_thread ? THREAD_NAME : PROCESS_NAME, object->name, replaced);
    if (owner->labels)
        d.to = pb_put_text(d.to, PROCESS_LABEL, owner->labels, replaced);
    d.to = pb_close(details, d.to);
    const tc_arg *original =
        tc_find_integer_arg(object, is_thread ? "original_tid" : "original_pid");
    if (original)
        d.to = put_numbered(d.to, TRACK_DESCRIPTION, is_thread ? "original tid " : "original pid ",
                            original->value.u);
    return close_descriptor(tracks, &d);
}

static perfetto_owner *get_owner(perfetto_tracks *tracks, uint8_t type, tc_thread id)
{
    return type == TC_OBJECT_THREAD ? tc_table_get(&tracks->threads, tc_thread_key(id))
                                    : tc_table_get(&tracks->processes, tc_word_key(id.pid));
}

static tc_status owner_track(perfetto_tracks *tracks, uint8_t type, tc_thread id, uint64_t *uuid)
{
    perfetto_owner *owner = get_owner(tracks, type, id);
    if (!owner)
        return TC_ERR_MEMORY;
    if (owner->track.uuid == 0) {
        tc_record nameless = tc_record_of(TC_KERNEL_OBJECT);
        nameless.thread = id;
        nameless.as.object.type = type;
        TC_TRY(describe_owner(tracks, owner, owner->object ? &owner->object->record : &nameless));
    }
    *uuid = owner->track.uuid;
    return TC_OK;
}

tc_status perfetto_process_track(perfetto_tracks *tracks, uint64_t pid, uint64_t *uuid)
{
    return owner_track(tracks, TC_OBJECT_PROCESS, (tc_thread){pid, 0}, uuid);
}

void perfetto_join_threads_to_processes(perfetto_tracks *tracks)
{
    for (size_t i = 0; i < tracks->threads.count; i++) {
        const perfetto_owner *thread = tc_table_at(&tracks->threads, i);
        const perfetto_owner *process =
            tc_table_find(&tracks->processes, tc_word_key(thread->track.key.first));
        if (process && !thread->object)
            perfetto_repeat_with(&tracks->repeats, thread->track.uuid, process->track.uuid);
    }
}

tc_status perfetto_describe_object(perfetto_tracks *tracks, const tc_record *object)
{
    perfetto_owner *owner = get_owner(tracks, object->as.object.type, object->thread);
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    perfetto_owner *process =
        is_thread && !object->track ? get_owner(tracks, TC_OBJECT_PROCESS, object->thread) : owner;
    if (!owner || !process)
        return TC_ERR_MEMORY;
    process->has_threads |= process != owner;
    if (object->track && !owner->has_threads) {
        if (!owner->object && !(owner->object = calloc(1, sizeof *owner->object)))
            return TC_ERR_MEMORY;
        tc_held_free(owner->object);
        return tc_hold(owner->object, object);
    }
    if (process->object && process->track.uuid == 0)
        TC_TRY(describe_owner(tracks, process, &process->object->record));
    return describe_owner(tracks, owner, object);
}

static tc_status rank_owner(perfetto_tracks *tracks, perfetto_owner *owner, double index)
{
    index = index < INT32_MIN ? INT32_MIN : index;
    owner->order = index < INT32_MAX ? (int32_t)index : INT32_MAX;
    owner->has_order = true;
    if (tracks->ranks_owners)
        return TC_OK;
    tracks->ranks_owners = true;
    descriptor root;
    TC_TRY(open_descriptor(tracks, 0, 0, 0, &root));
    root.to = pb_put_uint(root.to, TRACK_PROCESS_ORDERING, OWNERS_BY_RANK);
    root.to = pb_put_uint(root.to, TRACK_THREAD_ORDERING, OWNERS_BY_RANK);
    return close_descriptor(tracks, &root);
}

static bool is_metadata(const tc_record *metadata, const char *name, const char *key)
{
    return metadata->arg_count == 1 && tc_string_equals(metadata->name, name) &&
           tc_string_equals(metadata->args->name, key);
}

tc_status perfetto_keep_metadata(perfetto_tracks *tracks, const tc_record *metadata)
{
    const tc_arg *value = metadata->args;
    const bool is_thread = is_metadata(metadata, "thread_sort_index", "sort_index");
    perfetto_owner *owner =
        get_owner(tracks, is_thread ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS, metadata->thread);
    if (!owner)
        return TC_ERR_MEMORY;
    if ((is_thread || is_metadata(metadata, "process_sort_index", "sort_index")) &&
        tc_is_counter_value(value))
        return rank_owner(tracks, owner,
                          value->type == TC_ARG_DOUBLE ? value->value.real
                                                       : (double)value->value.i);
    if (is_metadata(metadata, "process_labels", "labels") && value->type == TC_ARG_STRING) {
        free(tc_string_memory(owner->labels));
        owner->labels = tc_string_keep(value->value.string);
        return owner->labels ? TC_OK : TC_ERR_MEMORY;
    }
    tc_found(tracks->sequence->context, TC_FOUND_LOST_JSON_KEY, metadata->offset);
    return TC_OK;
}

static node *find_node(perfetto_tracks *tracks, uint32_t number)
{
    return number > TC_PLAIN_TRACK ? tc_table_find(&tracks->tree, tc_word_key(number)) : NULL;
}

tc_status perfetto_keep_track(perfetto_tracks *tracks, const tc_record *track)
{
    if (find_node(tracks, track->track))
        return TC_OK;
    const bool has_parent = find_node(tracks, track->as.track.parent) != NULL;
    node *added = tc_table_add(&tracks->tree, tc_word_key(track->track));
    if (!added)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(&added->described, track));
    if (!has_parent)
        added->described.record.as.track.parent = 0;
    return TC_OK;
}

const tc_record *perfetto_find_track(perfetto_tracks *tracks, const tc_record *event)
{
    const node *found = find_node(tracks, event->track);
    const bool fits =
        found && found->described.record.as.track.is_counter == (event->kind == TC_COUNTER);
    return fits ? &found->described.record : NULL;
}

static uint8_t *put_counter(uint8_t *to, const tc_arg *unit, bool *replaced)
{
    static const tc_string units[] = PERFETTO_UNITS;
    uint8_t *counter = pb_open(to, TRACK_COUNTER);
    if (!unit)
        return pb_close(counter, counter);
    for (unsigned i = 1; i < TC_COUNT_OF(units); i++) {
        if (tc_string_equals(unit->value.string, units[i].bytes))
            return pb_close(counter, pb_put_uint(counter, COUNTER_UNIT, i));
    }
    return pb_close(counter, pb_put_text(counter, COUNTER_UNIT_NAME, unit->value.string, replaced));
}

/* Its parent has been described. The merge key keeps it apart from namesakes of other numbers. */
static tc_status describe_node(perfetto_tracks *tracks, const tc_record *track, uint64_t *uuid)
{
    const tc_track *place = &track->as.track;
    bool *replaced = &tracks->sequence->replaced;
    uint64_t parent = 0;
    descriptor d;
    if (place->parent)
        parent = find_node(tracks, place->parent)->first.uuid;
    else if (track->thread.pid != TC_NO_PID)
        TC_TRY(owner_track(tracks, track->thread.tid ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS,
                           track->thread, &parent));
    *uuid = ++tracks->last_uuid;
    TC_TRY(open_descriptor(tracks, *uuid, parent, tc_text_size(track), &d));
    if (track->name->size > 0)
        d.to = pb_put_text(d.to, TRACK_NAME, track->name, replaced);
    if (place->has_order)
        d.to = pb_put_int(d.to, TRACK_RANK, place->order);
    if (place->child_ordering)
        d.to = pb_put_uint(d.to, TRACK_CHILD_ORDERING, place->child_ordering);
    if (place->is_counter)
        d.to = put_counter(d.to, tc_find_arg_of_type(track, TC_ARG_STRING), replaced);
    else if (track->name->size > 0)
        d.to = pb_put_uint(pb_put_uint(d.to, TRACK_MERGING, MERGES_BY_KEY), TRACK_MERGE_NUMBER,
                           track->track);
    return close_descriptor(tracks, &d);
}

/* Describes a track and its ancestors where that is yet to be done, outermost first. */
static tc_status first_uuid(perfetto_tracks *tracks, node *wanted, uint64_t *uuid)
{
    while (wanted->first.uuid == 0) {
        node *next = wanted;
        for (node *above = next; above && above->first.uuid == 0;
             above = find_node(tracks, above->described.record.as.track.parent))
            next = above;
        TC_TRY(describe_node(tracks, &next->described.record, &next->first.uuid));
    }
    *uuid = wanted->first.uuid;
    return TC_OK;
}

tc_status perfetto_add_uuid(perfetto_tracks *tracks, uint32_t number, uint64_t *uuid)
{
    node *wanted = find_node(tracks, number);
    if (wanted->is_first_taken)
        return describe_node(tracks, &wanted->described.record, uuid);
    wanted->is_first_taken = true;
    return first_uuid(tracks, wanted, uuid);
}

/* Sets *is_new if the track has yet to be described. */
static tc_status get_uuid(perfetto_tracks *tracks, tc_table *table, tc_key key, uint64_t *uuid,
                          bool *is_new)
{
    perfetto_track *track = tc_table_get(table, key);
    if (!track)
        return TC_ERR_MEMORY;
    *is_new = track->uuid == 0;
    if (*is_new)
        track->uuid = ++tracks->last_uuid;
    *uuid = track->uuid;
    return TC_OK;
}

tc_status perfetto_new_track(perfetto_tracks *tracks, uint64_t parent, const tc_string *group,
                             const tc_string *name, uint64_t *uuid)
{
    descriptor d;
    *uuid = ++tracks->last_uuid;
    TC_TRY(open_descriptor(tracks, *uuid, parent, (size_t)group->size + name->size, &d));
    uint8_t *text = pb_open(d.to, TRACK_NAME);
    d.to = tc_put_utf8(text, group, &tracks->sequence->replaced);
    if (group->size > 0)
        *d.to++ = ' ';
    d.to = pb_close(text, tc_put_utf8(d.to, name, &tracks->sequence->replaced));
    return close_descriptor(tracks, &d);
}

tc_status perfetto_global_track(perfetto_tracks *tracks, uint64_t *uuid)
{
    static const tc_string name = TC_STRING(PERFETTO_GLOBAL_TRACK_NAME);
    if (tracks->global_uuid == 0)
        TC_TRY(perfetto_new_track(tracks, 0, &tc_empty_string, &name, &tracks->global_uuid));
    *uuid = tracks->global_uuid;
    return TC_OK;
}

/* A thread that stands in for a track gives way to it. */
static tc_status thread_track(perfetto_tracks *tracks, tc_thread id, uint64_t *uuid)
{
    const perfetto_owner *thread = tc_table_find(&tracks->threads, tc_thread_key(id));
    const uint32_t number =
        thread && thread->track.uuid == 0 && thread->object ? thread->object->record.track : 0;
    if (number == TC_PLAIN_TRACK)
        TC_TRY(perfetto_process_track(tracks, id.pid, uuid));
    if (!find_node(tracks, number))
        return owner_track(tracks, TC_OBJECT_THREAD, id, uuid);
    TC_TRY(perfetto_add_uuid(tracks, number, uuid));
    get_owner(tracks, TC_OBJECT_THREAD, id)->track.uuid = *uuid;
    return TC_OK;
}

tc_status perfetto_new_thread_or_lane_track(perfetto_tracks *tracks, const tc_record *record,
                                            uint64_t *uuid)
{
    bool is_new = false;
    TC_TRY(thread_track(tracks, record->thread, uuid));
    if (record->lane == 0)
        return TC_OK;

    const uint64_t thread_uuid = *uuid;
    TC_TRY(get_uuid(tracks, &tracks->lanes, (tc_key){thread_uuid, record->lane}, uuid, &is_new));
    if (!is_new)
        return TC_OK;
    descriptor d;
    TC_TRY(open_descriptor(tracks, *uuid, thread_uuid, 0, &d));
    d.to = put_numbered(d.to, TRACK_NAME, "overlap ", record->lane);
    return close_descriptor(tracks, &d);
}

tc_status perfetto_cpu_time_track(perfetto_tracks *tracks, tc_thread thread, uint64_t *uuid)
{
    perfetto_owner *owner = get_owner(tracks, TC_OBJECT_THREAD, thread);
    if (owner->cpu_time_uuid == 0) {
        descriptor d;
        owner->cpu_time_uuid = ++tracks->last_uuid;
        TC_TRY(open_descriptor(tracks, owner->cpu_time_uuid, owner->track.uuid, 0, &d));
        uint8_t *counter = pb_open(d.to, TRACK_COUNTER);
        d.to = pb_close(counter, pb_put_uint(counter, COUNTER_TYPE, COUNTS_THREAD_TIME));
        TC_TRY(close_descriptor(tracks, &d));
    }
    *uuid = owner->cpu_time_uuid;
    return TC_OK;
}

/* "<name> <series>", and " #<id>" unless that is 0. */
static uint8_t *put_series_name(uint8_t *to, const tc_record *counter, const tc_arg *series,
                                bool *replaced)
{
    uint8_t *text = pb_open(to, TRACK_NAME);
    to = tc_put_utf8(text, counter->name, replaced);
    if (series->name->size > 0) {
        *to++ = ' ';
        to = tc_put_utf8(to, series->name, replaced);
    }
    if (counter->as.id != 0) {
        *to++ = ' ';
        *to++ = '#';
        to = tc_put_uint(to, counter->as.id);
    }
    return pb_close(text, to);
}

tc_status perfetto_counter_track(perfetto_tracks *tracks, const tc_record *counter,
                                 const tc_arg *series, uint64_t *uuid)
{
    bool is_new = false;
    if (perfetto_find_track(tracks, counter))
        return first_uuid(tracks, find_node(tracks, counter->track), uuid);
    TC_TRY(get_uuid(tracks, &tracks->counters, tc_series_key(counter, series), uuid, &is_new));
    if (!is_new)
        return TC_OK;
    if (tracks->counters.count > TC_MAX_TRACKS)
        return tc_fail_limit(tracks->sequence->context, counter->offset, TC_MAX_TRACKS,
                             "counter series");
    uint64_t process = 0;
    descriptor d;
    TC_TRY(perfetto_process_track(tracks, counter->thread.pid, &process));
    TC_TRY(open_descriptor(tracks, *uuid, process, (size_t)counter->name->size + series->name->size,
                           &d));
    d.to = put_series_name(d.to, counter, series, &tracks->sequence->replaced);
    d.to = pb_put_bytes(d.to, TRACK_COUNTER, "", 0);
    return close_descriptor(tracks, &d);
}
