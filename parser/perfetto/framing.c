#include "parser/perfetto/framing.h"

#include "core/seal.h"

enum {
    MAX_FIELDS = 64, /* real packets have a dozen, and judging must take constant time */
    MAX_FIELD_NUMBER = 1999,
    MAX_FIELD_HEADER_SIZE = 2 * PB_MAX_VARINT_SIZE,
    MAX_RESUMING_SIZE = 4 << 20, /* of a packet after damage, which bounds the look ahead */
    MAX_TRAILER_SIZE = 64,       /* of the small fields after a packet's payload */
    MAX_DAMAGED_START = 128,     /* of a file that is still told by its content */
    PACKETS_AFTER_DAMAGED_START = 6,
};

/* What a packet's fields add up to. */
typedef struct census {
    unsigned payloads;
    unsigned sole_payloads; /* of the kinds that can only be alone */
} census;

static bool is_number_field(uint64_t number)
{
    return number == PACKET_UID || number == PACKET_TIMESTAMP || number == PACKET_SEQUENCE_ID ||
           number == PACKET_SEQUENCE_FLAGS || number == PACKET_STATE_CLEARED ||
           number == PACKET_FOLLOWS_LOSS || number == PACKET_CLOCK_ID || number == PACKET_PID ||
           number == PACKET_IS_FIRST || number == PACKET_MACHINE;
}

/* Fields that are newer than this reader may be of either common type. */
static bool is_possible_tag(uint64_t tag)
{
    const uint64_t number = tag >> 3;
    if (number == 0 || number > MAX_FIELD_NUMBER)
        return false;
    if ((tag & 7) == PB_VARINT)
        return is_number_field(number) || number > PACKET_STACK_SAMPLE;
    return (tag & 7) == PB_LENGTH && !is_number_field(number);
}

static bool is_bulk_payload(uint64_t tag)
{
    return tag == PB_BYTES(PACKET_FTRACE_EVENTS) || tag == PB_BYTES(PACKET_PROCESS_TREE) ||
           tag == PB_BYTES(PACKET_DEFLATED) || tag == PB_BYTES(PACKET_ZSTD);
}

static bool take_rare_field(pftrace_packet *packet, const pb_field *field, census *seen)
{
    switch (field->tag) {
    case PB_NUMBER(PACKET_CLOCK_ID):
        packet->clock_id = (uint32_t)field->value;
        return true;
    case PB_NUMBER(PACKET_MACHINE):
        packet->machine_id = (uint32_t)field->value;
        return true;
    case PB_NUMBER(PACKET_PID):
        packet->producer_pid = (uint32_t)field->value;
        return true;
    case PB_NUMBER(PACKET_STATE_CLEARED):
        packet->flags |= field->value ? SEQUENCE_CLEARED : 0;
        return true;
    case PB_NUMBER(PACKET_FOLLOWS_LOSS):
        packet->follows_loss = field->value != 0;
        return true;
    case PB_BYTES(PACKET_INTERNED_DATA):
    case PB_BYTES(PACKET_DEFAULTS):
    case PB_BYTES(PACKET_CLOCK_SNAPSHOT):
        packet->has_state = true;
        return true;
    default:
        if ((field->tag & 7) == PB_LENGTH) {
            packet->has_other_payload = true;
            seen->payloads++;
            seen->sole_payloads += is_bulk_payload(field->tag);
        }
        return is_possible_tag(field->tag);
    }
}

TC_INLINE bool take_field(pftrace_packet *packet, const pb_field *field, census *seen)
{
    if (field->tag == PB_NUMBER(PACKET_TIMESTAMP)) {
        packet->timestamp = field->value;
        packet->has_timestamp = true;
    } else if (field->tag == PB_NUMBER(PACKET_SEQUENCE_ID)) {
        packet->sequence_id = (uint32_t)field->value;
    } else if (field->tag == PB_NUMBER(PACKET_SEQUENCE_FLAGS)) {
        packet->flags |= (uint32_t)field->value;
    } else if (field->tag == PB_BYTES(PACKET_TRACK_EVENT)) {
        seen->payloads++;
        seen->sole_payloads += packet->event.data != NULL;
        packet->event = pb_content(field);
    } else if (field->tag != PB_NUMBER(PACKET_UID)) {
        const pb_field rare = *field;
        return take_rare_field(packet, &rare, seen);
    }
    return true;
}

/* For the field at which the view ends: whether it could be sound, given `room` for it. */
static TC_COLD bool may_fit(tc_bytes view, uint64_t room)
{
    const uint8_t *at = view.data;
    uint64_t tag = 0;
    uint64_t size = 0;
    if (view.size < MAX_FIELD_HEADER_SIZE)
        return true;
    return pb_read_header(&at, &tag, &size) && is_possible_tag(tag) &&
           size <= room - (uint64_t)(at - view.data);
}

pftrace_verdict pftrace_judge_packet(tc_bytes bytes, pftrace_packet *packet)
{
    *packet = (pftrace_packet){0};
    if (TC_UNLIKELY(bytes.size == 0))
        return PFTRACE_SHORT;
    if (TC_UNLIKELY(bytes.data[0] != PB_BYTES(TRACE_PACKET)))
        return PFTRACE_UNSOUND;
    const uint8_t *content = bytes.data + 1;
    uint64_t size = 0;
    const bool has_size = pb_read_varint(&content, &size) && size <= UINT32_MAX;
    const size_t header_size = (size_t)(content - bytes.data);
    if (TC_UNLIKELY(header_size > bytes.size || !has_size))
        return header_size > bytes.size ? PFTRACE_SHORT : PFTRACE_UNSOUND;
    packet->size = header_size + size;
    const bool is_whole = packet->size <= bytes.size;
    packet->fields = (tc_bytes){content, is_whole ? (size_t)size : bytes.size - header_size};

    bool is_broken = false;
    census seen = {0};
    pb_cursor cursor = pb_cursor_on(packet->fields, &is_broken);
    const uint8_t *rest = content;
    pb_field field;
    for (unsigned count = 0; pb_next(&cursor, &field); rest = cursor.at) {
        if (TC_UNLIKELY(++count > MAX_FIELDS || !take_field(packet, &field, &seen)))
            return PFTRACE_UNSOUND;
    }
    /* Too long a length swallows the next packets, which have the tag of ftrace events. */
    if (TC_UNLIKELY(seen.sole_payloads > 0 && seen.payloads > 1))
        return PFTRACE_UNSOUND;
    if (TC_LIKELY(is_whole))
        return is_broken ? PFTRACE_UNSOUND : PFTRACE_SOUND;
    const tc_bytes view = {rest, (size_t)(cursor.end - rest)};
    return may_fit(view, size - (uint64_t)(rest - content)) ? PFTRACE_SHORT : PFTRACE_UNSOUND;
}

static tc_bytes after(tc_bytes bytes, uint64_t size)
{
    return (tc_bytes){bytes.data + size, bytes.size - (size_t)size};
}

/* Whether a sound packet has more in it than chance would give. */
static bool is_telling(const pftrace_packet *packet)
{
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(packet->fields, &is_broken);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (is_bulk_payload(field.tag) || field.tag == PB_BYTES(PACKET_TRACK_DESCRIPTOR) ||
            field.tag == PB_BYTES(PACKET_PROCESS) || field.tag == PB_BYTES(PACKET_THREAD))
            return field.value > 0;
    }
    return packet->sequence_id != 0 || packet->has_state ||
           (packet->has_timestamp && (packet->event.data || packet->has_other_payload));
}

/* Whether a telling packet starts here, and another or the end follows. */
static pftrace_verdict judge_run(tc_bytes bytes, bool is_last)
{
    pftrace_packet packet;
    pftrace_verdict verdict = pftrace_judge_packet(bytes, &packet);
    if (packet.size > MAX_RESUMING_SIZE || (verdict == PFTRACE_SHORT && is_last))
        return PFTRACE_UNSOUND;
    if (verdict != PFTRACE_SOUND)
        return verdict;
    if (!is_telling(&packet))
        return PFTRACE_UNSOUND;
    verdict = pftrace_judge_packet(after(bytes, packet.size), &packet);
    if (packet.size > MAX_RESUMING_SIZE)
        return PFTRACE_SOUND;
    return verdict == PFTRACE_SHORT && is_last ? PFTRACE_SOUND : verdict;
}

bool pftrace_find_packets(tc_bytes bytes, bool is_last, size_t *position)
{
    for (*position = 0; *position < bytes.size; ++*position) {
        if (bytes.data[*position] != PB_BYTES(TRACE_PACKET))
            continue;
        const pftrace_verdict verdict = judge_run(after(bytes, *position), is_last);
        if (verdict != PFTRACE_UNSOUND)
            return verdict == PFTRACE_SOUND;
    }
    return false;
}

/* Whether a packet that is too long to see whole starts with a payload that fills it. */
static bool starts_with_its_payload(const pftrace_packet *packet)
{
    bool is_broken = false;
    pb_cursor cursor = pb_cursor_on(packet->fields, &is_broken);
    const uint8_t *at = cursor.at;
    for (pb_field field; pb_next(&cursor, &field);)
        at = cursor.at;
    uint64_t tag = 0;
    uint64_t size = 0;
    return at && pb_read_header(&at, &tag, &size) &&
           (is_bulk_payload(tag) || tag == PB_BYTES(PACKET_TRACK_EVENT)) &&
           packet->size - size <= MAX_TRAILER_SIZE;
}

/* Text can pass for a packet or two, but it has no such bytes. */
static bool has_control_bytes(tc_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        if (bytes.data[i] < '\t' || (bytes.data[i] > '\r' && bytes.data[i] < ' '))
            return true;
    }
    return false;
}

static bool starts_soundly(tc_bytes start, bool is_last)
{
    pftrace_packet packet;
    pftrace_verdict verdict = pftrace_judge_packet(start, &packet);
    for (; verdict == PFTRACE_SOUND && !is_telling(&packet);
         verdict = pftrace_judge_packet(start, &packet))
        start = after(start, packet.size);
    if (verdict != PFTRACE_SOUND)
        return verdict == PFTRACE_SHORT && !is_last && starts_with_its_payload(&packet);
    const tc_bytes rest = after(start, packet.size);
    size_t position = 0;
    return pftrace_judge_packet(rest, &packet) != PFTRACE_UNSOUND ||
           pftrace_find_packets(rest, true, &position);
}

static bool starts_after_damage(tc_bytes start)
{
    size_t position = 0;
    if (!pftrace_find_packets(start, true, &position) || position > MAX_DAMAGED_START)
        return false;
    start = after(start, position);
    pftrace_packet packet;
    for (int i = 0; i < PACKETS_AFTER_DAMAGED_START; i++) {
        tc_seal seal;
        if (pftrace_judge_packet(start, &packet) != PFTRACE_SOUND)
            return false;
        if (tc_read_seal(packet.fields, &seal))
            return true;
        start = after(start, packet.size);
    }
    return true;
}

bool pftrace_starts_with_packets(tc_bytes start, bool is_last)
{
    return has_control_bytes(start) &&
           (starts_soundly(start, is_last) || starts_after_damage(start));
}
