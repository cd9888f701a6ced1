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

/* Adds a value to the track's total on this sequence, unless the track is
 * known to have none. */
tc_status pftrace_add_up(pftrace_sink *sink, pftrace_sequence *sequence, const pftrace_track *track,
                         pftrace_number value, pftrace_number *total);

/* The value or the total, whichever the track counts by, times its multiplier. */
pftrace_number pftrace_counter_value(const pftrace_track *track, pftrace_number value,
                                     pftrace_number total);

/* Adds a counter event. The track's name is read as "<name> <series> #<id>", which is how viewers
 * and the Perfetto writer put those three together again. A path or a name with a unit stays whole.
 */
tc_status pftrace_add_counter(pftrace_counters *counters, pftrace_track *track, int64_t time,
                              pftrace_number value);

#endif
