#include "convert/packets/respell.h"

#include "convert/packets/fields.h"

/* What the deltas that have been written add up to. */
typedef struct written_sum {
    uint64_t epoch;
    uint64_t total;
} written_sum;

typedef struct speller {
    const pcut_part *part;
    written_sum *sums;
    bool is_restamped;
} speller;

#define SIGN_BIT (UINT64_C(1) << 63)

/* The number to write for `value`, which ends at `place`. */
static uint64_t adjust(const speller *s, uint64_t place, uint64_t value, bool is_double)
{
    pcut_delta delta;
    for (tc_bytes deltas = s->part->deltas; pcut_next_delta(&deltas, &delta);) {
        if (delta.place != place)
            continue;
        written_sum *sum = &s->sums[delta.sum];
        const uint64_t written = sum->epoch == delta.epoch ? sum->total : 0;
        *sum = (written_sum){delta.epoch, pcut_plus(delta.before, value, is_double)};
        if (written == delta.before)
            return value;
        return pcut_plus(sum->total, is_double ? written ^ SIGN_BIT : 0 - written, is_double);
    }
    return value;
}

static uint8_t *put_number(uint8_t *to, const speller *s, const pcut_walk *walk, uint64_t place)
{
    const bool is_double = (walk->field.tag & 7) == PB_FIXED64;
    const uint64_t value = adjust(s, place, walk->field.value, is_double);
    if (value == walk->field.value)
        return pcut_put(to, walk->whole);
    return is_double ? pb_put_fixed64(to, pcut_number(&walk->field), value)
                     : pb_put_uint(to, pcut_number(&walk->field), value);
}

static uint8_t *put_packed(uint8_t *to, const speller *s, const pb_field *field, tc_bytes payload)
{
    const bool are_doubles = pcut_number(field) == EVENT_EXTRA_DOUBLE_VALUE;
    bool is_broken = false;
    pb_cursor run = pb_cursor_on(pb_content(field), &is_broken);
    uint8_t *const content = to = pb_open(to, pcut_number(field));
    for (uint64_t value = 0; pb_next_packed(&run, are_doubles ? PB_FIXED64 : PB_VARINT, &value);) {
        value = adjust(s, (uint64_t)(run.at - payload.data), value, are_doubles);
        if (are_doubles)
            tc_store_word(to, value, false);
        to = are_doubles ? to + TC_WORD : pb_put_varint(to, value);
    }
    return pb_close(content, to);
}

static uint8_t *put_opened(uint8_t *to, tc_bytes legacy)
{
    uint8_t *content = pb_open(to, EVENT_LEGACY);
    to = pcut_put_without(content, legacy,
                          PCUT_LIST(LEGACY_PHASE, LEGACY_DURATION_US, LEGACY_CPU_DURATION_US));
    return pb_close(content, pb_put_uint(to, LEGACY_PHASE, 'B'));
}

static bool is_left_out(const speller *s, unsigned event_field)
{
    static const unsigned measures[] = {
        EVENT_CPU_TIME_DELTA_US,  EVENT_CPU_TIME_US,        EVENT_INSTRUCTIONS_DELTA,
        EVENT_INSTRUCTIONS,       EVENT_EXTRA_TRACK,        EVENT_EXTRA_VALUE,
        EVENT_EXTRA_DOUBLE_TRACK, EVENT_EXTRA_DOUBLE_VALUE, 0};
    if (event_field == EVENT_TIME_DELTA_US || event_field == EVENT_TIME_US)
        return s->is_restamped;
    return (s->part->flags & PCUT_IS_MOVED) && pcut_is_listed(measures, event_field);
}

/* For a track event, or a sample of a streaming profile. */
static uint8_t *put_payload(uint8_t *to, const speller *s, const pb_field *field)
{
    const bool is_event = pcut_number(field) == PACKET_TRACK_EVENT;
    const tc_bytes payload = pb_content(field);
    uint8_t *const content = to = pb_open(to, pcut_number(field));
    for (pcut_walk walk = {.rest = payload}; pcut_step(&walk);) {
        const uint64_t tag = walk.field.tag;
        if (is_event && is_left_out(s, pcut_number(&walk.field)))
            continue;
        if ((tag & 7) == PB_VARINT || (tag & 7) == PB_FIXED64)
            to = put_number(to, s, &walk, (uint64_t)(walk.field.data - payload.data));
        else if (tag == PB_BYTES(EVENT_EXTRA_VALUE) || tag == PB_BYTES(EVENT_EXTRA_DOUBLE_VALUE))
            to = put_packed(to, s, &walk.field, payload);
        else if (tag == PB_BYTES(EVENT_LEGACY) && (s->part->flags & PCUT_IS_OPENED))
            to = put_opened(to, pb_content(&walk.field));
        else
            to = pcut_put(to, walk.whole);
    }
    return pb_close(content, to);
}

static uint8_t *put_fields(uint8_t *to, const speller *s, pcut_changes changes)
{
    const pcut_part *part = s->part;
    const bool is_displaced = part->flags & PCUT_IS_DISPLACED;
    if (s->is_restamped) {
        to = pb_put_int(to, PACKET_TIMESTAMP, part->time);
        to = pb_put_uint(to, PACKET_CLOCK_ID, changes.trace_clock);
    }
    for (pcut_walk walk = {.rest = part->bytes}; pcut_step(&walk);) {
        const unsigned number = pcut_number(&walk.field);
        if ((s->is_restamped && (number == PACKET_TIMESTAMP || number == PACKET_CLOCK_ID)) ||
            (is_displaced && (number == PACKET_SEQUENCE_ID || number == PACKET_MACHINE)) ||
            (changes.drops_state && pcut_is_listed(PCUT_LIST(PCUT_STATE_FIELDS), number)))
            continue;
        if (number == PACKET_TIMESTAMP)
            to = put_number(to, s, &walk, 0);
        else if (number == PACKET_TRACK_EVENT || number == PACKET_STREAMING_PROFILE)
            to = put_payload(to, s, &walk.field);
        else
            to = pcut_put(to, walk.whole);
    }
    if (is_displaced)
        to = pb_put_uint(to, PACKET_SEQUENCE_ID, changes.sequence);
    return is_displaced && part->machine ? pb_put_uint(to, PACKET_MACHINE, part->machine) : to;
}

tc_status pcut_append_packet(tc_buffer *output, tc_buffer *sums, const pcut_part *part,
                             pcut_changes changes)
{
    size_t growth = PCUT_HEADROOM;
    pcut_delta delta;
    for (tc_bytes deltas = part->deltas; pcut_next_delta(&deltas, &delta);) {
        if (delta.sum >= TC_ITEM_COUNT(written_sum, sums))
            TC_TRY(tc_extend_zeroed(sums, (size_t)delta.sum + 1, sizeof(written_sum)));
        growth += PB_MAX_VARINT_SIZE;
    }
    /* Each complete event of a packet that is opened may gain a field. */
    TC_TRY(tc_buffer_reserve(output,
                             part->bytes.size * (part->flags & PCUT_IS_OPENED ? 3 : 1) + growth));
    const speller s = {part, TC_ITEMS(written_sum, sums),
                       (part->flags & (PCUT_IS_RESTAMPED | PCUT_IS_MOVED)) != 0};
    uint8_t *to = tc_buffer_end(output);
    if (part->deltas.size == 0 && !s.is_restamped && !changes.drops_state &&
        !(part->flags & (PCUT_IS_OPENED | PCUT_IS_DISPLACED))) {
        to = pcut_put_message(to, TRACE_PACKET, part->bytes);
    } else {
        uint8_t *content = pb_open(to, TRACE_PACKET);
        to = pb_close(content, put_fields(content, &s, changes));
    }
    tc_buffer_end_at(output, to);
    return TC_OK;
}
