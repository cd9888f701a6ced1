#include "parser/perfetto/stacks.h"

#include "core/limits.h"
#include "core/number.h"
#include "core/sample.h"
#include "parser/perfetto/json_text.h"
#include "parser/perfetto/skipped.h"
#include "parser/perfetto/weights.h"
#include "parser/text/scan.h"

/* An interned message is read again at each use, which must not take long. */
enum {
    MAX_FRAME_SIZE = 256
};

static pb_cursor open_small(pftrace_sink *sink, const tc_string *message)
{
    return pftrace_open(sink, message && message->size <= MAX_FRAME_SIZE ? tc_string_bytes(message)
                                                                         : (tc_bytes){0});
}

/* "<file>+0x<address>", for a frame that has not been symbolised. */
static tc_status name_by_address(pftrace_sink *sink, pftrace_sequence *sequence, pb_cursor frame,
                                 const tc_string **name)
{
    const tc_string *mapping = pftrace_find_interned(sequence, PFTRACE_MAPPINGS,
                                                     pb_get(frame, PB_NUMBER(FRAME_MAPPING)).value);
    const tc_string *file = pftrace_find_interned(
        sequence, PFTRACE_PATHS, pb_get(open_small(sink, mapping), PB_NUMBER(MAPPING_PATH)).value);
    sink->text.size = 0;
    TC_TRY(pftrace_put_bytes(sink, tc_string_bytes(file ? file : &tc_empty_string)));
    TC_TRY(pftrace_put(sink, file ? "+0x" : "0x"));
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
    tc_buffer_end_at(&sink->text, tc_put_hex(tc_buffer_end(&sink->text),
                                             pb_get(frame, PB_NUMBER(FRAME_RELATIVE_PC)).value));
    return pftrace_name(sink, pftrace_text(sink), name);
}

static tc_status name_frame(pftrace_sink *sink, pftrace_sequence *sequence, pb_cursor frame,
                            const tc_string **name)
{
    *name = pftrace_find_interned(sequence, PFTRACE_FUNCTIONS,
                                  pb_get(frame, PB_NUMBER(FRAME_FUNCTION_NAME)).value);
    return *name && (*name)->size > 0 ? TC_OK : name_by_address(sink, sequence, frame, name);
}

/* A stack under way, outermost frame first. */
typedef struct stack_reader {
    pftrace_sink *sink;
    pftrace_sequence *sequence;
    tc_buffer *frames; /* of tc_arg */
    size_t text_size;
    bool keeps_sites;
} stack_reader;

static tc_status add_frame(stack_reader *r, const tc_string *name, tc_site site)
{
    tc_arg frame = {.name = &tc_empty_string, .value.string = name, .type = TC_ARG_STRING};
    if (r->keeps_sites) {
        TC_TRY(tc_pack_site(site, &r->sink->text));
        TC_TRY(pftrace_name(r->sink, pftrace_text(r->sink), &frame.name));
    }
    r->text_size += (size_t)name->size + frame.name->size;
    if (r->text_size > TC_MAX_VALUE_SIZE)
        return pftrace_fail_limit(r->sink, TC_MAX_VALUE_SIZE, "bytes of text in an event");
    if (TC_ITEM_COUNT(tc_arg, r->frames) == TC_MAX_ARGS)
        return pftrace_fail_limit(r->sink, TC_MAX_ARGS, "frames in a call stack");
    return tc_buffer_append(r->frames, &frame, sizeof frame);
}

static tc_bytes interned_path(const stack_reader *r, pftrace_table table, uint64_t iid)
{
    const tc_string *path = pftrace_find_interned(r->sequence, table, iid);
    return tc_string_bytes(path ? path : &tc_empty_string);
}

/* A path of several parts starts at the root. `room` has TC_MAX_SITE_PATH_SIZE bytes. */
static tc_bytes join_path(const stack_reader *r, pb_cursor mapping, uint8_t *room)
{
    tc_bytes part = {0};
    size_t size = 0;
    size_t count = 0;
    for (pb_field field; pb_next_tagged(&mapping, PB_NUMBER(MAPPING_PATH), &field); count++) {
        part = interned_path(r, PFTRACE_PATHS, field.value);
        if (part.size >= TC_MAX_SITE_PATH_SIZE - size)
            return part;
        room[size++] = '/';
        memcpy(room + size, part.data, part.size);
        size += part.size;
    }
    if (count > 1)
        return (tc_bytes){room, size};
    return tc_text_is(part, PERFETTO_UNKNOWN_MODULE) ? (tc_bytes){0} : part;
}

static tc_status add_interned_frame(stack_reader *r, uint64_t iid)
{
    const tc_string *name;
    const pb_cursor frame =
        open_small(r->sink, pftrace_find_interned(r->sequence, PFTRACE_FRAMES, iid));
    TC_TRY(frame.at ? name_frame(r->sink, r->sequence, frame, &name)
                    : pftrace_placeholder(r->sink, "frame", iid, &name));
    if (!r->keeps_sites)
        return add_frame(r, name, (tc_site){0});
    const tc_string *mapping = pftrace_find_interned(r->sequence, PFTRACE_MAPPINGS,
                                                     pb_get(frame, PB_NUMBER(FRAME_MAPPING)).value);
    uint8_t room[TC_MAX_SITE_PATH_SIZE];
    const tc_site site = {.file = interned_path(r, PFTRACE_SOURCE_PATHS,
                                                pb_get(frame, PB_NUMBER(FRAME_SOURCE_PATH)).value),
                          .module = join_path(r, open_small(r->sink, mapping), room),
                          .line = (uint32_t)pb_get(frame, PB_NUMBER(FRAME_LINE)).value,
                          .column = (uint32_t)pb_get(frame, PB_NUMBER(FRAME_OWN_COLUMN)).value,
                          .is_inlined = pb_get(frame, PB_NUMBER(FRAME_OWN_IS_INLINED)).value != 0};
    return add_frame(r, name, site);
}

static tc_status read_interned_stack(stack_reader *r, uint64_t iid)
{
    const tc_string *stack = pftrace_find_interned(r->sequence, PFTRACE_CALLSTACKS, iid);
    if (!stack) {
        TC_TRY(pftrace_placeholder(r->sink, "stack", iid, &stack));
        return add_frame(r, stack, (tc_site){0});
    }
    r->sink->text_size += stack->size;
    pb_cursor cursor = pftrace_open(r->sink, tc_string_bytes(stack));
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(CALLSTACK_FRAME))
            TC_TRY(add_interned_frame(r, field.value));
        if (field.tag != PB_BYTES(CALLSTACK_FRAME))
            continue;
        pb_cursor packed = pftrace_open(r->sink, pb_content(&field));
        for (uint64_t frame = 0; pb_next_packed(&packed, PB_VARINT, &frame);)
            TC_TRY(add_interned_frame(r, frame));
    }
    return TC_OK;
}

static tc_status read_inline_stack(stack_reader *r, tc_bytes message)
{
    pb_cursor cursor = pftrace_open(r->sink, message);
    for (pb_field frame; pb_next_tagged(&cursor, PB_BYTES(INLINE_STACK_FRAME), &frame);) {
        const pb_cursor fields = pftrace_open(r->sink, pb_content(&frame));
        const pb_field function = pb_get(fields, PB_BYTES(INLINE_FRAME_FUNCTION));
        const pb_field file = pb_get(fields, PB_BYTES(INLINE_FRAME_FILE));
        const tc_site site = {.file = pb_content(&file),
                              .line = (uint32_t)pb_get(fields, PB_NUMBER(INLINE_FRAME_LINE)).value};
        const tc_string *name;
        TC_TRY(pftrace_name(r->sink, pb_content(&function), &name));
        TC_TRY(add_frame(r, name, site));
    }
    return TC_OK;
}

/* Fills `frames`, innermost first. */
static tc_status read_stack(pftrace_sink *sink, pftrace_sequence *sequence, pb_field stack,
                            bool keeps_sites, tc_buffer *frames)
{
    stack_reader r = {sink, sequence, frames, 0, keeps_sites};
    frames->size = 0;
    if ((stack.tag & 7) == PB_LENGTH)
        TC_TRY(read_inline_stack(&r, pb_content(&stack)));
    else if (stack.value != 0)
        TC_TRY(read_interned_stack(&r, stack.value));
    tc_arg *items = TC_ITEMS(tc_arg, frames);
    const size_t count = TC_ITEM_COUNT(tc_arg, frames);
    for (size_t i = 0; i < count / 2; i++) {
        const tc_arg outer = items[i];
        items[i] = items[count - 1 - i];
        items[count - 1 - i] = outer;
    }
    return TC_OK;
}

tc_status pftrace_read_event_stack(pftrace_sink *sink, pftrace_sequence *sequence, pb_field stack,
                                   tc_buffer *frames, tc_arg *arg)
{
    TC_TRY(read_stack(sink, sequence, stack, false, frames));
    sink->text.size = 0;
    TC_TRY(pftrace_put(sink, "["));
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_arg, frames); i++)
        TC_TRY(pftrace_put_json_string(sink,
                                       tc_string_bytes(TC_ITEMS(tc_arg, frames)[i].value.string)));
    TC_TRY(pftrace_put(sink, "]"));
    return pftrace_take_json(sink, arg);
}

tc_status pftrace_read_sample(pftrace_sink *sink, pftrace_sequence *sequence, pb_field sample,
                              int64_t time, tc_buffer *frames)
{
    pb_cursor task = pftrace_open(sink, pb_content(&sample));
    pb_field stack = pb_get(task, PB_NUMBER(SAMPLE_CALLSTACK));
    if (sample.tag == PB_BYTES(PACKET_STACK_SAMPLE)) {
        stack = pb_get(task, PB_BYTES(STACK_SAMPLE_CALLSTACK));
        if (!stack.tag)
            stack = pb_get(task, PB_NUMBER(STACK_SAMPLE_CALLSTACK_IID));
        const pb_field context = pb_get(task, PB_BYTES(STACK_SAMPLE_TASK));
        const uint64_t iid = pb_get(task, PB_NUMBER(STACK_SAMPLE_TASK_IID)).value;
        task = iid ? open_small(sink, pftrace_find_interned(sequence, PFTRACE_SAMPLE_TASKS, iid))
                   : pftrace_open(sink, pb_content(&context));
    }
    if (!stack.tag && pb_get(task, PB_NUMBER(SAMPLE_SKIPPED_REASON)).tag) {
        pftrace_skip(sink, TC_FOUND_SKIPPED_PROFILE, "samples that the profiler skipped");
        return TC_OK;
    }
    const pb_field pid = pb_get(task, PB_NUMBER(SAMPLE_PID));
    const pb_field tid = pb_get(task, PB_NUMBER(SAMPLE_TID));
    if (!pid.tag && !(tid.tag && sample.tag == PB_BYTES(PACKET_STACK_SAMPLE))) {
        pftrace_skip(sink, TC_FOUND_SKIPPED_PROFILE, "samples without a process");
        return TC_OK;
    }
    TC_TRY(read_stack(sink, sequence, stack, true, frames));
    TC_TRY(pftrace_read_weights(sink, sequence, sample, frames));
    if (sink->is_broken)
        return TC_OK;
    const tc_thread thread = {pftrace_id(sink, (uint32_t)(pid.tag ? pid : tid).value),
                              pftrace_id(sink, (uint32_t)(tid.tag ? tid : pid).value)};
    tc_record *backtrace = pftrace_add(sink, TC_BACKTRACE, time, thread);
    if (!backtrace)
        return TC_ERR_MEMORY;
    return pftrace_set_args(sink, backtrace, TC_ITEMS(tc_arg, frames),
                            TC_ITEM_COUNT(tc_arg, frames));
}
