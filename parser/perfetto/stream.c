#include "parser/perfetto/stream.h"

#include "core/limits.h"

static void drop_decoder(pftrace_stream *stream)
{
    if (stream->decoder_state)
        stream->decoder->destroy(stream->decoder_state);
    stream->decoder_state = NULL;
}

void pftrace_stream_free(pftrace_stream *stream)
{
    drop_decoder(stream);
    tc_buffer_free(&stream->window);
}

tc_status pftrace_stream_unpack(pftrace_stream *stream, const tc_decoder *decoder, tc_bytes packed,
                                uint64_t offset)
{
    if (stream->decoder != decoder || stream->decoding != TC_DECODING_DONE)
        drop_decoder(stream);
    if (!stream->decoder_state)
        stream->decoder_state = decoder->create();
    stream->decoder = decoder;
    stream->decoding = TC_DECODING_ON;
    stream->packed = packed;
    stream->packed_offset = offset;
    stream->window.size = stream->position = 0;
    stream->window_offset = 0;
    stream->has_ended = stream->is_sealed = false;
    return stream->decoder_state ? TC_OK : TC_ERR_MEMORY;
}

/* Where in the input a place in this stream is. */
static uint64_t input_offset(const pftrace_stream *stream, uint64_t offset)
{
    return stream->input ? offset : stream->packed_offset;
}

static tc_status unpack(pftrace_stream *stream, uint8_t *data, size_t size, size_t *got)
{
    tc_room room = {data, size};
    while (room.size > 0 && stream->decoding == TC_DECODING_ON) {
        const size_t left = room.size + stream->packed.size;
        stream->decoding = stream->decoder->step(stream->decoder_state, &stream->packed, &room);
        if (stream->decoding == TC_DECODING_ON && room.size + stream->packed.size == left)
            stream->decoding = TC_DECODING_CUT;
        else if (stream->decoding == TC_DECODING_DONE && stream->packed.size > 0)
            stream->decoding = TC_DECODING_ON;
    }
    *got = size - room.size;
    if (stream->decoding == TC_DECODING_WIDE_WINDOW)
        return tc_fail_limit(stream->context, stream->packed_offset,
                             (size_t)1 << TC_MAX_ZSTD_WINDOW_LOG, "bytes in a zstd window");
    if (stream->decoding == TC_DECODING_NO_MEMORY)
        return TC_ERR_MEMORY;
    if (*got < size && stream->decoding != TC_DECODING_DONE) {
        tc_found(stream->context, TC_FOUND_BAD_PACKET, stream->packed_offset);
        tc_report_add_amount(&stream->context->report, TC_FOUND_BAD_PACKET, stream->packed.size);
    }
    return TC_OK;
}

static void sum_up_to_position(pftrace_stream *stream)
{
    const size_t size = (size_t)(pftrace_stream_offset(stream) - stream->summed_offset);
    if (stream->is_sealed)
        tc_seal_add(&stream->seal, (tc_bytes){stream->window.data + stream->position - size, size});
    stream->summed_offset = pftrace_stream_offset(stream);
}

/* Another size is no damage: some tool has added packets or taken them out. */
TC_COLD void pftrace_stream_check_seal(pftrace_stream *stream, const pftrace_packet *packet)
{
    tc_seal stated;
    if (!tc_read_seal(packet->fields, &stated))
        return;
    sum_up_to_position(stream);
    if (stream->is_sealed && stated.size == stream->seal.size && stated.crc != stream->seal.crc) {
        tc_found(stream->context, TC_FOUND_BROKEN_SEAL,
                 input_offset(stream, stream->summed_offset - stated.size));
        tc_report_add_amount(&stream->context->report, TC_FOUND_BROKEN_SEAL, stated.size);
    }
    stream->is_sealed = true;
    stream->seal = (tc_seal){0};
    stream->summed_offset += packet->size;
}

/* Adds to the window, or finds that the stream has ended or paused. */
static tc_status read_more(pftrace_stream *stream)
{
    tc_buffer *window = &stream->window;
    if (stream->position > 0 && stream->position >= window->size / 2) {
        sum_up_to_position(stream);
        window->size -= stream->position;
        memmove(window->data, window->data + stream->position, window->size);
        stream->window_offset += stream->position;
        stream->position = 0;
    }
    size_t got = 0;
    tc_status status;
    TC_TRY(tc_buffer_reserve(window, stream->input ? 0 : stream->read_size));
    if (stream->input) {
        status = tc_input_append(stream->input, window, stream->read_size, &got);
    } else {
        status = unpack(stream, tc_buffer_end(window), stream->read_size, &got);
        window->size += got;
    }
    memset(tc_buffer_end(window), 0, TC_SLACK);
    stream->has_ended = status == TC_OK && got < stream->read_size;
    return status == TC_PAUSED && got > 0 ? TC_OK : status;
}

static void report_damage(const pftrace_stream *stream, bool is_at_end)
{
    const uint64_t size = pftrace_stream_offset(stream) - stream->damage_offset;
    tc_finding finding = TC_FOUND_UNPARSED;
    if (size == stream->damaged_packet_size || !stream->input)
        finding = TC_FOUND_BAD_PACKET;
    else if (is_at_end && stream->may_be_cut)
        finding = TC_FOUND_CUT_RECORD;
    tc_found(stream->context, finding, input_offset(stream, stream->damage_offset));
    tc_report_add_amount(&stream->context->report, finding, size);
}

static tc_status skip_damage(pftrace_stream *stream)
{
    size_t size = 0;
    const bool is_found =
        pftrace_find_packets(pftrace_stream_unread(stream), stream->has_ended, &size);
    stream->position += size;
    if (!is_found && !stream->has_ended)
        return read_more(stream);
    report_damage(stream, !is_found);
    stream->is_lost = false;
    return TC_OK;
}

static void lose_framing(pftrace_stream *stream, const pftrace_packet *packet)
{
    const tc_bytes unread = pftrace_stream_unread(stream);
    stream->is_lost = true;
    stream->is_sealed = false;
    stream->may_be_cut = unread.data[0] == PB_BYTES(TRACE_PACKET);
    stream->damage_offset = pftrace_stream_offset(stream);
    stream->damaged_packet_size = packet->size;
    stream->position++;
}

tc_status pftrace_stream_advance(pftrace_stream *stream)
{
    TC_TRY(tc_buffer_reserve(&stream->window, 0));
    for (;;) {
        while (stream->is_lost)
            TC_TRY(skip_damage(stream));
        const tc_bytes unread = pftrace_stream_unread(stream);
        pftrace_packet packet;
        const pftrace_verdict verdict = pftrace_judge_packet(unread, &packet);
        if (verdict != PFTRACE_UNSOUND && packet.fields.size > TC_MAX_VALUE_SIZE)
            return tc_fail_limit(stream->context,
                                 input_offset(stream, pftrace_stream_offset(stream)),
                                 TC_MAX_VALUE_SIZE, "bytes in a packet");
        if (verdict == PFTRACE_SOUND)
            return TC_OK;
        if (verdict == PFTRACE_SHORT && !stream->has_ended)
            TC_TRY(read_more(stream));
        else if (unread.size == 0)
            return TC_END;
        else
            lose_framing(stream, &packet);
    }
}
