/* Puts rows back into a packet: their own, or for ftrace events at an edge a new bundle. */
#ifndef TC_CONVERT_PACKETS_ROWS_H
#define TC_CONVERT_PACKETS_ROWS_H

#include "convert/packets/fields.h"
#include "convert/packets/trace.h"

/* Zeroed but for its trace, it is ready. */
typedef struct pcut_rows {
    pcut_trace *trace;
    bool has_rows;
    pcut_part first; /* without its bytes */
    bool has_moved;
    int64_t moved_time;
    tc_buffer fields;
    tc_buffer columns[COMPACT_WAKING_FLAGS + 1];
    uint64_t last_times[2]; /* of the compact switches and wakings */
    tc_buffer frame;
    tc_buffer packet;
} pcut_rows;

/* Whether a part can join the rows so far. */
bool pcut_continues_rows(const pcut_rows *rows, const pcut_part *part);

tc_status pcut_add_row(pcut_rows *rows, const pcut_part *row);

/* Sets *packet, which lasts until the next call, and starts over. */
tc_status pcut_end_rows(pcut_rows *rows, pcut_part *packet);

void pcut_rows_free(pcut_rows *rows);

#endif
