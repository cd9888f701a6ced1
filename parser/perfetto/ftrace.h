/* A bundle of ftrace events. It can be longer than a batch, so it is read in steps. */
#ifndef TC_PARSER_PERFETTO_FTRACE_H
#define TC_PARSER_PERFETTO_FTRACE_H

#include "parser/ftrace/builder.h"
#include "parser/perfetto/clocks.h"
#include "parser/perfetto/scheduling.h"

/* Compact switches or wakeups: a packed array for each of their fields. */
typedef struct pftrace_columns {
    pb_cursor time_deltas;
    pb_cursor tids;
    pb_cursor priorities;
    pb_cursor names;
    pb_cursor details; /* the states of switches, or the target CPUs of wakeups */
    uint64_t time;
} pftrace_columns;

typedef struct pftrace_compact_name {
    tc_bytes text;
    uint64_t tid;     /* that it was last noted for */
    uint64_t renames; /* those of the scheduling, at that time */
} pftrace_compact_name;

/* Zeroed but for its first four fields, it is ready. */
typedef struct pftrace_ftrace {
    pftrace_sink *sink;
    pftrace_clocks *clocks;
    pftrace_scheduling *scheduling;
    ftrace_builder builder;
    bool has_wakings; /* so sched_wakeup events only repeat them */

    uint16_t cpu;
    uint32_t clock_id;
    uint64_t clock_offset;
    pb_cursor events;
    pftrace_columns switches;
    pftrace_columns wakings;
    tc_buffer names; /* of pftrace_compact_name */
} pftrace_ftrace;

/* The bundle must stay in place until its end. */
tc_status pftrace_start_bundle(pftrace_ftrace *ftrace, tc_bytes bundle);

/* Reads one or more, while the batch has room. TC_END once there is no more. */
tc_status pftrace_read_bundled_events(pftrace_ftrace *ftrace);

void pftrace_ftrace_free(pftrace_ftrace *ftrace);

#endif
