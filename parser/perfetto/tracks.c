#include "parser/perfetto/tracks.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/number.h"

#include <stdlib.h>

enum {
    MAX_ANCESTORS = 100,  /* as in Perfetto */
    GENERATION = 1 << 15, /* at least so many tracks are added between two sweeps */
};

#define GLOBAL_ID TC_MADE_UP_ID(1)

typedef struct first_thread {
    tc_key pid; /* TC_NO_PID for the first of all */
    tc_thread thread;
} first_thread;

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
} descriptor;

pftrace_tracks pftrace_tracks_new(pftrace_sink *sink)
{
    return (pftrace_tracks){.sink = sink,
                            .owners = pftrace_owners_new(sink),
                            .table = TC_TABLE_OF(pftrace_track),
                            .first_threads = TC_TABLE_OF(first_thread),
                            .tree = TC_TABLE_OF(pftrace_node),
                            .made_up_count = 1,
                            .sweep_at = GENERATION};
}

void pftrace_tracks_free(pftrace_tracks *tracks)
{
    for (size_t i = 0; i < tracks->table.count; i++) {
        pftrace_track *track = tc_table_at(&tracks->table, i);
        free(tc_string_memory(track->name));
        free(tc_string_memory(track->counter ? track->counter->unit : NULL));
        free(track->counter);
    }
    for (size_t i = 0; i < tracks->tree.count; i++)
        free(tc_string_memory(((pftrace_node *)tc_table_at(&tracks->tree, i))->path));
    tc_table_free(&tracks->tree);
    pftrace_owners_free(&tracks->owners);
    tc_table_free(&tracks->table);
    tc_table_free(&tracks->first_threads);
}

/* Producers make a track for each async span, so those whose spans ended long ago must go. */
static tc_status forget_idle_tracks(pftrace_tracks *tracks)
{
    for (size_t i = tracks->table.count; i-- > 0;) {
        pftrace_track *track = tc_table_at(&tracks->table, i);
        if (track->kind != PFTRACE_PLAIN_TRACK || track->role != PFTRACE_ASYNC ||
            track->is_parent || track->counter || track->open_spans != 0 ||
            track->generation == tracks->generation)
            continue;
        TC_TRY(pftrace_release(tracks->sink, &track->name));
        tc_table_remove(&tracks->table, track);
    }
    const size_t count = tracks->table.count;
    tracks->sweep_at = count + (count / 2 > GENERATION ? count / 2 : GENERATION);
    tracks->generation++;
    return TC_OK;
}

static tc_status get_track(pftrace_tracks *tracks, uint64_t uuid, pftrace_track **track)
{
    *track = tc_table_find(&tracks->table, tc_word_key(uuid));
    if (*track)
        return TC_OK;
    if (tracks->table.count >= tracks->sweep_at)
        TC_TRY(forget_idle_tracks(tracks));
    if (tracks->table.count == TC_MAX_TRACKS)
        return pftrace_fail_limit(tracks->sink, TC_MAX_TRACKS, "tracks");
    *track = tc_table_add(&tracks->table, tc_word_key(uuid));
    if (!*track)
        return TC_ERR_MEMORY;
    (*track)->name = &tc_empty_string;
    return TC_OK;
}

static tc_status note_first_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread thread)
{
    if (tc_table_find(&tracks->first_threads, tc_word_key(pid)))
        return TC_OK;
    if (tracks->first_threads.count > TC_MAX_THREADS)
        return pftrace_fail_limit(tracks->sink, TC_MAX_THREADS, "processes");
    first_thread *first = tc_table_add(&tracks->first_threads, tc_word_key(pid));
    if (!first)
        return TC_ERR_MEMORY;
    first->thread = thread;
    return TC_OK;
}

/* Its one thread only gives the events a tid, so that stands in too. */
static tc_status add_stand_in_process(pftrace_sink *sink, tc_thread thread, const tc_string *name,
                                      uint32_t track)
{
    TC_TRY(pftrace_add_stand_in(sink, TC_OBJECT_PROCESS, thread, name, track));
    return pftrace_add_stand_in(sink, TC_OBJECT_THREAD, thread, &tc_empty_string, TC_PLAIN_TRACK);
}

static tc_status get_global_thread(pftrace_tracks *tracks, tc_thread *thread)
{
    static const tc_string name = TC_STRING("Global tracks");
    *thread = (tc_thread){GLOBAL_ID, GLOBAL_ID};
    if (tracks->has_global_process)
        return TC_OK;
    tracks->has_global_process = true;
    return add_stand_in_process(tracks->sink, *thread, &name, TC_PLAIN_TRACK);
}

tc_status pftrace_any_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread *thread)
{
    const first_thread *first = tc_table_find(&tracks->first_threads, tc_word_key(pid));
    *thread = first ? first->thread : (tc_thread){pid, pid};
    return first || pid != TC_NO_PID ? TC_OK : get_global_thread(tracks, thread);
}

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
    TC_TRY(pftrace_identify_process(&tracks->owners, d->uuid, &d->thread.pid));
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
    TC_TRY(pftrace_identify_thread(&tracks->owners, d->uuid, may_be_process ? d->parent : 0,
                                   &d->thread));
    sequence->thread = d->thread;
    sequence->has_thread = true;
    TC_TRY(note_first_thread(tracks, TC_NO_PID, d->thread));
    TC_TRY(note_first_thread(tracks, d->thread.pid, d->thread));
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
    bool has_unread_fields = false;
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
            has_unread_fields = true;
        }
    }
    d.place.is_counter = d.kind == PFTRACE_COUNTER_TRACK;
    if (merging != MERGES_BY_KEY)
        d.merge_key = merging == MERGES_NEVER ? d.uuid : 0;
    if (has_unread_fields && !sink->is_broken)
        pftrace_found(sink, TC_FOUND_SKIPPED_FIELD);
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

tc_status pftrace_read_track_descriptor(pftrace_tracks *tracks, pftrace_sequence *sequence,
                                        tc_bytes message)
{
    pftrace_sink *sink = tracks->sink;
    descriptor d = parse_descriptor(sink, message);
    if (d.kind == PFTRACE_THREAD_TRACK)
        TC_TRY(read_thread(tracks, sequence, &d));
    else if (d.kind == PFTRACE_PROCESS_TRACK)
        TC_TRY(read_process(tracks, &d));
    if (sink->is_broken)
        return TC_OK;
    pftrace_track *track = tc_table_find(&tracks->table, tc_word_key(d.parent));
    if (track)
        track->is_parent = true;
    TC_TRY(get_track(tracks, d.uuid, &track));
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

/* A track and its ancestors, innermost first, short of the thread or process that owns them. */
typedef struct lineage {
    const pftrace_track *owner; /* or NULL */
    const pftrace_track *tracks[MAX_ANCESTORS];
    size_t count;
} lineage;

/* False if a parent is missing, or they form a loop. The track then counts as having none. */
static bool trace_lineage(pftrace_tracks *tracks, const pftrace_track *track, lineage *line)
{
    line->owner = NULL;
    for (line->count = 0; track && line->count < MAX_ANCESTORS;) {
        if (track->kind == PFTRACE_THREAD_TRACK || track->kind == PFTRACE_PROCESS_TRACK) {
            line->owner = track;
            return true;
        }
        line->tracks[line->count++] = track;
        if (track->parent == 0)
            return true;
        track = tc_table_find(&tracks->table, tc_word_key(track->parent));
    }
    line->count = 1;
    return false;
}

static pftrace_node *node_of(const pftrace_tracks *tracks, uint32_t number)
{
    return tc_table_at(&tracks->tree, number - TC_PLAIN_TRACK - 1);
}

static const tc_string *name_of(const pftrace_track *track)
{
    static const tc_string names[] = {
        TC_STRING("counter"), [COUNTS_THREAD_TIME] = TC_STRING("thread_time"),
        [COUNTS_INSTRUCTIONS] = TC_STRING("thread_instruction_count")};
    if (track->name->size > 0 || !track->counter)
        return track->name;
    return &names[track->counter->type < TC_COUNT_OF(names) ? track->counter->type : 0];
}

const tc_string *pftrace_path(const pftrace_tracks *tracks, const pftrace_track *track)
{
    return track->number > TC_PLAIN_TRACK ? node_of(tracks, track->number)->path : name_of(track);
}

static tc_status make_path(pftrace_tracks *tracks, const tc_record *described,
                           const tc_string *unit, const tc_string **path)
{
    pftrace_sink *sink = tracks->sink;
    const uint32_t parent = described->as.track.parent;
    sink->text.size = 0;
    if (parent)
        TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(node_of(tracks, parent)->path)));
    if (sink->text.size > 0 && described->name->size > 0)
        TC_TRY(pftrace_put(sink, " / "));
    TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(described->name)));
    if (unit) {
        TC_TRY(pftrace_put(sink, " ("));
        TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(unit)));
        TC_TRY(pftrace_put(sink, ")"));
    }
    return pftrace_keep(sink, pftrace_text(sink), true, path);
}

static tc_status describe(pftrace_tracks *tracks, tc_record *described, const tc_string *unit)
{
    static const tc_string unit_key = TC_STRING("unit");
    static const tc_string path_key = TC_STRING("track");
    const tc_string **path = &node_of(tracks, described->track)->path;
    TC_TRY(make_path(tracks, described, unit, path));
    const tc_arg arg = {unit ? &unit_key : &path_key, .value.string = unit ? unit : *path,
                        .type = TC_ARG_STRING};
    described->offset = pftrace_take_offset(tracks->sink);
    TC_TRY(
        pftrace_set_args(tracks->sink, described, &arg, unit || !described->as.track.is_counter));
    return tc_batch_add(tracks->sink->batch, described);
}

/* Turns the record of a track's parent into its own. Its number is TC_PLAIN_TRACK past the limit.
 */
static tc_status descend(pftrace_tracks *tracks, const pftrace_track *track, const tc_string *name,
                         tc_record *described)
{
    const uint32_t parent = described->track;
    const uint64_t owner =
        tc_hash_word(tc_hash_word(1, described->thread.pid), described->thread.tid);
    /* Perfetto never merges counters. */
    const uint64_t merge_key = track->place.is_counter ? track->uuid.first : track->merge_key;
    const tc_key key = {tc_hash_word(tc_hash_word(owner, parent), merge_key), tc_name_key(name)};
    const pftrace_node *node = tc_table_find(&tracks->tree, key);
    const bool is_new = !node;
    if (is_new && tracks->tree.count == TC_MAX_TREE_TRACKS) {
        pftrace_found(tracks->sink, TC_FOUND_FLATTENED_TRACK);
        described->track = TC_PLAIN_TRACK;
        return TC_OK;
    }
    node = is_new ? tc_table_add(&tracks->tree, key) : node;
    if (!node)
        return TC_ERR_MEMORY;
    described->track = (uint32_t)tc_table_index_of(&tracks->tree, node) + TC_PLAIN_TRACK + 1;
    described->name = name;
    described->as.track = track->place;
    described->as.track.parent = parent;
    return is_new ? describe(tracks, described, track->counter ? track->counter->unit : NULL)
                  : TC_OK;
}

/* Whether it says no more than the process and names of its events do. traceconv names the rows of
 * plain spans itself, and gives every other track a merge key. */
static bool is_plain(const pftrace_track *track, const lineage *line, bool is_own)
{
    if (track->is_global || (track->kind != PFTRACE_PLAIN_TRACK && !track->place.is_counter))
        return true;
    if (line->count > 1 || track->is_parent || track->place.has_order ||
        (line->owner && line->owner->kind == PFTRACE_THREAD_TRACK))
        return false;
    if (track->counter)
        return line->owner && !track->counter->unit;
    return track->name->size == 0 || (is_own && line->owner && track->merge_key == 0);
}

tc_status pftrace_number_track(pftrace_tracks *tracks, pftrace_track *track,
                               const tc_string *event_name, bool is_own)
{
    lineage line;
    (void)trace_lineage(tracks, track, &line);
    track->number = TC_PLAIN_TRACK;
    if (is_plain(track, &line, is_own))
        return TC_OK;
    tc_record described = tc_record_of(TC_TRACK);
    described.thread.pid = line.owner ? line.owner->thread.pid : TC_NO_PID;
    if (line.owner && line.owner->kind == PFTRACE_THREAD_TRACK)
        described.thread.tid = line.owner->thread.tid;
    for (size_t i = line.count; i-- > 0 && described.track != TC_PLAIN_TRACK;) {
        const tc_string *name = name_of(line.tracks[i]);
        TC_TRY(descend(tracks, line.tracks[i], name->size == 0 && i == 0 ? event_name : name,
                       &described));
    }
    track->number = described.track;
    track->is_nested = line.count > 1;
    return TC_OK;
}

tc_status pftrace_house_track(pftrace_tracks *tracks, pftrace_track *track)
{
    if (track->number == TC_PLAIN_TRACK || !track->is_nested || track->thread.pid != GLOBAL_ID)
        return TC_OK;
    pftrace_node *node = node_of(tracks, track->number);
    const bool is_new = node->stand_in_pid == 0;
    if (is_new)
        node->stand_in_pid = TC_MADE_UP_ID(++tracks->made_up_count);
    track->thread = (tc_thread){node->stand_in_pid, node->stand_in_pid};
    return is_new ? add_stand_in_process(tracks->sink, track->thread, node->path, track->number)
                  : TC_OK;
}

static tc_status put_number(pftrace_sink *sink, const char *label, uint64_t number)
{
    TC_TRY(pftrace_put(sink, label));
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
    tc_buffer_end_at(&sink->text, tc_put_uint(tc_buffer_end(&sink->text), number));
    return TC_OK;
}

static tc_status put_name_or_number(pftrace_sink *sink, const tc_string *name, const char *label,
                                    uint64_t number)
{
    return name->size > 0 ? pftrace_put_bytes(sink, tc_string_bytes(name))
                          : put_number(sink, label, number);
}

static tc_status make_up_thread(pftrace_tracks *tracks, pftrace_track *track, uint64_t pid,
                                const tc_string *name)
{
    track->role = PFTRACE_ON_THREAD;
    track->thread = (tc_thread){pid, TC_MADE_UP_ID(++tracks->made_up_count)};
    return pftrace_add_stand_in(tracks->sink, TC_OBJECT_THREAD, track->thread, name, track->number);
}

/* Named "<thread> (<path>)", like the extra rows of overlapping slices. */
static tc_status settle_under_thread(pftrace_tracks *tracks, pftrace_track *track,
                                     const pftrace_track *owner)
{
    pftrace_sink *sink = tracks->sink;
    const tc_string *name;
    TC_TRY(pftrace_number_track(tracks, track, &tc_empty_string, false));
    sink->text.size = 0;
    TC_TRY(put_name_or_number(sink, owner->name, "tid ", owner->thread.tid));
    TC_TRY(pftrace_put(sink, " ("));
    TC_TRY(put_name_or_number(sink, pftrace_path(tracks, track), "track ", track->uuid.first));
    TC_TRY(pftrace_put(sink, ")"));
    TC_TRY(pftrace_name(sink, pftrace_text(sink), &name));
    return make_up_thread(tracks, track, owner->thread.pid, name);
}

/* As a thread, it keeps its slices whatever it is, and a late descriptor can still name it. */
static tc_status settle_undescribed(pftrace_tracks *tracks, pftrace_track *track, bool for_counter)
{
    const tc_string *name;
    TC_TRY(pftrace_placeholder(tracks->sink, "track", track->uuid.first, &name));
    TC_TRY(pftrace_keep(tracks->sink, tc_string_bytes(name), true, &track->name));
    TC_TRY(get_global_thread(tracks, &track->thread));
    track->role = PFTRACE_ASYNC;
    return for_counter ? TC_OK : make_up_thread(tracks, track, GLOBAL_ID, name);
}

tc_status pftrace_settle_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                               pftrace_track **track)
{
    TC_TRY(get_track(tracks, uuid, track));
    pftrace_track *settled = *track;
    const bool is_undescribed = settled->kind == PFTRACE_UNDESCRIBED && uuid != 0;
    if ((use & PFTRACE_MAY_WAIT) && (is_undescribed || settled->role == PFTRACE_WAITING)) {
        settled->role = PFTRACE_WAITING;
        return TC_OK;
    }
    if (is_undescribed)
        return settle_undescribed(tracks, settled, use & PFTRACE_FOR_COUNTER);
    lineage line;
    if (!trace_lineage(tracks, settled, &line))
        pftrace_found(tracks->sink, TC_FOUND_UNRESOLVED);
    const pftrace_track *owner = line.owner;
    settled->role = settled->kind == PFTRACE_THREAD_TRACK ? PFTRACE_ON_THREAD : PFTRACE_ASYNC;
    if (!owner) {
        settled->is_global =
            uuid == 0 || tc_string_equals(settled->name, PERFETTO_GLOBAL_TRACK_NAME);
        return settled->is_global ? pftrace_any_thread(tracks, TC_NO_PID, &settled->thread)
                                  : get_global_thread(tracks, &settled->thread);
    }
    if (owner->kind == PFTRACE_PROCESS_TRACK)
        return pftrace_any_thread(tracks, owner->thread.pid, &settled->thread);
    settled->thread = owner->thread;
    return settled->kind == PFTRACE_PLAIN_TRACK ? settle_under_thread(tracks, settled, owner)
                                                : TC_OK;
}
