#include "writers/perfetto/embedded.h"

#include "core/limits.h"

enum {
    MOVED_SEQUENCE_ID = INT32_MAX, /* for embedded packets that have ours */
    STREAM_COST = 128,             /* counted towards the limit for each stream */
    MAX_VARINT_SIZE = 10,
};

typedef struct stream {
    tc_key name;
    uint64_t offset; /* of the blob in which the pending packet starts */
    tc_buffer pending;
} stream;

typedef enum parsed {
    WHOLE,
    PARTIAL,
    INVALID
} parsed;

typedef struct field {
    uint64_t number;
    unsigned wire_type;
    uint64_t value; /* or size */
    tc_bytes content;
} field;

perfetto_embedded perfetto_embedded_new(perfetto_sequence *sequence)
{
    return (perfetto_embedded){.sequence = sequence, .streams = TC_TABLE_OF(stream)};
}

void perfetto_embedded_free(perfetto_embedded *embedded)
{
    for (size_t i = 0; i < embedded->streams.count; i++)
        tc_buffer_free(&((stream *)tc_table_at(&embedded->streams, i))->pending);
    tc_table_free(&embedded->streams);
}

static parsed take_varint(tc_bytes *from, uint64_t *value)
{
    *value = 0;
    for (size_t i = 0; i < from->size; i++) {
        if (i == MAX_VARINT_SIZE)
            return INVALID;
        *value |= (uint64_t)(from->data[i] & 0x7f) << (7 * i);
        if (from->data[i] < 0x80) {
            *from = (tc_bytes){from->data + i + 1, from->size - i - 1};
            return WHOLE;
        }
    }
    return PARTIAL;
}

static parsed take_field(tc_bytes *from, field *f)
{
    uint64_t tag = 0;
    parsed result = take_varint(from, &tag);
    *f = (field){.number = tag >> 3, .wire_type = tag & 7, .content.data = from->data};
    if (result != WHOLE)
        return result;
    if (f->wire_type == PB_VARINT || f->wire_type == PB_LENGTH)
        result = take_varint(from, &f->value);
    else if (f->wire_type == PB_FIXED64 || f->wire_type == PB_FIXED32)
        f->value = f->wire_type == PB_FIXED64 ? 8 : 4;
    else
        return INVALID;
    if (f->number == 0 || tag > UINT32_MAX)
        return INVALID;
    if (result != WHOLE || f->wire_type == PB_VARINT)
        return result;
    if (f->value > from->size)
        return f->value > TC_MAX_EMBEDDED_BYTES ? INVALID : PARTIAL;
    f->content = (tc_bytes){from->data, f->value};
    *from = (tc_bytes){from->data + f->value, from->size - f->value};
    return WHOLE;
}

/* Returns false if the packet's fields are not well formed. */
static bool find_sequence_id(tc_bytes packet, uint64_t *id)
{
    while (packet.size > 0) {
        field f;
        if (take_field(&packet, &f) != WHOLE)
            return false;
        if (f.number == PACKET_SEQUENCE_ID && f.wire_type == PB_VARINT)
            *id = f.value;
    }
    return true;
}

static tc_status copy_packet(perfetto_sequence *sequence, tc_bytes content, uint64_t sequence_id)
{
    TC_TRY(tc_buffer_reserve(sequence->output, PERFETTO_PACKET_ROOM + content.size));
    uint8_t *packet = pb_open(tc_buffer_end(sequence->output), TRACE_PACKET);
    memcpy(packet, content.data, content.size);
    uint8_t *to = packet + content.size;
    /* Of a field that is given twice, the last value counts. */
    if (sequence_id == PERFETTO_SEQUENCE_ID)
        to = pb_put_uint(to, PACKET_SEQUENCE_ID, MOVED_SEQUENCE_ID);
    perfetto_close_packet(sequence, packet, to);
    return TC_OK;
}

static void report_lost(tc_context *context, uint64_t offset, size_t size)
{
    tc_found(context, TC_FOUND_LOST_PACKETS, offset);
    tc_report_add_amount(&context->report, TC_FOUND_LOST_PACKETS, size);
}

/* Leaves in *unread the start of a packet that a later blob may finish. */
static tc_status copy_packets(perfetto_sequence *sequence, tc_bytes *unread, uint64_t offset)
{
    while (unread->size > 0) {
        tc_bytes rest = *unread;
        field packet;
        uint64_t sequence_id = 0;
        const parsed result = take_field(&rest, &packet);
        const bool is_packet = packet.number == TRACE_PACKET && packet.wire_type == PB_LENGTH;
        if (is_packet && result == PARTIAL)
            return TC_OK;
        if (!is_packet || result == INVALID || !find_sequence_id(packet.content, &sequence_id)) {
            report_lost(sequence->context, offset, unread->size);
            unread->size = 0;
            return TC_OK;
        }
        TC_TRY(copy_packet(sequence, packet.content, sequence_id));
        *unread = rest;
    }
    return TC_OK;
}

tc_status perfetto_write_embedded(perfetto_embedded *embedded, const tc_record *blob)
{
    stream *s = tc_table_get(&embedded->streams, tc_word_key(tc_name_key(blob->name)));
    if (!s)
        return TC_ERR_MEMORY;
    embedded->pending_size -= s->pending.capacity;
    TC_TRY(
        tc_buffer_append(&s->pending, blob->as.blob.payload->bytes, blob->as.blob.payload->size));
    tc_bytes unread = {s->pending.data, s->pending.size};
    TC_TRY(copy_packets(embedded->sequence, &unread, blob->offset));
    if (unread.size == 0) {
        tc_buffer_free(&s->pending);
        tc_table_remove(&embedded->streams, s);
        return TC_OK;
    }
    if (unread.size <= blob->as.blob.payload->size) {
        s->offset = blob->offset;
        memmove(s->pending.data, unread.data, unread.size);
        s->pending.size = unread.size;
    }
    embedded->pending_size += s->pending.capacity;
    if (embedded->pending_size + embedded->streams.count * STREAM_COST > TC_MAX_EMBEDDED_BYTES)
        return tc_fail_limit(embedded->sequence->context, blob->offset, TC_MAX_EMBEDDED_BYTES,
                             "bytes in unfinished Perfetto packets");
    return TC_OK;
}

void perfetto_finish_embedded(const perfetto_embedded *embedded)
{
    for (size_t i = 0; i < embedded->streams.count; i++) {
        const stream *s = tc_table_at(&embedded->streams, i);
        report_lost(embedded->sequence->context, s->offset, s->pending.size);
    }
}
