/* The registry of a trace's processes, threads and other tracks, which is the one table of their
 * names. Once nothing more is noted, any thread may ask it. */
#ifndef TC_PASSES_TIMELINE_TRACKS_H
#define TC_PASSES_TIMELINE_TRACKS_H

#include "core/context.h"
#include "core/table.h"

typedef enum tc_track_class {
    TC_PROCESSES,
    TC_THREADS,
    TC_DESCRIBED_TRACKS,
    TC_TRACK_CLASSES
} tc_track_class;

typedef struct tc_tracks {
    tc_context *context;
    tc_table descriptions[TC_TRACK_CLASSES];
    tc_table pids_by_tid;
    size_t held_size;
} tc_tracks;

tc_tracks tc_tracks_new(tc_context *context);
void tc_tracks_free(tc_tracks *tracks);

/* Takes a TC_TRACK record, or the object of a process or thread. The last that has a name counts.
 */
tc_status tc_note_description(tc_tracks *tracks, const tc_record *record);

/* Takes a thread that has events. */
tc_status tc_note_thread(tc_tracks *tracks, tc_thread thread, uint64_t offset);

/* The record that describes a pid, a thread or a track's number, made in `room`; or NULL. */
const tc_record *tc_description_of(const tc_tracks *tracks, tc_track_class which, tc_key key,
                                   tc_record *room);

/* Scheduling gives only tids. This is the process that has the thread, or TC_NO_PID. */
uint64_t tc_pid_of(const tc_tracks *tracks, uint64_t tid);

/* The object of a thread, or for lack of a name that of its tid alone; or NULL. */
const tc_record *tc_thread_object(const tc_tracks *tracks, tc_thread thread, tc_record *room);

/* Empty if there is none. */
const tc_string *tc_process_name(const tc_tracks *tracks, uint64_t pid);
const tc_string *tc_thread_name(const tc_tracks *tracks, tc_thread thread);

/* The id that the trace gave, or 0 where its reader made one up. */
TC_INLINE int64_t tc_stated_pid(tc_thread thread)
{
    const uint64_t pid = thread.pid;
    return pid == TC_NO_PID || pid == TC_STAND_IN_PID || tc_is_made_up(pid)
               ? 0
               : (int64_t)tc_shared_id(pid);
}

TC_INLINE int64_t tc_stated_tid(tc_thread thread)
{
    return tc_is_stand_in(thread) || tc_is_made_up(thread.tid) ? 0
                                                               : (int64_t)tc_shared_id(thread.tid);
}

#endif
