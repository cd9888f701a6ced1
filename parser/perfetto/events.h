/* Track events as records. */
#ifndef TC_PARSER_PERFETTO_EVENTS_H
#define TC_PARSER_PERFETTO_EVENTS_H

#include "parser/perfetto/clocks.h"
#include "parser/perfetto/placing.h"

typedef struct pftrace_events {
    pftrace_sink *sink;
    pftrace_clocks *clocks;
    pftrace_placer placer;
    bool has_cpu_time; /* the event at hand does */
    int64_t cpu_time;
} pftrace_events;

tc_status pftrace_read_event(pftrace_events *events, pftrace_sequence *sequence, tc_bytes message,
                             pftrace_moment *moment);

#endif
