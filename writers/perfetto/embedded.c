#include "writers/perfetto/embedded.h"

#include "core/limits.h"
#include "core/losses.h"

enum {
    MOVED_SEQUENCE_ID = INT32_MAX, /* for embedded packets that have ours */
    STREAM_COST = 128,             /* counted towards the limit for each stream */
};

typedef struct stream {
    tc_key name;
    uint64_t offset; /* of the blob in which the pending packet starts */
    tc_buffer pending;
} stream;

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

static void note_snapshot(perfetto_sequence *sequence, tc_bytes packet)
{
    bool is_broken = false;
    const pb_field snapshot =
        pb_get(pb_cursor_on(packet, &is_broken), PB_BYTES(PACKET_CLOCK_SNAPSHOT));
    pb_cursor clocks = pb_cursor_on(pb_content(&snapshot), &is_broken);
    for (pb_field field; pb_next_tagged(&clocks, PB_BYTES(SNAPSHOT_CLOCK), &field);) {
        const pb_cursor clock = pb_cursor_on(pb_content(&field), &is_broken);
        if (pb_get(clock, PB_NUMBER(CLOCK_ID)).value == BOOTTIME_CLOCK)
            perfetto_note_snapshot(sequence,
                                   (int64_t)pb_get(clock, PB_NUMBER(CLOCK_TIMESTAMP)).value);
    }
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
    tc_lose_packets(&context->report, TC_FOUND_LOST_PACKETS, offset, size);
}

/* Leaves in *unread the start of a packet that a later blob may finish. */
static tc_status copy_packets(perfetto_sequence *sequence, tc_bytes *unread, uint64_t offset)
{
    while (unread->size > 0) {
        const uint8_t *content = unread->data;
        uint64_t tag = 0;
        uint64_t size = 0;
        bool is_broken = !pb_read_header(&content, &tag, &size) || tag != PB_BYTES(TRACE_PACKET) ||
                         size > TC_MAX_EMBEDDED_BYTES;
        const size_t whole_size = (size_t)(content - unread->data) + (size_t)size;
        if (!is_broken && whole_size > unread->size)
            return TC_OK;
        const tc_bytes packet = {content, is_broken ? 0 : (size_t)size};
        const pb_field id = pb_get(pb_cursor_on(packet, &is_broken), PB_NUMBER(PACKET_SEQUENCE_ID));
        if (is_broken) {
            report_lost(sequence->context, offset, unread->size);
            unread->size = 0;
            return TC_OK;
        }
        /* A seal would not hold for its packets once they have moved. */
        if (!tc_read_seal(packet, &(tc_seal){0}))
            TC_TRY(copy_packet(sequence, packet, id.value));
        note_snapshot(sequence, packet);
        *unread = (tc_bytes){content + size, unread->size - whole_size};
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
    memset(tc_buffer_end(&s->pending), 0, TC_SLACK); /* so that a cut header ends there */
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
