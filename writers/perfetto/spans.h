/* Tracks for async spans.
 *
 * Each open span has a track to itself, so spans may end in any order. The tracks are named after
 * the outermost span of their id, which makes Perfetto draw them in one row, and are used again
 * once free. Where rows are grouped, the category leads the name: every version of Perfetto sorts
 * rows by name, but old ones merge those of one name whatever their parent tracks. */
#ifndef TC_WRITERS_PERFETTO_SPANS_H
#define TC_WRITERS_PERFETTO_SPANS_H

#include "core/open_spans.h"
#include "writers/perfetto/tracks.h"

typedef struct perfetto_spans {
    perfetto_tracks *tracks;
    tc_open_spans open;
    tc_table rows; /* those with free tracks */
    size_t held_size;
} perfetto_spans;

perfetto_spans perfetto_spans_new(perfetto_tracks *tracks);
void perfetto_spans_free(perfetto_spans *spans);

/* Takes async events in time order. Sets *uuid to 0 for an end that has no begin. */
tc_status perfetto_span_track(perfetto_spans *spans, const tc_record *event, uint64_t *uuid);

#endif
