/* Records put aside in a spill, to be read back in the same order any number of times. */
#ifndef TC_PASSES_SORT_SPOOL_H
#define TC_PASSES_SORT_SPOOL_H

#include "core/spill.h"
#include "passes/sort/pack.h"

typedef struct tc_spool {
    tc_spill spill;
    tc_buffer entries;
    tc_buffer block; /* what is being packed, or read */
    uint64_t position;
    bool is_in_block;
    sort_unpacker unpacker;
} tc_spool;

tc_spool tc_spool_new(tc_context *context);

/* Keeps what passes/sort/pack.h keeps, and skips the other kinds. Reading then starts over. */
tc_status tc_spool_append(tc_spool *spool, const tc_record *records, size_t count);

/* Adds the next records to `batch`: one, and more while it has room. TC_END if there are none. */
tc_status tc_spool_read(tc_spool *spool, tc_batch *batch);

/* The same, but no further than `end`, which was the size of the spill between two appends. */
tc_status tc_spool_read_until(tc_spool *spool, uint64_t end, tc_batch *batch);

/* As tc_spool_read(), for the last reading: at the end it frees the spool. */
tc_status tc_spool_drain(tc_spool *spool, tc_batch *batch);

void tc_spool_rewind(tc_spool *spool);
void tc_spool_free(tc_spool *spool);

#endif
