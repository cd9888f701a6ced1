/* zlib decides what a stream holds. Large blocks of gzip go to core/compression/fast_block.h, and
 * come back if anything is wrong with them. */
#include "core/compression/deflate.h"
#include "core/compression/fast_block.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    TRAILER_SIZE = 8,
    /* Handing a block over costs a few copies of the window. */
    MIN_FAST_OUTPUT = 32 << 10,
    MIN_FAST_HEADER = 16, /* a shorter one is that of a stored block, as a flush writes */
    MAX_FAST_INPUT = 4 << 20,
};

/* The parts of z_stream's data_type. */
enum {
    UNUSED_BITS = 7,
    IN_LAST_BLOCK = 64,
    AFTER_BLOCK = 128,
    AFTER_BLOCK_HEADER = 256
};

typedef struct gzip_decoder {
    z_stream stream;
    bool is_gzip; /* if not, zlib checks the stream itself */
    bool is_raw;  /* zlib has been restarted within this member, and reads no trailer */
    size_t trailer_left;
    uint32_t crc;       /* of the member so far */
    uint32_t size;      /* likewise, modulo 2^32 */
    uint64_t last_read; /* little-endian, so the trailer once a member ends */

    bool is_between_blocks;
    tc_bits next_bits;       /* which then start the next */
    uint64_t block_output;   /* of the block at hand, so far */
    uint64_t earlier_output; /* of the last block that had any */
    tc_fast_block *fast;
    bool is_fast;
    tc_buffer held;   /* input that `fast` has taken */
    size_t held_used; /* by zlib, which may be further on than that */
    uint64_t given;   /* how much of what zlib makes of it has been given already */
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

static void start_member(gzip_decoder *gzip)
{
    gzip->crc = gzip->size = 0;
    gzip->is_raw = false;
    (void)inflateReset2(&gzip->stream, gzip->is_gzip ? GZIP_WINDOW_BITS : MAX_WBITS);
    /* zlib's own checksum would take a quarter of the time; tc_crc32() may be much faster. */
    if (gzip->is_gzip)
        (void)inflateValidate(&gzip->stream, 0);
}

static void *create(bool is_gzip)
{
    gzip_decoder *gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit(&gzip->stream) != Z_OK) {
        free(gzip);
        return NULL;
    }
    gzip->is_gzip = is_gzip;
    start_member(gzip);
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
    if (gzip->is_gzip)
        gzip->crc = tc_crc32(gzip->crc, (tc_bytes){room->data, count});
    gzip->size += (uint32_t)count;
    gzip->block_output += count;
    *room = (tc_room){room->data + count, room->size - count};
}

static tc_decoding end_member(gzip_decoder *gzip)
{
    const bool intact =
        !gzip->is_gzip || gzip->last_read == ((uint64_t)gzip->size << 32 | gzip->crc);
    start_member(gzip);
    return intact ? TC_DECODING_DONE : TC_DECODING_CORRUPT;
}

static tc_decoding read_trailer(gzip_decoder *gzip, tc_bytes *input)
{
    const size_t count = input->size < gzip->trailer_left ? input->size : gzip->trailer_left;
    consume(gzip, input, count);
    gzip->trailer_left -= count;
    return gzip->trailer_left > 0 ? TC_DECODING_ON : end_member(gzip);
}

static void end_block(gzip_decoder *gzip, uint8_t last_byte, unsigned unused_bits)
{
    gzip->is_between_blocks = true;
    gzip->next_bits = (tc_bits){(unsigned)last_byte >> (CHAR_BIT - unused_bits), unused_bits};
    if (gzip->block_output > 0)
        gzip->earlier_output = gzip->block_output;
    gzip->block_output = 0;
}

static uInt zlib_size(size_t size)
{
    return size < UINT_MAX ? (uInt)size : UINT_MAX;
}

static int run_zlib(z_stream *stream, tc_bytes input, tc_room room, int until)
{
    stream->next_in = input.data;
    stream->avail_in = zlib_size(input.size);
    stream->next_out = room.data;
    stream->avail_out = zlib_size(room.size);
    return inflate(stream, until);
}

static tc_decoding judge(gzip_decoder *gzip, int result)
{
    const int state = gzip->stream.data_type;
    gzip->is_between_blocks = false;
    switch (result) {
    case Z_OK:
    case Z_BUF_ERROR:
        if ((state & (AFTER_BLOCK | IN_LAST_BLOCK)) == AFTER_BLOCK)
            end_block(gzip, (uint8_t)(gzip->last_read >> 56), state & UNUSED_BITS);
        return TC_DECODING_ON;
    case Z_STREAM_END:
        gzip->trailer_left = gzip->is_raw ? TRAILER_SIZE : 0;
        return gzip->is_raw ? TC_DECODING_ON : end_member(gzip);
    case Z_MEM_ERROR:
        return TC_DECODING_NO_MEMORY;
    default:
        return TC_DECODING_CORRUPT;
    }
}

static tc_decoding step_with_zlib(gzip_decoder *gzip, tc_bytes *input, tc_room *room)
{
    if (gzip->trailer_left > 0)
        return read_trailer(gzip, input);
    const bool repeats = gzip->given > 0;
    const tc_room own = {room->data,
                         repeats && gzip->given < room->size ? (size_t)gzip->given : room->size};
    const int result = run_zlib(&gzip->stream, *input, own,
                                gzip->is_gzip && tc_has_fast_blocks() ? Z_BLOCK : Z_NO_FLUSH);
    const size_t made = (size_t)(gzip->stream.next_out - room->data);
    consume(gzip, input, (size_t)(gzip->stream.next_in - input->data));
    if (repeats)
        gzip->given -= made;
    else
        produce(gzip, room, made);
    return judge(gzip, result);
}

/* Has zlib read the next header, and takes the block over if that is worthwhile. */
static tc_decoding offer_block(gzip_decoder *gzip, tc_bytes *input, tc_room *room)
{
    const int result = run_zlib(&gzip->stream, *input, (tc_room){room->data, 0}, Z_TREES);
    const size_t header_size = (size_t)(gzip->stream.next_in - input->data);
    gzip->is_fast =
        result == Z_OK && header_size >= MIN_FAST_HEADER &&
        (gzip->stream.data_type & (AFTER_BLOCK_HEADER | IN_LAST_BLOCK)) == AFTER_BLOCK_HEADER;
    if (!gzip->is_fast) {
        consume(gzip, input, header_size);
        return judge(gzip, result);
    }
    gzip->held.size = 0;
    if ((!gzip->fast && !(gzip->fast = tc_fast_block_new())) ||
        tc_buffer_append(&gzip->held, input->data, 1) != TC_OK)
        return TC_DECODING_NO_MEMORY;
    const tc_bits bits = gzip->next_bits;
    tc_start_fast_block(
        gzip->fast, &gzip->stream,
        (tc_bits){bits.value | (uint64_t)input->data[0] << bits.count, bits.count + CHAR_BIT});
    *input = (tc_bytes){input->data + 1, input->size - 1};
    gzip->held_used = header_size;
    gzip->is_between_blocks = false;
    return TC_DECODING_ON;
}

/* zlib has read the block's header from the input, which may still have some of it. */
static void pass_header(gzip_decoder *gzip, tc_bytes *input)
{
    if (gzip->held_used > gzip->held.size) {
        consume(gzip, input, gzip->held_used - gzip->held.size);
        gzip->held_used = gzip->held.size;
    }
}

/* zlib goes on from the block's header. */
static void give_block_back(gzip_decoder *gzip)
{
    gzip->given = gzip->block_output;
    gzip->is_fast = false;
}

/* Restarts zlib after the block. `taken` is how much of `input` the last step has used. */
static tc_decoding end_fast_block(gzip_decoder *gzip, tc_bytes *input, size_t taken)
{
    const unsigned bit_count = tc_bits_after_fast_block(gzip->fast);
    const size_t spare = bit_count / CHAR_BIT;
    gzip->is_fast = false;
    gzip->is_raw = true;
    gzip->held_used = gzip->held.size - spare;
    end_block(gzip, gzip->held.data[gzip->held_used - 1], bit_count % CHAR_BIT);
    if (spare <= taken) {
        *input = (tc_bytes){input->data - spare, input->size + spare};
        gzip->held.size = gzip->held_used;
    }
    const tc_bytes window = tc_fast_block_window(gzip->fast);
    (void)inflateReset2(&gzip->stream, -MAX_WBITS);
    (void)inflatePrime(&gzip->stream, (int)gzip->next_bits.count, (int)gzip->next_bits.value);
    return inflateSetDictionary(&gzip->stream, window.data, (uInt)window.size) == Z_OK
               ? TC_DECODING_ON
               : TC_DECODING_NO_MEMORY;
}

static tc_decoding step_fast(gzip_decoder *gzip, tc_bytes *input, tc_room *room)
{
    const tc_bytes start = *input;
    tc_room rest = *room;
    const tc_decoding decoding = gzip->held.size < MAX_FAST_INPUT
                                     ? tc_continue_fast_block(gzip->fast, input, &rest)
                                     : TC_DECODING_CORRUPT;
    if (decoding == TC_DECODING_CORRUPT) {
        pass_header(gzip, input);
        give_block_back(gzip);
        return TC_DECODING_ON;
    }
    const size_t taken = start.size - input->size;
    if (tc_buffer_append(&gzip->held, start.data, taken) != TC_OK)
        return TC_DECODING_NO_MEMORY;
    produce(gzip, room, room->size - rest.size);
    return decoding == TC_DECODING_DONE ? end_fast_block(gzip, input, taken) : TC_DECODING_ON;
}

static tc_decoding advance(gzip_decoder *gzip, tc_bytes *input, tc_room *room)
{
    if (gzip->is_fast)
        return step_fast(gzip, input, room);
    if (gzip->held_used < gzip->held.size) {
        tc_bytes held = {gzip->held.data + gzip->held_used, gzip->held.size - gzip->held_used};
        const tc_decoding decoding = step_with_zlib(gzip, &held, room);
        gzip->held_used = gzip->held.size - held.size;
        return decoding;
    }
    if (gzip->is_between_blocks && gzip->earlier_output >= MIN_FAST_OUTPUT && input->size > 0)
        return offer_block(gzip, input, room);
    return step_with_zlib(gzip, input, room);
}

/* Without input, it goes on while zlib has held input to read or output to repeat. */
static tc_decoding step(void *state, tc_bytes *input, tc_room *room)
{
    gzip_decoder *gzip = state;
    const size_t room_size = room->size;
    tc_decoding decoding;
    bool may_have_more;
    do {
        const uint64_t given = gzip->given;
        const bool was_fast = gzip->is_fast;
        const bool had_held = gzip->held_used < gzip->held.size;
        decoding = advance(gzip, input, room);
        may_have_more = !gzip->is_fast && (was_fast || had_held || gzip->given < given);
    } while (decoding == TC_DECODING_ON && room->size == room_size && may_have_more);
    return decoding;
}

static bool end_input(void *state)
{
    gzip_decoder *gzip = state;
    const bool was_fast = gzip->is_fast;
    if (was_fast)
        give_block_back(gzip);
    return was_fast;
}

static void destroy(void *state)
{
    gzip_decoder *gzip = state;
    (void)inflateEnd(&gzip->stream);
    free(gzip->fast);
    tc_buffer_free(&gzip->held);
    free(gzip);
}

const tc_decoder tc_gzip_decoder = {TC_GZIP, starts_member, create_gzip, step, destroy, end_input};
const tc_decoder tc_zlib_decoder = {TC_GZIP, starts_zlib_stream, create_zlib, step, destroy, NULL};
