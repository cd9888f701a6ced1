/* How a copy gets at the packets themselves. Each function takes a pipeline that starts with the
 * Perfetto reader and has not run yet. */
#ifndef TC_PARSER_PERFETTO_LISTENER_H
#define TC_PARSER_PERFETTO_LISTENER_H

#include "core/pipeline.h"
#include "parser/perfetto/clocks.h"
#include "parser/perfetto/tracks.h"

/* A sound packet that has had its effect on its sequence and on the clocks. */
typedef struct pftrace_heard {
    const pftrace_packet *packet;
    pftrace_sequence *sequence;
    pftrace_clocks *clocks; /* they last as long as the reader */
    pftrace_tracks *tracks;
    const pftrace_moment *moment; /* of its timestamp */
    uint64_t offset;              /* in the input */
    /* A listener that has found the packet's track event, or all its compact ftrace events, sound
     * and no earlier than any before, sets this to the number of timed records that they stand for.
     * The reader then skips them. */
    uint64_t vouched_count;
} pftrace_heard;

typedef struct pftrace_listener {
    void *state;
    /* Gets the packets in order. What a compressed one holds comes after it. */
    tc_status (*hear)(void *state, pftrace_heard *heard);
    int64_t *earliest; /* which the reader lowers to the time of each dated record */
} pftrace_listener;

/* From now on the reader gives no records. */
void pftrace_listen(tc_pipeline *pipeline, pftrace_listener listener);

/* Makes the jobs' output the sound packets of the input. */
void pftrace_echo_packets(tc_pipeline *pipeline);

#endif
