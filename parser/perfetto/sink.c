#include "parser/perfetto/sink.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/text_store.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    PLACEHOLDER_SIZE = 48
};

void pftrace_sink_free(pftrace_sink *sink)
{
    tc_buffer_free(&sink->text);
    tc_buffer_free(&sink->json_copy);
    tc_json_decoder_free(&sink->json);
}

tc_status pftrace_set_args(pftrace_sink *sink, tc_record *record, const tc_arg *args, size_t count)
{
    /* Interning lets a short packet stand for any amount of text. */
    size_t size = (size_t)record->category->size + record->name->size;
    if (count > 0) {
        tc_arg *copy = tc_arena_alloc(&sink->batch->arena, count * sizeof *copy);
        if (!copy)
            return TC_ERR_MEMORY;
        /* Field by field, as they were just stored: wider loads would stall. */
        for (size_t i = 0; i < count; i++) {
            copy[i] = (tc_arg){args[i].name, .value.u = args[i].value.u, .type = args[i].type};
            size += tc_arg_text_size(&args[i]);
        }
        record->args = copy;
        record->arg_count = (uint32_t)count;
    }
    sink->text_size += size + count;
    return TC_LIKELY(size <= TC_MAX_VALUE_SIZE)
               ? TC_OK
               : pftrace_fail_limit(sink, TC_MAX_VALUE_SIZE, "bytes of text in an event");
}

tc_status pftrace_make_object(pftrace_sink *sink, tc_record *object, uint8_t type,
                              const tc_string *name)
{
    static const tc_string process_name = TC_STRING("process");
    const tc_thread thread = object->thread;
    const uint64_t offset = object->offset;
    const tc_arg process = {.name = &process_name, .value.u = thread.pid, .type = TC_ARG_KOID};
    const bool is_thread = type == TC_OBJECT_THREAD;
    tc_record_init(object, TC_KERNEL_OBJECT);
    object->offset = offset;
    object->thread = (tc_thread){thread.pid, is_thread ? thread.tid : 0};
    object->name = name;
    object->as.object.type = type;
    object->as.object.id = is_thread ? thread.tid : thread.pid;
    return pftrace_set_args(sink, object, &process, is_thread && thread.pid != TC_NO_PID);
}

tc_status pftrace_add_stand_in(pftrace_sink *sink, uint8_t type, tc_thread thread,
                               const tc_string *name, uint32_t track)
{
    tc_record *object = pftrace_add(sink, TC_KERNEL_OBJECT, 0, thread);
    if (!object)
        return TC_ERR_MEMORY;
    TC_TRY(pftrace_make_object(sink, object, type, name));
    object->track = track;
    return TC_OK;
}

TC_COLD tc_status pftrace_add_object(pftrace_sink *sink, uint8_t type, tc_thread thread,
                                     const tc_string *name)
{
    return pftrace_add_stand_in(sink, type, thread, name, 0);
}

TC_COLD tc_status pftrace_name(pftrace_sink *sink, tc_bytes text, const tc_string **name)
{
    TC_TRY(tc_symbols_intern(&sink->context->symbols, text, name));
    if (*name)
        return TC_OK;
    *name = tc_batch_string(sink->batch, text.data, text.size);
    return *name ? tc_share_text(sink->context, sink->batch, name) : TC_ERR_MEMORY;
}

tc_status pftrace_literal(pftrace_sink *sink, const char *text, const tc_string **name)
{
    sink->text.size = 0;
    TC_TRY(pftrace_put(sink, text));
    return pftrace_name(sink, pftrace_text(sink), name);
}

TC_COLD tc_status pftrace_placeholder(pftrace_sink *sink, const char *kind, uint64_t id,
                                      const tc_string **name)
{
    char text[PLACEHOLDER_SIZE + TC_SLACK] = {0};
    (void)snprintf(text, PLACEHOLDER_SIZE, "<%s %" PRIu64 ">", kind, id);
    pftrace_found(sink, TC_FOUND_UNRESOLVED);
    return pftrace_name(sink, (tc_bytes){(const uint8_t *)text, strlen(text)}, name);
}

tc_status pftrace_keep(pftrace_sink *sink, tc_bytes text, bool as_name, const tc_string **kept)
{
    *kept = NULL;
    if (as_name || text.size == 0)
        TC_TRY(tc_symbols_intern(&sink->context->symbols, text, kept));
    if (*kept)
        return TC_OK;
    sink->kept_size += text.size;
    if (sink->kept_size > TC_MAX_STRING_BYTES)
        return pftrace_fail_limit(sink, TC_MAX_STRING_BYTES,
                                  "bytes in interned data and track names");
    return tc_define_text(sink->context, text, kept);
}

tc_status pftrace_release(pftrace_sink *sink, const tc_string **kept)
{
    void *memory = tc_string_memory(*kept);
    TC_TRY(tc_batch_adopt(sink->batch, memory));
    if (memory)
        sink->kept_size -= (*kept)->size;
    *kept = NULL;
    return TC_OK;
}

tc_status pftrace_reserve_text(pftrace_sink *sink, size_t size)
{
    if (sink->text.size > TC_MAX_VALUE_SIZE)
        return pftrace_fail_limit(sink, TC_MAX_VALUE_SIZE, "bytes of text in an event");
    return tc_buffer_reserve(&sink->text, size);
}

tc_status pftrace_put_bytes(pftrace_sink *sink, tc_bytes bytes)
{
    TC_TRY(pftrace_reserve_text(sink, bytes.size));
    return tc_buffer_append(&sink->text, bytes.data, bytes.size);
}

tc_status pftrace_put(pftrace_sink *sink, const char *text)
{
    return pftrace_put_bytes(sink, (tc_bytes){(const uint8_t *)text, strlen(text)});
}
