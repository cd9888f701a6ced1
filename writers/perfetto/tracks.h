/* The tracks of processes, threads, lanes and counters. Each is described when first asked for. */
#ifndef TC_WRITERS_PERFETTO_TRACKS_H
#define TC_WRITERS_PERFETTO_TRACKS_H

#include "core/table.h"
#include "writers/perfetto/sequence.h"

typedef struct perfetto_track {
    tc_key key;
    uint64_t uuid;
} perfetto_track;

typedef struct perfetto_tracks {
    perfetto_sequence *sequence;
    uint64_t last_uuid;
    bool default_is_taken;
    uint64_t global_uuid;
    tc_table processes;
    tc_table threads;
    tc_table lanes;
    tc_table counters;
} perfetto_tracks;

perfetto_tracks perfetto_tracks_new(perfetto_sequence *sequence);
void perfetto_tracks_free(perfetto_tracks *tracks);

/* From now on, gives out uuids that those of embedded packets are unlikely to meet. */
void perfetto_avoid_small_uuids(perfetto_tracks *tracks);

/* Describes the process or thread of a TC_KERNEL_OBJECT, with its name. */
tc_status perfetto_describe_object(perfetto_tracks *tracks, const tc_record *object);

/* Describes a new track under `parent` (or none, if 0), named "<group> <name>" or "<name>". */
tc_status perfetto_new_track(perfetto_tracks *tracks, uint64_t parent, const tc_string *group,
                             const tc_string *name, uint64_t *uuid);

tc_status perfetto_global_track(perfetto_tracks *tracks, uint64_t *uuid);
tc_status perfetto_process_track(perfetto_tracks *tracks, uint64_t pid, uint64_t *uuid);
tc_status perfetto_counter_track(perfetto_tracks *tracks, const tc_record *counter,
                                 const tc_arg *series, uint64_t *uuid);
tc_status perfetto_new_thread_or_lane_track(perfetto_tracks *tracks, const tc_record *record,
                                            uint64_t *uuid);

/* The track of a record's thread and lane. */
TC_INLINE tc_status perfetto_thread_track(perfetto_tracks *tracks, const tc_record *record,
                                          uint64_t *uuid)
{
    const perfetto_track *track = tc_table_find(&tracks->threads, tc_thread_key(record->thread));
    if (TC_UNLIKELY(!track || record->lane > 0))
        return perfetto_new_thread_or_lane_track(tracks, record, uuid);
    *uuid = track->uuid;
    return TC_OK;
}

#endif
