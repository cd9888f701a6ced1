#include "core/symbols.h"

#include "core/hash.h"
#include "core/text.h"

#include <stdlib.h>

enum {
    MAX_TEXT_SIZE = 6 << 20,
    BUCKETS = 2 * TC_MAX_SYMBOLS,
    MAX_PROBES = 32, /* so that names made to collide cost no more than others */
    SYMBOL_MASK = TC_MAX_SYMBOLS - 1,
    VECTOR_SIZE = 16,
};

/* Fixed in size, so that other threads can read strings while the reader adds more. */
typedef struct tc_symbol_index {
    uint32_t buckets[BUCKETS]; /* a symbol in the low bits and part of its hash in the rest */
    const tc_string *strings[TC_MAX_SYMBOLS];
} tc_symbol_index;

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
    symbols->index->strings[string->symbol] = string;
    symbols->text_size += text.size;
    *pooled = string;
    return TC_OK;
}

static bool has_text(const tc_string *string, tc_bytes text)
{
    return string->size == text.size && memcmp(string->bytes, text.data, text.size) == 0;
}

tc_status tc_symbols_intern(tc_symbols *symbols, tc_bytes text, const tc_string **pooled)
{
    *pooled = text.size ? NULL : &tc_empty_string;
    if (text.size == 0)
        return TC_OK;
    if (!symbols->index)
        symbols->index = calloc(1, sizeof *symbols->index);
    if (!symbols->index)
        return TC_ERR_MEMORY;

    const uint64_t hash = tc_hash_bytes(text.data, text.size);
    const uint32_t tag = (uint32_t)(hash >> 32) & ~(uint32_t)SYMBOL_MASK;
    for (uint64_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t *bucket = &symbols->index->buckets[(hash + probe) % BUCKETS];
        if (*bucket == 0) {
            if (symbols->count == SYMBOL_MASK || text.size > MAX_TEXT_SIZE - symbols->text_size)
                return TC_OK;
            TC_TRY(add_string(symbols, text, pooled));
            *bucket = tag | symbols->count;
            return TC_OK;
        }
        const uint32_t symbol = *bucket ^ tag;
        if (symbol <= SYMBOL_MASK && has_text(symbols->index->strings[symbol], text)) {
            *pooled = symbols->index->strings[symbol];
            return TC_OK;
        }
    }
    return TC_OK;
}

const tc_string *tc_symbols_string(const tc_symbols *symbols, uint32_t symbol)
{
    return symbols->index->strings[symbol];
}

void tc_symbols_free(tc_symbols *symbols)
{
    free(symbols->index);
    tc_arena_free(&symbols->arena);
    *symbols = (tc_symbols){0};
}
