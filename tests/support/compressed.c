#include "tests/support/compressed.h"

#include <criterion/criterion.h>
#include <string.h>
#include <zstd.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    STEP_ROOM = 1 << 16
};

void tc_append_noise(tc_buffer *buffer, size_t size)
{
    uint64_t state = buffer->size;
    uint8_t *bytes = tc_buffer_push(buffer, size);
    cr_assert_not_null(bytes);
    for (size_t i = 0; i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        bytes[i] = (uint8_t)(state >> 56);
    }
}

void tc_append_sample(tc_buffer *buffer, size_t size)
{
    tc_append_noise(buffer, size);
    uint8_t *bytes = tc_buffer_end(buffer) - size;
    for (size_t i = 0; i < size; i++)
        bytes[i] = i >= 64 && i % 16 < 6 ? bytes[i - 64] : (uint8_t)('a' + bytes[i] % 26);
}

static void append_gzip(tc_buffer *buffer, tc_bytes plain, size_t block_size)
{
    z_stream stream = {.next_in = plain.data};
    cr_assert_eq(deflateInit2(&stream, 3, Z_DEFLATED, GZIP_WINDOW_BITS, 8, 0), Z_OK);
    for (bool last = false; !last;) {
        const size_t left = plain.size - stream.total_in;
        last = left <= block_size;
        stream.avail_in = (uInt)(last ? left : block_size);
        stream.avail_out = 2 * stream.avail_in + STEP_ROOM;
        cr_assert_eq(tc_buffer_reserve(buffer, stream.avail_out), TC_OK);
        stream.next_out = tc_buffer_end(buffer);
        cr_assert_eq(deflate(&stream, last ? Z_FINISH : Z_BLOCK), last ? Z_STREAM_END : Z_OK);
        tc_buffer_end_at(buffer, stream.next_out);
    }
    deflateEnd(&stream);
}

static void append_zstd(tc_buffer *buffer, tc_bytes plain, size_t block_size)
{
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_inBuffer in = {plain.data, 0, 0};
    for (bool last = false; !last;) {
        last = plain.size - in.pos <= block_size;
        in.size = last ? plain.size : in.pos + block_size;
        const size_t room = ZSTD_compressBound(in.size - in.pos) + STEP_ROOM;
        cr_assert_eq(tc_buffer_reserve(buffer, room), TC_OK);
        ZSTD_outBuffer out = {tc_buffer_end(buffer), room, 0};
        cr_assert_eq(ZSTD_compressStream2(zstd, &out, &in, last ? ZSTD_e_end : ZSTD_e_flush), 0);
        buffer->size += out.pos;
    }
    ZSTD_freeCCtx(zstd);
}

void tc_append_compressed(tc_buffer *buffer, tc_compression compression, tc_bytes plain,
                          size_t block_size)
{
    if (compression == TC_GZIP)
        append_gzip(buffer, plain, block_size);
    else if (compression == TC_ZSTD)
        append_zstd(buffer, plain, block_size);
    else
        cr_assert_eq(tc_buffer_append(buffer, plain.data, plain.size), TC_OK);
}

static bool append_from_gzip(tc_buffer *buffer, tc_bytes compressed)
{
    z_stream stream = {.next_in = compressed.data, .avail_in = (uInt)compressed.size};
    cr_assert_eq(inflateInit2(&stream, GZIP_WINDOW_BITS), Z_OK);
    int result = Z_OK;
    while (result == Z_OK) {
        cr_assert_eq(tc_buffer_reserve(buffer, STEP_ROOM), TC_OK);
        stream.next_out = tc_buffer_end(buffer);
        stream.avail_out = STEP_ROOM;
        result = inflate(&stream, Z_NO_FLUSH);
        tc_buffer_end_at(buffer, stream.next_out);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END && stream.avail_in == 0;
}

static bool append_from_zstd(tc_buffer *buffer, tc_bytes compressed)
{
    ZSTD_DCtx *zstd = ZSTD_createDCtx();
    ZSTD_inBuffer in = {compressed.data, compressed.size, 0};
    size_t result = 0;
    for (bool more = true; more;) {
        cr_assert_eq(tc_buffer_reserve(buffer, STEP_ROOM), TC_OK);
        ZSTD_outBuffer out = {tc_buffer_end(buffer), STEP_ROOM, 0};
        result = ZSTD_decompressStream(zstd, &out, &in);
        buffer->size += out.pos;
        more = !ZSTD_isError(result) && (in.pos < in.size || (result > 0 && out.pos == out.size));
    }
    ZSTD_freeDCtx(zstd);
    return result == 0;
}

bool tc_append_decompressed(tc_buffer *buffer, tc_compression compression, tc_bytes compressed)
{
    if (compression == TC_GZIP)
        return append_from_gzip(buffer, compressed);
    if (compression == TC_ZSTD)
        return append_from_zstd(buffer, compressed);
    return tc_buffer_append(buffer, compressed.data, compressed.size) == TC_OK;
}

bool tc_buffer_starts_with(const tc_buffer *whole, const tc_buffer *start)
{
    return start->size == 0 ||
           (start->size <= whole->size && memcmp(whole->data, start->data, start->size) == 0);
}

bool tc_buffers_equal(const tc_buffer *a, const tc_buffer *b)
{
    return a->size == b->size && tc_buffer_starts_with(a, b);
}
