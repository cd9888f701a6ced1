/* Inflates one deflate block with ISA-L, which is two to three times as fast as zlib.
 *
 * ISA-L decodes several symbols at a time, and so drops the last bytes of a stream that is cut
 * among them; it also takes headers that zlib refuses. So zlib reads each block's header first, and
 * stays there, ready to decode the block again. Without ISA-L no block is ever started. */
#ifndef TC_CORE_COMPRESSION_FAST_BLOCK_H
#define TC_CORE_COMPRESSION_FAST_BLOCK_H

#include "core/compression/decoder.h"

#define ZLIB_CONST
#include <zlib.h>

/* Bits that have been taken from the input and not yet decoded, the first of them lowest. */
typedef struct tc_bits {
    uint64_t value;
    unsigned count;
} tc_bits;

typedef struct tc_fast_block tc_fast_block;

bool tc_has_fast_blocks(void);

/* NULL if out of memory. Release it with free(). */
tc_fast_block *tc_fast_block_new(void);

/* Starts a block that is not the last, and whose header zlib has just read. It begins with `bits`,
 * of which there is at least one. */
void tc_start_fast_block(tc_fast_block *block, z_stream *zlib, tc_bits bits);

/* Gives TC_DECODING_ON, TC_DECODING_DONE or TC_DECODING_CORRUPT. */
tc_decoding tc_continue_fast_block(tc_fast_block *block, tc_bytes *input, tc_room *room);

/* Once it is done: the last 32 KiB of the stream so far, and how many bits it took past its end. */
tc_bytes tc_fast_block_window(const tc_fast_block *block);
unsigned tc_bits_after_fast_block(const tc_fast_block *block);

#endif
