#include "parser/perfetto/feed.h"

enum {
    LARGE_BLOCK_SIZE = 1 << 20 /* which only one packet can give it */
};

void pftrace_feed_init(pftrace_feed *feed, tc_context *context, tc_input *input)
{
    feed->unpacked =
        (pftrace_stream){.context = context, .read_size = tc_batch_input_size(context)};
    feed->input = feed->unpacked;
    feed->input.input = input;
}

void pftrace_feed_free(pftrace_feed *feed)
{
    pftrace_stream_free(&feed->input);
    pftrace_stream_free(&feed->unpacked);
    for (size_t i = 0; i < PFTRACE_FEED_BLOCKS; i++) {
        tc_buffer_free(&feed->blocks[i].packets);
        tc_buffer_free(&feed->blocks[i].bytes);
    }
}

TC_COLD pb_field pftrace_packed_payload(const pftrace_packet *packet)
{
    bool is_broken = false;
    const pb_cursor fields = pb_cursor_on(packet->fields, &is_broken);
    const pb_field deflated = pb_get(fields, PB_BYTES(PACKET_DEFLATED));
    return deflated.tag ? deflated : pb_get(fields, PB_BYTES(PACKET_ZSTD));
}

/* For the packet that has just been taken. */
static TC_COLD tc_status unpack_if_packed(pftrace_feed *feed, const pftrace_packet *packet)
{
    const pb_field payload = pftrace_packed_payload(packet);
    const tc_bytes packed = pb_content(&payload);
    if (packed.size == 0)
        return TC_OK;
    if (feed->is_unpacking) {
        /* The format forbids it, and it could go on for ever. */
        tc_found(feed->input.context, TC_FOUND_BAD_PACKET, feed->unpacked.packed_offset);
        tc_report_add_amount(&feed->input.context->report, TC_FOUND_BAD_PACKET, packet->size);
        return TC_OK;
    }
    const tc_decoder *decoder = &tc_zstd_decoder;
    if (payload.tag == PB_BYTES(PACKET_DEFLATED))
        decoder = tc_zlib_decoder.starts_frame(packed) ? &tc_zlib_decoder : &tc_gzip_decoder;
    feed->is_unpacking = true;
    return pftrace_stream_unpack(&feed->unpacked, decoder, packed,
                                 pftrace_stream_offset(&feed->input) - packet->size);
}

/* Takes the sound packets that are in view, up to one that is compressed. */
TC_FLATTEN static tc_status take_packets(pftrace_feed *feed, pftrace_stream *stream,
                                         tc_buffer *packets)
{
    const size_t limit = stream->position + stream->read_size;
    while (stream->position < limit && feed->is_unpacking == !stream->input) {
        TC_TRY(tc_buffer_reserve(packets, sizeof(pftrace_packet)));
        pftrace_packet *packet = (pftrace_packet *)(void *)tc_buffer_end(packets);
        if (!pftrace_stream_take(stream, packet))
            break;
        packets->size += sizeof *packet;
        if (TC_UNLIKELY(packet->has_other_payload))
            TC_TRY(unpack_if_packed(feed, packet));
    }
    return TC_OK;
}

/* Gives the packets a copy of their bytes, which start at `start`. */
static tc_status keep_bytes(pftrace_block *block, const uint8_t *start, size_t size)
{
    block->bytes.size = 0;
    TC_TRY(tc_buffer_append(&block->bytes, start, size));
    memset(tc_buffer_end(&block->bytes), 0, TC_SLACK);
    for (size_t i = 0; i < TC_ITEM_COUNT(pftrace_packet, &block->packets); i++) {
        pftrace_packet *packet = &TC_ITEMS(pftrace_packet, &block->packets)[i];
        packet->fields.data = block->bytes.data + (packet->fields.data - start);
        if (packet->event.data)
            packet->event.data = block->bytes.data + (packet->event.data - start);
    }
    return TC_OK;
}

static tc_status add_block(pftrace_feed *feed, tc_buffer *echo)
{
    if (feed->is_unpacking) {
        const tc_status status = pftrace_stream_advance(&feed->unpacked);
        feed->is_unpacking = status == TC_OK;
        TC_TRY(status == TC_END ? TC_OK : status);
    }
    pftrace_stream *stream = feed->is_unpacking ? &feed->unpacked : &feed->input;
    TC_TRY(feed->is_unpacking ? TC_OK : pftrace_stream_advance(stream));

    pftrace_block *block = &feed->blocks[feed->filled_count % PFTRACE_FEED_BLOCKS];
    block->is_unpacked = feed->is_unpacking;
    block->offset = feed->is_unpacking ? stream->packed_offset : pftrace_stream_offset(stream);
    block->packets.size = 0;
    const size_t start = stream->position;
    TC_TRY(take_packets(feed, stream, &block->packets));
    TC_TRY(keep_bytes(block, stream->window.data + start, stream->position - start));
    if (echo && !block->is_unpacked)
        TC_TRY(tc_buffer_append(echo, block->bytes.data, block->bytes.size));
    feed->has_large_block = block->bytes.size > LARGE_BLOCK_SIZE;
    feed->filled_count++;
    return TC_OK;
}

tc_status pftrace_fill_feed(pftrace_feed *feed, tc_buffer *echo)
{
    const uint64_t waiting = feed->filled_count - feed->dropped_count;
    tc_status status = feed->failure;
    if (status == TC_OK && waiting < (feed->has_large_block ? 1 : PFTRACE_FEED_BLOCKS))
        status = add_block(feed, echo);
    if (status != TC_END && status != TC_PAUSED)
        feed->failure = status;
    return waiting > 0 && status != TC_END ? TC_OK : status;
}

const pftrace_block *pftrace_first_block(pftrace_feed *feed)
{
    const uint64_t number = feed->dropped_count;
    return number < feed->filled_count ? &feed->blocks[number % PFTRACE_FEED_BLOCKS] : NULL;
}

void pftrace_drop_block(pftrace_feed *feed)
{
    tc_buffer *bytes = &feed->blocks[feed->dropped_count % PFTRACE_FEED_BLOCKS].bytes;
    if (bytes->size > LARGE_BLOCK_SIZE)
        tc_buffer_free(bytes);
    feed->dropped_count++;
}
