#include "core/batch.h"

#include <stdlib.h>
#include <string.h>

typedef struct insertion {
    size_t index;
    tc_record record;
} insertion;

tc_record *tc_batch_insert(tc_batch *batch, size_t index)
{
    insertion *added = tc_buffer_push(&batch->insertions, sizeof *added);
    if (!added)
        return NULL;
    added->index = index;
    return &added->record;
}

size_t tc_batch_insertion_count(const tc_batch *batch)
{
    return TC_ITEM_COUNT(insertion, &batch->insertions);
}

tc_record *tc_batch_insertion(const tc_batch *batch, size_t number)
{
    return &TC_ITEMS(insertion, &batch->insertions)[number].record;
}

tc_status tc_batch_apply_insertions(tc_batch *batch)
{
    const insertion *insertions = TC_ITEMS(insertion, &batch->insertions);
    size_t waiting = TC_ITEM_COUNT(insertion, &batch->insertions);
    size_t unmoved = tc_batch_count(batch);
    if (waiting == 0)
        return TC_OK;
    if (!tc_buffer_push(&batch->records, waiting * sizeof(tc_record)))
        return TC_ERR_MEMORY;

    /* From the back, so that each record moves once. */
    tc_record *records = tc_batch_records(batch);
    for (; waiting > 0; waiting--) {
        const insertion *last = &insertions[waiting - 1];
        memmove(&records[last->index + waiting], &records[last->index],
                (unmoved - last->index) * sizeof *records);
        records[last->index + waiting - 1] = last->record;
        unmoved = last->index;
    }
    batch->insertions.size = 0;
    return TC_OK;
}

tc_status tc_batch_adopt(tc_batch *batch, void *memory)
{
    return memory ? tc_buffer_append(&batch->adopted, &memory, sizeof memory) : TC_OK;
}

const tc_string *tc_batch_string(tc_batch *batch, const void *bytes, size_t size)
{
    tc_string *string = tc_arena_alloc(&batch->arena, sizeof *string + size);
    if (!string)
        return NULL;
    if (size > 0)
        memcpy(string + 1, bytes, size);
    *string = (tc_string){.bytes = (const char *)(string + 1), .size = (uint32_t)size};
    return string;
}

const tc_string *tc_batch_name(tc_batch *batch, tc_symbols *symbols, const tc_bytes *parts,
                               size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    tc_string *joined = tc_arena_alloc(&batch->arena, sizeof *joined + size);
    if (!joined)
        return NULL;
    char *bytes = (char *)(joined + 1);
    *joined = (tc_string){.bytes = bytes};
    for (size_t i = 0; i < count; joined->size += (uint32_t)parts[i++].size) {
        if (parts[i].size > 0)
            memcpy(bytes + joined->size, parts[i].data, parts[i].size);
    }
    const tc_string *pooled = NULL;
    if (tc_symbols_intern(symbols, tc_string_bytes(joined), &pooled) != TC_OK)
        return NULL;
    return pooled ? pooled : joined;
}

void tc_batch_reset(tc_batch *batch)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(void *, &batch->adopted); i++)
        free(TC_ITEMS(void *, &batch->adopted)[i]);
    batch->adopted.size = 0;
    batch->records.size = 0;
    batch->insertions.size = 0;
    batch->input.size = 0;
    batch->source = (tc_bytes){0};
    batch->big_endian = false;
    tc_arena_reset(&batch->arena);
}

void tc_batch_free(tc_batch *batch)
{
    tc_batch_reset(batch);
    tc_buffer_free(&batch->records);
    tc_buffer_free(&batch->insertions);
    tc_buffer_free(&batch->adopted);
    tc_buffer_free(&batch->input);
    tc_arena_free(&batch->arena);
}
