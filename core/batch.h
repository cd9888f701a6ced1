/* A run of records, with the memory that they point into. */
#ifndef TC_CORE_BATCH_H
#define TC_CORE_BATCH_H

#include "core/arena.h"
#include "core/record.h"
#include "core/symbols.h"

/* A source ends a batch at this many records, or once their strings add up to this many bytes
 * (counted at each use), which bounds what a writer makes of one batch. */
enum {
    TC_BATCH_RECORDS = 4096,
    TC_BATCH_TEXT = 1 << 19
};

/* Zeroed, a batch is empty and ready. */
typedef struct tc_batch {
    tc_buffer records;    /* of tc_record */
    tc_buffer insertions; /* waiting for tc_batch_apply_insertions() */
    tc_arena arena;       /* arguments, and strings that are not symbols */
    tc_buffer adopted;    /* pointers to free with the batch */
    tc_buffer input;      /* the reader's own, for strings that point into the input */
    tc_bytes source;      /* the FXT that these records were decoded from */
    uint64_t source_offset;
    bool big_endian;
} tc_batch;

TC_INLINE tc_record *tc_batch_records(const tc_batch *batch)
{
    return TC_ITEMS(tc_record, &batch->records);
}

TC_INLINE size_t tc_batch_count(const tc_batch *batch)
{
    return TC_ITEM_COUNT(tc_record, &batch->records);
}

TC_INLINE bool tc_batch_has_room(const tc_batch *batch, size_t text_size)
{
    return batch->records.size < TC_BATCH_RECORDS * sizeof(tc_record) && text_size < TC_BATCH_TEXT;
}

/* Adds an uninitialised record at the end, which may move the others. NULL if out of memory. */
TC_INLINE tc_record *tc_batch_push(tc_batch *batch)
{
    return tc_buffer_push(&batch->records, sizeof(tc_record));
}

/* Returns an uninitialised record that will go before record `index`, valid until the next call,
 * or NULL. Indexes must not decrease. Nothing moves until tc_batch_apply_insertions(). */
tc_record *tc_batch_insert(tc_batch *batch, size_t index);
size_t tc_batch_insertion_count(const tc_batch *batch);
tc_record *tc_batch_insertion(const tc_batch *batch, size_t number);
tc_status tc_batch_apply_insertions(tc_batch *batch);

/* For a pass that changes most of a batch: moves the records into the empty buffer `old`, from
 * where the pass adds them back. */
TC_INLINE void tc_batch_take_records(tc_batch *batch, tc_buffer *old)
{
    tc_buffer_swap(&batch->records, old);
}

TC_INLINE tc_status tc_batch_add(tc_batch *batch, const tc_record *record)
{
    tc_record *added = tc_batch_push(batch);
    if (!added)
        return TC_ERR_MEMORY;
    *added = *record;
    return TC_OK;
}

/* Has `memory` (from malloc, or NULL) freed when the batch is reset, which is after this batch and
 * all earlier ones are done. On failure the caller still owns it. */
tc_status tc_batch_adopt(tc_batch *batch, void *memory);

/* A copy of `bytes`, which may be NULL if there are none. It lives as long as the batch. NULL if
 * out of memory. */
const tc_string *tc_batch_string(tc_batch *batch, const void *bytes, size_t size);

/* The parts joined: a symbol while the pool has room, and else a string of the batch. The parts
 * need no slack. NULL if out of memory. */
const tc_string *tc_batch_name(tc_batch *batch, tc_symbols *symbols, const tc_bytes *parts,
                               size_t count);

void tc_batch_reset(tc_batch *batch);
void tc_batch_free(tc_batch *batch);

#endif
