#include "parser/perfetto/stacks.h"

#include "core/limits.h"
#include "core/number.h"
#include "parser/perfetto/json_text.h"
#include "parser/perfetto/skipped.h"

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

static tc_status name_frame(pftrace_sink *sink, pftrace_sequence *sequence, uint64_t iid,
                            const tc_string **name)
{
    const pb_cursor frame = open_small(sink, pftrace_find_interned(sequence, PFTRACE_FRAMES, iid));
    if (!frame.at)
        return pftrace_placeholder(sink, "frame", iid, name);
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
} stack_reader;

static tc_status add_frame(stack_reader *r, const tc_string *name)
{
    const tc_arg frame = {.name = &tc_empty_string, .value.string = name, .type = TC_ARG_STRING};
    r->text_size += name->size;
    if (r->text_size > TC_MAX_VALUE_SIZE)
        return pftrace_fail_limit(r->sink, TC_MAX_VALUE_SIZE, "bytes of text in an event");
    if (TC_ITEM_COUNT(tc_arg, r->frames) == TC_MAX_ARGS)
        return pftrace_fail_limit(r->sink, TC_MAX_ARGS, "frames in a call stack");
    return tc_buffer_append(r->frames, &frame, sizeof frame);
}

static tc_status add_interned_frame(stack_reader *r, uint64_t iid)
{
    const tc_string *name;
    TC_TRY(name_frame(r->sink, r->sequence, iid, &name));
    return add_frame(r, name);
}

static tc_status read_interned_stack(stack_reader *r, uint64_t iid)
{
    const tc_string *stack = pftrace_find_interned(r->sequence, PFTRACE_CALLSTACKS, iid);
    if (!stack) {
        TC_TRY(pftrace_placeholder(r->sink, "stack", iid, &stack));
        return add_frame(r, stack);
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
        const pb_field function =
            pb_get(pftrace_open(r->sink, pb_content(&frame)), PB_BYTES(INLINE_FRAME_FUNCTION));
        const tc_string *name;
        TC_TRY(pftrace_name(r->sink, pb_content(&function), &name));
        TC_TRY(add_frame(r, name));
    }
    return TC_OK;
}

/* Fills `frames`, innermost first. */
static tc_status read_stack(pftrace_sink *sink, pftrace_sequence *sequence, pb_field stack,
                            tc_buffer *frames)
{
    stack_reader r = {sink, sequence, frames, 0};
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
    TC_TRY(read_stack(sink, sequence, stack, frames));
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
        task = pftrace_open(sink, pb_content(&context));
    }
    const pb_field pid = pb_get(task, PB_NUMBER(SAMPLE_PID));
    const pb_field tid = pb_get(task, PB_NUMBER(SAMPLE_TID));
    if (!pid.tag) {
        pftrace_skip(sink, TC_FOUND_SKIPPED_PROFILE, "samples without a process");
        return TC_OK;
    }
    TC_TRY(read_stack(sink, sequence, stack, frames));
    if (sink->is_broken)
        return TC_OK;
    const tc_thread thread = {pftrace_id(sink, (uint32_t)pid.value),
                              pftrace_id(sink, (uint32_t)(tid.tag ? tid : pid).value)};
    tc_record *backtrace = pftrace_add(sink, TC_BACKTRACE, time, thread);
    if (!backtrace)
        return TC_ERR_MEMORY;
    return pftrace_set_args(sink, backtrace, TC_ITEMS(tc_arg, frames),
                            TC_ITEM_COUNT(tc_arg, frames));
}
