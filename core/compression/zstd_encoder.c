#include "core/compression/encoder.h"

#include <zstd.h>

static void *create(void)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    if (zstd)
        (void)ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    return zstd;
}

static tc_status encode(void *state, tc_bytes piece, tc_buffer *output)
{
    const size_t room = ZSTD_compressBound(piece.size);
    TC_TRY(tc_buffer_reserve(output, room));
    const size_t size = ZSTD_compress2(state, tc_buffer_end(output), room, piece.data, piece.size);
    /* Given that much room, only an allocation can fail. */
    if (ZSTD_isError(size))
        return TC_ERR_MEMORY;
    output->size += size;
    return TC_OK;
}

static void destroy(void *state)
{
    (void)ZSTD_freeCCtx(state);
}

const tc_encoder tc_zstd_encoder = {create, encode, destroy};
