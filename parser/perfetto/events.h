/* Track events as records. */
#ifndef TC_PARSER_PERFETTO_EVENTS_H
#define TC_PARSER_PERFETTO_EVENTS_H

#include "parser/perfetto/clocks.h"
#include "parser/perfetto/counters.h"
#include "parser/perfetto/event_fields.h"
#include "parser/perfetto/spans.h"

typedef struct pfr_events {
    pfr_sink *sink;
    pfr_clocks *clocks;
    pfr_tracks *tracks;
    pfr_spans spans;
    pfr_counters counters;
    pfr_event event; /* the one at hand */
    int64_t time;    /* its time */
    bool has_cpu_time;
    int64_t cpu_time;
} pfr_events;

pfr_events pfr_events_new(pfr_sink *sink, pfr_clocks *clocks, pfr_tracks *tracks);
/* Call it before the tracks are freed. */
void pfr_events_free(pfr_events *events);

tc_status pfr_read_event(pfr_events *events, pfr_sequence *sequence, tc_bytes message,
                         pfr_moment *moment);

#endif
