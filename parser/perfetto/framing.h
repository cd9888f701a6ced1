/* Tells packets from damage. No verdict depends on how much of the input is in view, other than
 * PFTRACE_SHORT. */
#ifndef TC_PARSER_PERFETTO_FRAMING_H
#define TC_PARSER_PERFETTO_FRAMING_H

#include "core/perfetto.h"

/* A TracePacket's own fields. */
typedef struct pftrace_packet {
    uint64_t size; /* as stated, with its tag and length; 0 if it has none */
    tc_bytes fields;
    tc_bytes event; /* `data` is NULL if there is no track event */
    uint64_t timestamp;
    uint32_t flags; /* apart from `follows_loss`, or one load would take both, and stall */
    uint32_t clock_id;
    uint32_t sequence_id;
    uint32_t machine_id;
    uint32_t producer_pid; /* as the tracing service sees it, or 0 */
    bool has_timestamp;
    bool follows_loss;
    bool has_state; /* interned data, defaults or a clock snapshot */
    bool has_other_payload;
} pftrace_packet;

typedef enum pftrace_verdict {
    PFTRACE_SOUND, /* its fields are of the right types, and fill it exactly */
    PFTRACE_SHORT, /* sound as far as it is in view */
    PFTRACE_UNSOUND,
} pftrace_verdict;

/* Judges the packet that `bytes` should start with. */
pftrace_verdict pftrace_judge_packet(tc_bytes bytes, pftrace_packet *packet);

/* Looks for the first place where packets follow each other, and sets *position to it. If there is
 * none in view, returns false with *position at the first byte that is yet to be ruled out. */
bool pftrace_find_packets(tc_bytes bytes, bool is_last, size_t *position);

bool pftrace_starts_with_packets(tc_bytes start, bool is_last);

#endif
