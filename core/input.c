#include "core/input.h"

#include "core/compression/read_ahead.h"
#include "core/limits.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_STEP = 4096
};

/* The caller's source, made to fill each read. */
typedef struct raw_input {
    tc_byte_source source;
    tc_progress *progress; /* or NULL */
    uint8_t magic[TC_MAGIC_SIZE];
    tc_bytes unread_magic;
    bool ended; /* a terminal would go on giving bytes after its end */
    int error;
} raw_input;

struct tc_input {
    tc_context *context;
    raw_input raw;
    tc_compression compression;
    tc_decompressor *decompressor; /* NULL for plain input */
    tc_read_ahead *read_ahead;     /* NULL without a thread */
    tc_decoding decoding;
    bool end_reported;
    uint64_t offset; /* decompressed so far, peeked bytes included */
    tc_buffer peek_buffer;
    tc_bytes peeked; /* the unread part of `peek_buffer` */
};

static int read_raw(void *state, uint8_t *data, size_t size, size_t *got)
{
    raw_input *raw = state;
    if (raw->error == TC_SOURCE_PAUSED)
        raw->error = 0;
    *got = tc_bytes_take(&raw->unread_magic, data, size);
    while (*got < size && !raw->ended) {
        size_t count = 0;
        raw->error = raw->source.read(raw->source.state, data + *got, size - *got, &count);
        if (raw->error == TC_SOURCE_PAUSED)
            break;
        raw->ended = raw->error || count == 0;
        if (!raw->ended) {
            *got += count;
            if (raw->progress)
                raw->progress->bytes_read += count;
        }
    }
    return raw->error;
}

static tc_decoding decode(tc_input *input, tc_room *room)
{
    const tc_byte_source source = {read_raw, &input->raw};
    if (input->read_ahead)
        return tc_read_ahead_take(input->read_ahead, source, room);
    if (input->decompressor)
        return tc_decompress(input->decompressor, source, room);
    size_t got = 0;
    const int error = read_raw(&input->raw, room->data, room->size, &got);
    if (error && error != TC_SOURCE_PAUSED)
        return TC_DECODING_READ_FAILED;
    *room = (tc_room){room->data + got, room->size - got};
    if (error)
        return TC_DECODING_PAUSED;
    return room->size > 0 ? TC_DECODING_DONE : TC_DECODING_ON;
}

static tc_status fail_read(const tc_input *input)
{
    return tc_fail_system(input->context, TC_ERR_READ, "cannot read", input->raw.error);
}

static tc_status report_damage(tc_input *input, tc_finding finding)
{
    if (!input->end_reported)
        tc_found(input->context, finding, input->offset);
    input->end_reported = true;
    return TC_OK;
}

static tc_status report_end(tc_input *input)
{
    switch (input->decoding) {
    case TC_DECODING_ON:
    case TC_DECODING_DONE:
        break;
    case TC_DECODING_PAUSED:
        input->decoding = TC_DECODING_ON;
        return TC_PAUSED;
    case TC_DECODING_CUT:
        return report_damage(input, TC_FOUND_COMPRESSION_CUT);
    case TC_DECODING_CORRUPT:
        return report_damage(input, TC_FOUND_COMPRESSION_CORRUPT);
    case TC_DECODING_TRAILER:
        return report_damage(input, TC_FOUND_COMPRESSION_TRAILER);
    case TC_DECODING_WIDE_WINDOW:
        return tc_fail_limit(input->context, input->offset, (size_t)1 << TC_MAX_ZSTD_WINDOW_LOG,
                             "bytes in a zstd window");
    case TC_DECODING_NO_MEMORY:
        return TC_ERR_MEMORY;
    case TC_DECODING_READ_FAILED:
        return fail_read(input);
    }
    return TC_OK;
}

/* Appends to the `*filled` bytes of `data`. The end is reported only once a read wants bytes past
 * it, so it does not matter how early it was seen. */
static tc_status fill(tc_input *input, uint8_t *data, size_t size, size_t *filled)
{
    if (*filled >= size)
        return TC_OK;
    tc_room room = {data + *filled, size - *filled};
    if (input->decoding == TC_DECODING_ON)
        input->decoding = decode(input, &room);
    input->offset += size - room.size - *filled;
    *filled = size - room.size;
    return room.size > 0 ? report_end(input) : TC_OK;
}

static tc_status detect_compression(tc_input *input)
{
    raw_input *raw = &input->raw;
    size_t got = 0;
    if (read_raw(raw, raw->magic, sizeof raw->magic, &got) != 0)
        return fail_read(input);
    raw->unread_magic = (tc_bytes){raw->magic, got};
    const tc_decoder *decoder = tc_find_decoder(raw->unread_magic);
    if (!decoder)
        return TC_OK;
    input->compression = decoder->compression;
    input->decompressor = tc_decompressor_create(decoder);
    if (!input->decompressor)
        return TC_ERR_MEMORY;
    if (input->context->threads > 1)
        return tc_read_ahead_start(input->decompressor, &input->read_ahead);
    return TC_OK;
}

tc_status tc_input_open(tc_context *context, tc_byte_source source, tc_input **input)
{
    *input = malloc(sizeof **input);
    if (!*input)
        return TC_ERR_MEMORY;
    **input = (tc_input){
        .context = context,
        .raw = {.source = source, .progress = &context->progress},
    };
    const tc_status status = detect_compression(*input);
    if (status != TC_OK) {
        tc_input_close(*input);
        *input = NULL;
    }
    return status;
}

tc_status tc_input_open_zlib(tc_context *context, tc_byte_source source, tc_input **input)
{
    *input = malloc(sizeof **input);
    if (!*input)
        return TC_ERR_MEMORY;
    **input = (tc_input){.context = context,
                         .raw.source = source,
                         .compression = tc_zlib_decoder.compression,
                         .decompressor = tc_decompressor_create(&tc_zlib_decoder)};
    if ((*input)->decompressor)
        return TC_OK;
    free(*input);
    *input = NULL;
    return TC_ERR_MEMORY;
}

tc_status tc_input_read(tc_input *input, uint8_t *data, size_t size, size_t *got)
{
    *got = tc_bytes_take(&input->peeked, data, size);
    return fill(input, data, size, got);
}

/* Reads from `input` after its peeked bytes. Each step is about as large as all that came before,
 * so a small input needs little room however much is asked for. */
static tc_status fill_buffer(tc_input *input, tc_buffer *buffer, size_t size)
{
    const size_t end = buffer->size + size;
    size_t step_end;
    do {
        const uint64_t most = input->offset > FIRST_STEP ? input->offset : FIRST_STEP;
        step_end = end - buffer->size < most ? end : buffer->size + (size_t)most;
        TC_TRY(tc_buffer_reserve(buffer, step_end - buffer->size));
        TC_TRY(fill(input, buffer->data, step_end, &buffer->size));
    } while (buffer->size == step_end && step_end < end);
    return TC_OK;
}

tc_status tc_input_append(tc_input *input, tc_buffer *buffer, size_t size, size_t *got)
{
    const size_t start = buffer->size;
    const size_t peeked = size < input->peeked.size ? size : input->peeked.size;
    *got = 0;
    TC_TRY(tc_buffer_reserve(buffer, peeked));
    buffer->size += tc_bytes_take(&input->peeked, tc_buffer_end(buffer), peeked);
    const tc_status status = fill_buffer(input, buffer, size - peeked);
    *got = buffer->size - start;
    return status;
}

/* Moves what was peeked to the front of its buffer, and adds to it until it has `size` bytes. */
static tc_status peek_further(tc_input *input, size_t size)
{
    tc_buffer *buffer = &input->peek_buffer;
    TC_TRY(tc_buffer_reserve(buffer, 0));
    buffer->size = input->peeked.size;
    if (input->peeked.data)
        memmove(buffer->data, input->peeked.data, buffer->size);
    const tc_status status = fill_buffer(input, buffer, size - buffer->size);
    input->peeked = tc_buffer_bytes(buffer);
    memset(tc_buffer_end(buffer), 0, TC_SLACK);
    return status == TC_PAUSED ? TC_OK : status;
}

tc_status tc_input_peek(tc_input *input, size_t size, tc_bytes *bytes)
{
    if (input->peeked.size < size || !input->peeked.data)
        TC_TRY(peek_further(input, size));
    *bytes = (tc_bytes){input->peeked.data, input->peeked.size < size ? input->peeked.size : size};
    return TC_OK;
}

bool tc_input_has_ended(const tc_input *input)
{
    return input->decoding != TC_DECODING_ON;
}

tc_compression tc_input_compression(const tc_input *input)
{
    return input->compression;
}

uint64_t tc_input_offset(const tc_input *input)
{
    return input->offset;
}

void tc_input_close(tc_input *input)
{
    if (!input)
        return;
    tc_read_ahead_stop(input->read_ahead);
    tc_decompressor_destroy(input->decompressor);
    tc_buffer_free(&input->peek_buffer);
    free(input);
}
