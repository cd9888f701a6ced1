/* Tiny traces, and what their conversions mean, however each format spells it. */
#ifndef TC_TESTS_SUPPORT_SHOWN_H
#define TC_TESTS_SUPPORT_SHOWN_H

#include "tests/support/trial.h"

/* Events of Chrome JSON in process 1, to be written one after another. Times are microseconds. */
#define EVENT(phase, tid, time, name, more)                                                        \
    "{\"ph\":\"" phase "\",\"pid\":1,\"tid\":" #tid ",\"ts\":" #time ",\"name\":\"" name "\"" more \
    "}\n"
#define WITH_ARGS(members) ",\"args\":{" members "}"
#define BEGIN(tid, time, name) EVENT("B", tid, time, name, "")
#define END(tid, time) "{\"ph\":\"E\",\"pid\":1,\"tid\":" #tid ",\"ts\":" #time "}\n"
#define COMPLETE(tid, time, duration, name) EVENT("X", tid, time, name, ",\"dur\":" #duration)
#define ASYNC(phase, tid, time, category, id, name)                                                \
    EVENT(phase, tid, time, name, ",\"cat\":\"" category "\",\"id\":" #id)
#define FLOW(phase, tid, time, id) EVENT(phase, tid, time, "flow", ",\"bp\":\"e\",\"id\":" #id)
#define COUNTER(time, name, value) EVENT("C", 1, time, name, WITH_ARGS("\"value\":" #value))
#define THREAD_NAME(tid, name) EVENT("M", tid, 0, "thread_name", WITH_ARGS("\"name\":\"" name "\""))
#define PROCESS_NAME(name) EVENT("M", 1, 0, "process_name", WITH_ARGS("\"name\":\"" name "\""))

/* Each is a list with commas, by time, then by depth, then in the order of the text. */
typedef enum tc_aspect {
    TC_SHOWN_SLICES,    /* "a 0..10 depth 1", "b 5..open depth 0 row 1" or "c 0..10 async" */
    TC_SHOWN_OWNERS,    /* "a in PROCESS/THREAD", for each slice */
    TC_SHOWN_ARGUMENTS, /* "a {"size":1}", for each slice */
    TC_SHOWN_ARROWS,    /* "a -> b" */
    TC_SHOWN_COUNTERS,  /* "7 at 10" */
} tc_aspect;

/* Converts `events` as `trial` says, to sorted FXT, JSON and Perfetto unless it names one format.
 * Each output is read back, and must show `expected`. */
void tc_expect_shown(const char *events, tc_trial trial, tc_aspect aspect, const char *expected);

/* The same for an input in any format. */
void tc_expect_trace_shows(const tc_buffer *input, tc_trial trial, tc_aspect aspect,
                           const char *expected);

/* How often a conversion finds this. The output is Perfetto unless `trial` names a format. */
uint64_t tc_times_found(const char *events, tc_trial trial, tc_finding finding);

#endif
