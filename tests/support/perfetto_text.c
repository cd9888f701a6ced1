/* The numbers are trace.proto's, and are stated anew so that a slip in the writer's would show. */
#include "tests/support/perfetto_text.h"

#include "tests/support/protobuf.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* clang-format off */
enum {
    PACKET_FTRACE = 1, PACKET_CLOCKS = 6, PACKET_TIME = 8, PACKET_SEQUENCE = 10, PACKET_EVENT = 11,
    PACKET_INTERNED = 12, PACKET_CLOCK = 58, PACKET_DEFAULTS = 59, PACKET_TRACK = 60,
    PACKET_SAMPLE = 66,

    DEFAULTS_EVENT = 11, DEFAULTS_CLOCK = 58,
    CLOCK_ID = 1, CLOCK_TIME = 2, CLOCK_IS_INCREMENTAL = 3, WALL_CLOCK = 1, BOOT_CLOCK = 6,

    TRACK_UUID = 1, TRACK_NAME = 2, TRACK_PROCESS = 3, TRACK_THREAD = 4, TRACK_PARENT = 5,
    TRACK_COUNTER = 8, TRACK_DESCRIPTION = 14,
    OWNER_PID = 1, THREAD_TID = 2, THREAD_NAME = 5, PROCESS_NAME = 6,

    EVENT_CATEGORY_IID = 3, EVENT_ARG = 4, EVENT_TYPE = 9, EVENT_NAME_IID = 10, EVENT_TRACK = 11,
    EVENT_LOG = 21, EVENT_CATEGORY = 22, EVENT_NAME = 23, EVENT_INTEGER = 30, EVENT_DOUBLE = 44,
    EVENT_EXTRA_VALUE = 12, EVENT_FLOW = 47, EVENT_FLOW_END = 48, LOG_BODY_IID = 2, TYPE_COUNTER = 4,

    ARG_NAME_IID = 1, ARG_BOOL = 2, ARG_UINT = 3, ARG_INT = 4, ARG_DOUBLE = 5, ARG_STRING = 6,
    ARG_POINTER = 7, ARG_JSON = 9, ARG_NAME = 10, ARG_STRING_IID = 17,

    CATEGORIES = 1, EVENT_NAMES = 2, ARG_NAMES = 3, FUNCTIONS = 5, FRAMES = 6, STACKS = 7,
    BUILD_IDS = 16, PATHS = 17, MAPPINGS = 19, LOG_BODIES = 20, ARG_STRINGS = 29, ENTRY_IID = 1,
    ENTRY_TEXT = 2,

    SAMPLE_PID = 2, SAMPLE_TID = 3, SAMPLE_STACK = 4, STACK_FRAME = 2, FRAME_FUNCTION = 2,
    FRAME_MAPPING = 3, FRAME_ADDRESS = 4, MAPPING_BUILD_ID = 2, MAPPING_PATH = 7,

    BUNDLE_CPU = 1, BUNDLE_EVENT = 2, FTRACE_TIME = 1, FTRACE_TID = 2, FTRACE_SWITCH = 4,
    FTRACE_WAKING = 20,
};
/* clang-format on */

enum {
    MAX_ENTRIES = 128,
    LABEL_SIZE = 64
};

typedef struct track {
    uint64_t uuid;
    bool is_counter;
    char label[LABEL_SIZE];
} track;

typedef struct viewer {
    tc_perfetto_text *text;
    uint64_t sequence;
    uint64_t default_track;
    uint64_t time;
    track tracks[MAX_ENTRIES];
    size_t track_count;
    tc_proto_field entries[MAX_ENTRIES];
    size_t entry_count;
} viewer;

#define SPAN(bytes) (int)(bytes).size, (bytes).data ? (const char *)(bytes).data : ""

TC_PRINTF(2, 3) static void say(tc_text *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const size_t room = sizeof text->chars - text->size;
    const size_t size = (size_t)vsnprintf(text->chars + text->size, room, format, values);
    va_end(values);
    cr_assert_lt(size, room);
    text->size += size;
}

static uint64_t number_in(tc_bytes message, uint64_t field)
{
    return tc_proto_get(message, field).value;
}

static tc_bytes bytes_in(tc_bytes message, uint64_t field)
{
    return tc_proto_get(message, field).content;
}

static double as_double(uint64_t bits)
{
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static tc_bytes interned(const viewer *v, uint64_t table, uint64_t iid)
{
    size_t i = 0;
    while (i < v->entry_count &&
           (v->entries[i].number != table || number_in(v->entries[i].content, ENTRY_IID) != iid))
        i++;
    cr_assert_lt(i, v->entry_count, "no iid %" PRIu64 " in table %" PRIu64, iid, table);
    return v->entries[i].content;
}

static tc_bytes interned_text(const viewer *v, uint64_t table, uint64_t iid)
{
    return bytes_in(interned(v, table, iid), ENTRY_TEXT);
}

static tc_bytes either_text(const viewer *v, tc_bytes message, uint64_t text_field,
                            uint64_t iid_field, uint64_t table)
{
    const uint64_t iid = number_in(message, iid_field);
    return iid ? interned_text(v, table, iid) : bytes_in(message, text_field);
}

static const track *track_of(const viewer *v, uint64_t uuid)
{
    size_t i = 0;
    while (i < v->track_count && v->tracks[i].uuid != uuid)
        i++;
    cr_assert_lt(i, v->track_count, "no track %" PRIu64, uuid);
    return &v->tracks[i];
}

static void label_track(const viewer *v, tc_bytes descriptor, tc_text *label)
{
    const tc_bytes thread = bytes_in(descriptor, TRACK_THREAD);
    const tc_bytes owner = thread.data ? thread : bytes_in(descriptor, TRACK_PROCESS);
    if (!owner.data) {
        const uint64_t parent = number_in(descriptor, TRACK_PARENT);
        const tc_bytes name = bytes_in(descriptor, TRACK_NAME);
        say(label, "%s/%.*s", parent ? track_of(v, parent)->label : "", SPAN(name));
        return;
    }
    say(label, "%" PRIu64, number_in(owner, OWNER_PID));
    if (thread.data)
        say(label, "/%" PRIu64, number_in(thread, THREAD_TID));
    const tc_bytes name = bytes_in(owner, thread.data ? THREAD_NAME : PROCESS_NAME);
    const tc_bytes description = bytes_in(descriptor, TRACK_DESCRIPTION);
    say(&v->text->names, "%s '%.*s' '%.*s'\n", label->chars, SPAN(name), SPAN(description));
}

static void add_track(viewer *v, tc_bytes descriptor)
{
    tc_text label = {0};
    label_track(v, descriptor, &label);
    for (size_t i = 0; i < v->track_count; i++) {
        if (strcmp(v->tracks[i].label, label.chars) == 0)
            say(&label, "'");
    }
    cr_assert(v->track_count < MAX_ENTRIES && label.size < LABEL_SIZE);
    track *added = &v->tracks[v->track_count++];
    added->uuid = number_in(descriptor, TRACK_UUID);
    added->is_counter = tc_proto_get(descriptor, TRACK_COUNTER).number != 0;
    memcpy(added->label, label.chars, label.size + 1);
}

static void show_arg(const viewer *v, tc_bytes arg)
{
    tc_text *out = &v->text->events;
    const tc_bytes name = either_text(v, arg, ARG_NAME, ARG_NAME_IID, ARG_NAMES);
    const tc_bytes text = either_text(v, arg, ARG_STRING, ARG_STRING_IID, ARG_STRINGS);
    say(out, " %.*s=", SPAN(name));
    if (text.data)
        say(out, "'%.*s'", SPAN(text));
    for (tc_proto_field field; tc_proto_next(&arg, &field);) {
        if (field.number == ARG_BOOL)
            say(out, "%s", field.value ? "true" : "false");
        else if (field.number == ARG_UINT)
            say(out, "%" PRIu64 "u", field.value);
        else if (field.number == ARG_INT)
            say(out, "%" PRId64, (int64_t)field.value);
        else if (field.number == ARG_DOUBLE)
            say(out, "%gd", as_double(field.value));
        else if (field.number == ARG_POINTER)
            say(out, "0x%" PRIx64, field.value);
        else if (field.number == ARG_JSON)
            say(out, "%.*s", SPAN(field.content));
    }
}

static void show_event_field(const viewer *v, const tc_proto_field *field)
{
    tc_text *out = &v->text->events;
    if (field->number == EVENT_ARG) {
        show_arg(v, field->content);
    } else if (field->number == EVENT_LOG) {
        const tc_bytes body = interned_text(v, LOG_BODIES, number_in(field->content, LOG_BODY_IID));
        say(out, " '%.*s'", SPAN(body));
    } else if (field->number == EVENT_INTEGER) {
        say(out, " %" PRId64, (int64_t)field->value);
    } else if (field->number == EVENT_EXTRA_VALUE) {
        say(out, " cpu=%" PRId64, (int64_t)field->value);
    } else if (field->number == EVENT_DOUBLE) {
        say(out, " %gd", as_double(field->value));
    } else if (field->number == EVENT_FLOW || field->number == EVENT_FLOW_END) {
        say(out, " %s%" PRIu64, field->number == EVENT_FLOW ? "out" : "in", field->value);
    }
}

static void show_event(const viewer *v, uint64_t time, tc_bytes event)
{
    static const char *const types[] = {"?", "begin", "end", "instant", "counter"};
    tc_text *out = &v->text->events;
    const uint64_t type = number_in(event, EVENT_TYPE);
    const uint64_t uuid = number_in(event, EVENT_TRACK);
    const track *own = track_of(v, uuid ? uuid : v->default_track);
    cr_assert_eq(own->is_counter, type == TYPE_COUNTER);
    say(out, "%" PRIu64 " [%s] %s", time, own->label, types[type <= TYPE_COUNTER ? type : 0]);

    const tc_bytes category = either_text(v, event, EVENT_CATEGORY, EVENT_CATEGORY_IID, CATEGORIES);
    const tc_bytes name = either_text(v, event, EVENT_NAME, EVENT_NAME_IID, EVENT_NAMES);
    if (name.data)
        say(out, " %.*s%s%.*s", SPAN(category), category.data ? ":" : "", SPAN(name));
    for (tc_proto_field field; tc_proto_next(&event, &field);)
        show_event_field(v, &field);
    say(out, "\n");
}

static void show_frame(const viewer *v, tc_bytes frame)
{
    const tc_bytes function = interned_text(v, FUNCTIONS, number_in(frame, FRAME_FUNCTION));
    if (function.size < 2 || memcmp(function.data, "0x", 2) != 0) {
        say(&v->text->events, " %.*s", SPAN(function));
        return;
    }
    const tc_bytes mapping = interned(v, MAPPINGS, number_in(frame, FRAME_MAPPING));
    const tc_bytes path = interned_text(v, PATHS, number_in(mapping, MAPPING_PATH));
    const tc_bytes build_id = interned_text(v, BUILD_IDS, number_in(mapping, MAPPING_BUILD_ID));
    say(&v->text->events, " %.*s(%.*s)+%" PRIx64, SPAN(path), SPAN(build_id),
        number_in(frame, FRAME_ADDRESS));
}

static void show_sample(const viewer *v, uint64_t time, tc_bytes sample)
{
    say(&v->text->events, "%" PRIu64 " [%" PRIu64 "/%" PRIu64 "] sample", time,
        number_in(sample, SAMPLE_PID), number_in(sample, SAMPLE_TID));
    tc_bytes stack = interned(v, STACKS, number_in(sample, SAMPLE_STACK));
    for (tc_proto_field field; tc_proto_next(&stack, &field);) {
        if (field.number == STACK_FRAME)
            show_frame(v, interned(v, FRAMES, field.value));
    }
    say(&v->text->events, "\n");
}

static void show_plain_fields(tc_text *out, const char *label, tc_bytes message)
{
    say(out, "%s", label);
    for (tc_proto_field field; tc_proto_next(&message, &field);) {
        if (field.content.data)
            say(out, " %" PRIu64 "='%.*s'", field.number, SPAN(field.content));
        else
            say(out, " %" PRIu64 "=%" PRId64, field.number, (int64_t)field.value);
    }
    say(out, "\n");
}

static void show_ftrace(tc_text *out, tc_bytes bundle)
{
    const uint64_t cpu = number_in(bundle, BUNDLE_CPU);
    for (tc_proto_field field; tc_proto_next(&bundle, &field);) {
        if (field.number != BUNDLE_EVENT)
            continue;
        say(out, "%" PRIu64 " [cpu %" PRIu64 " tid %" PRIu64 "] ",
            number_in(field.content, FTRACE_TIME), cpu, number_in(field.content, FTRACE_TID));
        const tc_bytes waking = bytes_in(field.content, FTRACE_WAKING);
        show_plain_fields(out, waking.data ? "waking" : "switch",
                          waking.data ? waking : bytes_in(field.content, FTRACE_SWITCH));
    }
}

static tc_bytes clock_in(tc_bytes snapshot, uint64_t id)
{
    for (tc_proto_field clock; tc_proto_next(&snapshot, &clock);) {
        if (clock.content.data && number_in(clock.content, CLOCK_ID) == id)
            return clock.content;
    }
    return (tc_bytes){0};
}

/* Times are deltas on a clock that starts level with the boot clock. */
static void start_sequence(viewer *v, tc_bytes packet)
{
    const tc_bytes defaults = bytes_in(packet, PACKET_DEFAULTS);
    const tc_bytes clocks = bytes_in(packet, PACKET_CLOCKS);
    const tc_bytes own_clock = clock_in(clocks, number_in(defaults, DEFAULTS_CLOCK));
    cr_assert_eq(number_in(own_clock, CLOCK_IS_INCREMENTAL), 1);
    v->time = number_in(clock_in(clocks, BOOT_CLOCK), CLOCK_TIME);
    v->sequence = number_in(packet, PACKET_SEQUENCE);
    v->default_track = number_in(bytes_in(defaults, DEFAULTS_EVENT), EVENT_TRACK);
}

static uint64_t take_time(viewer *v, tc_bytes packet)
{
    if (number_in(packet, PACKET_CLOCK) == BOOT_CLOCK)
        return number_in(packet, PACKET_TIME);
    return v->time += number_in(packet, PACKET_TIME);
}

static void show_packet(viewer *v, tc_bytes packet)
{
    const uint64_t time = take_time(v, packet);
    tc_bytes entries = bytes_in(packet, PACKET_INTERNED);
    while (tc_proto_next(&entries, &v->entries[v->entry_count]))
        cr_assert_lt(++v->entry_count, MAX_ENTRIES);
    for (tc_proto_field field; tc_proto_next(&packet, &field);) {
        if (field.number == PACKET_TRACK)
            add_track(v, field.content);
        else if (field.number == PACKET_EVENT)
            show_event(v, time, field.content);
        else if (field.number == PACKET_SAMPLE)
            show_sample(v, time, field.content);
        else if (field.number == PACKET_FTRACE)
            show_ftrace(&v->text->events, field.content);
        else if (field.number == PACKET_CLOCKS && clock_in(field.content, WALL_CLOCK).data)
            say(&v->text->events, "%" PRIu64 " wall clock %" PRIu64 "\n",
                number_in(clock_in(field.content, BOOT_CLOCK), CLOCK_TIME),
                number_in(clock_in(field.content, WALL_CLOCK), CLOCK_TIME));
    }
}

void tc_show_perfetto(const tc_buffer *trace, tc_perfetto_text *text)
{
    *text = (tc_perfetto_text){0};
    viewer v = {.text = text};
    tc_bytes unread = {trace->data, trace->size};
    for (tc_proto_field packet; tc_proto_next(&unread, &packet);) {
        cr_assert_eq(packet.number, 1);
        const uint64_t sequence = number_in(packet.content, PACKET_SEQUENCE);
        if (bytes_in(packet.content, PACKET_DEFAULTS).data)
            start_sequence(&v, packet.content);
        if (sequence == 0 || sequence == v.sequence)
            show_packet(&v, packet.content);
        else
            show_plain_fields(&text->events, "packet", packet.content);
    }
}
