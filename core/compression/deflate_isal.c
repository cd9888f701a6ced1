#include "core/compression/deflate.h"

#ifdef TC_HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

/* On traces, level 2 is as fast as level 1, and level 3 takes three times as long to gain little.
 */
enum {
    LEVEL = 2
};

typedef struct deflater {
    struct isal_zstream stream;
    _Alignas(max_align_t) uint8_t workspace[ISAL_DEF_LVL2_DEFAULT];
} deflater;

static void *create(void)
{
    return calloc(1, sizeof(deflater));
}

static tc_status encode(void *state, tc_bytes piece, tc_buffer *output)
{
    const size_t room = tc_deflate_bound(piece.size);
    TC_TRY(tc_buffer_reserve(output, room));
    /* ISA-L only reads its input, but does not declare so. */
    const union {
        const uint8_t *readable;
        uint8_t *writable;
    } input = {piece.data};

    deflater *isal = state;
    struct isal_zstream *stream = &isal->stream;
    isal_deflate_stateless_init(stream);
    stream->level = LEVEL;
    stream->level_buf = isal->workspace;
    stream->level_buf_size = sizeof isal->workspace;
    stream->flush = FULL_FLUSH;
    stream->next_in = input.writable;
    stream->avail_in = (uint32_t)piece.size;
    stream->next_out = tc_buffer_end(output);
    stream->avail_out = (uint32_t)room;
    if (isal_deflate_stateless(stream) != COMP_OK)
        return TC_ERR_MEMORY;
    tc_buffer_end_at(output, stream->next_out);
    return TC_OK;
}

const tc_encoder tc_deflate_encoder = {create, encode, free};

uint32_t tc_crc32(uint32_t crc, tc_bytes bytes)
{
    return crc32_gzip_refl(crc, bytes.data, bytes.size);
}

#endif
