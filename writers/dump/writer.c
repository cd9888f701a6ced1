#include "writers/dump/writer.h"

#include "core/number.h"
#include "core/sample.h"
#include "core/text.h"

#include <math.h>
#include <string.h>

enum {
    SHOWN_PAYLOAD_BYTES = 32
};

static const char *const kind_names[TC_REMOVED] = {
    [TC_INSTANT] = "instant",
    [TC_COUNTER] = "counter",
    [TC_BEGIN] = "begin",
    [TC_END_SLICE] = "end",
    [TC_COMPLETE] = "complete",
    [TC_ASYNC_BEGIN] = "async_begin",
    [TC_ASYNC_INSTANT] = "async_instant",
    [TC_ASYNC_END] = "async_end",
    [TC_FLOW_BEGIN] = "flow_begin",
    [TC_FLOW_STEP] = "flow_step",
    [TC_FLOW_END] = "flow_end",
    [TC_LOG] = "log",
    [TC_CONTEXT_SWITCH] = "context_switch",
    [TC_WAKEUP] = "wakeup",
    [TC_MODULE] = "module",
    [TC_MAPPING] = "mapping",
    [TC_BACKTRACE] = "backtrace",
    [TC_BLOB_EVENT] = "blob_event",
    [TC_BUFFER_FULL] = "buffer_full",
    [TC_LARGE_BLOB] = "large_blob",
    [TC_BLOB_PIECE] = "blob_piece",
    [TC_BLOB] = "blob",
    [TC_USERSPACE_OBJECT] = "userspace_object",
    [TC_KERNEL_OBJECT] = "kernel_object",
    [TC_CLOCK] = "clock",
    [TC_TRACK] = "track",
    [TC_METADATA] = "metadata",
    [TC_DOCUMENT_KEY] = "document_key",
    [TC_TIME_OFFSET] = "time_offset",
    [TC_MAGIC] = "magic",
    [TC_PROVIDER_INFO] = "provider_info",
    [TC_PROVIDER_SECTION] = "provider_section",
    [TC_PROVIDER_EVENT] = "provider_event",
    [TC_STRING_SLOT] = "string",
    [TC_THREAD_SLOT] = "thread",
    [TC_UNKNOWN] = "unknown",
    [TC_FILLER] = "filler",
    [TC_UNPARSED] = "unparsed",
};

const char *tc_kind_name(tc_record_kind kind)
{
    return kind_names[kind];
}

static const char *const arg_type_names[] = {
    [TC_ARG_NULL] = "null",
    [TC_ARG_INT32] = "int32:",
    [TC_ARG_UINT32] = "uint32:",
    [TC_ARG_INT64] = "int64:",
    [TC_ARG_UINT64] = "uint64:",
    [TC_ARG_DOUBLE] = "double:",
    [TC_ARG_STRING] = "string:",
    [TC_ARG_WEIGHT] = "weight:",
    [TC_ARG_POINTER] = "pointer:",
    [TC_ARG_KOID] = "koid:",
    [TC_ARG_BOOL] = "bool:",
    [TC_ARG_BLOB] = "blob:",
    [TC_ARG_JSON] = "json:",
    [TC_ARG_THREAD_TIME] = "int64:",
    [TC_ARG_THREAD_END_TIME] = "int64:",
    [TC_ARG_EVENT_KEY] = "key:",
    [TC_ARG_BINDS_NEXT] = "binds_next",
    [TC_ARG_BINDS_SPAN] = "binds_span:",
    [TC_ARG_UNDECODED] = "undecoded:",
    [TC_ARG_FLOW_OUT] = "flow_out:",
    [TC_ARG_FLOW_IN] = "flow_in:",
    [TC_ARG_FLOW_IN_LATE] = "flow_in_late:",
};

static const char *const scope_names[] = {"thread", "process", "global"};
static const char *const state_names[] = {"new",     "running", "suspended",
                                          "blocked", "dying",   "dead"};
static const char *const object_names[] = {
    [TC_OBJECT_PROCESS] = "process", [TC_OBJECT_THREAD] = "thread"};

/* Text under way. Its first failure latches, and nothing is written after it. */
typedef struct page {
    tc_buffer *text;
    tc_status status;
} page;

static bool make_room(page *out, size_t room)
{
    if (out->status == TC_OK)
        out->status = tc_buffer_reserve(out->text, room);
    return out->status == TC_OK;
}

TC_INLINE void put(page *out, const char *text)
{
    const size_t size = strlen(text);
    if (make_room(out, size)) {
        memcpy(tc_buffer_end(out->text), text, size);
        out->text->size += size;
    }
}

/* Writes a label, and says whether there is room for a number after it. */
TC_INLINE bool put_label(page *out, const char *label)
{
    put(out, label);
    return make_room(out, TC_NUMBER_ROOM);
}

static void put_uint(page *out, const char *label, uint64_t value)
{
    if (put_label(out, label))
        tc_buffer_end_at(out->text, tc_put_uint(tc_buffer_end(out->text), value));
}

static void put_int(page *out, int64_t value)
{
    if (make_room(out, TC_NUMBER_ROOM))
        tc_buffer_end_at(out->text, tc_put_int(tc_buffer_end(out->text), value));
}

static void put_hex(page *out, const char *label, uint64_t value)
{
    put(out, label);
    if (put_label(out, "0x"))
        tc_buffer_end_at(out->text, tc_put_hex(tc_buffer_end(out->text), value));
}

static void put_seconds(page *out, const char *label, uint64_t nanoseconds)
{
    if (put_label(out, label))
        tc_buffer_end_at(out->text, tc_put_seconds(tc_buffer_end(out->text), nanoseconds));
}

static void put_double(page *out, double value)
{
    if (isnan(value))
        put(out, "nan");
    else if (isinf(value))
        put(out, value < 0 ? "-inf" : "inf");
    else if (make_room(out, TC_NUMBER_ROOM))
        tc_buffer_end_at(out->text, tc_put_double(tc_buffer_end(out->text), value));
}

/* The name of an enumerated value, or its number if it has none. */
static void put_named(page *out, const char *label, unsigned value, const char *const *names,
                      size_t name_count)
{
    put(out, label);
    if (value < name_count && names[value])
        put(out, names[value]);
    else
        put_uint(out, "", value);
}

static void put_slot(page *out, uint16_t ref)
{
    if (ref != 0 && ref < TC_FXT_INLINE)
        put_uint(out, "@", ref);
}

static void put_padding(page *out, const tc_string *string)
{
    if (string->fxt_padding)
        put_hex(out, "+padding:", string->fxt_padding);
}

static void put_string(page *out, const char *label, const tc_string *string, uint16_t ref)
{
    put(out, label);
    put(out, "\"");
    if (make_room(out, (size_t)TC_TEXT_GROWTH * string->size))
        tc_buffer_end_at(out->text,
                         tc_put_printable(tc_buffer_end(out->text), tc_string_bytes(string)));
    put(out, "\"");
    put_slot(out, ref);
    put_padding(out, string);
}

/* "[size]" and then the first bytes in hex. */
static void put_bytes(page *out, const char *label, tc_bytes bytes)
{
    const bool abridged = bytes.size > SHOWN_PAYLOAD_BYTES;
    const tc_string shown = {.bytes = (const char *)bytes.data,
                             .size = abridged ? SHOWN_PAYLOAD_BYTES : (uint32_t)bytes.size};
    put(out, label);
    put_uint(out, "[", bytes.size);
    put(out, "]");
    if (make_room(out, (size_t)TC_TEXT_GROWTH * shown.size))
        tc_buffer_end_at(out->text, tc_put_hex_bytes(tc_buffer_end(out->text), &shown));
    if (abridged)
        put(out, "...");
}

static void put_payload(page *out, const char *label, const tc_string *payload)
{
    put_bytes(out, label, tc_string_bytes(payload));
    put_padding(out, payload);
}

/* Each field starts with `separator`. */
static void put_leftovers(page *out, const char *separator, const tc_fxt_leftovers *leftovers)
{
    if (!leftovers)
        return;
    if (leftovers->header_bits) {
        put(out, separator);
        put_hex(out, "reserved:", leftovers->header_bits);
    }
    if (leftovers->format_bits) {
        put(out, separator);
        put_hex(out, "reserved_format:", leftovers->format_bits);
    }
    if (leftovers->spare.size) {
        put(out, separator);
        put_bytes(out, "spare:", leftovers->spare);
    }
}

static void put_arg_value(page *out, const tc_arg *arg)
{
    put(out, arg_type_names[arg->type]);
    switch (arg->type) {
    case TC_ARG_NULL:
    case TC_ARG_BINDS_NEXT:
        break;
    case TC_ARG_INT32:
    case TC_ARG_INT64:
    case TC_ARG_THREAD_TIME:
    case TC_ARG_THREAD_END_TIME:
    case TC_ARG_WEIGHT:
        put_int(out, arg->value.i);
        break;
    case TC_ARG_DOUBLE:
        put_double(out, arg->value.real);
        break;
    case TC_ARG_STRING:
    case TC_ARG_JSON:
    case TC_ARG_EVENT_KEY:
        put_string(out, "", arg->value.string, arg->fxt.value_ref);
        break;
    case TC_ARG_POINTER:
        put_hex(out, "", arg->value.u);
        break;
    case TC_ARG_BOOL:
        put(out, arg->value.u ? "true" : "false");
        break;
    case TC_ARG_BLOB:
    case TC_ARG_UNDECODED:
        put_payload(out, "", arg->value.string);
        break;
    default:
        put_uint(out, "", arg->value.u);
        break;
    }
}

static void put_path(page *out, const char *label, tc_bytes path)
{
    const tc_string text = {.bytes = (const char *)path.data, .size = (uint32_t)path.size};
    if (path.size > 0)
        put_string(out, label, &text, 0);
}

static void put_site(page *out, tc_site site)
{
    put_path(out, ",file=", site.file);
    if (site.line)
        put_uint(out, ",line=", site.line);
    if (site.column)
        put_uint(out, ",column=", site.column);
    put_path(out, ",module=", site.module);
    put(out, site.is_inlined ? ",inlined" : "");
}

static void put_args(page *out, const tc_record *record)
{
    for (uint32_t i = 0; i < record->arg_count; i++) {
        const tc_arg *arg = &record->args[i];
        put(out, " ");
        const bool is_frame = record->kind == TC_BACKTRACE && arg->type != TC_ARG_WEIGHT;
        if ((arg->type < TC_ARG_BINDS_NEXT || arg->type == TC_ARG_WEIGHT) && !is_frame) {
            put_string(out, "", arg->name, arg->fxt.name_ref);
            put(out, "=");
        }
        put_arg_value(out, arg);
        if (is_frame)
            put_site(out, tc_unpack_site(arg->name));
        put_leftovers(out, "+", arg->fxt_leftovers);
    }
}

/* The seconds, and the ticks too unless they are the same number. */
static void put_time(page *out, const char *label, int64_t time, const char *ticks_label,
                     uint64_t ticks)
{
    put(out, label);
    put_seconds(out, time < 0 ? "-" : "", time < 0 ? 0 - (uint64_t)time : (uint64_t)time);
    if (ticks != (uint64_t)time && ticks != 0)
        put_uint(out, ticks_label, ticks);
}

static void put_pid(page *out, const char *label, uint64_t pid)
{
    if (pid == TC_STAND_IN_PID) {
        put(out, label);
        put(out, "undefined");
    } else if (pid != TC_NO_PID) {
        put_uint(out, label, pid);
    }
}

static void put_thread(page *out, const char *pid_label, const char *tid_label, tc_thread thread,
                       uint8_t ref)
{
    put_pid(out, pid_label, thread.pid);
    if (thread.pid == TC_STAND_IN_PID) {
        put(out, tid_label);
        put(out, "undefined");
    } else {
        put_uint(out, tid_label, thread.tid);
    }
    put_slot(out, ref);
}

static void put_name(page *out, const tc_record *record)
{
    put_string(out, " name=", record->name, record->fxt.name_ref);
}

static void put_category_and_name(page *out, const tc_record *record)
{
    put_string(out, " category=", record->category, record->fxt.category_ref);
    put_name(out, record);
}

static void put_event(page *out, const tc_record *record)
{
    put_category_and_name(out, record);
    if (record->kind == TC_COMPLETE)
        put_time(out, " end=", record->as.slice.end, " end_ticks=", record->fxt.end_ticks);
    else if (record->kind == TC_COUNTER || record->kind >= TC_ASYNC_BEGIN)
        put_uint(out, " id=", record->as.id);
    else if (record->kind == TC_INSTANT &&
             (record->as.instant.fxt_has_scope || record->as.instant.scope != TC_SCOPE_THREAD))
        put_named(out, " scope=", record->as.instant.scope, scope_names, TC_COUNT_OF(scope_names));
    if (record->lane)
        put_uint(out, " lane=", record->lane);
}

static void put_context_switch(page *out, const tc_sched *sched)
{
    put_uint(out, " cpu=", sched->cpu);
    put_named(out, " state=", sched->state, state_names, TC_COUNT_OF(state_names));
    put_thread(out, " next_pid=", " next_tid=", sched->next, sched->fxt_next_ref);
    if (sched->has_priorities) {
        put_uint(out, " priority=", sched->priority);
        put_uint(out, " next_priority=", sched->next_priority);
    }
}

static void put_mapping(page *out, const tc_mapping *mapping)
{
    put_uint(out, " module=", mapping->module);
    put_hex(out, " start=", mapping->start);
    put_hex(out, " size=", mapping->size);
    put_hex(out, " module_address=", mapping->module_address);
    put_hex(out, " flags=", mapping->flags);
}

static void put_large_blob(page *out, const tc_record *record)
{
    put_category_and_name(out, record);
    put_uint(out, " size=", record->as.large.size);
    if (record->as.large.fxt_spare_size)
        put_uint(out, " spare_size=", record->as.large.fxt_spare_size);
}

static void put_clock(page *out, const tc_record *record)
{
    put_uint(out, " ticks_per_second=", record->as.clock.ticks_per_second);
    if (record->as.clock.has_anchor) {
        put_time(out, " time=", record->time, " ticks=", record->fxt.ticks);
        put_seconds(out, " wall_time=", record->as.clock.wall_time);
    }
}

/* What a record with a time has besides that, its thread and its arguments. */
static void put_timed_fields(page *out, const tc_record *record)
{
    switch (record->kind) {
    case TC_LOG:
        put_string(out, " message=", record->name, 0);
        break;
    case TC_CONTEXT_SWITCH:
        put_context_switch(out, &record->as.sched);
        break;
    case TC_WAKEUP:
        put_uint(out, " cpu=", record->as.sched.cpu);
        break;
    case TC_MODULE:
        put_uint(out, " id=", record->as.module.id);
        put_name(out, record);
        put_payload(out, " build_id=", record->as.module.build_id);
        break;
    case TC_MAPPING:
        put_mapping(out, record->as.mapping);
        break;
    case TC_BACKTRACE:
        put(out, record->as.sample.has_no_time ? " untimed" : "");
        put_path(out, " thread=", tc_string_bytes(record->name));
        break;
    case TC_BLOB_EVENT:
        put_large_blob(out, record);
        break;
    default:
        put_event(out, record);
        break;
    }
}

/* The fields of a record whose bytes give no time. */
static void put_untimed_fields(page *out, const tc_record *record)
{
    switch (record->kind) {
    case TC_LARGE_BLOB:
        put_large_blob(out, record);
        break;
    case TC_BLOB:
        put_name(out, record);
        put_uint(out, " type=", record->as.blob.type);
        put_payload(out, " bytes=", record->as.blob.payload);
        break;
    case TC_USERSPACE_OBJECT:
        put_hex(out, " pointer=", record->as.object.id);
        put_pid(out, " pid=", record->thread.pid);
        put_slot(out, record->fxt.thread_ref);
        put_name(out, record);
        break;
    case TC_KERNEL_OBJECT:
        put_named(out, " type=", record->as.object.type, object_names, TC_COUNT_OF(object_names));
        put_uint(out, " id=", record->as.object.id);
        put_name(out, record);
        break;
    case TC_CLOCK:
        put_clock(out, record);
        break;
    case TC_TRACK:
        put_uint(out, " track=", record->track);
        put_uint(out, " parent=", record->as.track.parent);
        put_name(out, record);
        break;
    case TC_METADATA:
        put_thread(out, " pid=", " tid=", record->thread, 0);
        put_name(out, record);
        break;
    case TC_DOCUMENT_KEY:
        put_name(out, record);
        put_string(out, " text=", record->as.blob.payload, 0);
        break;
    case TC_TIME_OFFSET:
        put_time(out, " time=", (int64_t)record->as.id, "", 0);
        break;
    case TC_MAGIC:
        break;
    case TC_PROVIDER_INFO:
        put_uint(out, " provider=", record->as.provider.id);
        put_name(out, record);
        break;
    case TC_BUFFER_FULL:
    case TC_PROVIDER_SECTION:
        put_uint(out, " provider=", record->as.provider.id);
        break;
    case TC_PROVIDER_EVENT:
        put_uint(out, " provider=", record->as.provider.id);
        put_uint(out, " event=", record->as.provider.event);
        break;
    case TC_STRING_SLOT:
        put_uint(out, " slot=", record->fxt.name_ref);
        put_string(out, " text=", record->name, 0);
        break;
    case TC_THREAD_SLOT:
        put_uint(out, " slot=", record->fxt.thread_ref);
        put_thread(out, " pid=", " tid=", record->thread, 0);
        break;
    default:
        put_payload(out, " bytes=", record->as.blob.payload);
        break;
    }
}

static void put_record(page *out, const tc_record *record)
{
    put_uint(out, "", record->offset);
    put(out, " ");
    put(out, kind_names[record->kind]);
    if (tc_has_time(record) && record->kind != TC_BUFFER_FULL) {
        put_time(out, " time=", record->time, " ticks=", record->fxt.ticks);
        put_thread(out, " pid=", " tid=", record->thread, record->fxt.thread_ref);
        put_timed_fields(out, record);
    } else {
        put_untimed_fields(out, record);
    }
    put_args(out, record);
    put_leftovers(out, " ", record->fxt.leftovers);
    put(out, "\n");
}

static tc_status dump_batch(void *state, tc_job *job)
{
    (void)state;
    page out = {&job->output, TC_OK};
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (records[i].kind != TC_REMOVED)
            put_record(&out, &records[i]);
    }
    return out.status;
}

tc_status tc_add_dump_writer(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = dump_batch});
    return TC_OK;
}
