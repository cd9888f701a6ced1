/* One event's object, taken apart but not yet understood. */
#ifndef TC_PARSER_JSON_EVENT_H
#define TC_PARSER_JSON_EVENT_H

#include "parser/text/json.h"

typedef enum json_field {
    JSON_PH,
    JSON_TS,
    JSON_PID,
    JSON_TID,
    JSON_NAME,
    JSON_CAT,
    JSON_ARGS,
    /* Where its phase has no use for one of these, it is a key like any other. */
    JSON_DUR,
    JSON_TTS,
    JSON_TDUR,
    JSON_ID,
    JSON_ID2,
    JSON_SCOPE,
    JSON_S,
    JSON_BP,
    JSON_BIND_ID,
    JSON_FLOW_IN,
    JSON_FLOW_OUT,
    JSON_FIELD_COUNT
} json_field;

enum {
    JSON_KEY_SLOTS = 128
};

typedef struct json_member {
    tc_json_value key;
    tc_json_value value;
} json_member;

typedef struct json_event {
    uint32_t present; /* a bit for each field that is there, not null and not yet taken */
    tc_json_value fields[JSON_FIELD_COUNT];
    tc_buffer args;   /* of json_member */
    tc_buffer others; /* of json_member: the keys that are no field */
    struct {
        uint64_t word; /* the key's text */
        uint8_t size;  /* 0 in a free slot */
        uint8_t field;
    } keys[JSON_KEY_SLOTS];
} json_event;

void json_event_init(json_event *event);
void json_event_free(json_event *event);

/* Reads the object that comes next, unless json->fault says why not. TC_ERR_LIMIT, with no message
 * yet, is for more than TC_MAX_ARGS arguments or keys. */
tc_status json_scan_event(json_event *event, tc_json *json);

tc_json_value json_field_key(json_field field);

TC_INLINE const tc_json_value *json_field_of(const json_event *event, json_field field)
{
    return event->present >> field & 1 ? &event->fields[field] : NULL;
}

/* The field or NULL, and from now on NULL. */
TC_INLINE const tc_json_value *json_take(json_event *event, json_field field)
{
    const tc_json_value *value = json_field_of(event, field);
    event->present &= ~(1U << field);
    return value;
}

/* Searches `args` or `others`; NULL if there is no such key. */
const tc_json_value *json_find_member(const tc_buffer *members, const char *key);

#endif
