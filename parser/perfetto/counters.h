/* Values on counter tracks. */
#ifndef TC_PARSER_PERFETTO_COUNTERS_H
#define TC_PARSER_PERFETTO_COUNTERS_H

#include "parser/perfetto/tracks.h"

typedef struct pfr_counters {
    pfr_sink *sink;
    tc_table names; /* how many tracks of a process have each */
} pfr_counters;

pfr_counters pfr_counters_new(pfr_sink *sink);
void pfr_counters_free(pfr_counters *counters);

/* Applies the track's multiplier and running total to a TC_ARG_INT64 or TC_ARG_DOUBLE. The
 * total starts again with each epoch of its sequence. */
void pfr_scale_counter(const pfr_track *track, uint64_t epoch, tc_arg *value);

/* Adds a counter event. The track's name is read as "<name> <series> #<id>", which is how viewers
 * and the Perfetto writer put those three together again. */
tc_status pfr_add_counter(pfr_counters *counters, pfr_track *track, int64_t time, tc_arg value);

#endif
