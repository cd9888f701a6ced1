#include "writers/json/events.h"

#include "core/number.h"
#include "core/text.h"
#include "writers/json/literal.h"
#include "writers/viewer.h"

#include <math.h>

enum {
    RECORD_ROOM = 2048, /* for all of an event but its text and arguments */
    ARG_ROOM = 64,
    THREAD_TEXT_ROOM = 64,
    CACHED_THREADS = 16,
};

/* The keys that say whose event it is, up to the value of "ts". */
typedef struct thread_text {
    tc_thread thread;
    size_t size;
    uint8_t text[THREAD_TEXT_ROOM + TC_NUMBER_ROOM];
} thread_text;

typedef struct formatter {
    tc_context *context;
    int64_t time_offset;
    bool replaced; /* some text of this record was not UTF-8 */
    thread_text threads[CACHED_THREADS];
} formatter;

void json_report_time(tc_context *context, int64_t time, uint64_t offset)
{
    tc_found(context, time < 0 ? TC_FOUND_NEGATIVE_TIME : TC_FOUND_IMPRECISE_TIME, offset);
}

static uint8_t *put_pid(uint8_t *to, uint64_t pid)
{
    return tc_put_uint(JSON_PUT(to, "\",\"pid\":"), pid);
}

static TC_COLD void cache_thread(thread_text *cached, tc_thread thread)
{
    uint8_t *to = tc_put_uint(JSON_PUT(put_pid(cached->text, thread.pid), ",\"tid\":"), thread.tid);
    cached->thread = thread;
    cached->size = (size_t)(JSON_PUT(to, ",\"ts\":") - cached->text);
}

TC_INLINE uint8_t *put_phase(uint8_t *to, char phase)
{
    to = JSON_PUT(to, ",\n{\"ph\":\"");
    *to = (uint8_t)phase;
    return to + 1;
}

TC_INLINE uint8_t *put_time(formatter *f, uint8_t *to, const tc_record *record)
{
    const int64_t time = record->time - f->time_offset;
    if (TC_UNLIKELY((uint64_t)time >= JSON_EXACT_TIME_LIMIT))
        json_report_time(f->context, time, record->offset);
    return tc_put_microseconds(to, time);
}

TC_INLINE uint8_t *put_start(formatter *f, uint8_t *to, char phase, const tc_record *record)
{
    thread_text *cached = &f->threads[record->thread.tid % CACHED_THREADS];
    if (TC_UNLIKELY(cached->thread.tid != record->thread.tid ||
                    cached->thread.pid != record->thread.pid))
        cache_thread(cached, record->thread);
    to = put_phase(to, phase);
    memcpy(to, cached->text, THREAD_TEXT_ROOM);
    return put_time(f, to + cached->size, record);
}

TC_INLINE uint8_t *put_text(formatter *f, uint8_t *to, const tc_string *text)
{
    *to = '"';
    to = tc_put_json_text(to + 1, text, &f->replaced);
    *to = '"';
    return to + 1;
}

TC_INLINE uint8_t *put_hex(uint8_t *to, uint64_t value)
{
    return JSON_PUT(tc_put_hex(JSON_PUT(to, "\"0x"), value), "\"");
}

/* Perfetto reads numbers as int64, and larger ones only as strings. */
TC_INLINE uint8_t *put_unsigned(uint8_t *to, uint64_t value)
{
    if (TC_LIKELY(value <= INT64_MAX))
        return tc_put_uint(to, value);
    return JSON_PUT(tc_put_uint(JSON_PUT(to, "\""), value), "\"");
}

static uint8_t *put_real(uint8_t *to, double value)
{
    /* Perfetto v47 drops an event that has a subnormal number. */
    if (fpclassify(value) == FP_SUBNORMAL)
        return JSON_PUT(tc_put_double(JSON_PUT(to, "\""), value), "\"");
    if (isfinite(value))
        return tc_put_double(to, value);
    if (isnan(value))
        return JSON_PUT(to, "\"NaN\"");
    return value > 0 ? JSON_PUT(to, "\"Infinity\"") : JSON_PUT(to, "\"-Infinity\"");
}

static uint8_t *put_blob(uint8_t *to, const tc_string *bytes)
{
    return JSON_PUT(tc_put_hex_bytes(JSON_PUT(to, "\""), bytes), "\"");
}

TC_INLINE uint8_t *put_value(formatter *f, uint8_t *to, const tc_arg *arg)
{
    if (arg->type == TC_ARG_STRING)
        return put_text(f, to, arg->value.string);
    switch (arg->type) {
    case TC_ARG_INT32:
    case TC_ARG_INT64:
        return tc_put_int(to, arg->value.i);
    case TC_ARG_UINT32:
    case TC_ARG_UINT64:
    case TC_ARG_KOID:
        return put_unsigned(to, arg->value.u);
    case TC_ARG_POINTER:
        return put_hex(to, arg->value.u);
    case TC_ARG_DOUBLE:
        return put_real(to, arg->value.real);
    case TC_ARG_BOOL:
        return arg->value.u ? JSON_PUT(to, "true") : JSON_PUT(to, "false");
    case TC_ARG_BLOB:
        return put_blob(to, arg->value.string);
    default:
        return JSON_PUT(to, "null");
    }
}

/* Writes each member followed by a comma. */
TC_INLINE uint8_t *put_members(formatter *f, uint8_t *to, const tc_record *record)
{
    const bool numbers_only = record->kind == TC_COUNTER;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (TC_UNLIKELY(arg->type == TC_ARG_UNDECODED ||
                        (numbers_only && !tc_is_counter_value(arg))))
            continue;
        to = JSON_PUT(put_text(f, to, arg->name), ":");
        to = JSON_PUT(put_value(f, to, arg), ",");
    }
    return to;
}

/* Closes a list whose members each end in a comma. */
TC_INLINE uint8_t *close_list(uint8_t *to, char bracket)
{
    to -= to[-1] == ',';
    *to = (uint8_t)bracket;
    return to + 1;
}

TC_INLINE uint8_t *put_args_and_close(formatter *f, uint8_t *to, const tc_record *record)
{
    if (record->arg_count > 0)
        to = close_list(put_members(f, JSON_PUT(to, ",\"args\":{"), record), '}');
    return JSON_PUT(to, "}");
}

TC_INLINE uint8_t *put_names(formatter *f, uint8_t *to, const tc_record *record)
{
    to = put_text(f, JSON_PUT(to, ",\"name\":"), record->name);
    /* Viewers match spans and flows by category, and some insist on one. */
    if (record->category->size > 0 || (tc_is_event(record) && record->kind >= TC_ASYNC_BEGIN))
        to = put_text(f, JSON_PUT(to, ",\"cat\":"), record->category);
    return to;
}

TC_INLINE uint8_t *put_details(uint8_t *to, const tc_record *record)
{
    switch (record->kind) {
    case TC_BEGIN:
        return to;
    case TC_COMPLETE:
        return tc_put_microseconds(JSON_PUT(to, ",\"dur\":"), record->as.slice.end - record->time);
    case TC_INSTANT:
        to = JSON_PUT(to, ",\"s\":\"");
        *to = (uint8_t) "tpg"[record->as.instant.scope];
        return JSON_PUT(to + 1, "\"");
    case TC_COUNTER:
        return record->as.id ? put_hex(JSON_PUT(to, ",\"id\":"), record->as.id) : to;
    case TC_FLOW_END:
        return put_hex(JSON_PUT(to, ",\"bp\":\"e\",\"id\":"), record->as.id);
    default:
        return put_hex(JSON_PUT(to, ",\"id\":"), record->as.id);
    }
}

TC_INLINE uint8_t *put_event(formatter *f, uint8_t *to, const tc_record *record)
{
    static const char phases[] = "iCBEXbnestf";
    if (record->kind == TC_COUNTER && tc_count_counter_values(f->context, record) == 0)
        return to;
    to = put_start(f, to, phases[record->kind], record);
    /* An end has no name, since Perfetto would close only a slice of that name. */
    if (record->kind != TC_END_SLICE)
        to = put_details(put_names(f, to, record), record);
    return put_args_and_close(f, to, record);
}

static uint8_t *put_log(formatter *f, uint8_t *to, const tc_record *log)
{
    to = put_start(f, to, 'i', log);
    to = JSON_PUT(to, ",\"name\":\"log\",\"s\":\"t\",\"args\":{\"message\":");
    return JSON_PUT(put_text(f, to, log->name), "}}");
}

static uint8_t *put_backtrace(formatter *f, uint8_t *to, const tc_record *backtrace)
{
    to = put_start(f, to, 'i', backtrace);
    to = JSON_PUT(to, ",\"name\":\"backtrace\",\"s\":\"t\",\"args\":{\"frames\":[");
    for (uint32_t i = 0; i < backtrace->arg_count; i++)
        to = JSON_PUT(put_hex(to, backtrace->args[i].value.u), ",");
    return JSON_PUT(close_list(to, ']'), "}}");
}

static uint8_t *put_module(formatter *f, uint8_t *to, const tc_record *module)
{
    to = JSON_PUT(put_start(f, to, 'M', module), ",\"name\":\"module\",\"args\":{\"id\":");
    to = put_text(f, JSON_PUT(tc_put_uint(to, module->as.module.id), ",\"name\":"), module->name);
    return JSON_PUT(put_blob(JSON_PUT(to, ",\"build_id\":"), module->as.module.build_id), "}}");
}

static uint8_t *put_mapping(formatter *f, uint8_t *to, const tc_record *record)
{
    const tc_mapping *mapping = record->as.mapping;
    to = JSON_PUT(put_start(f, to, 'M', record), ",\"name\":\"mapping\",\"args\":{\"module\":");
    to = put_hex(JSON_PUT(tc_put_uint(to, mapping->module), ",\"start\":"), mapping->start);
    to = put_hex(JSON_PUT(to, ",\"size\":"), mapping->size);
    to = put_hex(JSON_PUT(to, ",\"module_address\":"), mapping->module_address);
    return JSON_PUT(tc_put_uint(JSON_PUT(to, ",\"flags\":"), mapping->flags), "}}");
}

static uint8_t *put_blob_event(formatter *f, uint8_t *to, const tc_record *blob)
{
    tc_report_lost_blob(f->context, blob);
    to = put_names(f, put_start(f, to, 'i', blob), blob);
    return put_args_and_close(f, JSON_PUT(to, ",\"s\":\"t\""), blob);
}

static uint8_t *put_buffer_full(formatter *f, uint8_t *to, const tc_record *record)
{
    tc_arg provider;
    tc_record mark = tc_mark_buffer_full(record, &provider);
    if (mark.time < f->time_offset)
        mark.time = f->time_offset;
    to = put_time(f, JSON_PUT(put_phase(to, 'i'), "\",\"ts\":"), &mark);
    return put_args_and_close(f, put_details(put_names(f, to, &mark), &mark), &mark);
}

static uint8_t *put_name_event(formatter *f, uint8_t *to, const tc_record *object)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    if (object->name->size == 0)
        return to;
    to = put_pid(put_phase(to, 'M'), object->thread.pid);
    if (is_thread)
        to = tc_put_uint(JSON_PUT(to, ",\"tid\":"), object->thread.tid);
    to = is_thread ? JSON_PUT(to, ",\"name\":\"thread_name\"")
                   : JSON_PUT(to, ",\"name\":\"process_name\"");
    to = put_text(f, JSON_PUT(to, ",\"args\":{\"name\":"), object->name);
    const tc_arg *original =
        tc_find_integer_arg(object, is_thread ? "original_tid" : "original_pid");
    if (original)
        to = put_value(f, JSON_PUT(put_text(f, JSON_PUT(to, ","), original->name), ":"), original);
    return JSON_PUT(to, "}}");
}

/* Viewers pass over metadata that they do not know, but scripts can find it. */
static uint8_t *put_object(formatter *f, uint8_t *to, const tc_record *object)
{
    const uint8_t type = object->as.object.type;
    if (object->kind == TC_KERNEL_OBJECT && (type == TC_OBJECT_PROCESS || type == TC_OBJECT_THREAD))
        return put_name_event(f, to, object);
    to = put_pid(put_phase(to, 'M'), object->thread.pid);
    if (object->kind == TC_KERNEL_OBJECT)
        to = tc_put_uint(JSON_PUT(to, ",\"name\":\"kernel_object\",\"args\":{\"type\":"), type);
    else
        to = JSON_PUT(to, ",\"name\":\"userspace_object\",\"args\":{\"type\":\"pointer\"");
    to = put_hex(JSON_PUT(to, ",\"id\":"), object->as.object.id);
    to = put_text(f, JSON_PUT(to, ",\"name\":"), object->name);
    return JSON_PUT(put_args_and_close(f, to, object), "}");
}

static TC_COLD uint8_t *put_other(formatter *f, uint8_t *to, const tc_record *record)
{
    switch (record->kind) {
    case TC_LOG:
        return put_log(f, to, record);
    case TC_BACKTRACE:
        return put_backtrace(f, to, record);
    case TC_MODULE:
        return put_module(f, to, record);
    case TC_MAPPING:
        return put_mapping(f, to, record);
    case TC_BLOB_EVENT:
        return put_blob_event(f, to, record);
    case TC_BUFFER_FULL:
        return put_buffer_full(f, to, record);
    case TC_KERNEL_OBJECT:
    case TC_USERSPACE_OBJECT:
        return put_object(f, to, record);
    case TC_LARGE_BLOB:
    case TC_BLOB_PIECE:
    case TC_BLOB:
        tc_report_lost_blob(f->context, record);
        return to;
    case TC_PROVIDER_EVENT:
        tc_found(f->context, TC_FOUND_LOST_OBJECT, record->offset);
        return to;
    default:
        return to;
    }
}

tc_status json_format_events(tc_context *context, const tc_batch *batch, int64_t time_offset,
                             tc_buffer *output)
{
    const uint64_t not_events = TC_SCHED_KINDS | TC_KIND(TC_REMOVED) | TC_KIND(TC_STRING_SLOT);
    formatter f = {.context = context, .time_offset = time_offset};
    const tc_record *records = tc_batch_records(batch);
    const size_t count = tc_batch_count(batch);
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        if (not_events & TC_KIND(record->kind))
            continue;
        TC_TRY(tc_buffer_reserve(output, RECORD_ROOM + (size_t)record->arg_count * ARG_ROOM +
                                             TC_TEXT_GROWTH * tc_text_size(record)));
        uint8_t *to = tc_buffer_end(output);
        to = TC_LIKELY(tc_is_event(record)) ? put_event(&f, to, record) : put_other(&f, to, record);
        tc_buffer_end_at(output, to);
        if (TC_UNLIKELY(f.replaced)) {
            tc_found(context, TC_FOUND_INVALID_UTF8, record->offset);
            f.replaced = false;
        }
    }
    return TC_OK;
}
