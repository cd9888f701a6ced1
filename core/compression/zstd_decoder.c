#include "core/compression/decoder.h"
#include "core/limits.h"

#include <zstd.h>
#include <zstd_errors.h>

static bool starts_with(tc_bytes start, uint32_t magic, uint32_t mask)
{
    for (size_t i = 0; i < start.size; i++, magic >>= 8, mask >>= 8)
        if ((start.data[i] ^ magic) & mask & 0xff)
            return false;
    return true;
}

static bool starts_frame(tc_bytes start)
{
    return starts_with(start, ZSTD_MAGICNUMBER, UINT32_MAX) ||
           starts_with(start, ZSTD_MAGIC_SKIPPABLE_START, ZSTD_MAGIC_SKIPPABLE_MASK);
}

static void *create(void)
{
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    if (zstd)
        (void)ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax, TC_MAX_ZSTD_WINDOW_LOG);
    return zstd;
}

static tc_decoding interpret(size_t result)
{
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result == 0 ? TC_DECODING_DONE : TC_DECODING_ON;
    case ZSTD_error_frameParameter_windowTooLarge:
        return TC_DECODING_WIDE_WINDOW;
    case ZSTD_error_memory_allocation:
        return TC_DECODING_NO_MEMORY;
    default:
        return TC_DECODING_CORRUPT;
    }
}

/* A call that meets an error does not tell how much it wrote before. So one call only flushes,
 * which cannot fail, and the other only decodes, which stops after a block. */
static tc_decoding step(void *state, tc_bytes *input, tc_room *room)
{
    ZSTD_inBuffer in = {input->data, 0, 0};
    ZSTD_outBuffer out = {room->data, room->size, 0};
    size_t result = ZSTD_decompressStream(state, &out, &in);
    if (interpret(result) == TC_DECODING_ON && out.pos == 0) {
        in.size = input->size;
        out.size = 0;
        result = ZSTD_decompressStream(state, &out, &in);
    }
    *input = (tc_bytes){input->data + in.pos, input->size - in.pos};
    *room = (tc_room){room->data + out.pos, room->size - out.pos};
    return interpret(result);
}

static void destroy(void *state)
{
    (void)ZSTD_freeDCtx(state);
}

const tc_decoder tc_zstd_decoder = {TC_ZSTD, starts_frame, create, step, destroy, NULL};
