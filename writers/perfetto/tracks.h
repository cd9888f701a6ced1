/* The tracks of processes, threads, lanes and counters, and the tree that TC_TRACK records give.
 * Each is described when first asked for. */
#ifndef TC_WRITERS_PERFETTO_TRACKS_H
#define TC_WRITERS_PERFETTO_TRACKS_H

#include "core/held.h"
#include "core/table.h"
#include "writers/perfetto/repeats.h"

typedef struct perfetto_track {
    tc_key key;
    uint64_t uuid; /* 0 until it is described */
} perfetto_track;

/* A process or thread. */
typedef struct perfetto_owner {
    perfetto_track track;
    tc_held *object;  /* NULL unless it stands in for a track, and is described only if need be */
    bool has_threads; /* of a process, other than stand-ins */
    bool has_order;
    int32_t order;
    const tc_string *labels; /* kept, or NULL */
    uint64_t cpu_time_uuid;  /* of a thread, or 0 */
} perfetto_owner;

typedef struct perfetto_tracks {
    perfetto_sequence *sequence;
    perfetto_repeats repeats;
    uint64_t last_uuid;
    bool default_is_taken;
    bool ranks_owners; /* the trace says that the ranks of processes and threads count */
    uint64_t global_uuid;
    tc_table processes; /* of perfetto_owner */
    tc_table threads;   /* likewise */
    tc_table tree;
    tc_table lanes;
    tc_table counters;
} perfetto_tracks;

perfetto_tracks perfetto_tracks_new(perfetto_sequence *sequence);
void perfetto_tracks_free(perfetto_tracks *tracks);

/* From now on, gives out uuids that those of embedded packets are unlikely to meet. */
void perfetto_avoid_small_uuids(perfetto_tracks *tracks);

/* Describes the process or thread of a TC_KERNEL_OBJECT, with its name. */
tc_status perfetto_describe_object(perfetto_tracks *tracks, const tc_record *object);

/* Has each process repeated with its threads, which do not name it as their parent. */
void perfetto_join_threads_to_processes(perfetto_tracks *tracks);

/* Keeps the sort index or labels in a TC_METADATA record for the object that follows. Any other is
 * reported as lost. */
tc_status perfetto_keep_metadata(perfetto_tracks *tracks, const tc_record *metadata);

/* Keeps a TC_TRACK record until its track is used. */
tc_status perfetto_keep_track(perfetto_tracks *tracks, const tc_record *track);

/* The TC_TRACK record of a counter or async event's track, or NULL if it has none. */
const tc_record *perfetto_find_track(perfetto_tracks *tracks, const tc_record *event);

/* Describes one more uuid for such a track, with the same parent, name and rank. */
tc_status perfetto_add_uuid(perfetto_tracks *tracks, uint32_t number, uint64_t *uuid);

/* Describes a new track under `parent` (or none, if 0), named "<group> <name>" or "<name>". */
tc_status perfetto_new_track(perfetto_tracks *tracks, uint64_t parent, const tc_string *group,
                             const tc_string *name, uint64_t *uuid);

tc_status perfetto_global_track(perfetto_tracks *tracks, uint64_t *uuid);
tc_status perfetto_process_track(perfetto_tracks *tracks, uint64_t pid, uint64_t *uuid);
tc_status perfetto_counter_track(perfetto_tracks *tracks, const tc_record *counter,
                                 const tc_arg *series, uint64_t *uuid);
tc_status perfetto_new_thread_or_lane_track(perfetto_tracks *tracks, const tc_record *record,
                                            uint64_t *uuid);

/* The counter of the CPU time of a thread that has been described. */
tc_status perfetto_cpu_time_track(perfetto_tracks *tracks, tc_thread thread, uint64_t *uuid);

/* The track of a record's thread and lane. */
TC_INLINE tc_status perfetto_thread_track(perfetto_tracks *tracks, const tc_record *record,
                                          uint64_t *uuid)
{
    const perfetto_track *track = tc_table_find(&tracks->threads, tc_thread_key(record->thread));
    if (TC_UNLIKELY(!track || !track->uuid || record->lane > 0))
        return perfetto_new_thread_or_lane_track(tracks, record, uuid);
    *uuid = track->uuid;
    return TC_OK;
}

#endif
