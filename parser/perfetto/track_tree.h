/* Numbers the tracks that are used, and gives their places in the tree as TC_TRACK records. */
#ifndef TC_PARSER_PERFETTO_TRACK_TREE_H
#define TC_PARSER_PERFETTO_TRACK_TREE_H

#include "parser/perfetto/tracks.h"

/* Gives a settled track its number, and describes it and its ancestors if they are new. A track
 * without a name takes `event_name`. `is_own` is whether traceconv wrote it. */
tc_status pftrace_number_track(pftrace_tracks *tracks, pftrace_track *track,
                               const tc_string *event_name, bool is_own);

/* The number of a track that no descriptor gives. It lies in the process `pid`, or at the top for
 * TC_NO_PID. */
tc_status pftrace_number_implied_track(pftrace_tracks *tracks, uint64_t pid, const tc_string *name,
                                       bool is_counter, uint32_t *number);

/* Moves the spans of a numbered track into a process named by its path, if it is nested in none. */
tc_status pftrace_house_track(pftrace_tracks *tracks, pftrace_track *track);

/* The names of a numbered track's ancestors and its own, as in "GPU 0 / Memory (bytes)". */
const tc_string *pftrace_path(const pftrace_tracks *tracks, const pftrace_track *track);

#endif
