/* Perfetto packets that a trace carries in blobs. Blobs of one name join up to a stream of
 * packets, and each whole packet is copied to the output. */
#ifndef TC_WRITERS_PERFETTO_EMBEDDED_H
#define TC_WRITERS_PERFETTO_EMBEDDED_H

#include "core/table.h"
#include "writers/perfetto/sequence.h"

typedef struct pf_embedded {
    pf_sequence *sequence;
    tc_table streams; /* those that are in the middle of a packet */
    size_t pending_size;
} pf_embedded;

pf_embedded pf_embedded_new(pf_sequence *sequence);
void pf_embedded_free(pf_embedded *embedded);

tc_status pf_write_embedded(pf_embedded *embedded, const tc_record *blob);

/* Reports the packets that were never finished. */
void pf_finish_embedded(const pf_embedded *embedded);

#endif
