#include "core/symbols.h"

#include "core/hash.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    MAX_TEXT_SIZE = 6 << 20,
    GROWTH = 8,
    FIRST_CAPACITY = TC_MAX_SYMBOLS / (GROWTH * GROWTH * GROWTH),
    BUCKETS_PER_SYMBOL = 2,
    MAX_PROBES = 32, /* so that names made to collide cost no more than others */
    SYMBOL_MASK = TC_MAX_SYMBOLS - 1,
    VECTOR_SIZE = 16,
};

/* For the thread that adds, which needs no ordering. */
static const tc_string **strings_of(tc_symbols *symbols)
{
    return atomic_load_explicit(&symbols->strings, memory_order_relaxed);
}

static uint32_t tag_of(uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~(uint32_t)SYMBOL_MASK;
}

static uint32_t *bucket_at(const tc_symbols *symbols, uint64_t position)
{
    return &symbols->buckets[position & (BUCKETS_PER_SYMBOL * symbols->capacity - 1)];
}

/* Strings go back in the order in which they came, so none ends up further from its home. */
static tc_status grow(tc_symbols *symbols)
{
    const uint32_t capacity = symbols->capacity ? GROWTH * symbols->capacity : FIRST_CAPACITY;
    /* The old list stays in the arena, since other threads may be reading it. */
    const tc_string **strings = tc_arena_alloc(&symbols->lists, capacity * sizeof(void *));
    uint32_t *buckets = strings ? calloc(capacity, BUCKETS_PER_SYMBOL * sizeof *buckets) : NULL;
    if (!buckets)
        return TC_ERR_MEMORY;
    free(symbols->buckets);
    symbols->buckets = buckets;
    symbols->capacity = capacity;
    for (uint32_t symbol = 1; symbol <= symbols->count; symbol++) {
        const tc_string *string = strings[symbol] = strings_of(symbols)[symbol];
        const uint64_t hash = tc_hash_bytes((const uint8_t *)string->bytes, string->size);
        uint64_t position = hash;
        while (*bucket_at(symbols, position))
            position++;
        *bucket_at(symbols, position) = tag_of(hash) | symbol;
    }
    atomic_store_explicit(&symbols->strings, strings, memory_order_release);
    return TC_OK;
}

static tc_status add_string(tc_symbols *symbols, tc_bytes text, const tc_string **pooled)
{
    /* Each string has its own slack: reading into the next one would race with its creation. */
    const size_t padded_size = (text.size + VECTOR_SIZE - 1) & ~(size_t)(VECTOR_SIZE - 1);
    tc_string *string = tc_arena_alloc(&symbols->arena, sizeof *string + padded_size);
    if (!string)
        return TC_ERR_MEMORY;
    char *bytes = (char *)(string + 1);
    memset(bytes, 0, padded_size);
    memcpy(bytes, text.data, text.size);
    *string = (tc_string){
        .bytes = bytes, .size = (uint32_t)text.size, .symbol = ++symbols->count & SYMBOL_MASK};
    string->is_plain = tc_is_plain_text(string);
    strings_of(symbols)[string->symbol] = string;
    symbols->text_size += text.size;
    *pooled = string;
    return TC_OK;
}

static bool has_text(const tc_string *string, tc_bytes text)
{
    if (string->size != text.size)
        return false;
    /* Most names are a few words long, which take less time than a call. */
    uint64_t difference = 0;
    size_t at = 0;
    for (; at + TC_WORD <= text.size; at += TC_WORD)
        difference |= tc_load_word(string->bytes + at, false) ^ tc_load_word(text.data + at, false);
    if (at < text.size)
        difference |= tc_low_bytes(tc_load_word(string->bytes + at, false) ^
                                       tc_load_word(text.data + at, false),
                                   text.size - at);
    return difference == 0;
}

/* Sets *pooled if the text is known. If not, returns the bucket for it, or NULL if none is near. */
TC_INLINE uint32_t *search(tc_symbols *symbols, tc_bytes text, uint64_t hash,
                           const tc_string **pooled)
{
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *bucket = bucket_at(symbols, hash + probe);
        if (*bucket == 0)
            return bucket;
        const uint32_t symbol = *bucket ^ tag_of(hash);
        if (symbol <= SYMBOL_MASK && has_text(strings_of(symbols)[symbol], text)) {
            *pooled = strings_of(symbols)[symbol];
            break;
        }
    }
    return NULL;
}

/* Only a pool of full size refuses a text for its collisions, so growing changes no answer. */
TC_COLD static tc_status add_text(tc_symbols *symbols, tc_bytes text, uint64_t hash,
                                  const tc_string **pooled)
{
    uint32_t *bucket = symbols->capacity ? search(symbols, text, hash, pooled) : NULL;
    while (!bucket || symbols->count + 1 == symbols->capacity) {
        if (symbols->capacity == TC_MAX_SYMBOLS)
            return TC_OK;
        TC_TRY(grow(symbols));
        bucket = search(symbols, text, hash, pooled);
    }
    TC_TRY(add_string(symbols, text, pooled));
    *bucket = tag_of(hash) | symbols->count;
    return TC_OK;
}

tc_status tc_symbols_intern(tc_symbols *symbols, tc_bytes text, const tc_string **pooled)
{
    *pooled = text.size ? NULL : &tc_empty_string;
    if (text.size == 0)
        return TC_OK;
    const uint64_t hash = tc_hash_bytes(text.data, text.size);
    if (TC_LIKELY(symbols->capacity))
        (void)search(symbols, text, hash, pooled);
    if (*pooled || symbols->count == SYMBOL_MASK || text.size > MAX_TEXT_SIZE - symbols->text_size)
        return TC_OK;
    return add_text(symbols, text, hash, pooled);
}

void tc_symbols_free(tc_symbols *symbols)
{
    free(symbols->buckets);
    tc_arena_free(&symbols->lists);
    tc_arena_free(&symbols->arena);
    *symbols = (tc_symbols){0};
}
