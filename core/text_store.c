/* Each text lies after its size, and its place is where its bytes start. */
#include "core/text_store.h"

#include "core/held.h"
#include "core/spill.h"
#include "core/table.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SHORTEST_TEXT = 8,
    SHORTEST_KNOWN_TEXT = 48,
    MAX_KNOWN_TEXTS = 1 << 18, /* past these, all are forgotten */
    SPILL_MEMORY = 1 << 20,
    STORE_PAGE_SIZE = 1 << 10,
    TAIL_PAGES = 64, /* that are written at once */
    CACHED_PAGES = 1 << 12,
};

typedef struct cached_page {
    uint64_t end; /* in the spill; 0 if nothing is cached */
    uint8_t bytes[STORE_PAGE_SIZE];
} cached_page;

typedef struct known_text {
    tc_key hash_and_size;
    uint64_t place;
} known_text;

typedef struct tc_text_store {
    pthread_mutex_t lock;
    tc_spill pages; /* whole ones */
    tc_buffer tail; /* what follows them */
    cached_page *cache;
    tc_table known; /* the long texts, so that each is stored once */
    tc_buffer compared;
} tc_text_store;

static tc_status create_store(tc_context *context)
{
    tc_text_store *store = malloc(sizeof *store);
    if (!store)
        return TC_ERR_MEMORY;
    *store = (tc_text_store){.lock = PTHREAD_MUTEX_INITIALIZER,
                             .pages = {.context = context, .memory_limit = SPILL_MEMORY},
                             .known = TC_TABLE_OF(known_text)};
    context->text_store = store;
    return TC_OK;
}

static tc_status append(tc_text_store *store, tc_string *string)
{
    tc_buffer *tail = &store->tail;
    const uint64_t place = store->pages.size + tail->size + sizeof string->size;
    if (place >> TC_PLACE_BITS)
        return TC_OK;
    TC_TRY(tc_buffer_append(tail, &string->size, sizeof string->size));
    TC_TRY(tc_buffer_append(tail, string->bytes, string->size));
    string->place = place;
    if (tail->size / STORE_PAGE_SIZE < TAIL_PAGES)
        return TC_OK;
    const size_t rest = tail->size % STORE_PAGE_SIZE;
    TC_TRY(tc_spill_append(&store->pages, tail->data, tail->size - rest));
    memcpy(tail->data, tc_buffer_end(tail) - rest, rest);
    tail->size = rest;
    return TC_OK;
}

/* Sets *bytes to the page that begins at `start`. */
static tc_status find_page(tc_text_store *store, uint64_t start, const uint8_t **bytes)
{
    if (start >= store->pages.size) {
        *bytes = store->tail.data + (start - store->pages.size);
        return TC_OK;
    }
    if (!store->cache && !(store->cache = calloc(CACHED_PAGES, sizeof *store->cache)))
        return TC_ERR_MEMORY;
    cached_page *page = &store->cache[start / STORE_PAGE_SIZE % CACHED_PAGES];
    *bytes = page->bytes;
    if (page->end == start + STORE_PAGE_SIZE)
        return TC_OK;
    const tc_status status = tc_spill_read(&store->pages, start, page->bytes, STORE_PAGE_SIZE);
    page->end = status == TC_OK ? start + STORE_PAGE_SIZE : 0;
    return status;
}

static tc_status read_bytes(tc_text_store *store, uint64_t from, void *to, size_t size)
{
    for (size_t done = 0; done < size;) {
        const size_t skipped = (from + done) % STORE_PAGE_SIZE;
        const size_t rest = STORE_PAGE_SIZE - skipped;
        const size_t part = size - done < rest ? size - done : rest;
        const uint8_t *page;
        TC_TRY(find_page(store, from + done - skipped, &page));
        memcpy((uint8_t *)to + done, page + skipped, part);
        done += part;
    }
    return TC_OK;
}

static tc_status find_or_append(tc_text_store *store, tc_string *string)
{
    if (store->known.count == MAX_KNOWN_TEXTS)
        tc_table_free(&store->known);
    const uint64_t hash = tc_hash_bytes((const uint8_t *)string->bytes, string->size);
    known_text *known = tc_table_get(&store->known, (tc_key){hash, string->size});
    if (!known)
        return TC_ERR_MEMORY;
    if (known->place) {
        TC_TRY(tc_buffer_reserve(&store->compared, string->size));
        TC_TRY(read_bytes(store, known->place, store->compared.data, string->size));
        if (memcmp(store->compared.data, string->bytes, string->size) == 0)
            string->place = known->place;
    }
    if (!string->place)
        TC_TRY(append(store, string));
    known->place = string->place;
    return TC_OK;
}

tc_status tc_store_text(tc_context *context, tc_string *string)
{
    if (!context->spills_records || string->size < SHORTEST_TEXT)
        return TC_OK;
    if (!context->text_store)
        TC_TRY(create_store(context));
    tc_text_store *store = context->text_store;
    pthread_mutex_lock(&store->lock);
    const tc_status status =
        string->size < SHORTEST_KNOWN_TEXT ? append(store, string) : find_or_append(store, string);
    pthread_mutex_unlock(&store->lock);
    return status;
}

tc_status tc_define_text(tc_context *context, tc_bytes text, const tc_string **string)
{
    tc_string *copy = tc_string_new(text);
    *string = copy;
    return copy ? tc_store_text(context, copy) : TC_ERR_MEMORY;
}

tc_status tc_share_text(tc_context *context, tc_batch *batch, const tc_string **string)
{
    if ((*string)->size < SHORTEST_KNOWN_TEXT || (*string)->symbol || (*string)->place)
        return TC_OK;
    tc_string *shared = tc_arena_alloc(&batch->arena, sizeof *shared);
    if (!shared)
        return TC_ERR_MEMORY;
    *shared = **string;
    *string = shared;
    return tc_store_text(context, shared);
}

static tc_status fetch(tc_text_store *store, uint64_t place, tc_batch *batch,
                       const tc_string **string)
{
    uint32_t size = 0;
    TC_TRY(read_bytes(store, place - sizeof size, &size, sizeof size));
    tc_string *copy = tc_arena_alloc(&batch->arena, sizeof *copy + size);
    if (!copy)
        return TC_ERR_MEMORY;
    *copy = (tc_string){.bytes = (const char *)(copy + 1), .size = size, .place = place};
    *string = copy;
    return read_bytes(store, place, copy + 1, size);
}

tc_status tc_fetch_text(tc_context *context, uint64_t place, tc_batch *batch,
                        const tc_string **string)
{
    pthread_mutex_lock(&context->text_store->lock);
    const tc_status status = fetch(context->text_store, place, batch, string);
    pthread_mutex_unlock(&context->text_store->lock);
    return status;
}

void tc_text_store_free(tc_text_store *store)
{
    if (!store)
        return;
    pthread_mutex_destroy(&store->lock);
    tc_spill_free(&store->pages);
    tc_buffer_free(&store->tail);
    free(store->cache);
    tc_table_free(&store->known);
    tc_buffer_free(&store->compared);
    free(store);
}
