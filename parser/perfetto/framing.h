/* Tells packets from damage. No verdict depends on how much of the input is in view, other than
 * PFR_SHORT. */
#ifndef TC_PARSER_PERFETTO_FRAMING_H
#define TC_PARSER_PERFETTO_FRAMING_H

#include "parser/perfetto/wire.h"

/* A TracePacket's own fields. */
typedef struct pfr_packet {
    uint64_t size; /* as stated, with its tag and length; 0 if it has none */
    tc_bytes fields;
    tc_bytes event; /* `data` is NULL if there is no track event */
    uint64_t timestamp;
    uint32_t clock_id;
    uint32_t sequence_id;
    uint32_t flags;
    bool has_timestamp;
    bool follows_loss;
    bool has_state; /* interned data, defaults or a clock snapshot */
    bool has_other_payload;
} pfr_packet;

typedef enum pfr_verdict {
    PFR_SOUND, /* its fields are of the right types, and fill it exactly */
    PFR_SHORT, /* sound as far as it is in view */
    PFR_UNSOUND,
} pfr_verdict;

/* Judges the packet that `bytes` should start with. */
pfr_verdict pfr_judge_packet(tc_bytes bytes, pfr_packet *packet);

/* Looks for the first place where packets follow each other, and sets *position to it. If there is
 * none in view, returns false with *position at the first byte that is yet to be ruled out. */
bool pfr_find_packets(tc_bytes bytes, bool is_last, size_t *position);

bool pfr_starts_with_packets(tc_bytes start, bool is_last);

#endif
