/* The tracks that a trace has described or used, by uuid. */
#ifndef TC_PARSER_PERFETTO_TRACKS_H
#define TC_PARSER_PERFETTO_TRACKS_H

#include "parser/perfetto/owners.h"
#include "parser/perfetto/sequences.h"

enum {
    PFTRACE_MAX_ANCESTORS = 100 /* as in Perfetto */
};

/* The pid and tid of the process "Global tracks". */
#define PFTRACE_GLOBAL_ID TC_MADE_UP_ID(1)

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
    uint64_t own_hash;    /* of a descriptor that traceconv wrote, and of its ancestors */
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

/* A track and its ancestors, innermost first, short of the thread or process that owns them. */
typedef struct pftrace_lineage {
    const pftrace_track *owner; /* or NULL */
    const pftrace_track *tracks[PFTRACE_MAX_ANCESTORS];
    size_t count;
} pftrace_lineage;

pftrace_tracks pftrace_tracks_new(pftrace_sink *sink);
void pftrace_tracks_free(pftrace_tracks *tracks);

/* Adds the track if it is new, which may move the others. */
tc_status pftrace_get_track(pftrace_tracks *tracks, uint64_t uuid, pftrace_track **track);

/* False if a parent is missing, or they form a loop. The track then counts as having none. */
bool pftrace_trace_lineage(pftrace_tracks *tracks, const pftrace_track *track,
                           pftrace_lineage *line);

/* Offers a thread to pftrace_any_thread(), which gives the first that was offered for a pid. */
tc_status pftrace_note_first_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread thread);

/* A thread for events that belong only to a process or, for TC_NO_PID, to none. */
tc_status pftrace_any_thread(pftrace_tracks *tracks, uint64_t pid, tc_thread *thread);

/* The thread of the process "Global tracks", which is added at its first use. */
tc_status pftrace_global_thread(pftrace_tracks *tracks, tc_thread *thread);

/* Adds a made-up process that stands in for a track, with one thread to give its events a tid. */
tc_status pftrace_add_stand_in_process(pftrace_sink *sink, tc_thread thread, const tc_string *name,
                                       uint32_t track);

#endif
