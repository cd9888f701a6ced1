#include "parser/signposts/backlog.h"

#include <stdlib.h>

enum {
    DEFAULT_MEMORY = 2 << 20,
    WRITE_SIZE = 64 << 10,
    FIELDS_SIZE = offsetof(signpost, texts),
};

/* A packed signpost is this, its fields, and its texts. */
typedef struct header {
    int64_t rank;
    uint32_t size; /* of all three */
    uint32_t text_sizes[SIGNPOST_TEXT_COUNT];
} header;

typedef struct index_entry {
    int64_t rank;
    size_t position;
} index_entry;

/* While merging, `runs` is a heap of those that are not used up. */
typedef struct run {
    uint64_t next; /* in the spill */
    uint64_t end;
    header first; /* of the signpost at `next` */
    uint8_t *window;
    uint64_t window_start;
    uint64_t window_end;
} run;

signpost_backlog signpost_backlog_new(tc_context *context)
{
    const size_t memory = context->sort_memory ? context->sort_memory / 8 : DEFAULT_MEMORY;
    return (signpost_backlog){.memory = memory,
                              .spill = {.context = context, .memory_limit = memory}};
}

void signpost_backlog_free(signpost_backlog *backlog)
{
    tc_buffer_free(&backlog->fresh);
    tc_buffer_free(&backlog->index);
    tc_spill_free(&backlog->spill);
    tc_buffer_free(&backlog->runs);
    tc_buffer_free(&backlog->windows);
    tc_buffer_free(&backlog->packed);
}

static int compare_entries(const void *a, const void *b)
{
    const index_entry *left = a;
    const index_entry *right = b;
    if (left->rank != right->rank)
        return left->rank < right->rank ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static tc_status write_in_order(signpost_backlog *backlog, const index_entry *entries, size_t count)
{
    tc_buffer *packed = &backlog->packed;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = backlog->fresh.data + entries[i].position;
        header head;
        memcpy(&head, bytes, sizeof head);
        TC_TRY(tc_buffer_append(packed, bytes, head.size));
        if (packed->size >= WRITE_SIZE || i == count - 1) {
            TC_TRY(tc_spill_append(&backlog->spill, packed->data, packed->size));
            packed->size = 0;
        }
    }
    return TC_OK;
}

/* The fresh signposts become a run, or part of the last one if they follow on from it. */
static tc_status spill_fresh(signpost_backlog *backlog)
{
    index_entry *entries = TC_ITEMS(index_entry, &backlog->index);
    const size_t count = TC_ITEM_COUNT(index_entry, &backlog->index);
    if (count == 0)
        return TC_OK;
    qsort(entries, count, sizeof *entries, compare_entries);
    if (backlog->runs.size == 0 || entries[0].rank < backlog->last_rank) {
        const run started = {.next = backlog->spill.size};
        TC_TRY(tc_buffer_append(&backlog->runs, &started, sizeof started));
    }
    TC_TRY(write_in_order(backlog, entries, count));
    TC_ITEMS(run, &backlog->runs)[TC_ITEM_COUNT(run, &backlog->runs) - 1].end = backlog->spill.size;
    backlog->last_rank = entries[count - 1].rank;
    backlog->fresh.size = backlog->index.size = 0;
    return TC_OK;
}

tc_status signpost_backlog_add(signpost_backlog *backlog, const signpost *post, int64_t rank)
{
    tc_buffer *fresh = &backlog->fresh;
    header head = {.rank = rank, .size = sizeof head + FIELDS_SIZE};
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++) {
        head.text_sizes[i] = (uint32_t)post->texts[i].size;
        head.size += head.text_sizes[i];
    }
    const index_entry entry = {rank, fresh->size};
    TC_TRY(tc_buffer_append(&backlog->index, &entry, sizeof entry));
    TC_TRY(tc_buffer_append(fresh, &head, sizeof head));
    TC_TRY(tc_buffer_append(fresh, post, FIELDS_SIZE));
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++) {
        if (post->texts[i].size > 0)
            TC_TRY(tc_buffer_append(fresh, post->texts[i].data, post->texts[i].size));
    }
    return fresh->size < backlog->memory ? TC_OK : spill_fresh(backlog);
}

/* Reads from the run's next signpost on, through its window if that is large enough. */
static tc_status peek(const signpost_backlog *backlog, run *r, void *data, size_t size)
{
    if (size > backlog->window_size)
        return tc_spill_read(&backlog->spill, r->next, data, size);
    if (r->next + size > r->window_end) {
        const uint64_t left = r->end - r->next;
        const size_t taken = left < backlog->window_size ? (size_t)left : backlog->window_size;
        TC_TRY(tc_spill_read(&backlog->spill, r->next, r->window, taken));
        r->window_start = r->next;
        r->window_end = r->next + taken;
    }
    memcpy(data, r->window + (r->next - r->window_start), size);
    return TC_OK;
}

static bool precedes(const run *a, const run *b)
{
    return a->first.rank != b->first.rank ? a->first.rank < b->first.rank : a->next < b->next;
}

static void sift_down(run *heap, size_t count, size_t at)
{
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &heap[at]))
            return;
        const run parent = heap[at];
        heap[at] = heap[child];
        heap[child] = parent;
    }
}

static tc_status start_merging(signpost_backlog *backlog)
{
    backlog->is_merging = true;
    TC_TRY(spill_fresh(backlog));
    tc_buffer_free(&backlog->fresh);
    tc_buffer_free(&backlog->index);
    run *heap = TC_ITEMS(run, &backlog->runs);
    const size_t count = TC_ITEM_COUNT(run, &backlog->runs);
    if (count == 0)
        return TC_OK;
    const size_t share = backlog->memory / count;
    backlog->window_size = share < WRITE_SIZE ? share : WRITE_SIZE;
    TC_TRY(tc_buffer_reserve(&backlog->windows, count * backlog->window_size));
    for (size_t i = count; i-- > 0;) {
        heap[i].window = backlog->windows.data + i * backlog->window_size;
        TC_TRY(peek(backlog, &heap[i], &heap[i].first, sizeof(header)));
        sift_down(heap, count, i);
    }
    return TC_OK;
}

static void unpack(const header *head, const uint8_t *packed, signpost *post)
{
    memcpy(post, packed + sizeof *head, FIELDS_SIZE);
    const uint8_t *text = packed + sizeof *head + FIELDS_SIZE;
    for (size_t i = 0; i < SIGNPOST_TEXT_COUNT; i++) {
        post->texts[i] = (tc_bytes){text, head->text_sizes[i]};
        text += head->text_sizes[i];
    }
}

tc_status signpost_backlog_next(signpost_backlog *backlog, signpost *post)
{
    if (!backlog->is_merging)
        TC_TRY(start_merging(backlog));
    if (backlog->runs.size == 0) {
        signpost_backlog_free(backlog);
        return TC_END;
    }
    run *heap = TC_ITEMS(run, &backlog->runs);
    TC_TRY(tc_buffer_reserve(&backlog->packed, heap->first.size));
    TC_TRY(peek(backlog, heap, backlog->packed.data, heap->first.size));
    unpack(&heap->first, backlog->packed.data, post);

    heap->next += heap->first.size;
    if (heap->next < heap->end) {
        TC_TRY(peek(backlog, heap, &heap->first, sizeof(header)));
    } else {
        backlog->runs.size -= sizeof(run);
        *heap = heap[TC_ITEM_COUNT(run, &backlog->runs)];
    }
    sift_down(heap, TC_ITEM_COUNT(run, &backlog->runs), 0);
    return TC_OK;
}
