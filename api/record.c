/* Reading the fields of a public record. */
#include "api/handles.h"
#include "core/sample.h"

enum {
    UNLISTED_ARG_TYPE = 15
};

static traceconv_record_type object_type(const tc_record *object)
{
    if (object->as.object.type == TC_OBJECT_PROCESS)
        return TRACECONV_RECORD_PROCESS;
    return object->as.object.type == TC_OBJECT_THREAD ? TRACECONV_RECORD_THREAD
                                                      : TRACECONV_RECORD_OBJECT;
}

traceconv_record_type traceconv_record_get_type(const traceconv_record *record)
{
    static const traceconv_record_type types[TC_REMOVED + 1] = {
        [TC_LOG] = TRACECONV_RECORD_LOG,
        [TC_CONTEXT_SWITCH] = TRACECONV_RECORD_CONTEXT_SWITCH,
        [TC_WAKEUP] = TRACECONV_RECORD_WAKEUP,
        [TC_MODULE] = TRACECONV_RECORD_MODULE,
        [TC_MAPPING] = TRACECONV_RECORD_MAPPING,
        [TC_BACKTRACE] = TRACECONV_RECORD_BACKTRACE,
        [TC_BLOB_EVENT] = TRACECONV_RECORD_BLOB,
        [TC_BUFFER_FULL] = TRACECONV_RECORD_BUFFER_FULL,
        [TC_LARGE_BLOB] = TRACECONV_RECORD_BLOB,
        [TC_BLOB_PIECE] = TRACECONV_RECORD_BLOB_PIECE,
        [TC_BLOB] = TRACECONV_RECORD_BLOB,
        [TC_USERSPACE_OBJECT] = TRACECONV_RECORD_OBJECT,
        [TC_CLOCK] = TRACECONV_RECORD_CLOCK,
        [TC_PROVIDER_INFO] = TRACECONV_RECORD_PROVIDER,
        [TC_PROVIDER_SECTION] = TRACECONV_RECORD_PROVIDER,
        [TC_STRING_SLOT] = TRACECONV_RECORD_STRING_SLOT,
        [TC_THREAD_SLOT] = TRACECONV_RECORD_THREAD_SLOT,
        [TC_TIME_OFFSET] = TRACECONV_RECORD_TIME_OFFSET,
        [TC_UNPARSED] = TRACECONV_RECORD_DAMAGE,
    };
    const tc_record *r = &record->record;
    if (tc_is_event(r))
        return TRACECONV_RECORD_EVENT;
    return r->kind == TC_KERNEL_OBJECT ? object_type(r) : types[r->kind];
}

traceconv_event_kind traceconv_record_event_kind(const traceconv_record *record)
{
    return tc_is_event(&record->record) ? (traceconv_event_kind)record->record.kind
                                        : TRACECONV_INSTANT;
}

int64_t traceconv_record_time(const traceconv_record *record)
{
    const tc_record *r = &record->record;
    return r->kind == TC_TIME_OFFSET ? (int64_t)r->as.id : r->time;
}

int64_t traceconv_record_duration(const traceconv_record *record)
{
    const tc_record *r = &record->record;
    return r->kind == TC_COMPLETE ? r->as.slice.end - r->time : 0;
}

uint64_t traceconv_record_pid(const traceconv_record *record)
{
    return record->record.thread.pid;
}

uint64_t traceconv_record_tid(const traceconv_record *record)
{
    return record->record.thread.tid;
}

static const char *text_of(const tc_string *string, size_t *size)
{
    *size = string->size;
    return string->bytes;
}

const char *traceconv_record_name(const traceconv_record *record, size_t *size)
{
    return text_of(record->record.name, size);
}

const char *traceconv_record_category(const traceconv_record *record, size_t *size)
{
    return text_of(record->record.category, size);
}

const void *traceconv_record_payload(const traceconv_record *record, size_t *size)
{
    return text_of(tc_payload_of(&record->record), size);
}

/* Sets *value if the record has the field. */
static bool give(bool has_field, uint64_t field, uint64_t *value)
{
    if (has_field)
        *value = field;
    return has_field;
}

static bool give_id(const tc_record *r, uint64_t *value)
{
    const uint64_t providers = TC_KIND(TC_PROVIDER_INFO) | TC_KIND(TC_PROVIDER_SECTION) |
                               TC_KIND(TC_PROVIDER_EVENT) | TC_KIND(TC_BUFFER_FULL);
    if (r->kind == TC_MAPPING)
        return give(true, r->as.mapping->module, value);
    return give(r->kind == TC_COUNTER || (tc_is_event(r) && r->kind >= TC_ASYNC_BEGIN), r->as.id,
                value) ||
           give(tc_is_one_of(r, TC_KIND(TC_KERNEL_OBJECT) | TC_KIND(TC_USERSPACE_OBJECT)),
                r->as.object.id, value) ||
           give(tc_is_one_of(r, providers), r->as.provider.id, value) ||
           give(r->kind == TC_MODULE, r->as.module.id, value);
}

static bool give_size(const tc_record *r, uint64_t *value)
{
    if (r->kind == TC_MAPPING)
        return give(true, r->as.mapping->size, value);
    return give(r->kind == TC_BLOB, tc_payload_of(r)->size, value) ||
           give(r->kind == TC_BLOB_EVENT || r->kind == TC_LARGE_BLOB, r->as.large.size, value);
}

static bool give_sched_field(const tc_record *r, traceconv_field field, uint64_t *value)
{
    const tc_sched *sched = &r->as.sched;
    const bool is_switch = r->kind == TC_CONTEXT_SWITCH;
    return give(field == TRACECONV_FIELD_CPU, sched->cpu, value) ||
           give(field == TRACECONV_FIELD_STATE && is_switch, sched->state, value) ||
           give(field == TRACECONV_FIELD_NEXT_TID && is_switch, sched->next.tid, value) ||
           give(field == TRACECONV_FIELD_NEXT_PID && sched->has_priorities, sched->next.pid,
                value) ||
           give(field == TRACECONV_FIELD_PRIORITY && sched->has_priorities, sched->priority,
                value) ||
           give(field == TRACECONV_FIELD_NEXT_PRIORITY && sched->has_priorities,
                sched->next_priority, value);
}

static bool give_slot(uint16_t ref, uint64_t *value)
{
    return give(ref != 0 && ref != TC_FXT_INLINE, ref, value);
}

bool traceconv_record_field(const traceconv_record *record, traceconv_field field, uint64_t *value)
{
    const tc_record *r = &record->record;
    const bool has_anchor = r->kind == TC_CLOCK && r->as.clock.has_anchor;
    const bool has_ticks =
        (r->kind < TC_BUFFER_FULL || has_anchor) && !record->time_is_changed && api_is_fxt(record);
    switch (field) {
    case TRACECONV_FIELD_OFFSET:
        return give(true, r->offset, value);
    case TRACECONV_FIELD_ID:
        return give_id(r, value);
    case TRACECONV_FIELD_SCOPE:
        return give(r->kind == TC_INSTANT, r->as.instant.scope, value);
    case TRACECONV_FIELD_TYPE:
        return give(r->kind == TC_BLOB, r->as.blob.type, value) ||
               give(r->kind == TC_KERNEL_OBJECT, r->as.object.type, value);
    case TRACECONV_FIELD_SIZE:
        return give_size(r, value);
    case TRACECONV_FIELD_ADDRESS:
        return r->kind == TC_MAPPING && give(true, r->as.mapping->start, value);
    case TRACECONV_FIELD_MODULE_ADDRESS:
        return r->kind == TC_MAPPING && give(true, r->as.mapping->module_address, value);
    case TRACECONV_FIELD_TICK_RATE:
        return give(r->kind == TC_CLOCK, r->as.clock.ticks_per_second, value);
    case TRACECONV_FIELD_WALL_TIME:
        return give(has_anchor, r->as.clock.wall_time, value);
    case TRACECONV_FIELD_TICKS:
        return give(has_ticks, r->fxt.ticks, value);
    case TRACECONV_FIELD_END_TICKS:
        return give(has_ticks && r->kind == TC_COMPLETE, r->fxt.end_ticks, value);
    case TRACECONV_FIELD_NAME_SLOT:
        return give_slot(r->fxt.name_ref, value);
    case TRACECONV_FIELD_CATEGORY_SLOT:
        return give_slot(r->fxt.category_ref, value);
    case TRACECONV_FIELD_THREAD_SLOT:
        return give_slot(r->fxt.thread_ref, value);
    default:
        return tc_is_sched(r) && give_sched_field(r, field, value);
    }
}

static const tc_arg *arg_at(const traceconv_record *record, size_t index)
{
    static const tc_arg none = {.name = &tc_empty_string};
    return index < traceconv_arg_count(record) ? &record->record.args[index] : &none;
}

size_t traceconv_arg_count(const traceconv_record *record)
{
    const tc_record *r = &record->record;
    return r->kind == TC_BACKTRACE ? tc_frame_count(r) : r->arg_count;
}

traceconv_arg_type traceconv_arg_get_type(const traceconv_record *record, size_t index)
{
    const tc_arg_type type = arg_at(record, index)->type;
    if (type == TC_ARG_THREAD_TIME || type == TC_ARG_THREAD_END_TIME)
        return TRACECONV_ARG_INT64;
    return (traceconv_arg_type)(type <= TC_ARG_JSON ? (int)type : UNLISTED_ARG_TYPE);
}

const char *traceconv_arg_name(const traceconv_record *record, size_t index, size_t *size)
{
    const bool is_frame = record->record.kind == TC_BACKTRACE;
    return text_of(is_frame ? &tc_empty_string : arg_at(record, index)->name, size);
}

uint64_t traceconv_arg_integer(const traceconv_record *record, size_t index)
{
    const tc_arg *arg = arg_at(record, index);
    return tc_arg_has_string(arg) || arg->type == TC_ARG_DOUBLE ? 0 : arg->value.u;
}

double traceconv_arg_double(const traceconv_record *record, size_t index)
{
    const tc_arg *arg = arg_at(record, index);
    return arg->type == TC_ARG_DOUBLE ? arg->value.real : 0;
}

const char *traceconv_arg_text(const traceconv_record *record, size_t index, size_t *size)
{
    const tc_arg *arg = arg_at(record, index);
    const bool has_text = tc_arg_has_string(arg) && arg->type <= TC_ARG_JSON;
    return text_of(has_text ? arg->value.string : &tc_empty_string, size);
}
