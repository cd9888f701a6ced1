#include "passes/timeline/tracks.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

typedef struct description {
    tc_key key;
    tc_held_details details;
    uint64_t offset;
    tc_thread thread;
    union {
        tc_track track;
        struct {
            uint64_t id;
            uint32_t label_size;
        } object;
    } as;
} description;

typedef struct tid_owner {
    tc_key tid;
    uint64_t pid;
} tid_owner;

tc_tracks tc_tracks_new(tc_context *context)
{
    tc_tracks tracks = {.context = context, .pids_by_tid = TC_TABLE_OF(tid_owner)};
    for (size_t i = 0; i < TC_TRACK_CLASSES; i++)
        tracks.descriptions[i] = TC_TABLE_OF(description);
    return tracks;
}

void tc_tracks_free(tc_tracks *tracks)
{
    for (tc_table *table = tracks->descriptions; table < tracks->descriptions + TC_TRACK_CLASSES;
         table++) {
        for (size_t i = 0; i < table->count; i++)
            free(tc_details_memory(((description *)tc_table_at(table, i))->details));
        tc_table_free(table);
    }
    tc_table_free(&tracks->pids_by_tid);
}

tc_status tc_note_thread(tc_tracks *tracks, tc_thread thread, uint64_t offset)
{
    if (thread.pid == TC_NO_PID)
        return TC_OK;
    tid_owner *owner = tc_table_get(&tracks->pids_by_tid, tc_word_key(thread.tid));
    if (!owner)
        return TC_ERR_MEMORY;
    owner->pid = thread.pid;
    if (tracks->pids_by_tid.count > TC_MAX_THREADS)
        return tc_fail_limit(tracks->context, offset, TC_MAX_THREADS, "threads");
    return TC_OK;
}

static size_t text_size(const tc_record *record)
{
    size_t size = record->name->size;
    for (uint32_t i = 0; i < record->arg_count; i++)
        size += tc_arg_has_string(&record->args[i]) ? record->args[i].value.string->size : 0;
    return size;
}

static tc_status keep(description *entry, const tc_record *record)
{
    entry->offset = record->offset;
    entry->thread = record->thread;
    if (record->kind == TC_TRACK) {
        entry->as.track = record->as.track;
    } else {
        entry->as.object.id = record->as.object.id;
        entry->as.object.label_size = record->as.object.label_size;
    }
    free(tc_details_memory(entry->details));
    return tc_hold_details(&entry->details, record);
}

static tc_status describe(tc_tracks *tracks, tc_track_class which, tc_key key,
                          const tc_record *record)
{
    static const char *const plurals[TC_TRACK_CLASSES] = {"processes", "threads", "tracks"};
    tc_table *table = &tracks->descriptions[which];
    description *entry = tc_table_find(table, key);
    if (entry && record->name->size == 0)
        return TC_OK;
    if (!entry && table->count == TC_MAX_THREADS)
        return tc_fail_limit(tracks->context, record->offset, TC_MAX_THREADS, plurals[which]);
    if (!entry && !(entry = tc_table_add(table, key)))
        return TC_ERR_MEMORY;

    tc_record old;
    tc_restore_details(entry->details, &tracks->context->symbols, &old);
    tracks->held_size -= text_size(&old);
    TC_TRY(keep(entry, record));
    tracks->held_size += text_size(record);
    if (tracks->held_size > TC_MAX_STRING_BYTES)
        return tc_fail_limit(tracks->context, record->offset, TC_MAX_STRING_BYTES,
                             "bytes in thread and process names");
    return TC_OK;
}

tc_status tc_note_description(tc_tracks *tracks, const tc_record *record)
{
    if (record->kind == TC_TRACK)
        return describe(tracks, TC_DESCRIBED_TRACKS, tc_word_key(record->track), record);
    if (record->as.object.type == TC_OBJECT_PROCESS)
        return describe(tracks, TC_PROCESSES, tc_word_key(record->thread.pid), record);
    TC_TRY(tc_note_thread(tracks, record->thread, record->offset));
    return describe(tracks, TC_THREADS, tc_thread_key(record->thread), record);
}

const tc_record *tc_description_of(const tc_tracks *tracks, tc_track_class which, tc_key key,
                                   tc_record *room)
{
    const description *entry = tc_table_peek(&tracks->descriptions[which], key);
    if (!entry)
        return NULL;
    tc_record_init(room, which == TC_DESCRIBED_TRACKS ? TC_TRACK : TC_KERNEL_OBJECT);
    tc_restore_details(entry->details, &tracks->context->symbols, room);
    room->offset = entry->offset;
    room->thread = entry->thread;
    if (which == TC_DESCRIBED_TRACKS) {
        room->as.track = entry->as.track;
    } else {
        room->as.object.id = entry->as.object.id;
        room->as.object.type = which == TC_THREADS ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS;
        room->as.object.label_size = entry->as.object.label_size;
    }
    return room;
}

uint64_t tc_pid_of(const tc_tracks *tracks, uint64_t tid)
{
    const tid_owner *owner = tc_table_peek(&tracks->pids_by_tid, tc_word_key(tid));
    return owner ? owner->pid : TC_NO_PID;
}

const tc_record *tc_thread_object(const tc_tracks *tracks, tc_thread thread, tc_record *room)
{
    const tc_record *object = tc_description_of(tracks, TC_THREADS, tc_thread_key(thread), room);
    const tc_record *by_tid =
        object && object->name->size > 0
            ? NULL
            : tc_description_of(tracks, TC_THREADS, (tc_key){TC_NO_PID, thread.tid}, room);
    return by_tid ? by_tid : object;
}

const tc_string *tc_process_name(const tc_tracks *tracks, uint64_t pid)
{
    tc_record room;
    const tc_record *object = tc_description_of(tracks, TC_PROCESSES, tc_word_key(pid), &room);
    return object ? object->name : &tc_empty_string;
}

const tc_string *tc_thread_name(const tc_tracks *tracks, tc_thread thread)
{
    tc_record room;
    const tc_record *object = tc_thread_object(tracks, thread, &room);
    return object ? object->name : &tc_empty_string;
}
