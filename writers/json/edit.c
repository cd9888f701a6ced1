#include "writers/json/edit.h"

#include "core/json_values.h"
#include "core/ticks.h"
#include "parser/text/json.h"

enum {
    MICROSECOND_DECIMALS = 3,
    SECOND_DECIMALS = 9
};

tc_status json_splice(tc_buffer *text, tc_bytes old, tc_bytes by)
{
    const size_t start = (size_t)(old.data - text->data);
    TC_TRY(tc_buffer_reserve(text, by.size));
    uint8_t *at = text->data + start;
    memmove(at + by.size, at + old.size, text->size - start - old.size);
    memcpy(at, by.data, by.size);
    text->size += by.size - old.size;
    return TC_OK;
}

static bool is_object(tc_bytes value)
{
    return value.size > 0 && value.data[0] == '{';
}

/* Of repeated keys, the last one counts. */
static tc_bytes member_of(tc_bytes object, const char *name)
{
    tc_bytes found = {0};
    if (!is_object(object))
        return found;
    tc_json json = tc_json_over(object);
    tc_json_value key;
    tc_json_value value;
    tc_json_enter(&json, '{');
    while (tc_json_next_member(&json, &key) && tc_json_read(&json, &value)) {
        const size_t quote = value.type == TC_JSON_STRING;
        if (tc_json_is(&key, name))
            found = (tc_bytes){value.text.data - quote, value.text.size + 2 * quote};
    }
    return found;
}

tc_bytes json_get(const tc_buffer *object, const char *const *path)
{
    tc_bytes value = tc_buffer_bytes(object);
    for (; *path; path++)
        value = member_of(value, *path);
    return value;
}

static bool parse_time(tc_bytes value, int64_t *time)
{
    tc_fixed fixed;
    if (value.size > 1 && value.data[0] == '"')
        value = (tc_bytes){value.data + 1, value.size - 2};
    if (value.size == 0 || tc_parse_fixed(value, MICROSECOND_DECIMALS, &fixed) >= TC_FIT_OVERFLOW)
        return false;
    *time = fixed.value;
    return true;
}

bool json_get_time(const tc_buffer *object, const char *const *path, int64_t *time)
{
    return parse_time(json_get(object, path), time);
}

static tc_status add_member(tc_buffer *text, tc_bytes object, const char *key, tc_bytes value)
{
    const bool is_empty = tc_trim((tc_bytes){object.data + 1, object.size - 2}).size == 0;
    const tc_bytes parts[] = {tc_text_of(is_empty ? "\"" : ",\""), tc_text_of(key),
                              tc_text_of("\":"), value};
    size_t at = (size_t)(object.data - text->data) + object.size - 1;
    for (size_t i = 0; i < TC_COUNT_OF(parts); at += parts[i++].size)
        TC_TRY(json_splice(text, (tc_bytes){text->data + at, 0}, parts[i]));
    return TC_OK;
}

tc_status json_set(tc_buffer *object, const char *const *path, tc_bytes value)
{
    tc_bytes inner = tc_buffer_bytes(object);
    for (; path[1]; path++)
        inner = member_of(inner, *path);
    const tc_bytes old = member_of(inner, *path);
    if (old.data)
        return json_splice(object, old, value);
    return is_object(inner) ? add_member(object, inner, *path, value) : TC_OK;
}

static tc_bytes between(const uint8_t *start, const uint8_t *end)
{
    return (tc_bytes){start, (size_t)(end - start)};
}

tc_status json_set_time(tc_buffer *object, const char *const *path, int64_t time)
{
    uint8_t text[TC_NUMBER_ROOM];
    return json_set(object, path, between(text, tc_put_microseconds(text, time)));
}

tc_status json_set_id(tc_buffer *object, const char *const *path, uint64_t id)
{
    uint8_t text[TC_NUMBER_ROOM];
    const uint8_t *end =
        tc_is_small_negative(id) ? tc_put_int(text, (int64_t)id) : tc_put_uint(text, id);
    return json_set(object, path, between(text, end));
}

tc_status json_move_time(tc_buffer *object, const char *const *path, int64_t by)
{
    uint8_t text[TC_NUMBER_ROOM];
    const tc_bytes old = json_get(object, path);
    int64_t time = 0;
    if (!parse_time(old, &time))
        return TC_OK;
    const uint8_t *end = tc_put_microseconds(text, tc_time_after(time, by));
    return json_splice(object, old, between(text, end));
}

tc_status json_move_seconds(tc_buffer *text, tc_bytes seconds, int64_t by)
{
    uint8_t moved[TC_NUMBER_ROOM];
    tc_fixed old;
    if (tc_parse_fixed(seconds, SECOND_DECIMALS, &old) >= TC_FIT_OVERFLOW)
        return TC_OK;
    const int64_t time = tc_time_after(old.value, by);
    const uint8_t *end = tc_put_seconds(moved, time > 0 ? (uint64_t)time : 0);
    return json_splice(text, seconds, between(moved, end));
}

/* Sets the value at `path`, or with none replaces `old`. */
static tc_status put_value(tc_buffer *event, const char *const *path, tc_bytes old,
                           const tc_arg *arg)
{
    tc_buffer room = {0};
    bool replaced = false;
    const size_t size = tc_arg_has_string(arg) ? arg->value.string->size : 0;
    TC_TRY(tc_buffer_reserve(&room, JSON_ARG_ROOM + TC_TEXT_GROWTH * size));
    const tc_bytes value = between(room.data, json_put_value(room.data, arg, &replaced));
    const tc_status status = path ? json_set(event, path, value) : json_splice(event, old, value);
    tc_buffer_free(&room);
    return status;
}

static tc_status set_text(tc_buffer *event, const char *const *path, const tc_string *text)
{
    const tc_arg value = {.value.string = text, .type = TC_ARG_STRING};
    return put_value(event, path, (tc_bytes){0}, &value);
}

/* Arguments are in the order of their text, so no name has to be compared. */
static tc_bytes arg_text(const tc_buffer *event, uint32_t index)
{
    tc_bytes text = json_get(event, JSON_PATH("args"));
    if (!is_object(text))
        return text;
    tc_json json = tc_json_over(text);
    tc_json_value passed;
    tc_json_enter(&json, '{');
    for (uint32_t i = 0; i <= index; i++) {
        if (!tc_json_next_member(&json, &passed) || !tc_json_peek(&json))
            return (tc_bytes){0};
        text.data = json.at;
        (void)tc_json_read(&json, &passed);
    }
    return between(text.data, json.at);
}

static tc_status change_arg(tc_buffer *event, const tc_record *old, uint32_t index,
                            const tc_arg *arg)
{
    const tc_arg_type type = old->args[index].type;
    if (type == TC_ARG_THREAD_END_TIME && old->kind == TC_COMPLETE)
        return json_set_time(
            event, JSON_PATH("tdur"),
            (int64_t)(arg->value.u - arg[-1].value.u)); /* its start is before it */
    if (type == TC_ARG_THREAD_TIME || type == TC_ARG_THREAD_END_TIME)
        return json_set_time(event, JSON_PATH("tts"), arg->value.i);
    const tc_bytes text = arg_text(event, index);
    return text.data ? put_value(event, NULL, text, arg) : TC_OK;
}

tc_status tc_json_apply_changes(tc_buffer *event, const tc_record *old, const tc_record *changed)
{
    if (changed->time != old->time)
        TC_TRY(json_set_time(event, JSON_PATH("ts"), changed->time));
    if (old->kind == TC_COMPLETE &&
        changed->as.slice.end - changed->time != old->as.slice.end - old->time)
        TC_TRY(json_set_time(event, JSON_PATH("dur"), changed->as.slice.end - changed->time));
    const bool changes_pid = changed->thread.pid != old->thread.pid;
    if (changes_pid)
        TC_TRY(json_set_id(event, JSON_PATH("pid"), changed->thread.pid));
    /* An event without a tid is on the thread that has its pid. */
    if (changed->thread.tid != old->thread.tid || (changes_pid && !tc_is_made_up(old->thread.tid)))
        TC_TRY(json_set_id(event, JSON_PATH("tid"), changed->thread.tid));
    if (changed->category != old->category)
        TC_TRY(set_text(event, JSON_PATH("cat"), changed->category));
    if (changed->name != old->name && tc_is_event(old))
        TC_TRY(set_text(event, JSON_PATH("name"), changed->name));
    else if (changed->name != old->name)
        TC_TRY(set_text(event, JSON_PATH("args", old->kind == TC_LOG ? "message" : "name"),
                        changed->name));
    for (uint32_t i = 0; i < old->arg_count; i++) {
        const tc_arg *arg = &changed->args[i];
        if (arg->type != old->args[i].type || arg->value.u != old->args[i].value.u)
            TC_TRY(change_arg(event, old, i, arg));
    }
    return TC_OK;
}
