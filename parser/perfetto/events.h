/* Track events as records. */
#ifndef TC_PARSER_PERFETTO_EVENTS_H
#define TC_PARSER_PERFETTO_EVENTS_H

#include "parser/perfetto/clocks.h"
#include "parser/perfetto/placing.h"

typedef struct pfr_events {
    pfr_sink *sink;
    pfr_clocks *clocks;
    pfr_placer placer;
    bool has_cpu_time; /* the event at hand does */
    int64_t cpu_time;
} pfr_events;

tc_status pfr_read_event(pfr_events *events, pfr_sequence *sequence, tc_bytes message,
                         pfr_moment *moment);

#endif
