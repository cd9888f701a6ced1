/* Copies the value of a top-level key, of any size, an item at a time. What it has given out is
 * always the start of strictly valid JSON, which it can close at any point. */
#ifndef TC_PARSER_JSON_COPIER_H
#define TC_PARSER_JSON_COPIER_H

#include "core/limits.h"
#include "parser/json/builder.h"

typedef enum json_item_kind {
    JSON_WHOLE_VALUE,
    JSON_OPENING, /* the value is the bracket */
    JSON_CLOSING,
} json_item_kind;

typedef struct json_item {
    json_item_kind kind;
    bool has_key;
    tc_json_value key;
    tc_json_value value;
} json_item;

/* Zeroed, a copier is ready. */
typedef struct json_copier {
    const tc_string *name; /* NULL to pass over the value */
    tc_string *own_name;   /* the same, if it is no symbol */
    char closers[TC_MAX_NESTING];
    unsigned depth;
    bool is_first;    /* nothing has been read in the innermost object or array */
    bool needs_comma; /* something has been copied into it */
    bool has_pieces;
    tc_buffer text; /* for the next piece */
} json_copier;

/* Reads an element, or the value of a key. A number or word that more text could make longer counts
 * as cut. */
bool json_read_closed_value(tc_json *json, bool is_member, bool is_last, tc_json_value *value);

/* `name` may be NULL. */
tc_status json_start_copy(json_copier *copier, const tc_string *name);

/* Changes nothing but `json`, whose fault says why if it is false. With `whole`, an object or array
 * is one item. */
bool json_read_item(const json_copier *copier, tc_json *json, bool whole, bool is_last,
                    json_item *item);

/* One of these follows each item. The value is done when the depth is 0 again. */
tc_status json_copy_item(json_builder *b, json_copier *copier, const json_item *item);
void json_omit_item(json_copier *copier);

/* Adds what has been copied as a TC_DOCUMENT_KEY record. A first bracket waits for more. */
tc_status json_flush_copy(json_builder *b, json_copier *copier);

/* Closes whatever is open, and flushes. */
tc_status json_end_copy(json_builder *b, json_copier *copier);

void json_copier_free(json_copier *copier);

#endif
