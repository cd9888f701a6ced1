#include "passes/sort/merge.h"

#include "core/word.h"

#include <stdlib.h>

typedef struct cursor {
    sort_unpacker unpacker;
    const sort_run *run;
    uint64_t position;   /* of the next block's records */
    uint64_t block_size; /* of that block */
    tc_buffer block;
} cursor;

typedef const sort_run *run_pointer;
typedef cursor *cursor_pointer;

static int compare_keys(const sort_key *a, const sort_key *b)
{
    return sort_key_precedes(a, b) ? -1 : sort_key_precedes(b, a);
}

static int compare_firsts(const void *a, const void *b)
{
    return compare_keys(&(*(const run_pointer *)a)->first, &(*(const run_pointer *)b)->first);
}

static int compare_lasts(const void *a, const void *b)
{
    return compare_keys(&(*(const run_pointer *)a)->last, &(*(const run_pointer *)b)->last);
}

tc_status sort_merge_start(sort_merge *merge, const sort_run *runs, size_t count,
                           tc_sort_order order)
{
    *merge = (sort_merge){.order = order};
    run_pointer *by_first = tc_buffer_push(&merge->by_first, count * sizeof(run_pointer));
    if (!by_first)
        return TC_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        by_first[i] = &runs[i];
    qsort(by_first, count, sizeof(run_pointer), compare_firsts);
    return TC_OK;
}

tc_status sort_merge_width(const sort_merge *merge, size_t *width)
{
    const run_pointer *by_first = TC_ITEMS(run_pointer, &merge->by_first);
    const size_t count = TC_ITEM_COUNT(run_pointer, &merge->by_first);
    run_pointer *by_last = malloc(merge->by_first.size + 1);
    if (!by_last)
        return TC_ERR_MEMORY;
    memcpy(by_last, by_first, merge->by_first.size);
    qsort(by_last, count, sizeof(run_pointer), compare_lasts);
    *width = 0;
    for (size_t opened = 0, closed = 0; opened < count; opened++) {
        while (sort_key_precedes(&by_last[closed]->last, &by_first[opened]->first))
            closed++;
        if (*width < opened + 1 - closed)
            *width = opened + 1 - closed;
    }
    free(by_last);
    return TC_OK;
}

/* Each read brings the size of the following block with it. */
static tc_status load_block(const sort_merge *merge, cursor *c)
{
    const size_t size = (size_t)c->block_size;
    const size_t with_next_size = c->position + size < c->run->end ? size + TC_WORD : size;
    TC_TRY(tc_buffer_reserve(&c->block, with_next_size));
    TC_TRY(tc_spill_read(c->run->spill, c->position, c->block.data, with_next_size));
    c->position += with_next_size;
    c->block_size = with_next_size > size ? tc_load_word(c->block.data + size, false) : 0;
    sort_unpack_start(&c->unpacker, (tc_bytes){c->block.data, size}, merge->order);
    return TC_OK;
}

TC_INLINE bool goes_first(const cursor *a, const cursor *b)
{
    if (a->unpacker.key.first != b->unpacker.key.first)
        return a->unpacker.key.first < b->unpacker.key.first;
    const int order = compare_keys(&a->unpacker.key, &b->unpacker.key);
    return order ? order < 0 : a->run < b->run;
}

static void sift_down(cursor **heap, size_t count)
{
    cursor *moving = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && goes_first(heap[child + 1], heap[child]);
        if (goes_first(moving, heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

static void sift_up(cursor **heap, size_t at)
{
    cursor *moving = heap[at];
    for (; at > 0 && goes_first(moving, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = moving;
}

static size_t open_count(const sort_merge *merge)
{
    return TC_ITEM_COUNT(cursor_pointer, &merge->heap);
}

static tc_status open_run(sort_merge *merge, const sort_run *run)
{
    TC_TRY(tc_buffer_reserve(&merge->heap, sizeof(cursor_pointer)));
    cursor *c = calloc(1, sizeof *c);
    if (!c)
        return TC_ERR_MEMORY;
    cursor **heap = TC_ITEMS(cursor_pointer, &merge->heap);
    heap[open_count(merge)] = c;
    merge->heap.size += sizeof(cursor_pointer);

    uint8_t size_word[TC_WORD];
    TC_TRY(tc_spill_read(run->spill, run->start, size_word, sizeof size_word));
    c->run = run;
    c->position = run->start + TC_WORD;
    c->block_size = tc_load_word(size_word, false);
    TC_TRY(load_block(merge, c));
    sift_up(heap, open_count(merge) - 1);
    return TC_OK;
}

static void free_cursor(cursor *c)
{
    tc_buffer_free(&c->block);
    free(c);
}

static const sort_run *next_unopened(const sort_merge *merge)
{
    if (merge->opened == TC_ITEM_COUNT(run_pointer, &merge->by_first))
        return NULL;
    return TC_ITEMS(run_pointer, &merge->by_first)[merge->opened];
}

static tc_status open_due_runs(sort_merge *merge)
{
    for (const sort_run *run; (run = next_unopened(merge)); merge->opened++) {
        if (open_count(merge) > 0 &&
            sort_key_precedes(&TC_ITEMS(cursor_pointer, &merge->heap)[0]->unpacker.key,
                              &run->first))
            break;
        TC_TRY(open_run(merge, run));
    }
    return TC_OK;
}

/* The first key that any run but the leading one has to offer, or NULL. */
static const sort_key *runner_up(const sort_merge *merge)
{
    cursor *const *heap = TC_ITEMS(cursor_pointer, &merge->heap);
    const sort_run *unopened = next_unopened(merge);
    const sort_key *key = unopened ? &unopened->first : NULL;
    for (size_t i = 1; i <= 2 && i < open_count(merge); i++) {
        if (!key || sort_key_precedes(&heap[i]->unpacker.key, key))
            key = &heap[i]->unpacker.key;
    }
    return key;
}

static tc_status take_from_leader(sort_merge *merge, tc_batch *batch, size_t *text_size)
{
    cursor **heap = TC_ITEMS(cursor_pointer, &merge->heap);
    cursor *leader = heap[0];
    bool block_ended = false;
    TC_TRY(sort_unpack(&leader->unpacker, runner_up(merge), leader->run->spill->context, batch,
                       text_size, &block_ended));
    if (block_ended && leader->block_size > 0) {
        TC_TRY(load_block(merge, leader));
    } else if (block_ended) {
        merge->heap.size -= sizeof(cursor_pointer);
        heap[0] = heap[open_count(merge)];
        free_cursor(leader);
    }
    if (open_count(merge) > 1)
        sift_down(heap, open_count(merge));
    return TC_OK;
}

tc_status sort_merge_next(sort_merge *merge, tc_batch *batch)
{
    size_t text_size = 0;
    while (tc_batch_has_room(batch, text_size)) {
        TC_TRY(open_due_runs(merge));
        if (open_count(merge) == 0)
            break;
        TC_TRY(take_from_leader(merge, batch, &text_size));
    }
    return tc_batch_count(batch) > 0 ? TC_OK : TC_END;
}

void sort_merge_free(sort_merge *merge)
{
    for (size_t i = 0; i < open_count(merge); i++)
        free_cursor(TC_ITEMS(cursor_pointer, &merge->heap)[i]);
    tc_buffer_free(&merge->heap);
    tc_buffer_free(&merge->by_first);
}
