/* Track descriptors, and what becomes of the events on each track. */
#ifndef TC_PARSER_PERFETTO_TRACKS_H
#define TC_PARSER_PERFETTO_TRACKS_H

#include "parser/perfetto/owners.h"
#include "parser/perfetto/sequences.h"

/* What a track's descriptor calls it. */
typedef enum pftrace_track_kind {
    PFTRACE_UNDESCRIBED,
    PFTRACE_PLAIN_TRACK,
    PFTRACE_THREAD_TRACK,
    PFTRACE_PROCESS_TRACK,
    PFTRACE_COUNTER_TRACK,
} pftrace_track_kind;

/* What its slices become. That is settled at its first use, by when its parents are known. */
typedef enum pftrace_role {
    PFTRACE_UNUSED,
    PFTRACE_WAITING, /* it has events that are held back */
    PFTRACE_ON_THREAD,
    PFTRACE_ASYNC,
} pftrace_role;

/* How a track is used. */
enum {
    PFTRACE_FOR_COUNTER = 1,
    PFTRACE_MAY_WAIT = 2 /* so if it is not described yet, its role is PFTRACE_WAITING */
};

typedef struct pftrace_counter {
    uint8_t type;
    bool is_incremental;
    int64_t multiplier;
    const tc_string *unit; /* kept, or NULL */
    bool has_series;       /* the fields below are set */
    uint32_t name_size;    /* the part of the track's name before the series */
    uint32_t series_size;
    uint64_t id;
    const tc_string *name; /* these two are NULL unless they are symbols */
    const tc_string *series;
} pftrace_counter;

typedef struct pftrace_track {
    tc_key uuid;
    uint8_t kind; /* a pftrace_track_kind */
    uint8_t role; /* a pftrace_role */
    bool is_global;
    bool is_parent;
    bool is_nested;       /* in a track other than its owner's; set with its number */
    uint32_t generation;  /* of its latest use */
    uint32_t number;      /* as records give it; 0 until it is first needed */
    tc_track place;       /* but for its parent */
    uint64_t merge_key;   /* siblings of one name are one track if this is equal too */
    uint64_t labels_hash; /* of a process */
    uint64_t parent;
    tc_thread thread;
    const tc_string *name;    /* kept */
    pftrace_counter *counter; /* or NULL */
    int64_t open_spans;       /* begins less ends */
} pftrace_track;

/* What the tracks of one number share. */
typedef struct pftrace_node {
    tc_key place_and_name;
    const tc_string *path; /* kept */
    uint64_t stand_in_pid; /* or 0 */
} pftrace_node;

typedef struct pftrace_tracks {
    pftrace_sink *sink;
    pftrace_owners owners;
    tc_table table;
    tc_table first_threads; /* of each process */
    tc_table tree;          /* of pftrace_node, in the order of their numbers */
    uint64_t made_up_count;
    bool has_global_process;
    uint32_t generation;
    size_t sweep_at;
} pftrace_tracks;

pftrace_tracks pftrace_tracks_new(pftrace_sink *sink);
void pftrace_tracks_free(pftrace_tracks *tracks);

tc_status pftrace_read_track_descriptor(pftrace_tracks *tracks, pftrace_sequence *sequence,
                                        tc_bytes message);

/* The old descriptors that are packets of their own. */
tc_status pftrace_read_process(pftrace_tracks *tracks, tc_bytes message);
tc_status pftrace_read_thread(pftrace_tracks *tracks, pftrace_sequence *sequence, tc_bytes message);

/* A thread for events that belong only to a process or, for TC_NO_PID, to none. */
tc_status pftrace_any_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread *thread);

tc_status pftrace_settle_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                               pftrace_track **track);

/* Gives a settled track its number, and describes it and its ancestors if they are new. A track
 * without a name takes `event_name`. `is_own` is whether traceconv wrote it. */
tc_status pftrace_number_track(pftrace_tracks *tracks, pftrace_track *track,
                               const tc_string *event_name, bool is_own);

/* Moves the spans of a numbered track into a process named by its path, if it is nested in none. */
tc_status pftrace_house_track(pftrace_tracks *tracks, pftrace_track *track);

/* The names of a numbered track's ancestors and its own, as in "GPU 0 / Memory (bytes)". */
const tc_string *pftrace_path(const pftrace_tracks *tracks, const pftrace_track *track);

/* Finds a track and settles its role. It stays in place until another is used or described. */
TC_INLINE tc_status pftrace_use_track(pftrace_tracks *tracks, uint64_t uuid, unsigned use,
                                      pftrace_track **track)
{
    *track = tc_table_find(&tracks->table, tc_word_key(uuid));
    if (TC_UNLIKELY(!*track || (*track)->role <= PFTRACE_WAITING))
        TC_TRY(pftrace_settle_track(tracks, uuid, use, track));
    (*track)->generation = tracks->generation;
    return TC_OK;
}

#endif
