#include "convert/packets/rows.h"

enum {
    MAX_NEW_BUNDLE_SIZE = 32 << 10
};

static bool is_loose(const pcut_part *row)
{
    return row->form == PCUT_FTRACE_ROW && (row->flags & PCUT_IS_MOVED);
}

/* A thread's events stay in order only on one CPU, and the first one's come first. */
static uint32_t cpu_of_loose(const pcut_part *row)
{
    return row->flags & PCUT_IS_OF_CPU ? row->cpu : 0;
}

bool pcut_continues_rows(const pcut_rows *rows, const pcut_part *part)
{
    const pcut_part *first = &rows->first;
    if (part->form == PCUT_PACKET || is_loose(part) != is_loose(first))
        return false;
    if (!is_loose(part))
        return part->frame == first->frame;
    return part->machine == first->machine && cpu_of_loose(part) == cpu_of_loose(first) &&
           part->context == first->context && rows->fields.size < MAX_NEW_BUNDLE_SIZE;
}

/* The boot time that reads as `time`. The second round allows for a snapshot between the two. */
static uint64_t boot_time(pftrace_clocks *clocks, int64_t time)
{
    pftrace_wide_time boot = time;
    for (int round = 0; round < 2; round++) {
        int64_t read = time;
        (void)pftrace_peek_time(clocks, pftrace_implied_moment(clocks, BOOTTIME_CLOCK, boot),
                                &read);
        boot += (pftrace_wide_time)time - read;
    }
    return (uint64_t)boot;
}

static tc_status add_compact(pcut_rows *rows, const pcut_part *row)
{
    for (pcut_walk walk = {.rest = row->bytes}; pcut_step(&walk);) {
        const unsigned number = pcut_number(&walk.field);
        if (number == COMPACT_NAME)
            continue;
        uint64_t value = walk.field.value;
        if (number == COMPACT_SWITCH_TIME || number == COMPACT_WAKING_TIME) {
            uint64_t *last = &rows->last_times[number == COMPACT_WAKING_TIME];
            value -= *last;
            *last += value;
        }
        tc_buffer *column = &rows->columns[number];
        TC_TRY(tc_buffer_reserve(column, PB_MAX_VARINT_SIZE));
        tc_buffer_end_at(column, pb_put_varint(tc_buffer_end(column), value));
    }
    return TC_OK;
}

tc_status pcut_add_row(pcut_rows *rows, const pcut_part *row)
{
    if (!rows->has_rows)
        rows->first = *row;
    rows->has_rows = true;
    if (row->flags & PCUT_IS_MOVED) {
        rows->has_moved = true;
        rows->moved_time = row->time;
    }
    if (row->form == PCUT_COMPACT_ROW)
        return add_compact(rows, row);
    TC_TRY(tc_buffer_reserve(&rows->fields, row->bytes.size + PCUT_HEADROOM));
    uint8_t *to = tc_buffer_end(&rows->fields);
    if (is_loose(row)) {
        uint8_t *event = pb_open(to, BUNDLE_EVENT);
        to = pb_put_uint(event, FTRACE_TIMESTAMP, boot_time(rows->trace->clocks, row->time));
        to = pb_close(event, pcut_put_without(to, row->bytes, PCUT_LIST(FTRACE_TIMESTAMP)));
    } else {
        to = row->form == PCUT_ROW ? pcut_put(to, row->bytes)
                                   : pcut_put_message(to, BUNDLE_EVENT, row->bytes);
    }
    tc_buffer_end_at(&rows->fields, to);
    return TC_OK;
}

static tc_status make_bundle(pcut_rows *rows, pcut_part *packet)
{
    TC_TRY(pcut_start(&rows->packet, rows->fields.size));
    uint8_t *bundle = pb_open(rows->packet.data, PACKET_FTRACE_EVENTS);
    uint8_t *to = pb_put_uint(bundle, BUNDLE_CPU, cpu_of_loose(&rows->first));
    to = pb_close(bundle, pcut_put(to, tc_buffer_bytes(&rows->fields)));
    *packet = (pcut_part){.flags = PCUT_IS_DISPLACED,
                          .machine = rows->first.machine,
                          .context = rows->first.context,
                          .bytes = pcut_finish(&rows->packet, to)};
    return TC_OK;
}

static uint8_t *put_compact(uint8_t *to, const pcut_rows *rows, tc_bytes names)
{
    uint8_t *content = pb_open(to, BUNDLE_COMPACT);
    to = pcut_put(content, names);
    for (unsigned number = 0; number < TC_COUNT_OF(rows->columns); number++) {
        if (rows->columns[number].size > 0)
            to = pcut_put_message(to, number, tc_buffer_bytes(&rows->columns[number]));
    }
    return pb_close(content, to);
}

/* A frame is its time, and then a part whose first field is the payload. */
static tc_status fill_frame(pcut_rows *rows, pcut_part *packet)
{
    tc_bytes shelved;
    TC_TRY(pcut_fetch(&rows->trace->shelf, rows->first.frame, &shelved));
    rows->frame.size = 0;
    TC_TRY(tc_buffer_append(&rows->frame, shelved.data, shelved.size));
    *packet = pcut_decode_part(rows->frame.data + sizeof packet->time);
    memcpy(&packet->time, rows->frame.data, sizeof packet->time);
    if (rows->has_moved) {
        packet->flags |= PCUT_IS_MOVED;
        packet->time = rows->moved_time;
    }
    size_t compact_size = 0;
    for (size_t i = 0; i < TC_COUNT_OF(rows->columns); i++)
        compact_size += rows->columns[i].size;
    TC_TRY(pcut_start(&rows->packet, packet->bytes.size + rows->fields.size + compact_size));

    pcut_walk walk = {.rest = packet->bytes};
    (void)pcut_step(&walk);
    const tc_bytes shell = pb_content(&walk.field);
    uint8_t *payload = pb_open(rows->packet.data, pcut_number(&walk.field));
    uint8_t *to = rows->first.form == PCUT_ROW
                      ? pcut_put(payload, shell)
                      : pcut_put_without(payload, shell, PCUT_LIST(BUNDLE_COMPACT));
    to = pcut_put(to, tc_buffer_bytes(&rows->fields));
    if (compact_size > 0)
        to = put_compact(to, rows, pcut_get_content(shell, BUNDLE_COMPACT));
    packet->bytes = pcut_finish(&rows->packet, pcut_put(pb_close(payload, to), walk.rest));
    return TC_OK;
}

tc_status pcut_end_rows(pcut_rows *rows, pcut_part *packet)
{
    TC_TRY(is_loose(&rows->first) ? make_bundle(rows, packet) : fill_frame(rows, packet));
    rows->has_rows = rows->has_moved = false;
    rows->fields.size = 0;
    for (size_t i = 0; i < TC_COUNT_OF(rows->columns); i++)
        rows->columns[i].size = 0;
    rows->last_times[0] = rows->last_times[1] = 0;
    return TC_OK;
}

void pcut_rows_free(pcut_rows *rows)
{
    tc_buffer_free(&rows->fields);
    for (size_t i = 0; i < TC_COUNT_OF(rows->columns); i++)
        tc_buffer_free(&rows->columns[i]);
    tc_buffer_free(&rows->frame);
    tc_buffer_free(&rows->packet);
}
