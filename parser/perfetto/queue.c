#include "parser/perfetto/queue.h"

#include "parser/perfetto/process_tree.h"

enum {
    MAX_QUEUE_SIZE = 8 << 20
};

typedef struct queued_packet {
    pftrace_packet packet;
    uint64_t offset;
} queued_packet;

static tc_status enqueue(pftrace_queue *queue, pftrace_packet packet)
{
    uint8_t *copy = tc_arena_alloc(&queue->bytes, packet.fields.size);
    if (!copy)
        return TC_ERR_MEMORY;
    if (packet.event.data)
        packet.event.data = copy + (packet.event.data - packet.fields.data);
    packet.fields.data = memcpy(copy, packet.fields.data, packet.fields.size);
    queue->size += sizeof(queued_packet) + packet.fields.size;
    if (queue->size > MAX_QUEUE_SIZE)
        queue->is_filling = false;
    return tc_buffer_append(&queue->packets, &(queued_packet){packet, queue->owners->sink->offset},
                            sizeof(queued_packet));
}

static tc_status start_queue(pftrace_queue *queue, pftrace_packet packet, uint32_t awaited_clock)
{
    queue->is_filling = true;
    queue->awaited_clock = awaited_clock;
    queue->size = 0;
    tc_arena_reset(&queue->bytes);
    return enqueue(queue, packet);
}

TC_COLD tc_status pftrace_await_snapshot(pftrace_queue *queue, pftrace_packet packet,
                                         const pftrace_moment *moment)
{
    packet.timestamp = (uint64_t)moment->time;
    packet.clock_id = moment->clock_id;
    /* It must not have its effect again. */
    packet.has_state = packet.follows_loss = false;
    packet.flags &= ~(uint32_t)SEQUENCE_CLEARED;
    return start_queue(queue, packet, moment->clock_id);
}

TC_COLD tc_status pftrace_await_trees(pftrace_queue *queue, const pftrace_packet *packet)
{
    const pb_field descriptor = pb_get(pftrace_open(queue->owners->sink, packet->fields),
                                       PB_BYTES(PACKET_TRACK_DESCRIPTOR));
    bool is_due = false;
    queue->owners->producer_pid = packet->producer_pid;
    if (descriptor.tag && packet->machine_id == 0)
        TC_TRY(pftrace_needs_outer_id(queue->owners, pb_content(&descriptor), &is_due));
    if (!is_due)
        return TC_OK;
    queue->owners->sink->machine = 0;
    return start_queue(queue, *packet, 0);
}

tc_status pftrace_look_ahead(pftrace_queue *queue, const pftrace_packet *packet)
{
    const pb_cursor fields = pftrace_open(queue->owners->sink, packet->fields);
    if (packet->machine_id != TC_ITEMS(queued_packet, &queue->packets)->packet.machine_id)
        return enqueue(queue, *packet);
    const pb_field tree = pb_get(fields, PB_BYTES(PACKET_PROCESS_TREE));
    const pb_field snapshot = pb_get(fields, PB_BYTES(PACKET_CLOCK_SNAPSHOT));
    TC_TRY(pftrace_note_inner_ids(queue->owners, pb_content(&tree)));
    if (snapshot.tag)
        TC_TRY(pftrace_read_snapshot(queue->clocks, NULL, pb_content(&snapshot)));
    queue->owners->sink->is_broken = false; /* that is found again in its turn */
    if (queue->awaited_clock && pftrace_is_related(queue->clocks, queue->awaited_clock))
        queue->is_filling = false;
    return enqueue(queue, *packet);
}

const pftrace_packet *pftrace_first_queued(const pftrace_queue *queue)
{
    const queued_packet *first = &TC_ITEMS(queued_packet, &queue->packets)[queue->next];
    queue->owners->sink->offset = first->offset;
    return &first->packet;
}

void pftrace_drop_queued(pftrace_queue *queue)
{
    if (++queue->next == TC_ITEM_COUNT(queued_packet, &queue->packets))
        queue->next = queue->packets.size = 0;
}

void pftrace_queue_free(pftrace_queue *queue)
{
    tc_buffer_free(&queue->packets);
    tc_arena_free(&queue->bytes);
}
