#include "passes/sort/spool.h"

#include "core/word.h"

enum {
    SPOOL_MEMORY = 1 << 20
};

tc_spool tc_spool_new(tc_context *context)
{
    context->spills_records = true;
    return (tc_spool){.spill = {.context = context, .memory_limit = SPOOL_MEMORY}};
}

tc_status tc_spool_append(tc_spool *spool, const tc_record *records, size_t count)
{
    TC_TRY(tc_buffer_reserve(&spool->entries, count * sizeof(sort_entry)));
    sort_entry *entries = TC_ITEMS(sort_entry, &spool->entries);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind <= SORT_LAST_KIND)
            entries[kept++] = (sort_entry){.record = &records[i]};
    }
    tc_spool_rewind(spool);
    size_t largest_block = 0;
    spool->block.size = 0;
    TC_TRY(sort_pack(entries, kept, &spool->block, &largest_block));
    return kept > 0 ? tc_spill_append(&spool->spill, spool->block.data, spool->block.size) : TC_OK;
}

static tc_status load_block(tc_spool *spool)
{
    uint8_t size_word[TC_WORD];
    TC_TRY(tc_spill_read(&spool->spill, spool->position, size_word, sizeof size_word));
    const size_t size = (size_t)tc_load_word(size_word, false);
    spool->block.size = 0;
    TC_TRY(tc_buffer_reserve(&spool->block, size));
    TC_TRY(tc_spill_read(&spool->spill, spool->position + TC_WORD, spool->block.data, size));
    spool->position += TC_WORD + size;
    sort_unpack_start(&spool->unpacker, (tc_bytes){spool->block.data, size}, TC_BY_TIME);
    return TC_OK;
}

static bool has_more(const tc_spool *spool, uint64_t end)
{
    return spool->is_in_block || spool->position < end;
}

tc_status tc_spool_read(tc_spool *spool, tc_batch *batch)
{
    return tc_spool_read_until(spool, spool->spill.size, batch);
}

tc_status tc_spool_read_until(tc_spool *spool, uint64_t end, tc_batch *batch)
{
    if (!has_more(spool, end))
        return TC_END;
    size_t text_size = 0;
    do {
        if (!spool->is_in_block)
            TC_TRY(load_block(spool));
        bool block_ended = false;
        TC_TRY(sort_unpack(&spool->unpacker, NULL, spool->spill.context, batch, &text_size,
                           &block_ended));
        spool->is_in_block = !block_ended;
    } while (has_more(spool, end) && tc_batch_has_room(batch, text_size));
    return TC_OK;
}

tc_status tc_spool_drain(tc_spool *spool, tc_batch *batch)
{
    const tc_status status = tc_spool_read(spool, batch);
    if (status == TC_END)
        tc_spool_free(spool);
    return status;
}

void tc_spool_rewind(tc_spool *spool)
{
    spool->position = 0;
    spool->is_in_block = false;
}

void tc_spool_free(tc_spool *spool)
{
    tc_spill_free(&spool->spill);
    tc_buffer_free(&spool->entries);
    tc_buffer_free(&spool->block);
    tc_spool_rewind(spool);
}
