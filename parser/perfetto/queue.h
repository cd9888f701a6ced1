/* Packets that wait. A snapshot or a process tree can follow the first packet that needs it, which
 * then waits with all that come between. */
#ifndef TC_PARSER_PERFETTO_QUEUE_H
#define TC_PARSER_PERFETTO_QUEUE_H

#include "parser/perfetto/clocks.h"
#include "parser/perfetto/owners.h"

/* Zeroed but for its clocks and owners, a queue is empty and ready. */
typedef struct pftrace_queue {
    pftrace_clocks *clocks;
    pftrace_owners *owners;
    bool is_filling;
    uint32_t awaited_clock; /* or 0 for process trees, which are awaited until the queue is full */
    tc_buffer packets;
    size_t next;
    size_t size;
    tc_arena bytes;
} pftrace_queue;

TC_INLINE bool pftrace_queue_is_empty(const pftrace_queue *queue)
{
    return queue->packets.size == 0;
}

/* Starts an empty queue with a packet that has had its effect on its sequence, and has this moment.
 */
tc_status pftrace_await_snapshot(pftrace_queue *queue, pftrace_packet packet,
                                 const pftrace_moment *moment);

/* Starts an empty queue if the packet is a descriptor from the host whose ids only a later process
 * tree can give. */
tc_status pftrace_await_trees(pftrace_queue *queue, const pftrace_packet *packet);

/* Takes what the queue waits for from a packet, and adds that. The queue may stop filling. */
tc_status pftrace_look_ahead(pftrace_queue *queue, const pftrace_packet *packet);

/* The first packet, whose offset the sink gets. It stays in place until the queue starts again. */
const pftrace_packet *pftrace_first_queued(const pftrace_queue *queue);
void pftrace_drop_queued(pftrace_queue *queue);

void pftrace_queue_free(pftrace_queue *queue);

#endif
