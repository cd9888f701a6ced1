/* Packets that list readings or events, each of which is kept or left out by itself. */
#include "convert/packets/intake.h"

enum {
    NS_PER_MS = 1000000
};

/* Field numbers of the payload, or of a row; 0 where there is none. */
typedef struct list_layout {
    unsigned payload;
    unsigned row;
    unsigned definitions; /* of what the rows refer to */
    unsigned key;         /* of a row that holds until the next of its kind */
    unsigned time;        /* of a row that has its own */
    uint32_t clock_id;
    uint32_t unit;
} list_layout;

static const list_layout layouts[] = {
    /* process_stats: a process lists only the values that have changed */
    {.payload = 9, .row = 1, .key = 1},
    /* android_log */
    {.payload = 39, .row = 1, .time = 5, .clock_id = REALTIME_CLOCK, .unit = 1},
    /* power_rails */
    {40, .row = 2, .definitions = 1, .key = 1, .time = 2, BOOTTIME_CLOCK, NS_PER_MS},
    /* gpu_counter_event */
    {.payload = 52, .row = 2, .definitions = 1, .key = 1},
    /* etw_events */
    {.payload = 95, .row = 2, .time = 1, .clock_id = BOOTTIME_CLOCK, .unit = 1},
};

/* Builds the packet at hand with another payload, in in->encoded. */
static tc_status replace_payload(pcut_intake *in, unsigned payload, tc_bytes content,
                                 pcut_part *part)
{
    *part = in->packet;
    part->deltas = tc_buffer_bytes(&in->deltas);
    TC_TRY(pcut_start(&in->encoded, part->bytes.size));
    uint8_t *to = pcut_put_message(in->encoded.data, payload, content);
    part->bytes = pcut_finish(&in->encoded, pcut_put_without(to, part->bytes, PCUT_LIST(payload)));
    return TC_OK;
}

tc_status pcut_start_rows(pcut_intake *in, unsigned payload, tc_bytes content, pcut_part *row)
{
    pcut_part frame;
    TC_TRY(replace_payload(in, payload, content, &frame));
    in->closing.size = 0;
    TC_TRY(tc_buffer_append(&in->closing, &frame.time, sizeof frame.time));
    TC_TRY(pcut_append_part(&in->closing, &frame));
    *row = (pcut_part){.time = frame.time,
                       .form = PCUT_ROW,
                       .machine = frame.machine,
                       .frame = pcut_next_place(&in->trace->shelf)};
    return pcut_shelve(&in->trace->shelf, tc_buffer_bytes(&in->closing));
}

tc_status pcut_keep_definitions(pcut_intake *in, pb_field payload, const unsigned *numbers)
{
    pcut_part part;
    TC_TRY(pcut_start(&in->built, (size_t)payload.value));
    const uint8_t *end = pcut_put_only(in->built.data, pb_content(&payload), numbers);
    TC_TRY(replace_payload(in, pcut_number(&payload), pcut_finish(&in->built, end), &part));
    return pcut_add_standing(in->trace, &part);
}

/* False if the row has no time. */
static bool find_time(const pcut_intake *in, const list_layout *layout, tc_bytes row, int64_t *time)
{
    const pb_field own = layout->time ? pcut_get(row, PB_NUMBER(layout->time)) : (pb_field){0};
    *time = in->packet.time;
    if (!own.tag)
        return in->has_time;
    const pftrace_moment moment = {(pftrace_wide_time)own.value * layout->unit, layout->clock_id,
                                   true};
    /* Without a snapshot of the row's clock, the packet's time is the best there is. */
    return (pftrace_is_related(in->heard->clocks, moment.clock_id) &&
            pcut_time_of(in, moment, time)) ||
           in->has_time;
}

static bool has_timed_rows(const pcut_intake *in, const list_layout *layout, tc_bytes content)
{
    size_t count = 0;
    pcut_walk walk = {.rest = content};
    for (int64_t time = 0; pcut_step(&walk);) {
        if (walk.field.tag != PB_BYTES(layout->row))
            continue;
        if (!find_time(in, layout, pb_content(&walk.field), &time))
            return false;
        count++;
    }
    return !walk.is_broken &&
           (count > 0 || pcut_get(content, PB_BYTES(layout->definitions)).tag != 0);
}

/* A reading with a time of its own carries in without it, as a row that only then is written. */
static tc_status add_row(pcut_intake *in, const list_layout *layout, pcut_part row,
                         tc_bytes content)
{
    if (layout->key) {
        row.role = PCUT_VALUE;
        row.key = pcut_hash_values(pcut_hash_shape(pcut_key(in, layout->payload), content), content,
                                   PCUT_LIST(layout->key));
    }
    if (!layout->key || !layout->time)
        return pcut_add_timed(in->trace, &row);
    pcut_part untimed = row;
    row.role = PCUT_PLAIN;
    TC_TRY(pcut_add_timed(in->trace, &row));
    TC_TRY(pcut_start(&in->built, content.size));
    uint8_t *start = pb_open(in->built.data, layout->row);
    untimed.flags = PCUT_IS_IMPLIED;
    untimed.bytes = pcut_finish(
        &in->built, pb_close(start, pcut_put_without(start, content, PCUT_LIST(layout->time))));
    return pcut_add_timed(in->trace, &untimed);
}

tc_status pcut_take_list(pcut_intake *in, pb_field payload, bool *is_taken)
{
    const list_layout *layout = NULL;
    for (size_t i = 0; i < TC_COUNT_OF(layouts); i++)
        layout = layouts[i].payload == pcut_number(&payload) ? &layouts[i] : layout;
    const tc_bytes content = pb_content(&payload);
    *is_taken = layout && has_timed_rows(in, layout, content);
    if (!*is_taken)
        return TC_OK;
    /* Both kinds say in field 3 whose the definitions are. */
    if (pcut_get(content, PB_BYTES(layout->definitions)).tag)
        TC_TRY(pcut_keep_definitions(in, payload, PCUT_LIST(layout->definitions, 3)));

    pcut_part row;
    TC_TRY(pcut_start(&in->built, content.size));
    const uint8_t *end =
        pcut_put_without(in->built.data, content, PCUT_LIST(layout->row, layout->definitions));
    TC_TRY(pcut_start_rows(in, layout->payload, pcut_finish(&in->built, end), &row));
    for (pcut_walk walk = {.rest = content}; pcut_step(&walk);) {
        if (walk.field.tag != PB_BYTES(layout->row))
            continue;
        row.bytes = walk.whole;
        (void)find_time(in, layout, pb_content(&walk.field), &row.time);
        TC_TRY(add_row(in, layout, row, pb_content(&walk.field)));
    }
    return TC_OK;
}
