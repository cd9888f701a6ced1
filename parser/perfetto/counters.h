/* Values on counter tracks. */
#ifndef TC_PARSER_PERFETTO_COUNTERS_H
#define TC_PARSER_PERFETTO_COUNTERS_H

#include "parser/perfetto/tracks.h"

typedef struct pftrace_counters {
    pftrace_tracks *tracks;
    tc_table names; /* how many tracks of a process have each */
} pftrace_counters;

pftrace_counters pftrace_counters_new(pftrace_tracks *tracks);
void pftrace_counters_free(pftrace_counters *counters);

/* Applies the track's multiplier and running total to a TC_ARG_INT64 or TC_ARG_DOUBLE. The
 * total starts again with each epoch of its sequence. */
void pftrace_scale_counter(const pftrace_track *track, uint64_t epoch, tc_arg *value);

/* Adds a counter event. The track's name is read as "<name> <series> #<id>", which is how viewers
 * and the Perfetto writer put those three together again. A path or a name with a unit stays whole.
 */
tc_status pftrace_add_counter(pftrace_counters *counters, pftrace_track *track, int64_t time,
                              tc_arg value);

#endif
