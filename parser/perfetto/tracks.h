/* Track descriptors, and what becomes of the events on each track. */
#ifndef TC_PARSER_PERFETTO_TRACKS_H
#define TC_PARSER_PERFETTO_TRACKS_H

#include "parser/perfetto/sequences.h"

/* What a track's descriptor calls it. */
typedef enum pfr_track_kind {
    PFR_UNDESCRIBED,
    PFR_PLAIN_TRACK,
    PFR_THREAD_TRACK,
    PFR_PROCESS_TRACK,
    PFR_COUNTER_TRACK,
} pfr_track_kind;

/* What its slices become. That is settled at its first use, by when its parents are known. */
typedef enum pfr_role {
    PFR_UNUSED,
    PFR_WAITING, /* it has events that are held back */
    PFR_ON_THREAD,
    PFR_ASYNC,
} pfr_role;

/* How a track is used. */
enum {
    PFR_FOR_COUNTER = 1,
    PFR_MAY_WAIT = 2 /* so if it is not described yet, its role is PFR_WAITING */
};

typedef struct pfr_counter {
    uint8_t type;
    bool is_incremental;
    int64_t multiplier;
    uint64_t epoch; /* of the sequence that `total` was added up on */
    tc_arg total;
    bool has_series;    /* the fields below are set */
    uint32_t name_size; /* the part of the track's name before the series */
    uint32_t series_size;
    uint64_t id;
    const tc_string *name; /* these two are NULL unless they are symbols */
    const tc_string *series;
} pfr_counter;

typedef struct pfr_track {
    tc_key uuid;
    uint8_t kind; /* a pfr_track_kind */
    uint8_t role; /* a pfr_role */
    bool is_global;
    bool is_parent;
    uint32_t generation; /* of its latest use */
    uint64_t parent;
    tc_thread thread;
    const tc_string *name; /* kept */
    pfr_counter *counter;  /* or NULL */
    int64_t open_spans;    /* begins less ends */
} pfr_track;

typedef struct pfr_tracks {
    pfr_sink *sink;
    tc_table table;
    tc_table first_threads; /* of each process */
    uint64_t made_up_count;
    bool has_global_process;
    uint32_t generation;
    size_t sweep_at;
} pfr_tracks;

pfr_tracks pfr_tracks_new(pfr_sink *sink);
void pfr_tracks_free(pfr_tracks *tracks);

tc_status pfr_read_track_descriptor(pfr_tracks *tracks, pfr_sequence *sequence, tc_bytes message);

/* The old descriptors that are packets of their own. */
tc_status pfr_read_process(pfr_tracks *tracks, tc_bytes message);
tc_status pfr_read_thread(pfr_tracks *tracks, pfr_sequence *sequence, tc_bytes message);

/* A thread for events that belong only to a process or, for TC_NO_PID, to none. */
tc_status pfr_any_thread(pfr_tracks *tracks, uint64_t pid, tc_thread *thread);

tc_status pfr_settle_track(pfr_tracks *tracks, uint64_t uuid, unsigned use, pfr_track **track);

/* Finds a track and settles its role. It stays in place until another is used or described. */
TC_INLINE tc_status pfr_use_track(pfr_tracks *tracks, uint64_t uuid, unsigned use,
                                  pfr_track **track)
{
    *track = tc_table_find(&tracks->table, tc_word_key(uuid));
    if (TC_UNLIKELY(!*track || (*track)->role <= PFR_WAITING))
        TC_TRY(pfr_settle_track(tracks, uuid, use, track));
    (*track)->generation = tracks->generation;
    return TC_OK;
}

#endif
