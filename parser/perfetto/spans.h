/* Slices on tracks that belong to no thread, as async spans whose id is the track's uuid.
 *
 * An end names nothing in Perfetto, but spans match on their category, so it takes the names of its
 * begin. The two may be on different sequences, and so in either order in the file. */
#ifndef TC_PARSER_PERFETTO_SPANS_H
#define TC_PARSER_PERFETTO_SPANS_H

#include "parser/perfetto/tracks.h"

typedef struct pfr_spans {
    pfr_sink *sink;
    size_t open_count;
    tc_table early; /* the tracks with ends that wait for their begins */
    size_t early_size;
} pfr_spans;

pfr_spans pfr_spans_new(pfr_sink *sink);
/* Call it before the tracks are freed. */
void pfr_spans_free(pfr_spans *spans, pfr_tracks *tracks);

/* Each takes the batch's last record, which is an async begin or end on this track. */
tc_status pfr_begin_span(pfr_spans *spans, pfr_track *track);
tc_status pfr_end_span(pfr_spans *spans, pfr_track *track);

/* Adds the ends whose begins never came. */
tc_status pfr_finish_spans(pfr_spans *spans);

#endif
