/* A stream of packets: the input, or what one compressed packet unpacks to. */
#ifndef TC_PARSER_PERFETTO_STREAM_H
#define TC_PARSER_PERFETTO_STREAM_H

#include "core/compression/decoder.h"
#include "core/input.h"
#include "core/seal.h"
#include "parser/perfetto/framing.h"

/* Zeroed but for its context and perhaps its input, a stream is ready. */
typedef struct pftrace_stream {
    tc_context *context;
    tc_input *input; /* NULL for a stream that unpacks */
    size_t read_size;
    tc_buffer window;
    size_t position;        /* in the window */
    uint64_t window_offset; /* in the stream */
    bool has_ended;         /* nothing follows the window */

    bool is_lost;
    bool may_be_cut;
    uint64_t damage_offset;
    uint64_t damaged_packet_size;

    bool is_sealed; /* a seal came earlier, and no damage since */
    tc_seal seal;   /* of the bytes from there to `summed_offset` */
    uint64_t summed_offset;

    const tc_decoder *decoder;
    void *decoder_state;
    tc_decoding decoding;
    tc_bytes packed;
    uint64_t packed_offset; /* in the input */
} pftrace_stream;

/* Starts over with the content of the compressed packet at `offset`, which must stay in place. */
tc_status pftrace_stream_unpack(pftrace_stream *stream, const tc_decoder *decoder, tc_bytes packed,
                                uint64_t offset);

/* Reads on, or skips damage and reports it, until a sound packet is next. Gives TC_END or
 * TC_PAUSED if there is none. */
tc_status pftrace_stream_advance(pftrace_stream *stream);

TC_INLINE tc_bytes pftrace_stream_unread(const pftrace_stream *stream)
{
    return (tc_bytes){stream->window.data + stream->position,
                      stream->window.size - stream->position};
}

TC_INLINE uint64_t pftrace_stream_offset(const pftrace_stream *stream)
{
    return stream->window_offset + stream->position;
}

/* If the packet that is next is a seal, reports whether the bytes before it have changed. */
void pftrace_stream_check_seal(pftrace_stream *stream, const pftrace_packet *packet);

/* Takes the next packet, if it is sound and in view. Its bytes stay in place until the stream
 * advances. */
TC_INLINE bool pftrace_stream_take(pftrace_stream *stream, pftrace_packet *packet)
{
    if (TC_UNLIKELY(pftrace_judge_packet(pftrace_stream_unread(stream), packet) != PFTRACE_SOUND))
        return false;
    if (TC_UNLIKELY(!packet->has_timestamp))
        pftrace_stream_check_seal(stream, packet);
    stream->position += (size_t)packet->size;
    return true;
}

void pftrace_stream_free(pftrace_stream *stream);

#endif
