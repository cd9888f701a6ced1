/* Inflates with zlib in every build. ISA-L is faster, but it decodes several symbols at a time,
 * and so drops the last bytes of a stream that is cut among them. */
#include "core/compression/decoder.h"
#include "core/compression/deflate.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    TRAILER_SIZE = 8
};

typedef struct gzip_decoder {
    z_stream stream;
    bool checks_crc;    /* if not, zlib checks the stream itself */
    uint32_t crc;       /* of the member so far */
    uint32_t size;      /* likewise, modulo 2^32 */
    uint64_t last_read; /* little-endian, so the trailer once a member ends */
} gzip_decoder;

static bool starts_member(tc_bytes start)
{
    static const uint8_t magic[] = {0x1f, 0x8b, Z_DEFLATED};
    return memcmp(start.data, magic, start.size < sizeof magic ? start.size : sizeof magic) == 0;
}

static bool starts_zlib_stream(tc_bytes start)
{
    return (start.data[0] & 0x0f) == Z_DEFLATED;
}

static void *create(bool is_gzip)
{
    gzip_decoder *gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit2(&gzip->stream, is_gzip ? GZIP_WINDOW_BITS : MAX_WBITS) != Z_OK) {
        free(gzip);
        return NULL;
    }
    gzip->checks_crc = is_gzip;
    /* zlib's own checksum would take a quarter of the time; tc_crc32() may be much faster. */
    if (is_gzip)
        (void)inflateValidate(&gzip->stream, 0);
    return gzip;
}

static void *create_gzip(void)
{
    return create(true);
}

static void *create_zlib(void)
{
    return create(false);
}

static void consume(gzip_decoder *gzip, tc_bytes *input, size_t count)
{
    for (size_t i = count > TRAILER_SIZE ? count - TRAILER_SIZE : 0; i < count; i++)
        gzip->last_read = gzip->last_read >> 8 | (uint64_t)input->data[i] << 56;
    *input = (tc_bytes){input->data + count, input->size - count};
}

static void produce(gzip_decoder *gzip, tc_room *room, size_t count)
{
    if (gzip->checks_crc)
        gzip->crc = tc_crc32(gzip->crc, (tc_bytes){room->data, count});
    gzip->size += (uint32_t)count;
    *room = (tc_room){room->data + count, room->size - count};
}

static tc_decoding end_member(gzip_decoder *gzip)
{
    const bool intact =
        !gzip->checks_crc || gzip->last_read == ((uint64_t)gzip->size << 32 | gzip->crc);
    gzip->crc = 0;
    gzip->size = 0;
    (void)inflateReset(&gzip->stream);
    return intact ? TC_DECODING_DONE : TC_DECODING_CORRUPT;
}

static uInt zlib_size(size_t size)
{
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

static tc_decoding step(void *state, tc_bytes *input, tc_room *room)
{
    gzip_decoder *gzip = state;
    z_stream *stream = &gzip->stream;
    stream->next_in = input->data;
    stream->avail_in = zlib_size(input->size);
    stream->next_out = room->data;
    stream->avail_out = zlib_size(room->size);
    const int result = inflate(stream, Z_NO_FLUSH);
    consume(gzip, input, (size_t)(stream->next_in - input->data));
    produce(gzip, room, (size_t)(stream->next_out - room->data));
    switch (result) {
    case Z_OK:
    case Z_BUF_ERROR:
        return TC_DECODING_ON;
    case Z_STREAM_END:
        return end_member(gzip);
    case Z_MEM_ERROR:
        return TC_DECODING_NO_MEMORY;
    default:
        return TC_DECODING_CORRUPT;
    }
}

static void destroy(void *state)
{
    gzip_decoder *gzip = state;
    (void)inflateEnd(&gzip->stream);
    free(gzip);
}

const tc_decoder tc_gzip_decoder = {TC_GZIP, starts_member, create_gzip, step, destroy};
const tc_decoder tc_zlib_decoder = {TC_GZIP, starts_zlib_stream, create_zlib, step, destroy};
