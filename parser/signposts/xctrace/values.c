#include "parser/signposts/xctrace/values.h"

#include "core/limits.h"
#include "parser/text/scan.h"

#include <stdlib.h>

enum {
    DEFAULT_MEMORY = 2 << 20,
    PAGE_BYTES = 16 << 10,
};

typedef struct cached {
    tc_key id;
    xctrace_value value;
} cached;

typedef struct extent {
    uint64_t start;
    size_t size;
} extent;

typedef struct page {
    uint64_t first_id;
    extent place; /* empty while it is open */
} page;

typedef struct stray {
    tc_key id;
    extent place;
} stray;

/* A packed value is this, then its thread if its type has one, and then its texts. */
typedef struct header {
    uint64_t id;
    uint16_t type;
    uint16_t text_size;
    uint32_t process_name_size;
} header;

xctrace_values xctrace_values_new(tc_context *context)
{
    const size_t memory = context->sort_memory ? context->sort_memory / 8 : DEFAULT_MEMORY;
    return (xctrace_values){.context = context,
                            .memory = memory,
                            .cache = TC_TABLE_OF(cached),
                            .spill = {.context = context, .memory_limit = memory},
                            .strays = TC_TABLE_OF(stray)};
}

void xctrace_values_free(xctrace_values *values)
{
    tc_table_free(&values->cache);
    tc_arena_free(&values->texts);
    tc_buffer_free(&values->defined);
    tc_spill_free(&values->spill);
    tc_buffer_free(&values->directory);
    tc_buffer_free(&values->open_page);
    tc_buffer_free(&values->loaded);
    tc_table_free(&values->strays);
    *values = xctrace_values_new(values->context);
}

static tc_status keep_text(xctrace_values *values, tc_bytes *text)
{
    if (text->size == 0) {
        *text = (tc_bytes){0};
        return TC_OK;
    }
    uint8_t *copy = tc_arena_alloc(&values->texts, text->size);
    if (!copy)
        return TC_ERR_MEMORY;
    text->data = memcpy(copy, text->data, text->size);
    values->cached_size += text->size;
    return TC_OK;
}

tc_status xctrace_keep_texts(xctrace_values *values, xctrace_value *value)
{
    TC_TRY(keep_text(values, &value->text));
    return keep_text(values, &value->process_name);
}

static tc_status cache(xctrace_values *values, uint64_t id, const xctrace_value *value)
{
    cached *entry = tc_table_get(&values->cache, tc_word_key(id));
    if (!entry)
        return TC_ERR_MEMORY;
    entry->value = *value;
    values->cached_size += sizeof *entry;
    return TC_OK;
}

tc_status xctrace_define(xctrace_values *values, uint64_t id, const xctrace_value *value)
{
    TC_TRY(tc_buffer_append(&values->defined, &id, sizeof id));
    return cache(values, id, value);
}

static size_t thread_size(xctrace_value_type type)
{
    return type == XCTRACE_PROCESS || type == XCTRACE_THREAD ? sizeof(tc_thread) : 0;
}

static tc_status pack(tc_buffer *packed, uint64_t id, const xctrace_value *value)
{
    _Static_assert(TC_MAX_CELL_TEXT < UINT16_MAX, "a text's size fits the header");
    const header head = {id, (uint16_t)value->type, (uint16_t)value->text.size,
                         (uint32_t)value->process_name.size};
    TC_TRY(tc_buffer_append(packed, &head, sizeof head));
    TC_TRY(tc_buffer_append(packed, &value->thread, thread_size(value->type)));
    TC_TRY(tc_append_text(packed, value->text));
    return tc_append_text(packed, value->process_name);
}

static bool find_packed(tc_bytes packed, uint64_t id, xctrace_value *value)
{
    while (packed.size > 0) {
        header head;
        memcpy(&head, packed.data, sizeof head);
        const size_t fixed_size = sizeof head + thread_size(head.type);
        if (head.id == id) {
            const uint8_t *text = packed.data + fixed_size;
            *value =
                (xctrace_value){.type = head.type,
                                .text = {text, head.text_size},
                                .process_name = {text + head.text_size, head.process_name_size}};
            memcpy(&value->thread, packed.data + sizeof head, thread_size(head.type));
            return true;
        }
        packed = tc_text_from(packed, fixed_size + head.text_size + head.process_name_size);
    }
    return false;
}

/* The last page that starts at or before `id`, or NULL. */
static const page *find_page(const xctrace_values *values, uint64_t id)
{
    const page *pages = TC_ITEMS(page, &values->directory);
    size_t low = 0;
    for (size_t high = TC_ITEM_COUNT(page, &values->directory); low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (pages[middle].first_id <= id)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &pages[low - 1] : NULL;
}

/* Sets *packed to the values among which `id` would be. */
static tc_status load(xctrace_values *values, uint64_t id, tc_bytes *packed)
{
    const stray *strayed = tc_table_find(&values->strays, tc_word_key(id));
    const page *own = find_page(values, id);
    *packed = (tc_bytes){0};
    if (!strayed && (!own || id > values->highest_id))
        return TC_OK;
    const extent place = strayed ? strayed->place : own->place;
    if (place.size == 0) {
        *packed = tc_buffer_bytes(&values->open_page);
        return TC_OK;
    }
    values->loaded.size = 0;
    TC_TRY(tc_buffer_reserve(&values->loaded, place.size));
    *packed = (tc_bytes){values->loaded.data, place.size};
    return tc_spill_read(&values->spill, place.start, values->loaded.data, place.size);
}

tc_status xctrace_look_up(xctrace_values *values, uint64_t id, xctrace_value *value, bool *is_found)
{
    const cached *entry = tc_table_find(&values->cache, tc_word_key(id));
    *is_found = entry != NULL;
    if (entry) {
        *value = entry->value;
        return TC_OK;
    }
    tc_bytes packed;
    TC_TRY(load(values, id, &packed));
    *is_found = find_packed(packed, id, value);
    if (!*is_found)
        return TC_OK;
    TC_TRY(xctrace_keep_texts(values, value));
    return cache(values, id, value);
}

static tc_status spill(xctrace_values *values, tc_buffer *packed, extent *place)
{
    *place = (extent){values->spill.size, packed->size};
    packed->size = 0;
    return tc_spill_append(&values->spill, packed->data, place->size);
}

static tc_status store_stray(xctrace_values *values, uint64_t id, const xctrace_value *value,
                             uint64_t offset)
{
    stray *entry = tc_table_get(&values->strays, tc_word_key(id));
    if (!entry)
        return TC_ERR_MEMORY;
    if (values->strays.count > TC_MAX_STRAY_IDS)
        return tc_fail_limit(values->context, offset, TC_MAX_STRAY_IDS, "ids out of order");
    values->loaded.size = 0;
    TC_TRY(pack(&values->loaded, id, value));
    return spill(values, &values->loaded, &entry->place);
}

static tc_status store(xctrace_values *values, uint64_t id, const xctrace_value *value,
                       uint64_t offset)
{
    tc_buffer *directory = &values->directory;
    if (directory->size > 0 && id <= values->highest_id)
        return store_stray(values, id, value, offset);
    if (values->open_page.size == 0) {
        if (TC_ITEM_COUNT(page, directory) == TC_MAX_ID_PAGES)
            return tc_fail_limit(values->context, offset, TC_MAX_ID_PAGES,
                                 "pages of values that have an id");
        const page opened = {.first_id = id};
        TC_TRY(tc_buffer_append(directory, &opened, sizeof opened));
    }
    values->highest_id = id;
    TC_TRY(pack(&values->open_page, id, value));
    if (values->open_page.size < PAGE_BYTES)
        return TC_OK;
    page *last = &TC_ITEMS(page, directory)[TC_ITEM_COUNT(page, directory) - 1];
    return spill(values, &values->open_page, &last->place);
}

static int compare_ids(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a;
    const uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

tc_status xctrace_end_row(xctrace_values *values, uint64_t offset)
{
    /* Ids count start tags, but a value is defined at its end tag. */
    uint64_t *ids = TC_ITEMS(uint64_t, &values->defined);
    const size_t count = TC_ITEM_COUNT(uint64_t, &values->defined);
    if (count > 1)
        qsort(ids, count, sizeof *ids, compare_ids);
    values->defined.size = 0;
    for (size_t i = 0; i < count; i++) {
        const cached *entry = tc_table_find(&values->cache, tc_word_key(ids[i]));
        TC_TRY(store(values, ids[i], &entry->value, offset));
    }
    if (values->cached_size > values->memory) {
        tc_table_free(&values->cache);
        tc_arena_reset(&values->texts);
        values->cached_size = 0;
    }
    return TC_OK;
}
