/* The scheduling in a bundle of ftrace events. A bundle can be longer than a batch, so it is read
 * an event at a time. */
#ifndef TC_PARSER_PERFETTO_FTRACE_H
#define TC_PARSER_PERFETTO_FTRACE_H

#include "parser/perfetto/clocks.h"
#include "parser/perfetto/scheduling.h"

/* Compact switches or wakeups: a packed array for each of their fields. */
typedef struct pfr_columns {
    pb_cursor time_deltas;
    pb_cursor tids;
    pb_cursor priorities;
    pb_cursor names;
    pb_cursor states; /* of switches only */
    uint64_t time;
} pfr_columns;

/* Zeroed but for its first three fields, it is ready. */
typedef struct pfr_ftrace {
    pfr_sink *sink;
    pfr_clocks *clocks;
    pfr_scheduling *scheduling;
    bool has_wakings; /* so sched_wakeup events only repeat them */

    uint16_t cpu;
    uint32_t clock_id;
    uint64_t clock_offset;
    pb_cursor events;
    pfr_columns switches;
    pfr_columns wakings;
    tc_buffer names; /* of tc_bytes */
} pfr_ftrace;

/* The bundle must stay in place until its end. */
tc_status pfr_start_bundle(pfr_ftrace *ftrace, tc_bytes bundle);

/* TC_END once there is no more. */
tc_status pfr_read_bundled_event(pfr_ftrace *ftrace);

void pfr_ftrace_free(pfr_ftrace *ftrace);

#endif
