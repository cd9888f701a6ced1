/* Runs of bytes that many parts refer to, put aside while reading and fetched while writing. */
#ifndef TC_CONVERT_PACKETS_SHELF_H
#define TC_CONVERT_PACKETS_SHELF_H

#include "core/spill.h"

typedef struct pcut_shelf {
    tc_spill spill;
    tc_buffer pending;
    tc_buffer window; /* what was last read, and around it */
    uint64_t window_offset;
} pcut_shelf;

pcut_shelf pcut_shelf_new(tc_context *context);
void pcut_shelf_free(pcut_shelf *shelf);

/* The place of the next run. Places grow, and none is 0. */
uint64_t pcut_next_place(const pcut_shelf *shelf);

tc_status pcut_shelve(pcut_shelf *shelf, tc_bytes bytes);

/* Call it between the last pcut_shelve() and the first pcut_fetch(). */
tc_status pcut_flush_shelf(pcut_shelf *shelf);

/* The bytes stay in place until the next call. */
tc_status pcut_fetch(pcut_shelf *shelf, uint64_t place, tc_bytes *bytes);

#endif
