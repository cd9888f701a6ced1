/* Slices on tracks that belong to no thread, as async spans whose id is the track's uuid.
 *
 * An end names nothing in Perfetto, but spans match on their category, so it takes the names of its
 * begin. Which that is depends on time and not on the file, where each sequence comes in pieces of
 * its own. So spans pass through a window in which they are sorted. */
#ifndef TC_PARSER_PERFETTO_SPANS_H
#define TC_PARSER_PERFETTO_SPANS_H

#include "core/table.h"
#include "parser/perfetto/waiting.h"

typedef struct pftrace_spans {
    pftrace_sink *sink;
    pftrace_waiting window;
    size_t due;      /* how many are to leave it before more come in */
    tc_table stacks; /* of the tracks with open spans */
    tc_buffer nodes;
    uint32_t unused; /* the first node in no stack */
} pftrace_spans;

pftrace_spans pftrace_spans_new(pftrace_sink *sink);
void pftrace_spans_free(pftrace_spans *spans);

/* Takes the batch's last record, which is an async event on a track. */
tc_status pftrace_take_span(pftrace_spans *spans, bool is_in_order);
/* The same for an async event with an id of its own. Only an end without a name takes one. */
tc_status pftrace_take_legacy_span(pftrace_spans *spans);

/* Adds the next event that is due. */
tc_status pftrace_release_span(pftrace_spans *spans);

/* Makes all that is in the window due. */
void pftrace_finish_spans(pftrace_spans *spans);

#endif
