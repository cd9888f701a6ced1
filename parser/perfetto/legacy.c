#include "parser/perfetto/legacy.h"

#include "core/held.h"
#include "parser/perfetto/json_text.h"
#include "parser/perfetto/skipped.h"

static tc_scope scope_of(uint64_t scope)
{
    if (scope == LEGACY_SCOPE_GLOBAL)
        return TC_SCOPE_GLOBAL;
    return scope == LEGACY_SCOPE_PROCESS ? TC_SCOPE_PROCESS : TC_SCOPE_THREAD;
}

tc_status pftrace_parse_legacy(pftrace_event *event, pftrace_legacy *legacy)
{
    static const tc_record_kind flow_kinds[] = {[DIRECTION_IN] = TC_FLOW_END,
                                                [DIRECTION_OUT] = TC_FLOW_BEGIN,
                                                [DIRECTION_BOTH] = TC_FLOW_STEP};
    uint64_t bind_id = 0;
    uint64_t direction = 0;
    pb_cursor cursor = pftrace_open(event->sink, event->rare.legacy);
    for (pb_field field; pb_next(&cursor, &field);) {
        switch (field.tag) {
        case PB_NUMBER(LEGACY_NAME_IID):
            TC_TRY(pftrace_interned_text(event->sink, event->sequence, PFTRACE_NAMES, field.value,
                                         &event->name));
            break;
        case PB_NUMBER(LEGACY_PHASE):
            legacy->phase = (char)(field.value <= '~' ? field.value : '?');
            break;
        case PB_NUMBER(LEGACY_DURATION_US):
            legacy->duration_us = (int64_t)field.value;
            break;
        case PB_NUMBER(LEGACY_CPU_DURATION_US):
            legacy->cpu_duration_us = field;
            break;
        case PB_NUMBER(LEGACY_ID):
        case PB_NUMBER(LEGACY_LOCAL_ID):
        case PB_NUMBER(LEGACY_GLOBAL_ID):
            legacy->id = field;
            break;
        case PB_BYTES(LEGACY_ID_SCOPE):
            legacy->id_scope = field;
            break;
        case PB_NUMBER(LEGACY_BIND_ID):
            bind_id = field.value;
            break;
        case PB_NUMBER(LEGACY_FLOW_DIRECTION):
            direction = field.value;
            break;
        case PB_NUMBER(LEGACY_BINDS_ENCLOSING):
            legacy->binds_enclosing = field.value != 0;
            break;
        case PB_NUMBER(LEGACY_INSTANT_SCOPE):
            legacy->scope = scope_of(field.value);
            break;
        case PB_NUMBER(LEGACY_PID):
            legacy->pid = field;
            break;
        case PB_NUMBER(LEGACY_TID):
            legacy->tid = field;
            break;
        default:
            pftrace_skip_field(event->sink, PFTRACE_IN_LEGACY_EVENT, field.tag >> 3);
        }
    }
    const bool has_flow = direction >= DIRECTION_IN && direction <= DIRECTION_BOTH;
    return has_flow ? pftrace_add_event_flow(event, bind_id, flow_kinds[direction]) : TC_OK;
}

static uint64_t mix_text(uint64_t id, tc_bytes text)
{
    return tc_hash_word(tc_hash_word(0, id), tc_hash_bytes(text.data, text.size));
}

/* An id that is valid only within a process or scope is mixed with that. */
static uint64_t global_id(const pftrace_legacy *legacy, const tc_record *record)
{
    uint64_t id = legacy->id.value;
    if (legacy->id.tag == PB_NUMBER(LEGACY_LOCAL_ID))
        id = tc_hash_word(tc_hash_word(0, id), record->thread.pid);
    return legacy->id_scope.tag ? mix_text(id, pb_content(&legacy->id_scope)) : id;
}

static tc_status make_async(const pftrace_legacy *legacy, tc_record *record, tc_record_kind kind)
{
    const bool matches_on_name = strchr("STpF", legacy->phase) != NULL;
    record->kind = (uint8_t)kind;
    record->as.id = global_id(legacy, record);
    /* Such ids are mostly addresses, which categories share, and FXT's viewers go by id alone. */
    if (legacy->id.tag == PB_NUMBER(LEGACY_LOCAL_ID))
        record->as.id = mix_text(record->as.id, tc_string_bytes(record->category));
    if (matches_on_name)
        record->as.id = mix_text(record->as.id, tc_string_bytes(record->name));
    return TC_OK;
}

static tc_status make_flow(pftrace_sink *sink, const pftrace_legacy *legacy, tc_record *record,
                           tc_record_kind kind)
{
    static const tc_arg binds_next = {.name = &tc_empty_string, .type = TC_ARG_BINDS_NEXT};
    record->kind = (uint8_t)kind;
    record->as.id = mix_text(mix_text(global_id(legacy, record), tc_string_bytes(record->category)),
                             tc_string_bytes(record->name));
    return tc_merge_args(sink->batch, record, &binds_next,
                         kind == TC_FLOW_END && !legacy->binds_enclosing);
}

static tc_status make_metadata(pftrace_sink *sink, tc_record *record)
{
    const bool names_thread = tc_string_equals(record->name, "thread_name");
    const tc_arg *name = tc_find_arg_of_type(record, TC_ARG_STRING);
    record->kind = TC_METADATA;
    if (!name || !(names_thread || tc_string_equals(record->name, "process_name")))
        return TC_OK;
    return pftrace_make_object(sink, record, names_thread ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS,
                               name->value.string);
}

/* Such as objects and their snapshots, which only JSON has a place for. */
static tc_status make_instant(pftrace_sink *sink, const pftrace_legacy *legacy, tc_record *record)
{
    static const tc_string name = TC_STRING("id");
    tc_arg id = {.name = &name, .value.u = legacy->id.value, .type = TC_ARG_POINTER};
    record->kind = TC_INSTANT;
    record->as.instant.json_phase = legacy->phase;
    if (!legacy->id.tag)
        return TC_OK;
    sink->text.size = 0;
    TC_TRY(pftrace_put_json_scalar(sink, &id));
    TC_TRY(pftrace_take_json(sink, &id));
    id.type = TC_ARG_EVENT_KEY;
    return tc_merge_args(sink->batch, record, &id, 1);
}

tc_status pftrace_apply_phase(pftrace_sink *sink, const pftrace_legacy *legacy, tc_record *record)
{
    switch (legacy->phase) {
    case 'b':
    case 'S':
        return make_async(legacy, record, TC_ASYNC_BEGIN);
    case 'n':
    case 'T':
    case 'p':
        return make_async(legacy, record, TC_ASYNC_INSTANT);
    case 'e':
    case 'F':
        return make_async(legacy, record, TC_ASYNC_END);
    case 's':
        return make_flow(sink, legacy, record, TC_FLOW_BEGIN);
    case 't':
        return make_flow(sink, legacy, record, TC_FLOW_STEP);
    case 'f':
        return make_flow(sink, legacy, record, TC_FLOW_END);
    case 'C':
        record->kind = TC_COUNTER;
        record->as.id = legacy->id.value;
        return TC_OK;
    case 'M':
        return make_metadata(sink, record);
    default:
        return make_instant(sink, legacy, record);
    }
}
