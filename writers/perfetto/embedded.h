/* Perfetto packets that a trace carries in blobs. Blobs of one name join up to a stream of
 * packets, and each whole packet is copied to the output. */
#ifndef TC_WRITERS_PERFETTO_EMBEDDED_H
#define TC_WRITERS_PERFETTO_EMBEDDED_H

#include "core/table.h"
#include "writers/perfetto/sequence.h"

typedef struct perfetto_embedded {
    perfetto_sequence *sequence;
    tc_table streams; /* those that are in the middle of a packet */
    size_t pending_size;
} perfetto_embedded;

perfetto_embedded perfetto_embedded_new(perfetto_sequence *sequence);
void perfetto_embedded_free(perfetto_embedded *embedded);

tc_status perfetto_write_embedded(perfetto_embedded *embedded, const tc_record *blob);

/* Reports the packets that were never finished. */
void perfetto_finish_embedded(const perfetto_embedded *embedded);

#endif
