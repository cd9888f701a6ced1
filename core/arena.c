#include "core/arena.h"

#include <stdlib.h>

enum {
    FIRST_CHUNK_SIZE = 4096,
    LARGEST_GROWTH = 1 << 20
};

typedef struct tc_arena_chunk {
    struct tc_arena_chunk *older;
    size_t size;
    uint8_t bytes[];
} tc_arena_chunk;

TC_COLD void *tc_arena_alloc_chunk(tc_arena *arena, size_t size)
{
    size_t chunk_size = arena->chunks ? arena->chunks->size * 2 : FIRST_CHUNK_SIZE;
    if (chunk_size > LARGEST_GROWTH)
        chunk_size = LARGEST_GROWTH;
    if (chunk_size < size)
        chunk_size = size;
    tc_arena_chunk *chunk = malloc(sizeof *chunk + chunk_size + TC_SLACK);
    if (!chunk)
        return NULL;
    chunk->older = arena->chunks;
    chunk->size = chunk_size;
    *arena = (tc_arena){.chunks = chunk, .next = chunk->bytes + size, .left = chunk_size - size};
    return chunk->bytes;
}

static void free_chunks(tc_arena_chunk *chunk)
{
    while (chunk) {
        tc_arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void tc_arena_reset(tc_arena *arena)
{
    tc_arena_chunk *newest = arena->chunks;
    if (!newest)
        return;
    free_chunks(newest->older);
    newest->older = NULL;
    arena->next = newest->bytes;
    arena->left = newest->size;
    TC_POISON(newest->bytes, newest->size + TC_SLACK);
}

void tc_arena_free(tc_arena *arena)
{
    free_chunks(arena->chunks);
    *arena = (tc_arena){0};
}
