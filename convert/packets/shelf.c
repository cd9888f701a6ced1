/* Each run follows a word with its size. */
#include "convert/packets/shelf.h"

#include "core/word.h"

enum {
    SHELF_MEMORY = 1 << 20,
    WRITE_SIZE = 64 << 10,
    PAGE_SIZE = 8 << 10, /* runs are fetched both forwards and backwards, so windows are aligned */
};

pcut_shelf pcut_shelf_new(tc_context *context)
{
    return (pcut_shelf){.spill = {.context = context, .memory_limit = SHELF_MEMORY}};
}

void pcut_shelf_free(pcut_shelf *shelf)
{
    tc_spill_free(&shelf->spill);
    tc_buffer_free(&shelf->pending);
    tc_buffer_free(&shelf->window);
}

uint64_t pcut_next_place(const pcut_shelf *shelf)
{
    return shelf->spill.size + shelf->pending.size + TC_WORD;
}

tc_status pcut_flush_shelf(pcut_shelf *shelf)
{
    const size_t size = shelf->pending.size;
    shelf->pending.size = 0;
    return size > 0 ? tc_spill_append(&shelf->spill, shelf->pending.data, size) : TC_OK;
}

tc_status pcut_shelve(pcut_shelf *shelf, tc_bytes bytes)
{
    uint8_t size[TC_WORD];
    tc_store_word(size, bytes.size, false);
    TC_TRY(tc_buffer_append(&shelf->pending, size, sizeof size));
    TC_TRY(tc_buffer_append(&shelf->pending, bytes.data, bytes.size));
    return shelf->pending.size < WRITE_SIZE ? TC_OK : pcut_flush_shelf(shelf);
}

static tc_status view(pcut_shelf *shelf, uint64_t offset, size_t size, tc_bytes *bytes)
{
    tc_buffer *window = &shelf->window;
    if (offset < shelf->window_offset || offset + size > shelf->window_offset + window->size) {
        const uint64_t page_end = (offset + size) / PAGE_SIZE * PAGE_SIZE + PAGE_SIZE;
        const uint64_t end = page_end < shelf->spill.size ? page_end : shelf->spill.size;
        shelf->window_offset = offset / PAGE_SIZE * PAGE_SIZE;
        const size_t wanted = (size_t)(end - shelf->window_offset);
        window->size = 0;
        TC_TRY(tc_buffer_reserve(window, wanted));
        TC_TRY(tc_spill_read(&shelf->spill, shelf->window_offset, window->data, wanted));
        window->size = wanted;
    }
    *bytes = (tc_bytes){window->data + (offset - shelf->window_offset), size};
    return TC_OK;
}

tc_status pcut_fetch(pcut_shelf *shelf, uint64_t place, tc_bytes *bytes)
{
    TC_TRY(view(shelf, place - TC_WORD, TC_WORD, bytes));
    return view(shelf, place, (size_t)tc_load_word(bytes->data, false), bytes);
}
