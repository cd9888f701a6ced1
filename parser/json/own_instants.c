#include "parser/json/own_instants.h"

#include "core/limits.h"

static bool has_form(const tc_record *instant, const char *name, const char *arg_name,
                     tc_arg_type type)
{
    return instant->args[0].type == type && tc_string_equals(instant->name, name) &&
           tc_string_equals(instant->args[0].name, arg_name);
}

static void change_kind(tc_record *record, tc_record_kind kind)
{
    tc_record changed = tc_record_of(kind);
    changed.offset = record->offset;
    changed.time = record->time;
    changed.thread = record->thread;
    *record = changed;
}

/* 0 unless it is an array of strings. */
static size_t count_frames(const tc_json_value *frames)
{
    tc_json json = tc_json_over(frames->text);
    tc_json_value frame;
    size_t count = 0;
    if (!tc_json_enter(&json, '['))
        return 0;
    while (tc_json_next_element(&json) && tc_json_read_string(&json, &frame))
        count++;
    return json.fault ? 0 : count;
}

static tc_status read_frame(json_builder *b, const tc_json_value *frame, tc_arg *arg)
{
    const tc_bytes text = frame->text;
    *arg = (tc_arg){.name = &tc_empty_string, .type = TC_ARG_POINTER};
    if (text.size > 2 && text.data[1] == 'x' && tc_parse_word(text, &arg->value.u))
        return TC_OK;
    arg->type = TC_ARG_STRING;
    return json_name(b, frame, &arg->value.string);
}

/* The arguments after the frames are weights, each named by its type. */
static bool has_only_weights(const tc_record *instant)
{
    for (uint32_t i = 1; i < instant->arg_count; i++) {
        const tc_arg *arg = &instant->args[i];
        if (arg->type != TC_ARG_INT64 || tc_weight_name(arg->name).size == 0)
            return false;
    }
    return instant->arg_count <= 1 + TC_MAX_WEIGHTS;
}

static tc_status restore_backtrace(json_builder *b, const tc_json_value *frames, tc_record *record)
{
    const size_t count = count_frames(frames);
    if (count > TC_MAX_ARGS || (count == 0 && !tc_string_equals(record->args->value.string, "[]")))
        return TC_OK;
    const tc_arg *weights = record->args + 1;
    const uint32_t weight_count = record->arg_count - 1;
    tc_arg *args = json_new_args(b, count + weight_count);
    if (!args)
        return TC_ERR_MEMORY;
    change_kind(record, TC_BACKTRACE);
    record->args = args;
    tc_json json = tc_json_over(frames->text);
    tc_json_value frame;
    tc_json_enter(&json, '[');
    while (tc_json_next_element(&json) && tc_json_read_string(&json, &frame))
        TC_TRY(read_frame(b, &frame, &args[record->arg_count++]));
    for (uint32_t i = 0; i < weight_count; i++)
        args[record->arg_count++] =
            (tc_arg){weights[i].name, .value = weights[i].value, .type = TC_ARG_WEIGHT};
    return TC_OK;
}

tc_status json_restore_own_instant(json_builder *b, const json_event *event, tc_record *instant)
{
    if (instant->arg_count == 0 || instant->category->size > 0 || instant->as.instant.json_phase)
        return TC_OK;
    const tc_arg arg = instant->args[0];
    const bool is_on_thread = instant->as.instant.scope == TC_SCOPE_THREAD;
    if (is_on_thread && has_form(instant, "backtrace", "frames", TC_ARG_JSON) &&
        has_only_weights(instant))
        return restore_backtrace(b, &TC_ITEMS(json_member, &event->args)->value, instant);
    if (instant->arg_count > 1)
        return TC_OK;
    if (is_on_thread && has_form(instant, "log", "message", TC_ARG_STRING)) {
        change_kind(instant, TC_LOG);
        instant->name = arg.value.string;
    } else if (!json_field_of(event, JSON_PID) && arg.value.u <= UINT32_MAX &&
               has_form(instant, "buffer full: records were dropped", "provider", TC_ARG_INT64)) {
        change_kind(instant, TC_BUFFER_FULL);
        instant->thread = (tc_thread){0};
        instant->as.provider.id = (uint32_t)arg.value.u;
        json_found(b, TC_FOUND_BUFFER_FULL);
    }
    return TC_OK;
}
