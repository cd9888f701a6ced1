#include "writers/perfetto/tracks.h"

#include "core/limits.h"
#include "core/number.h"

/* A track descriptor under way. */
typedef struct descriptor {
    uint8_t *packet;
    uint8_t *content;
    uint8_t *to;
} descriptor;

perfetto_tracks perfetto_tracks_new(perfetto_sequence *sequence)
{
    return (perfetto_tracks){.sequence = sequence,
                             .last_uuid = PERFETTO_DEFAULT_TRACK,
                             .processes = TC_TABLE_OF(perfetto_track),
                             .threads = TC_TABLE_OF(perfetto_track),
                             .lanes = TC_TABLE_OF(perfetto_track),
                             .counters = TC_TABLE_OF(perfetto_track)};
}

void perfetto_tracks_free(perfetto_tracks *tracks)
{
    tc_table_free(&tracks->processes);
    tc_table_free(&tracks->threads);
    tc_table_free(&tracks->lanes);
    tc_table_free(&tracks->counters);
}

void perfetto_avoid_small_uuids(perfetto_tracks *tracks)
{
    tracks->last_uuid |= UINT64_C(0x74) << 40;
    tracks->default_is_taken = true;
}

static tc_status open_descriptor(perfetto_tracks *tracks, uint64_t uuid, uint64_t parent,
                                 size_t text_size, descriptor *d)
{
    d->packet = perfetto_open_packet(tracks->sequence, TC_TEXT_GROWTH * text_size);
    if (!d->packet)
        return TC_ERR_MEMORY;
    d->content = pb_open(d->packet, PACKET_TRACK_DESCRIPTOR);
    d->to = pb_put_uint(d->content, TRACK_UUID, uuid);
    if (parent)
        d->to = pb_put_uint(d->to, TRACK_PARENT, parent);
    return TC_OK;
}

static void close_descriptor(perfetto_tracks *tracks, const descriptor *d)
{
    perfetto_close_packet(tracks->sequence, d->packet, pb_close(d->content, d->to));
}

static uint8_t *put_numbered(uint8_t *to, unsigned field, const char *label, uint64_t number)
{
    uint8_t *text = pb_open(to, field);
    for (to = text; *label; label++)
        *to++ = (uint8_t)*label;
    return pb_close(text, tc_put_uint(to, number));
}

static tc_status describe_process(perfetto_tracks *tracks, uint64_t uuid, const tc_record *object)
{
    descriptor d;
    TC_TRY(open_descriptor(tracks, uuid, 0, object->name->size, &d));
    uint8_t *process = pb_open(d.to, TRACK_PROCESS);
    d.to = pb_put_uint(process, PROCESS_PID, object->thread.pid);
    if (object->name->size > 0)
        d.to = pb_put_text(d.to, PROCESS_NAME, object->name, &tracks->sequence->replaced);
    d.to = pb_close(process, d.to);
    const tc_arg *original = tc_find_integer_arg(object, "original_pid");
    if (original)
        d.to = put_numbered(d.to, TRACK_DESCRIPTION, "original pid ", original->value.u);
    close_descriptor(tracks, &d);
    return TC_OK;
}

static tc_status describe_thread(perfetto_tracks *tracks, uint64_t uuid, const tc_record *object)
{
    descriptor d;
    TC_TRY(open_descriptor(tracks, uuid, 0, object->name->size, &d));
    uint8_t *thread = pb_open(d.to, TRACK_THREAD);
    d.to = pb_put_uint(pb_put_uint(thread, THREAD_PID, object->thread.pid), THREAD_TID,
                       object->thread.tid);
    if (object->name->size > 0)
        d.to = pb_put_text(d.to, THREAD_NAME, object->name, &tracks->sequence->replaced);
    d.to = pb_close(thread, d.to);
    const tc_arg *original = tc_find_integer_arg(object, "original_tid");
    if (original)
        d.to = put_numbered(d.to, TRACK_DESCRIPTION, "original tid ", original->value.u);
    close_descriptor(tracks, &d);
    return TC_OK;
}

/* Sets *is_new if the track has yet to be described. */
static tc_status get_uuid(perfetto_tracks *tracks, tc_table *table, tc_key key, uint64_t *uuid,
                          bool *is_new)
{
    perfetto_track *track = tc_table_get(table, key);
    if (!track)
        return TC_ERR_MEMORY;
    *is_new = track->uuid == 0;
    if (*is_new && table == &tracks->threads && !tracks->default_is_taken) {
        track->uuid = PERFETTO_DEFAULT_TRACK;
        tracks->default_is_taken = true;
    } else if (*is_new) {
        track->uuid = ++tracks->last_uuid;
    }
    *uuid = track->uuid;
    return TC_OK;
}

tc_status perfetto_describe_object(perfetto_tracks *tracks, const tc_record *object)
{
    uint64_t uuid = 0;
    bool is_new = false;
    if (object->as.object.type == TC_OBJECT_PROCESS) {
        TC_TRY(
            get_uuid(tracks, &tracks->processes, tc_word_key(object->thread.pid), &uuid, &is_new));
        return describe_process(tracks, uuid, object);
    }
    TC_TRY(get_uuid(tracks, &tracks->threads, tc_thread_key(object->thread), &uuid, &is_new));
    return describe_thread(tracks, uuid, object);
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
    close_descriptor(tracks, &d);
    return TC_OK;
}

tc_status perfetto_global_track(perfetto_tracks *tracks, uint64_t *uuid)
{
    static const tc_string name = TC_STRING(PERFETTO_GLOBAL_TRACK_NAME);
    if (tracks->global_uuid == 0)
        TC_TRY(perfetto_new_track(tracks, 0, &tc_empty_string, &name, &tracks->global_uuid));
    *uuid = tracks->global_uuid;
    return TC_OK;
}

tc_status perfetto_process_track(perfetto_tracks *tracks, uint64_t pid, uint64_t *uuid)
{
    bool is_new = false;
    TC_TRY(get_uuid(tracks, &tracks->processes, tc_word_key(pid), uuid, &is_new));
    if (!is_new)
        return TC_OK;
    tc_record nameless = tc_record_of(TC_KERNEL_OBJECT);
    nameless.thread.pid = pid;
    return describe_process(tracks, *uuid, &nameless);
}

tc_status perfetto_new_thread_or_lane_track(perfetto_tracks *tracks, const tc_record *record,
                                            uint64_t *uuid)
{
    bool is_new = false;
    TC_TRY(get_uuid(tracks, &tracks->threads, tc_thread_key(record->thread), uuid, &is_new));
    if (is_new) {
        tc_record nameless = tc_record_of(TC_KERNEL_OBJECT);
        nameless.thread = record->thread;
        TC_TRY(describe_thread(tracks, *uuid, &nameless));
    }
    if (record->lane == 0)
        return TC_OK;

    const uint64_t thread_uuid = *uuid;
    TC_TRY(get_uuid(tracks, &tracks->lanes, (tc_key){thread_uuid, record->lane}, uuid, &is_new));
    if (!is_new)
        return TC_OK;
    descriptor d;
    TC_TRY(open_descriptor(tracks, *uuid, thread_uuid, 0, &d));
    d.to = put_numbered(d.to, TRACK_NAME, "overlap ", record->lane);
    close_descriptor(tracks, &d);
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
    close_descriptor(tracks, &d);
    return TC_OK;
}
