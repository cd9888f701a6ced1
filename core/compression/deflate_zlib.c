#include "core/compression/deflate.h"

#ifndef TC_HAVE_ISAL

#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    RAW_WINDOW_BITS = -MAX_WBITS,
    MEMORY_LEVEL = 8
};

static void *create(void)
{
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, RAW_WINDOW_BITS, MEMORY_LEVEL,
                               Z_DEFAULT_STRATEGY) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static tc_status encode(void *state, tc_bytes piece, tc_buffer *output)
{
    const size_t room = tc_deflate_bound(piece.size);
    TC_TRY(tc_buffer_reserve(output, room));
    z_stream *stream = state;
    (void)deflateReset(stream);
    stream->next_in = piece.data;
    stream->avail_in = (uInt)piece.size;
    stream->next_out = tc_buffer_end(output);
    stream->avail_out = (uInt)room;
    if (deflate(stream, Z_SYNC_FLUSH) != Z_OK || stream->avail_out == 0)
        return TC_ERR_MEMORY;
    tc_buffer_end_at(output, stream->next_out);
    return TC_OK;
}

static void destroy(void *state)
{
    (void)deflateEnd(state);
    free(state);
}

const tc_encoder tc_deflate_encoder = {create, encode, destroy};

uint32_t tc_crc32(uint32_t crc, tc_bytes bytes)
{
    return (uint32_t)crc32_z(crc, bytes.data, bytes.size);
}

#endif
