/* The lines that `perf script` prints for a sample, with whichever fields -F left in. */
#ifndef TC_PARSER_PROFILES_PERF_LINES_H
#define TC_PARSER_PROFILES_PERF_LINES_H

#include "core/sample.h"
#include "parser/text/scan.h"

/* THREAD PID/TID [CPU] SECONDS: PERIOD EVENT: REST */
typedef struct perf_header {
    tc_bytes thread_name;
    tc_thread thread; /* its pid is TC_NO_PID if none is given */
    int64_t time;
    int64_t period;
    tc_bytes event; /* without its colon */
    tc_bytes rest;
    bool has_tid;
    bool has_time;
    bool has_period;
} perf_header;

/* False unless the line has a time, a tid or a period, or ends in an event. */
bool perf_read_header(tc_bytes line, perf_header *header);

/* Whether nothing but a header could look so. */
bool perf_is_distinct(const perf_header *header);

/* An event such as "sched:sched_switch", and not "cycles:u". */
bool perf_is_tracepoint(tc_bytes event);

/* ADDRESS FUNCTION+OFFSET (MODULE) */
typedef struct perf_frame {
    tc_bytes function;
    tc_site site;
    bool has_parentheses;
} perf_frame;

bool perf_read_frame(tc_bytes line, perf_frame *frame);

/* "  FILE:LINE", under a frame. Adds what it says to `site`. */
bool perf_read_source_line(tc_bytes line, tc_site *site);

/* Whether a text is mostly samples. */
bool perf_has_samples(tc_bytes text);

#endif
