#include "fuzz/compression.h"

#include "core/input.h"
#include "fuzz/require.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum {
    MAX_INFLATED_SIZE = 32 << 10,
    SMALL_GZIP_WINDOW = 16 + 9, /* 16 asks zlib for gzip's framing */
    FRAMING_ROOM = 256,
};

unpacked unpack(tc_bytes input)
{
    const size_t room = input.size + MAX_INFLATED_SIZE;
    tc_context context = {0};
    tc_input *stream = NULL;
    unpacked result = {0};
    require(tc_buffer_reserve(&result.bytes, room) == TC_OK &&
                tc_input_open(&context, tc_source_from_memory(&input), &stream) == TC_OK,
            "an input in memory opens");
    const tc_status status = tc_input_read(stream, result.bytes.data, room, &result.bytes.size);
    result.compression = tc_input_compression(stream);
    result.is_usable = status == TC_OK && result.bytes.size > 0 && result.bytes.size < room;
    tc_input_close(stream);
    tc_context_free(&context);
    return result;
}

static size_t put_gzip_member(uint8_t *to, size_t room, tc_bytes plain)
{
    z_stream stream = {.next_in = plain.data,
                       .avail_in = (uInt)plain.size,
                       .next_out = to,
                       .avail_out = (uInt)room};
    require(deflateInit2(&stream, 1, Z_DEFLATED, SMALL_GZIP_WINDOW, 1, Z_DEFAULT_STRATEGY) ==
                    Z_OK &&
                deflate(&stream, Z_FINISH) == Z_STREAM_END && deflateEnd(&stream) == Z_OK,
            "zlib compresses");
    return stream.total_out;
}

static size_t put_zstd_frame(uint8_t *to, size_t room, tc_bytes plain)
{
    const size_t size = ZSTD_compress(to, room, plain.data, plain.size, 1);
    require(!ZSTD_isError(size), "zstd compresses");
    return size;
}

tc_buffer pack_in_two(tc_bytes plain, size_t split, tc_compression compression)
{
    const tc_bytes parts[] = {{plain.data, split}, {plain.data + split, plain.size - split}};
    tc_buffer packed = {0};
    for (size_t i = 0; i < TC_COUNT_OF(parts); i++) {
        const size_t room = 2 * parts[i].size + FRAMING_ROOM;
        require(tc_buffer_reserve(&packed, room) == TC_OK, "there is memory");
        uint8_t *to = tc_buffer_end(&packed);
        packed.size += compression == TC_GZIP ? put_gzip_member(to, room, parts[i])
                                              : put_zstd_frame(to, room, parts[i]);
    }
    return packed;
}
