#include "fuzz/valid_perfetto.h"

#include "core/table.h"
#include "fuzz/perfetto_schema.h"
#include "fuzz/protobuf.h"
#include "fuzz/require.h"
#include "fuzz/utf8.h"

/* The field numbers and values whose meaning is followed, by message. */
enum {
    TRACE_PACKET = 1,
    PACKET_FTRACE = 1,
    PACKET_SNAPSHOT = 6,
    PACKET_TIMESTAMP = 8,
    PACKET_SEQUENCE_ID = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_CLOCK_ID = 58,
    PACKET_DEFAULTS = 59,
    PACKET_DESCRIPTOR = 60,
    PACKET_SEAL = 1999,
    STATE_CLEARED = 1,
    SNAPSHOT_CLOCK = 1,
    CLOCK_TIMESTAMP = 2,
    BUNDLE_EVENT = 2,
    BUNDLE_COMPACT = 4,
    COMPACT_SWITCH_TIME = 1,
    COMPACT_WAKING_TIME = 7,
    DEFAULTS_EVENT = 11,
    DESCRIPTOR_UUID = 1,
    ENTRY_IID = 1,
    EVENT_TYPE = 9,
    EVENT_TRACK = 11,
    TYPE_BEGIN = 1,
    TYPE_END = 2,
};

typedef struct track {
    tc_key uuid;
    uint64_t depth;
    uint64_t last_time;
} track;

typedef struct viewer {
    uint64_t sequence_id; /* the writer's, which the first packet gives */
    uint64_t default_track;
    uint64_t delta_clock;
    tc_table iids; /* keyed by table and iid */
    tc_table tracks;
    event_counts counts;
} viewer;

static uint64_t number_in(tc_bytes message, uint64_t field)
{
    return find_field(message, field, WIRE_VARINT).value;
}

static tc_bytes message_in(tc_bytes message, uint64_t field)
{
    return find_field(message, field, WIRE_LENGTH).content;
}

static wire_type wire_type_of(value_kind kind)
{
    if (kind == BYTES || kind == TEXT || kind == MESSAGE)
        return WIRE_LENGTH;
    return kind == FIXED64 ? WIRE_FIXED64 : WIRE_VARINT;
}

static void require_valid_value(viewer *v, const wire_field *field, const field_rule *rule)
{
    require(rule->kind != TEXT || is_utf8(field->content), "protobuf strings are valid UTF-8");
    require(rule->kind != IID || tc_table_find(&v->iids, (tc_key){rule->table, field->value}),
            "an iid is defined before it is used");
    require(rule->kind != TRACK_UUID || tc_table_find(&v->tracks, tc_word_key(field->value)),
            "a track is described before it is named");
    require(rule->kind != VIEWER_ID || (field->value >= 1 && field->value <= INT32_MAX),
            "a pid or tid is one that Perfetto can hold");
}

/* NOLINTNEXTLINE(misc-no-recursion): only as deep as the schema, which has no cycle */
static void require_valid_message(viewer *v, tc_bytes message, const field_rule *rules)
{
    for (wire_field field; take_field(&message, &field);) {
        const field_rule *rule = &rules[field.number < FIELD_NUMBERS ? field.number : 0];
        require(rule->kind != NOT_IN_SCHEMA && field.type == wire_type_of(rule->kind),
                "each field is in the schema, with its wire type");
        if (rule->kind == MESSAGE)
            require_valid_message(v, field.content, rule->message);
        else
            require_valid_value(v, &field, rule);
    }
    require(message.size == 0, "each message decodes");
}

static void define_iids(viewer *v, tc_bytes interned)
{
    for (wire_field entry; take_field(&interned, &entry);) {
        const tc_key key = {entry.number, number_in(entry.content, ENTRY_IID)};
        require(key.second != 0 && !tc_table_find(&v->iids, key), "an iid has one meaning");
        require(tc_table_add(&v->iids, key) != NULL, "there is memory");
    }
}

static uint64_t take_time(viewer *v, tc_bytes packet)
{
    const uint64_t stated = number_in(packet, PACKET_TIMESTAMP);
    const bool is_delta = number_in(packet, PACKET_CLOCK_ID) == 0;
    require(stated <= INT64_MAX - (is_delta ? v->delta_clock : 0), "times are below 2^63");
    if (!is_delta)
        return stated;
    v->delta_clock += stated;
    return v->delta_clock;
}

static void follow_event(viewer *v, tc_bytes event, uint64_t time)
{
    const wire_field uuid = find_field(event, EVENT_TRACK, WIRE_VARINT);
    track *on = tc_table_find(&v->tracks, tc_word_key(uuid.number ? uuid.value : v->default_track));
    require(on != NULL, "the default track is described before it is used");
    require(time >= on->last_time, "a track's events are in time order");
    on->last_time = time;
    const uint64_t type = number_in(event, EVENT_TYPE);
    if (type == TYPE_BEGIN) {
        on->depth++;
        v->counts.starts++;
    } else if (type == TYPE_END) {
        require(on->depth > 0, "ends never outnumber begins on a track");
        on->depth--;
        v->counts.ends++;
    }
}

static void follow_sequence(viewer *v, tc_bytes packet)
{
    const tc_bytes defaults = message_in(packet, PACKET_DEFAULTS);
    if (defaults.data) {
        v->default_track = number_in(message_in(defaults, DEFAULTS_EVENT), EVENT_TRACK);
        v->delta_clock = number_in(message_in(message_in(packet, PACKET_SNAPSHOT), SNAPSHOT_CLOCK),
                                   CLOCK_TIMESTAMP);
    }
    const uint64_t time = take_time(v, packet);
    const tc_bytes event = message_in(packet, PACKET_EVENT);
    if (event.data)
        follow_event(v, event, time);
}

static size_t count_packed(tc_bytes column)
{
    size_t count = 0;
    for (size_t i = 0; i < column.size; i++)
        count += column.data[i] < 0x80;
    return count;
}

/* Descriptors and ftrace bundles belong to no sequence. */
static void follow_any_packet(viewer *v, tc_bytes packet)
{
    const uint64_t uuid = number_in(message_in(packet, PACKET_DESCRIPTOR), DESCRIPTOR_UUID);
    if (uuid != 0)
        require(tc_table_get(&v->tracks, tc_word_key(uuid)) != NULL, "there is memory");
    tc_bytes bundle = message_in(packet, PACKET_FTRACE);
    const tc_bytes compact = message_in(bundle, BUNDLE_COMPACT);
    v->counts.scheduling += count_packed(message_in(compact, COMPACT_SWITCH_TIME)) +
                            count_packed(message_in(compact, COMPACT_WAKING_TIME));
    for (wire_field field; take_field(&bundle, &field);)
        v->counts.scheduling += field.number == BUNDLE_EVENT;
}

static void read_packet(viewer *v, tc_bytes packet, bool has_copied_packets)
{
    const uint64_t sequence_id = number_in(packet, PACKET_SEQUENCE_ID);
    if (v->sequence_id == 0)
        v->sequence_id = sequence_id;
    const bool is_in_sequence = sequence_id != 0 && sequence_id == v->sequence_id;
    if (find_field(packet, PACKET_SEAL, WIRE_VARINT).number)
        return;
    if (is_in_sequence && (number_in(packet, PACKET_FLAGS) & STATE_CLEARED))
        tc_table_free(&v->iids);
    if (is_in_sequence)
        define_iids(v, message_in(packet, PACKET_INTERNED));
    if (is_in_sequence || !has_copied_packets)
        require_valid_message(v, packet, trace_packet);
    if (is_in_sequence)
        follow_sequence(v, packet);
    follow_any_packet(v, packet);
}

event_counts require_valid_perfetto(tc_bytes trace, bool has_copied_packets)
{
    viewer v = {.iids = TC_TABLE_OF(tc_key), .tracks = TC_TABLE_OF(track)};
    while (trace.size > 0) {
        wire_field packet = {0};
        require(take_field(&trace, &packet) && packet.number == TRACE_PACKET &&
                    packet.type == WIRE_LENGTH,
                "the output is a row of whole packets");
        read_packet(&v, packet.content, has_copied_packets);
    }
    tc_table_free(&v.iids);
    tc_table_free(&v.tracks);
    return v.counts;
}
