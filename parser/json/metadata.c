#include "parser/json/metadata.h"

#include "core/limits.h"

static const tc_json_value *arg_of(const json_event *event, const char *name)
{
    return json_find_member(&event->args, name);
}

static bool has_integer(const json_event *event, const char *name, uint64_t most, uint64_t *value)
{
    return json_integer(arg_of(event, name), value) && *value <= most;
}

static size_t arg_count_of(const json_event *event)
{
    return TC_ITEM_COUNT(json_member, &event->args);
}

/* Each function below changes a TC_METADATA record only if the event has exactly its form. */

static tc_status read_time_and_thread(json_builder *b, const json_event *event, tc_record_kind kind,
                                      tc_record *record)
{
    const tc_json_value *ts = json_field_of(event, JSON_TS);
    tc_fixed time;
    if (!ts || !json_parse_time(b, ts->text, JSON_MICROSECONDS, &time))
        return TC_OK;
    record->kind = (uint8_t)kind;
    record->time = time.value;
    record->name = &tc_empty_string;
    return json_thread(b, json_field_of(event, JSON_TID), &record->thread);
}

static bool decode_hex(tc_bytes text, uint8_t *bytes)
{
    for (size_t i = 0; i < text.size / 2; i++) {
        uint64_t byte = 0;
        if (!tc_parse_hex((tc_bytes){text.data + 2 * i, 2}, &byte))
            return false;
        bytes[i] = (uint8_t)byte;
    }
    return text.size % 2 == 0;
}

static tc_status restore_module(json_builder *b, const json_event *event, tc_record *record)
{
    const tc_json_value *name = arg_of(event, "name");
    const tc_json_value *build_id = arg_of(event, "build_id");
    uint8_t bytes[UINT8_MAX];
    uint64_t id = 0;
    if (arg_count_of(event) != 3 || !has_integer(event, "id", UINT16_MAX, &id) || !name ||
        !build_id || build_id->text.size > 2 * sizeof bytes || !decode_hex(build_id->text, bytes))
        return TC_OK;
    TC_TRY(read_time_and_thread(b, event, TC_MODULE, record));
    if (record->kind != TC_MODULE)
        return TC_OK;
    record->as.module.id = (uint16_t)id;
    record->as.module.build_id = tc_batch_string(b->decoder.batch, bytes, build_id->text.size / 2);
    return record->as.module.build_id ? json_name(b, name, &record->name) : TC_ERR_MEMORY;
}

static tc_status restore_mapping(json_builder *b, const json_event *event, tc_record *record)
{
    tc_mapping *mapping = tc_arena_alloc(&b->decoder.batch->arena, sizeof *mapping);
    uint64_t module = 0;
    uint64_t flags = 0;
    if (!mapping)
        return TC_ERR_MEMORY;
    if (arg_count_of(event) != 5 || !has_integer(event, "module", UINT16_MAX, &module) ||
        !has_integer(event, "flags", 7, &flags) ||
        !has_integer(event, "start", UINT64_MAX, &mapping->start) ||
        !has_integer(event, "size", UINT64_MAX, &mapping->size) ||
        !has_integer(event, "module_address", UINT64_MAX, &mapping->module_address))
        return TC_OK;
    mapping->module = (uint16_t)module;
    mapping->flags = (uint8_t)flags;
    TC_TRY(read_time_and_thread(b, event, TC_MAPPING, record));
    if (record->kind == TC_MAPPING)
        record->as.mapping = mapping;
    return TC_OK;
}

/* Reuses `event` for the object's own arguments. */
static tc_status restore_object(json_builder *b, json_event *event, tc_record_kind kind,
                                tc_record *record)
{
    const tc_json_value *name = arg_of(event, "name");
    const tc_json_value *args = arg_of(event, "args");
    const tc_json_value *type_name = arg_of(event, "type");
    uint64_t type = 0;
    uint64_t id = 0;
    const bool has_type = kind == TC_USERSPACE_OBJECT
                              ? type_name && tc_json_is(type_name, "pointer")
                              : has_integer(event, "type", UINT8_MAX, &type) &&
                                    type != TC_OBJECT_PROCESS && type != TC_OBJECT_THREAD;
    if (!has_type || !name || !has_integer(event, "id", UINT64_MAX, &id) ||
        arg_count_of(event) != 3U + (args && args->type == TC_JSON_OBJECT))
        return TC_OK;
    record->kind = (uint8_t)kind;
    record->as.object.type = (uint8_t)type;
    record->as.object.id = id;
    TC_TRY(json_name(b, name, &record->name));

    tc_json json = tc_json_over(args ? args->text : name->text);
    json_member member;
    event->args.size = 0;
    if (args && tc_json_enter(&json, '{')) {
        while (arg_count_of(event) <= TC_MAX_ARGS && tc_json_next_member(&json, &member.key) &&
               tc_json_read(&json, &member.value))
            TC_TRY(tc_buffer_append(&event->args, &member, sizeof member));
    }
    return json_attach_args(b, event, NULL, 0, record);
}

static tc_status restore_own(json_builder *b, json_event *event, tc_record *record)
{
    if (record->category->size > 0 || event->others.size > 0 || event->present >> JSON_DUR)
        return TC_OK;
    if (tc_string_equals(record->name, "module"))
        return restore_module(b, event, record);
    if (tc_string_equals(record->name, "mapping"))
        return restore_mapping(b, event, record);
    if (tc_string_equals(record->name, "kernel_object"))
        return restore_object(b, event, TC_KERNEL_OBJECT, record);
    if (tc_string_equals(record->name, "userspace_object"))
        return restore_object(b, event, TC_USERSPACE_OBJECT, record);
    return TC_OK;
}

static bool is_about_thread(const tc_string *name)
{
    static const char prefix[] = "thread_";
    return name->size >= strlen(prefix) && memcmp(name->bytes, prefix, strlen(prefix)) == 0;
}

tc_status json_add_metadata(json_builder *b, json_event *event)
{
    tc_record record = json_record(b, TC_METADATA);
    TC_TRY(json_name(b, json_field_of(event, JSON_NAME), &record.name));
    TC_TRY(json_name(b, json_field_of(event, JSON_CAT), &record.category));
    TC_TRY(json_process(b, json_field_of(event, JSON_PID), &record.thread.pid));
    b->latest_pid = record.thread.pid;
    if (is_about_thread(record.name))
        TC_TRY(json_thread(b, json_field_of(event, JSON_TID), &record.thread));

    const bool names_thread = tc_string_equals(record.name, "thread_name");
    const tc_json_value *given = arg_of(event, "name");
    if (given && given->type != TC_JSON_NULL &&
        (names_thread || tc_string_equals(record.name, "process_name"))) {
        const tc_string *name;
        TC_TRY(json_name(b, given, &name));
        return json_add_name(b, names_thread ? TC_OBJECT_THREAD : TC_OBJECT_PROCESS, record.thread,
                             name, &event->args);
    }
    /* Metadata has no time, so these say nothing. */
    json_take(event, JSON_DUR);
    json_take(event, JSON_TTS);
    json_take(event, JSON_TDUR);
    TC_TRY(restore_own(b, event, &record));
    if (record.kind == TC_METADATA)
        TC_TRY(json_attach_args(b, event, NULL, 0, &record));
    return json_add(b, &record);
}
