/* Records as compact bytes, for the sort's spill file.
 *
 * Records are packed in blocks: a word with the size of the rest, then each record as its
 * difference from the one before. A block needs nothing else but the context's symbols and text
 * store. What is under `fxt` is not kept, nor is a clock's rate or what nesting gives. */
#ifndef TC_PASSES_SORT_PACK_H
#define TC_PASSES_SORT_PACK_H

#include "core/batch.h"
#include "core/context.h"

/* A block ends with the record that takes it past this size. */
enum {
    SORT_BLOCK_SIZE = 15 << 10
};

/* The kinds after this one are FXT's bookkeeping and bytes without fields, which are not packed. */
#define SORT_LAST_KIND TC_TIME_OFFSET

typedef enum tc_sort_order {
    /* Earlier first; then complete events before all else, longer first; then by offset. */
    TC_BY_TIME,
    TC_BY_THREAD_ID, /* by tid, then by pid */
    TC_BY_OFFSET,
} tc_sort_order;

/* The fields of a record that any order goes by. */
typedef struct sort_head {
    int64_t time;
    uint64_t
        rank; /* the higher goes first in a tie: 0, or one more than a complete event's length */
    uint64_t offset;
    tc_thread thread;
} sort_head;

/* Compared part by part. */
typedef struct sort_key {
    int64_t first;
    uint64_t second;
    uint64_t third;
} sort_key;

TC_INLINE sort_head sort_head_of(const tc_record *record)
{
    const uint64_t rank = (uint64_t)record->as.slice.end - (uint64_t)record->time + 1;
    return (sort_head){record->time, tc_is_complete(record) ? rank : 0, record->offset,
                       record->thread};
}

TC_INLINE sort_key sort_key_of(sort_head head, tc_sort_order order)
{
    if (TC_LIKELY(order == TC_BY_TIME))
        return (sort_key){head.time, ~head.rank, head.offset};
    return order == TC_BY_OFFSET ? (sort_key){.second = head.offset}
                                 : (sort_key){0, head.thread.tid, head.thread.pid};
}

TC_INLINE bool sort_key_precedes(const sort_key *a, const sort_key *b)
{
    if (a->first != b->first)
        return a->first < b->first;
    return a->second != b->second ? a->second < b->second : a->third < b->third;
}

typedef struct sort_entry {
    sort_key key;
    const tc_record *record;
} sort_entry;

/* Appends whole blocks to `packed`, and raises *largest_block to the size of any larger one. */
tc_status sort_pack(const sort_entry *entries, size_t count, tc_buffer *packed,
                    size_t *largest_block);

/* Reads one block. `key` is that of the next record, so that blocks can be merged. */
typedef struct sort_unpacker {
    sort_key key;
    sort_head head;
    const uint8_t *at;
    const uint8_t *end;
    tc_sort_order order;
    uint8_t tag;
} sort_unpacker;

/* `block` is what follows the size word, and has TC_SLACK readable bytes after it. */
void sort_unpack_start(sort_unpacker *unpacker, tc_bytes block, tc_sort_order order);

/* Adds records to `batch`: the next one, and those after it that precede `until` (if not NULL),
 * while the batch has room. *text_size grows by the size of their strings. Sets *block_ended after
 * the last record of the block. */
tc_status sort_unpack(sort_unpacker *unpacker, const sort_key *until, tc_context *context,
                      tc_batch *batch, size_t *text_size, bool *block_ended);

#endif
