/* Decodes a row of frames as one stream. It reports nothing itself, so it may run ahead of what
 * is ever read. */
#ifndef TC_CORE_COMPRESSION_DECOMPRESSOR_H
#define TC_CORE_COMPRESSION_DECOMPRESSOR_H

#include "core/compression/decoder.h"

typedef struct tc_decompressor tc_decompressor;

/* The decoder for a stream that starts with these TC_MAGIC_SIZE bytes (fewer if there are no
 * more), or NULL if it is not compressed. */
const tc_decoder *tc_find_decoder(tc_bytes start);

/* NULL if out of memory. */
tc_decompressor *tc_decompressor_create(const tc_decoder *decoder);

/* Fills `room` and returns TC_DECODING_ON, or else fills what it can and returns why the stream
 * paused or ended. After an end it must not be called again. `source` must fill each read, but when
 * it pauses or ends. */
tc_decoding tc_decompress(tc_decompressor *decompressor, tc_byte_source source, tc_room *room);

/* Accepts NULL. */
void tc_decompressor_destroy(tc_decompressor *decompressor);

#endif
