#include "writers/json/events.h"

#include "core/json_values.h"
#include "core/sample.h"
#include "writers/viewer.h"

enum {
    RECORD_ROOM = 2048, /* for all of an event but its text and arguments */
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
    return tc_put_uint(TC_PUT(to, "\",\"pid\":"), pid);
}

static TC_COLD void cache_thread(thread_text *cached, tc_thread thread)
{
    uint8_t *to = tc_put_uint(TC_PUT(put_pid(cached->text, thread.pid), ",\"tid\":"), thread.tid);
    cached->thread = thread;
    cached->size = (size_t)(TC_PUT(to, ",\"ts\":") - cached->text);
}

TC_INLINE uint8_t *put_phase(uint8_t *to, char phase)
{
    to = TC_PUT(to, ",\n{\"ph\":\"");
    *to = (uint8_t)phase;
    return to + 1;
}

TC_INLINE uint8_t *put_time(formatter *f, uint8_t *to, const tc_record *record)
{
    const int64_t time = json_time(record->time, f->time_offset);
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
    return json_put_text(to, text, &f->replaced);
}

TC_INLINE uint8_t *put_member(formatter *f, uint8_t *to, const tc_arg *arg)
{
    return json_put_value(TC_PUT(put_text(f, to, arg->name), ":"), arg, &f->replaced);
}

static uint8_t *put_thread_times(uint8_t *to, const tc_record *record)
{
    const tc_arg *start = tc_find_arg_of_type(record, TC_ARG_THREAD_TIME);
    const tc_arg *end =
        record->kind == TC_BEGIN ? NULL : tc_find_arg_of_type(record, TC_ARG_THREAD_END_TIME);
    if (start || end)
        to = tc_put_microseconds(TC_PUT(to, ",\"tts\":"), (start ? start : end)->value.i);
    if (start && end)
        to =
            tc_put_microseconds(TC_PUT(to, ",\"tdur\":"), (int64_t)(end->value.u - start->value.u));
    return to;
}

/* The arguments that are keys of the event itself. */
static TC_COLD uint8_t *put_event_keys(formatter *f, uint8_t *to, const tc_record *record)
{
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (record->args[i].type == TC_ARG_EVENT_KEY)
            to = put_member(f, TC_PUT(to, ","), &record->args[i]);
    }
    return put_thread_times(to, record);
}

TC_INLINE uint8_t *put_args_and_close(formatter *f, uint8_t *to, const tc_record *record)
{
    if (record->arg_count == 0)
        return TC_PUT(to, "}");
    const bool numbers_only = record->kind == TC_COUNTER;
    bool has_others = false;
    to = TC_PUT(to, ",\"args\":{");
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        if (TC_UNLIKELY(arg->type > TC_ARG_JSON || (numbers_only && !tc_is_counter_value(arg))))
            has_others = true;
        else
            to = TC_PUT(put_member(f, to, arg), ",");
    }
    to = json_close_list(to, '}');
    return TC_PUT(TC_UNLIKELY(has_others) ? put_event_keys(f, to, record) : to, "}");
}

TC_INLINE uint8_t *put_names(formatter *f, uint8_t *to, const tc_record *record)
{
    to = put_text(f, TC_PUT(to, ",\"name\":"), record->name);
    /* Viewers match spans and flows by category, and some insist on one. */
    if (record->category->size > 0 || (tc_is_event(record) && record->kind >= TC_ASYNC_BEGIN))
        to = put_text(f, TC_PUT(to, ",\"cat\":"), record->category);
    return to;
}

TC_INLINE uint8_t *put_details(uint8_t *to, const tc_record *record)
{
    switch (record->kind) {
    case TC_BEGIN:
    case TC_END_SLICE:
        return to;
    case TC_COMPLETE:
        return tc_put_microseconds(TC_PUT(to, ",\"dur\":"), record->as.slice.end - record->time);
    case TC_INSTANT:
        if (record->as.instant.json_phase && record->as.instant.scope == TC_SCOPE_THREAD)
            return to;
        to = TC_PUT(to, ",\"s\":\"");
        *to = (uint8_t) "tpg"[record->as.instant.scope];
        return TC_PUT(to + 1, "\"");
    case TC_COUNTER:
        return record->as.id ? json_put_hex(TC_PUT(to, ",\"id\":"), record->as.id) : to;
    case TC_FLOW_END:
        if (!tc_find_arg_of_type(record, TC_ARG_BINDS_NEXT))
            to = TC_PUT(to, ",\"bp\":\"e\"");
        return json_put_hex(TC_PUT(to, ",\"id\":"), record->as.id);
    default:
        /* Perfetto v58 draws a span with a plain id outside any process. */
        if (!tc_is_flow(record) && record->as.slice.is_local)
            return TC_PUT(json_put_hex(TC_PUT(to, ",\"id2\":{\"local\":"), record->as.id), "}");
        return json_put_hex(TC_PUT(to, ",\"id\":"), record->as.id);
    }
}

/* Whether it can stand between quotes as it is. */
TC_INLINE bool is_plain_phase(char phase)
{
    return phase > ' ' && phase <= '~' && phase != '"' && phase != '\\';
}

TC_INLINE uint8_t *put_event(formatter *f, uint8_t *to, const tc_record *record)
{
    static const char phases[] = "iCBEXbnestf";
    if (record->kind == TC_COUNTER && tc_count_counter_values(f->context, record) == 0)
        return to;
    const char own_phase = record->kind == TC_INSTANT ? record->as.instant.json_phase : 0;
    to = put_start(f, to, TC_UNLIKELY(is_plain_phase(own_phase)) ? own_phase : phases[record->kind],
                   record);
    to = put_details(put_names(f, to, record), record);
    return put_args_and_close(f, to, record);
}

static uint8_t *put_log(formatter *f, uint8_t *to, const tc_record *log)
{
    to = put_start(f, to, 'i', log);
    to = TC_PUT(to, ",\"name\":\"log\",\"s\":\"t\",\"args\":{\"message\":");
    return TC_PUT(put_text(f, to, log->name), "}}");
}

static uint8_t *put_backtrace(formatter *f, uint8_t *to, const tc_record *backtrace)
{
    if (backtrace->as.sample.is_in_document_keys)
        return to;
    to = put_start(f, to, 'i', backtrace);
    to = TC_PUT(to, ",\"name\":\"backtrace\",\"s\":\"t\",\"args\":{\"frames\":[");
    const uint32_t count = tc_frame_count(backtrace);
    for (uint32_t i = 0; i < count; i++)
        to = TC_PUT(json_put_value(to, &backtrace->args[i], &f->replaced), ",");
    to = json_close_list(to, ']');
    tc_report_lost_sites(f->context, backtrace);
    const tc_arg *weight;
    for (uint32_t i = 0; (weight = tc_weight_from_default(backtrace, i)); i++) {
        to = TC_PUT(put_text(f, TC_PUT(to, ","), weight->name), ":");
        to = tc_put_int(to, weight->value.i);
    }
    return TC_PUT(to, "}}");
}

static uint8_t *put_module(formatter *f, uint8_t *to, const tc_record *module)
{
    to = TC_PUT(put_start(f, to, 'M', module), ",\"name\":\"module\",\"args\":{\"id\":");
    to = put_text(f, TC_PUT(tc_put_uint(to, module->as.module.id), ",\"name\":"), module->name);
    return TC_PUT(json_put_blob(TC_PUT(to, ",\"build_id\":"), module->as.module.build_id), "}}");
}

static uint8_t *put_mapping(formatter *f, uint8_t *to, const tc_record *record)
{
    const tc_mapping *mapping = record->as.mapping;
    to = TC_PUT(put_start(f, to, 'M', record), ",\"name\":\"mapping\",\"args\":{\"module\":");
    to = json_put_hex(TC_PUT(tc_put_uint(to, mapping->module), ",\"start\":"), mapping->start);
    to = json_put_hex(TC_PUT(to, ",\"size\":"), mapping->size);
    to = json_put_hex(TC_PUT(to, ",\"module_address\":"), mapping->module_address);
    return TC_PUT(tc_put_uint(TC_PUT(to, ",\"flags\":"), mapping->flags), "}}");
}

static uint8_t *put_blob_event(formatter *f, uint8_t *to, const tc_record *blob)
{
    tc_report_lost_blob(f->context, blob);
    to = put_names(f, put_start(f, to, 'i', blob), blob);
    return put_args_and_close(f, TC_PUT(to, ",\"s\":\"t\""), blob);
}

static uint8_t *put_buffer_full(formatter *f, uint8_t *to, const tc_record *record)
{
    tc_arg provider;
    tc_record mark = tc_mark_buffer_full(record, &provider);
    if (mark.time < f->time_offset)
        mark.time = f->time_offset;
    to = put_time(f, TC_PUT(put_phase(to, 'i'), "\",\"ts\":"), &mark);
    return put_args_and_close(f, put_details(put_names(f, to, &mark), &mark), &mark);
}

static uint8_t *put_name_event(formatter *f, uint8_t *to, const tc_record *object)
{
    const bool is_thread = object->as.object.type == TC_OBJECT_THREAD;
    if (object->name->size == 0)
        return to;
    to = put_pid(put_phase(to, 'M'), object->thread.pid);
    if (is_thread)
        to = tc_put_uint(TC_PUT(to, ",\"tid\":"), object->thread.tid);
    to = is_thread ? TC_PUT(to, ",\"name\":\"thread_name\"")
                   : TC_PUT(to, ",\"name\":\"process_name\"");
    to = put_text(f, TC_PUT(to, ",\"args\":{\"name\":"), object->name);
    const tc_arg *original =
        tc_find_integer_arg(object, is_thread ? "original_tid" : "original_pid");
    if (original)
        to = put_member(f, TC_PUT(to, ","), original);
    return TC_PUT(to, "}}");
}

static uint8_t *put_metadata(formatter *f, uint8_t *to, const tc_record *record)
{
    to = put_pid(put_phase(to, 'M'), record->thread.pid);
    if (record->thread.tid)
        to = tc_put_uint(TC_PUT(to, ",\"tid\":"), record->thread.tid);
    return put_args_and_close(f, put_names(f, to, record), record);
}

/* Viewers pass over metadata that they do not know, but scripts can find it. */
static uint8_t *put_object(formatter *f, uint8_t *to, const tc_record *object)
{
    const uint8_t type = object->as.object.type;
    if (object->kind == TC_KERNEL_OBJECT && (type == TC_OBJECT_PROCESS || type == TC_OBJECT_THREAD))
        return put_name_event(f, to, object);
    to = put_pid(put_phase(to, 'M'), object->thread.pid);
    if (object->kind == TC_KERNEL_OBJECT)
        to = tc_put_uint(TC_PUT(to, ",\"name\":\"kernel_object\",\"args\":{\"type\":"), type);
    else
        to = TC_PUT(to, ",\"name\":\"userspace_object\",\"args\":{\"type\":\"pointer\"");
    to = json_put_hex(TC_PUT(to, ",\"id\":"), object->as.object.id);
    to = put_text(f, TC_PUT(to, ",\"name\":"), object->name);
    return TC_PUT(put_args_and_close(f, to, object), "}");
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
    case TC_METADATA:
        return put_metadata(f, to, record);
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
        TC_TRY(tc_buffer_reserve(output, RECORD_ROOM + (size_t)record->arg_count * JSON_ARG_ROOM +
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
