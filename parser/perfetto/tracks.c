#include "parser/perfetto/tracks.h"

#include "core/held.h"
#include "core/limits.h"

#include <stdlib.h>

enum {
    GENERATION = 1 << 15, /* at least so many tracks are added between two sweeps */
};

typedef struct first_thread {
    tc_key pid; /* TC_NO_PID for the first of all */
    tc_thread thread;
} first_thread;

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

tc_status pftrace_get_track(pftrace_tracks *tracks, uint64_t uuid, pftrace_track **track)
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

tc_status pftrace_note_first_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread thread)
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

tc_status pftrace_add_stand_in_process(pftrace_sink *sink, tc_thread thread, const tc_string *name,
                                       uint32_t track)
{
    TC_TRY(pftrace_add_stand_in(sink, TC_OBJECT_PROCESS, thread, name, track));
    return pftrace_add_stand_in(sink, TC_OBJECT_THREAD, thread, &tc_empty_string, TC_PLAIN_TRACK);
}

tc_status pftrace_global_thread(pftrace_tracks *tracks, tc_thread *thread)
{
    static const tc_string name = TC_STRING("Global tracks");
    *thread = (tc_thread){PFTRACE_GLOBAL_ID, PFTRACE_GLOBAL_ID};
    if (tracks->has_global_process)
        return TC_OK;
    tracks->has_global_process = true;
    return pftrace_add_stand_in_process(tracks->sink, *thread, &name, TC_PLAIN_TRACK);
}

tc_status pftrace_any_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread *thread)
{
    const first_thread *first = tc_table_find(&tracks->first_threads, tc_word_key(pid));
    *thread = first ? first->thread : (tc_thread){pid, pid};
    return first || pid != TC_NO_PID ? TC_OK : pftrace_global_thread(tracks, thread);
}

bool pftrace_trace_lineage(pftrace_tracks *tracks, const pftrace_track *track,
                           pftrace_lineage *line)
{
    line->owner = NULL;
    for (line->count = 0; track && line->count < PFTRACE_MAX_ANCESTORS;) {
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
