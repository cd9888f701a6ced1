/* Writes a packet with the few changes that a cut needs. */
#ifndef TC_CONVERT_PACKETS_RESPELL_H
#define TC_CONVERT_PACKETS_RESPELL_H

#include "convert/packets/part.h"

/* Beside those that the part's flags ask for. */
typedef struct pcut_changes {
    uint32_t trace_clock;
    uint32_t sequence; /* for a displaced part */
    bool drops_state;
} pcut_changes;

/* Appends the packet. Its deltas grow by those that were left out before them; `sums`, which starts
 * empty, keeps track of that. */
tc_status pcut_append_packet(tc_buffer *output, tc_buffer *sums, const pcut_part *part,
                             pcut_changes changes);

#endif
