/* A bounded pool of strings, one for each content, that last as long as their context.
 *
 * A pooled string has a small number, its symbol. Writers cache by that number without hashing,
 * and the sort spills it in place of the text. Once the pool is full, further strings simply have
 * no symbol. Only a reader adds to the pool, or one ordered stage once the reader has ended. */
#ifndef TC_CORE_SYMBOLS_H
#define TC_CORE_SYMBOLS_H

#include "core/arena.h"
#include "core/record.h"

#include <stdatomic.h>

enum {
    TC_MAX_SYMBOLS = 1 << 17
};

/* Zeroed, a pool is empty and ready. */
typedef struct tc_symbols {
    uint32_t *buckets;                 /* a symbol in the low bits, and part of its hash above */
    const tc_string **_Atomic strings; /* by symbol */
    uint32_t capacity;
    uint32_t count;
    size_t text_size;
    tc_arena arena;
    tc_arena lists; /* `strings`, and those that it outgrew */
} tc_symbols;

/* Sets *pooled to the pool's copy of the text, or to NULL if there is no room for it. A text that
 * was refused once is always refused. `text` has TC_SLACK readable bytes after it. */
tc_status tc_symbols_intern(tc_symbols *symbols, tc_bytes text, const tc_string **pooled);

/* The string of a symbol that this pool gave out. Any thread may ask while another adds. */
TC_INLINE const tc_string *tc_symbols_string(const tc_symbols *symbols, uint32_t symbol)
{
    return atomic_load_explicit(&symbols->strings, memory_order_acquire)[symbol];
}

void tc_symbols_free(tc_symbols *symbols);

#endif
