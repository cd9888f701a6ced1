#include "writers/perfetto/ftrace.h"

#include "core/linux_state.h"
#include "core/seal.h"
#include "writers/viewer.h"

enum {
    EVENT_ROOM = 128,
    LENGTH_SIZE = 4
};

TC_INLINE uint8_t *put_name(uint8_t *to, unsigned field, const tc_string *name)
{
    return tc_put_string(pb_put_varint(pb_put_tag(to, field, PB_LENGTH), name->size), name);
}

TC_INLINE uint8_t *put_switch(uint8_t *to, const tc_record *record)
{
    uint8_t *fields = pb_open(pb_put_uint(to, FTRACE_TID, record->thread.tid), FTRACE_SWITCH);
    to = put_name(fields, SWITCH_PREV_NAME, record->name);
    to = pb_put_uint(to, SWITCH_PREV_TID, record->thread.tid);
    to = pb_put_int(to, SWITCH_PREV_PRIORITY, tc_outgoing_priority(record));
    to = pb_put_uint(to, SWITCH_PREV_STATE, tc_linux_state_of(record));
    to = put_name(to, SWITCH_NEXT_NAME, record->as.sched.next_name);
    to = pb_put_uint(to, SWITCH_NEXT_TID, record->as.sched.next.tid);
    return pb_close(fields, pb_put_int(to, SWITCH_NEXT_PRIORITY, tc_incoming_priority(record)));
}

static uint8_t *put_wakeup(uint8_t *to, const tc_record *record)
{
    uint8_t *fields =
        pb_open(pb_put_uint(to, FTRACE_TID, record->as.sched.next.tid), FTRACE_WAKING);
    to = pb_put_uint(put_name(fields, WAKING_NAME, record->name), WAKING_TID, record->thread.tid);
    to = pb_put_int(to, WAKING_PRIORITY, tc_outgoing_priority(record));
    to = pb_put_uint(to, WAKING_SUCCESS, true);
    return pb_close(fields, pb_put_uint(to, WAKING_CPU, tc_target_cpu(record)));
}

/* A bundle is long, so its length is padded to a fixed size and it need not move. */
static uint8_t *open_long(uint8_t *to, unsigned field)
{
    return pb_put_tag(to, field, PB_LENGTH) + LENGTH_SIZE;
}

static void close_long(uint8_t *content, const uint8_t *end)
{
    const size_t size = (size_t)(end - content);
    for (int i = 0; i < LENGTH_SIZE; i++)
        content[i - LENGTH_SIZE] =
            (uint8_t)((size >> (7 * i) & 0x7f) | (i < LENGTH_SIZE - 1 ? 0x80 : 0));
}

/* `next` links each record to the following one of its CPU; both count from 1. */
static uint8_t *put_bundle(uint8_t *to, const tc_record *records, uint32_t first,
                           const uint32_t *next)
{
    uint8_t *packet = open_long(to, TRACE_PACKET);
    uint8_t *bundle = open_long(packet, PACKET_FTRACE_EVENTS);
    to = pb_put_uint(bundle, BUNDLE_CPU, records[first - 1].as.sched.cpu);
    /* Without these, Perfetto hides what happened before every CPU has had an event. */
    to = pb_put_uint(pb_put_uint(to, BUNDLE_LAST_READ, 0), BUNDLE_PREVIOUS_END, 0);
    for (uint32_t number = first; number; number = next[number - 1]) {
        const tc_record *record = &records[number - 1];
        uint8_t *event = pb_open(to, BUNDLE_EVENT);
        to = pb_put_int(event, FTRACE_TIMESTAMP, record->time);
        to = pb_close(event,
                      record->kind == TC_WAKEUP ? put_wakeup(to, record) : put_switch(to, record));
    }
    close_long(bundle, to);
    close_long(packet, to);
    return to;
}

tc_status perfetto_format_ftrace(const tc_batch *batch, tc_buffer *scratch, tc_buffer *output)
{
    const tc_record *records = tc_batch_records(batch);
    const uint32_t count = (uint32_t)tc_batch_count(batch);
    uint32_t *next = tc_buffer_push(scratch, count * sizeof *next);
    if (!next)
        return TC_ERR_MEMORY;
    uint32_t first[TC_MAX_CPUS] = {0};
    size_t room = 0;
    for (uint32_t i = count; i-- > 0;) {
        if (!tc_is_sched(&records[i]))
            continue;
        next[i] = first[records[i].as.sched.cpu];
        first[records[i].as.sched.cpu] = i + 1;
        room += (size_t)EVENT_ROOM + records[i].name->size + records[i].as.sched.next_name->size;
    }
    if (room == 0)
        return TC_OK;
    TC_TRY(tc_buffer_reserve(output, room + TC_SEAL_ROOM));
    const size_t start = output->size;
    for (size_t cpu = 0; cpu < TC_MAX_CPUS; cpu++) {
        if (first[cpu])
            tc_buffer_end_at(output, put_bundle(tc_buffer_end(output), records, first[cpu], next));
    }
    tc_seal seal = {0};
    tc_seal_add(&seal, (tc_bytes){output->data + start, output->size - start});
    tc_buffer_end_at(output, tc_put_seal(tc_buffer_end(output), seal));
    return TC_OK;
}
