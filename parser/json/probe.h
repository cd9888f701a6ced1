/* Tells a trace from other JSON, and a document from an event. */
#ifndef TC_PARSER_JSON_PROBE_H
#define TC_PARSER_JSON_PROBE_H

#include "parser/text/json.h"

typedef enum json_object_kind {
    JSON_UNKNOWN_OBJECT,
    JSON_LIKELY_EVENT, /* it has a time or arguments, but no phase has come */
    JSON_EVENT,
    JSON_DOCUMENT,
} json_object_kind;

/* Whether only a trace has this top-level key. */
bool json_is_trace_key(const tc_json_value *key);

/* Judges the object that comes next by its keys, among those in its first TC_PROBE_SIZE bytes. */
json_object_kind json_judge_object(tc_json *json);

/* Passes the comment that starts with the slash or hash sign at the cursor, or leaves a fault. */
void json_pass_comment(tc_json *json, bool is_last);

tc_status json_probe(tc_bytes start, bool *matches);

#endif
