#include "parser/json/event.h"

#include "core/hash.h"
#include "core/limits.h"

/* Each fits a word, and can be read like a string of the input. */
static const char field_names[JSON_FIELD_COUNT][TC_WORD + TC_SLACK] = {
    [JSON_PH] = "ph",           [JSON_TS] = "ts",
    [JSON_PID] = "pid",         [JSON_TID] = "tid",
    [JSON_NAME] = "name",       [JSON_CAT] = "cat",
    [JSON_ARGS] = "args",       [JSON_DUR] = "dur",
    [JSON_TTS] = "tts",         [JSON_TDUR] = "tdur",
    [JSON_ID] = "id",           [JSON_ID2] = "id2",
    [JSON_SCOPE] = "scope",     [JSON_S] = "s",
    [JSON_BP] = "bp",           [JSON_BIND_ID] = "bind_id",
    [JSON_FLOW_IN] = "flow_in", [JSON_FLOW_OUT] = "flow_out",
};

tc_json_value json_field_key(json_field field)
{
    const char *name = field_names[field];
    return (tc_json_value){{(const uint8_t *)name, strlen(name)}, TC_JSON_STRING, false};
}

/* For a key of one to eight bytes. */
TC_INLINE uint64_t word_of(tc_bytes key)
{
    return tc_load_word(key.data, false) << (TC_WORD - key.size) * 8;
}

/* The slot that has this word, or the free one where it would go. */
TC_INLINE size_t find_slot(const json_event *event, uint64_t word)
{
    size_t slot = tc_hash_word(0, word) % JSON_KEY_SLOTS;
    while (TC_UNLIKELY(event->keys[slot].word != word) && event->keys[slot].size)
        slot = (slot + 1) % JSON_KEY_SLOTS;
    return slot;
}

void json_event_init(json_event *event)
{
    *event = (json_event){0};
    for (json_field field = 0; field < JSON_FIELD_COUNT; field++) {
        const tc_bytes key = json_field_key(field).text;
        const size_t slot = find_slot(event, word_of(key));
        event->keys[slot].word = word_of(key);
        event->keys[slot].size = (uint8_t)key.size;
        event->keys[slot].field = (uint8_t)field;
    }
}

void json_event_free(json_event *event)
{
    tc_buffer_free(&event->args);
    tc_buffer_free(&event->others);
}

static TC_COLD json_field field_of_escaped(tc_bytes text)
{
    const tc_json_value key = {text, TC_JSON_STRING, true};
    json_field field = 0;
    while (field < JSON_FIELD_COUNT && !tc_json_is(&key, field_names[field]))
        field++;
    return field;
}

/* JSON_FIELD_COUNT if it is none. */
TC_INLINE json_field field_of(const json_event *event, const tc_json_value *key)
{
    if (TC_UNLIKELY(key->has_escapes))
        return field_of_escaped(key->text);
    if (key->text.size == 0 || key->text.size > TC_WORD)
        return JSON_FIELD_COUNT;
    const size_t slot = find_slot(event, word_of(key->text));
    return event->keys[slot].size == key->text.size ? event->keys[slot].field : JSON_FIELD_COUNT;
}

TC_INLINE tc_status read_member(tc_buffer *members, tc_json *json, const tc_json_value *key)
{
    if (TC_UNLIKELY(members->size == TC_MAX_ARGS * sizeof(json_member)))
        return TC_ERR_LIMIT;
    json_member *member = tc_buffer_push(members, sizeof *member);
    if (!member)
        return TC_ERR_MEMORY;
    tc_json_copy_value(&member->key, key);
    (void)tc_json_read_member(json, &member->value);
    return TC_OK;
}

/* Anything but an object, such as Chrome's "__stripped__", is one argument named "args". */
TC_INLINE tc_status read_args(json_event *event, tc_json *json, tc_json_value *key)
{
    const uint8_t first = tc_json_peek(json);
    if (TC_UNLIKELY(first != '{')) {
        TC_TRY(read_member(&event->args, json, key));
        const json_member *last =
            TC_ITEMS(json_member, &event->args) + TC_ITEM_COUNT(json_member, &event->args) - 1;
        if (!json->fault && last->value.type == TC_JSON_NULL)
            event->args.size -= sizeof *last;
        return TC_OK;
    }
    tc_json_enter(json, '{');
    while (!json->fault && tc_json_next_member(json, key))
        TC_TRY(read_member(&event->args, json, key));
    return TC_OK;
}

TC_INLINE bool is_lower_case(uint8_t byte)
{
    return (uint8_t)(byte - 'a') < 26;
}

/* An event's keys are short and come in the same order each time, so the processor foresees where
 * a loop over their bytes ends, while it would have to wait for the result of a vector search. */
TC_INLINE bool next_key(tc_json *json, tc_json_value *key)
{
    if (!tc_json_next_item(json, '}'))
        return false;
    const uint8_t *start = json->at + 1;
    const uint8_t *stop = start;
    while (is_lower_case(*stop))
        stop++;
    if (TC_UNLIKELY(*json->at != '"' || stop[0] != '"' || stop[1] != ':'))
        return tc_json_read_string(json, key) && tc_json_expect(json, ':');
    *key = (tc_json_value){{start, (size_t)(stop - start)}, TC_JSON_STRING, false};
    json->at = stop + 2;
    return true;
}

TC_INLINE tc_status scan_event(json_event *event, tc_json *json)
{
    tc_json_value key = {0};
    uint32_t present = 0;
    event->args.size = event->others.size = 0;
    tc_json_enter(json, '{');
    while (!json->fault && next_key(json, &key)) {
        const json_field field = field_of(event, &key);
        if (field == JSON_ARGS)
            TC_TRY(read_args(event, json, &key));
        else if (TC_UNLIKELY(field == JSON_FIELD_COUNT))
            TC_TRY(read_member(&event->others, json, &key));
        else if (tc_json_read_member(json, &event->fields[field]))
            present = event->fields[field].type == TC_JSON_NULL ? present & ~(1U << field)
                                                                : present | 1U << field;
    }
    event->present = present;
    return TC_OK;
}

/* A cursor of its own can stay in registers. */
tc_status json_scan_event(json_event *event, tc_json *json)
{
    tc_json cursor = *json;
    const tc_status status = scan_event(event, &cursor);
    *json = cursor;
    return status;
}

const tc_json_value *json_find_member(const tc_buffer *members, const char *key)
{
    for (size_t i = TC_ITEM_COUNT(json_member, members); i-- > 0;) {
        const json_member *member = &TC_ITEMS(json_member, members)[i];
        if (tc_json_is(&member->key, key))
            return &member->value;
    }
    return NULL;
}
