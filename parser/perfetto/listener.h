/* How a copy gets at the packets themselves. Each function takes a pipeline that starts with the
 * Perfetto reader and has not run yet. */
#ifndef TC_PARSER_PERFETTO_LISTENER_H
#define TC_PARSER_PERFETTO_LISTENER_H

#include "core/pipeline.h"
#include "parser/perfetto/clocks.h"

/* A sound packet that has had its effect on its sequence and on the clocks. */
typedef struct pftrace_heard {
    const pftrace_packet *packet;
    pftrace_sequence *sequence;
    pftrace_clocks *clocks; /* they last as long as the reader */
    pftrace_moment moment;  /* of its timestamp */
    uint64_t offset;        /* in the input */
} pftrace_heard;

typedef struct pftrace_listener {
    void *state;
    /* Gets the packets in order. What a compressed one holds comes after it. */
    tc_status (*hear)(void *state, const pftrace_heard *heard);
} pftrace_listener;

void pftrace_listen(tc_pipeline *pipeline, pftrace_listener listener);

/* Makes each job's output the sound packets that its batch was read from. */
void pftrace_echo_packets(tc_pipeline *pipeline);

#endif
