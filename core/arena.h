/* Many small allocations that never move and are all released together. */
#ifndef TC_CORE_ARENA_H
#define TC_CORE_ARENA_H

#include "core/buffer.h"

/* AddressSanitizer is told what was released, so that it sees stale pointers. */
#ifdef TC_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define TC_POISON(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define TC_UNPOISON(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#else
#define TC_POISON(memory, size) ((void)0)
#define TC_UNPOISON(memory, size) ((void)0)
#endif

/* Zeroed, an arena is empty and ready. */
typedef struct tc_arena {
    struct tc_arena_chunk *chunks; /* newest first */
    uint8_t *next;
    size_t left;
} tc_arena;

void *tc_arena_alloc_chunk(tc_arena *arena, size_t size);

/* Releases every allocation, and keeps memory for the next round. */
void tc_arena_reset(tc_arena *arena);
void tc_arena_free(tc_arena *arena);

/* Returns 8-aligned memory followed by TC_SLACK readable bytes, or NULL when out of memory. */
TC_INLINE void *tc_arena_alloc(tc_arena *arena, size_t size)
{
    const size_t aligned = (size + 7) & ~(size_t)7;
    if (TC_UNLIKELY(aligned >= arena->left))
        return tc_arena_alloc_chunk(arena, aligned);
    void *memory = arena->next;
    TC_UNPOISON(memory, aligned + TC_SLACK);
    arena->next += aligned;
    arena->left -= aligned;
    return memory;
}

#endif
