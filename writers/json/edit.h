/* Changes single members of an event's text, and leaves the rest as it is.
 *
 * A path is a list of keys that ends with NULL. Texts are strictly valid JSON objects. */
#ifndef TC_WRITERS_JSON_EDIT_H
#define TC_WRITERS_JSON_EDIT_H

#include "core/record.h"

#define JSON_PATH(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Replaces `old`, which lies in `text`, with `by`, which does not. */
tc_status json_splice(tc_buffer *text, tc_bytes old, tc_bytes by);

/* The text of a value, with any quotes. Its data is NULL if there is none. */
tc_bytes json_get(const tc_buffer *object, const char *const *path);
bool json_get_time(const tc_buffer *object, const char *const *path, int64_t *time);

/* These add the last key of the path if need be, and do nothing if an earlier one is missing. */
tc_status json_set(tc_buffer *object, const char *const *path, tc_bytes value);
tc_status json_set_time(tc_buffer *object, const char *const *path, int64_t time);
tc_status json_set_id(tc_buffer *object, const char *const *path, uint64_t id);

/* Does nothing if there is no such time. */
tc_status json_move_time(tc_buffer *object, const char *const *path, int64_t by);

/* Moves a number of seconds that lies in `text`, but not below 0. */
tc_status json_move_seconds(tc_buffer *text, tc_bytes seconds, int64_t by);

/* Gives the text of `old` each field in which `changed` differs from it. */
tc_status tc_json_apply_changes(tc_buffer *event, const tc_record *old, const tc_record *changed);

#endif
