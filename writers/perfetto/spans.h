/* Tracks for async spans.
 *
 * A span lies on the track of its parent, and an outermost one has a track to itself. That is named
 * after it, which makes Perfetto draw spans of one name in one row. Where rows are grouped, the
 * category leads the name: every version of Perfetto sorts rows by name, but old ones merge those
 * of one name whatever their parent tracks. */
#ifndef TC_WRITERS_PERFETTO_SPANS_H
#define TC_WRITERS_PERFETTO_SPANS_H

#include "writers/perfetto/tracks.h"
#include "writers/rows.h"

typedef struct perfetto_spans {
    perfetto_tracks *tracks;
    bool groups_rows;
    tc_rows rows;
    tc_buffer open; /* by slot */
} perfetto_spans;

perfetto_spans perfetto_spans_new(perfetto_tracks *tracks, bool groups_rows);
void perfetto_spans_free(perfetto_spans *spans);

/* Takes the timeline's async events. */
tc_status perfetto_span_track(perfetto_spans *spans, const tc_record *event, uint64_t *uuid);

#endif
