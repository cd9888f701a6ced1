#include "core/compression/fast_block.h"

#ifdef TC_HAVE_ISAL

#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_SIZE = 1 << MAX_WBITS,
    IS_LAST_BLOCK = 1 /* the first bit of a header */
};

struct tc_fast_block {
    struct inflate_state isal;
    size_t window_size;
    uint8_t window[WINDOW_SIZE];
};

bool tc_has_fast_blocks(void)
{
    return true;
}

tc_fast_block *tc_fast_block_new(void)
{
    return malloc(sizeof(tc_fast_block));
}

void tc_start_fast_block(tc_fast_block *block, z_stream *zlib, tc_bits bits)
{
    uInt size = 0;
    (void)inflateGetDictionary(zlib, block->window, &size);
    block->window_size = size;
    isal_inflate_init(&block->isal);
    (void)isal_inflate_set_dict(&block->isal, block->window, size);
    /* Only after the last block does ISA-L stop, so it is told that this is the one. */
    block->isal.read_in = bits.value | IS_LAST_BLOCK;
    block->isal.read_in_length = (int32_t)bits.count;
}

static void slide_window(tc_fast_block *block, const uint8_t *end, size_t size)
{
    size = size < WINDOW_SIZE ? size : WINDOW_SIZE;
    const size_t room = WINDOW_SIZE - size;
    const size_t kept = block->window_size < room ? block->window_size : room;
    memmove(block->window, block->window + block->window_size - kept, kept);
    memcpy(block->window + kept, end - size, size);
    block->window_size = kept + size;
}

tc_decoding tc_continue_fast_block(tc_fast_block *block, tc_bytes *input, tc_room *room)
{
    /* ISA-L only reads its input, but does not declare so. */
    const union {
        const uint8_t *readable;
        uint8_t *writable;
    } start = {input->data};
    struct inflate_state *isal = &block->isal;
    isal->next_in = start.writable;
    isal->avail_in = input->size < INT32_MAX ? (uint32_t)input->size : INT32_MAX;
    isal->next_out = room->data;
    isal->avail_out = room->size < INT32_MAX ? (uint32_t)room->size : INT32_MAX;
    if (isal_inflate(isal) != ISAL_DECOMP_OK)
        return TC_DECODING_CORRUPT;

    const size_t made = (size_t)(isal->next_out - room->data);
    slide_window(block, isal->next_out, made);
    *input = (tc_bytes){isal->next_in, input->size - (size_t)(isal->next_in - input->data)};
    *room = (tc_room){isal->next_out, room->size - made};
    return isal->block_state == ISAL_BLOCK_FINISH ? TC_DECODING_DONE : TC_DECODING_ON;
}

tc_bytes tc_fast_block_window(const tc_fast_block *block)
{
    return (tc_bytes){block->window, block->window_size};
}

unsigned tc_bits_after_fast_block(const tc_fast_block *block)
{
    return (unsigned)block->isal.read_in_length;
}

#else

bool tc_has_fast_blocks(void)
{
    return false;
}

tc_fast_block *tc_fast_block_new(void)
{
    return NULL;
}

void tc_start_fast_block(tc_fast_block *block, z_stream *zlib, tc_bits bits)
{
    (void)block, (void)zlib, (void)bits;
}

tc_decoding tc_continue_fast_block(tc_fast_block *block, tc_bytes *input, tc_room *room)
{
    (void)block, (void)input, (void)room;
    return TC_DECODING_CORRUPT;
}

tc_bytes tc_fast_block_window(const tc_fast_block *block)
{
    (void)block;
    return (tc_bytes){0};
}

unsigned tc_bits_after_fast_block(const tc_fast_block *block)
{
    (void)block;
    return 0;
}

#endif
