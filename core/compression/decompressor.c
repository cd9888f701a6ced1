#include "core/compression/decompressor.h"

#include <stdlib.h>
#include <string.h>

enum {
    READ_SIZE = 1 << 17
};

struct tc_decompressor {
    const tc_decoder *decoder;
    void *state;
    bool in_frame;
    bool source_ended;
    bool needs_input; /* zstd takes it for an error to be asked again and again without any */
    tc_bytes unread;  /* within `buffer` */
    uint8_t buffer[TC_MAGIC_SIZE + READ_SIZE];
};

const tc_decoder *tc_find_decoder(tc_bytes start)
{
    static const tc_decoder *const decoders[] = {&tc_gzip_decoder, &tc_zstd_decoder};
    for (size_t i = 0; start.size == TC_MAGIC_SIZE && i < TC_COUNT_OF(decoders); i++)
        if (decoders[i]->starts_frame(start))
            return decoders[i];
    return NULL;
}

tc_decompressor *tc_decompressor_create(const tc_decoder *decoder)
{
    tc_decompressor *decompressor = calloc(1, sizeof *decompressor);
    if (!decompressor)
        return NULL;
    decompressor->decoder = decoder;
    decompressor->unread.data = decompressor->buffer;
    decompressor->state = decoder->create();
    if (!decompressor->state) {
        free(decompressor);
        return NULL;
    }
    return decompressor;
}

/* Reads more, after the few bytes that are still unread. */
static tc_decoding refill(tc_decompressor *decompressor, tc_byte_source source)
{
    const size_t kept = decompressor->unread.size;
    memmove(decompressor->buffer, decompressor->unread.data, kept);
    size_t got = 0;
    const int error = source.read(source.state, decompressor->buffer + kept, READ_SIZE, &got);
    if (error && error != TC_SOURCE_PAUSED)
        return TC_DECODING_READ_FAILED;
    decompressor->unread = (tc_bytes){decompressor->buffer, kept + got};
    decompressor->source_ended = !error && got < READ_SIZE;
    return error && got == 0 ? TC_DECODING_PAUSED : TC_DECODING_ON;
}

static tc_decoding find_frame(tc_decompressor *decompressor, tc_byte_source source)
{
    tc_bytes *unread = &decompressor->unread;
    /* Block devices and preallocated files leave zeros after the data. */
    while (unread->size > 0 && unread->data[0] == 0)
        *unread = (tc_bytes){unread->data + 1, unread->size - 1};
    if (unread->size < TC_MAGIC_SIZE && !decompressor->source_ended)
        return refill(decompressor, source);
    if (unread->size == 0)
        return TC_DECODING_DONE;
    const size_t size = unread->size < TC_MAGIC_SIZE ? unread->size : TC_MAGIC_SIZE;
    decompressor->in_frame = decompressor->decoder->starts_frame((tc_bytes){unread->data, size});
    return decompressor->in_frame ? TC_DECODING_ON : TC_DECODING_TRAILER;
}

static tc_decoding continue_frame(tc_decompressor *decompressor, tc_byte_source source,
                                  tc_room *room)
{
    const bool had_input = decompressor->unread.size > 0;
    if (!had_input && decompressor->needs_input) {
        if (!decompressor->source_ended)
            return refill(decompressor, source);
        const tc_decoder *decoder = decompressor->decoder;
        if (!decoder->end_input || !decoder->end_input(decompressor->state))
            return TC_DECODING_CUT;
    }
    const size_t room_before = room->size;
    const tc_decoding decoding =
        decompressor->decoder->step(decompressor->state, &decompressor->unread, room);
    decompressor->in_frame = decoding != TC_DECODING_DONE;
    decompressor->needs_input = decompressor->in_frame && !had_input && room->size == room_before;
    return decompressor->in_frame ? decoding : TC_DECODING_ON;
}

tc_decoding tc_decompress(tc_decompressor *decompressor, tc_byte_source source, tc_room *room)
{
    tc_decoding decoding = TC_DECODING_ON;
    while (decoding == TC_DECODING_ON && room->size > 0)
        decoding = decompressor->in_frame ? continue_frame(decompressor, source, room)
                                          : find_frame(decompressor, source);
    return decoding;
}

void tc_decompressor_destroy(tc_decompressor *decompressor)
{
    if (!decompressor)
        return;
    decompressor->decoder->destroy(decompressor->state);
    free(decompressor);
}
