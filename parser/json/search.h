/* Finds where to read on after broken JSON. Quotes cannot be trusted there, so brackets are counted
 * whether or not they are in a string. */
#ifndef TC_PARSER_JSON_SEARCH_H
#define TC_PARSER_JSON_SEARCH_H

#include "parser/text/json.h"

/* How many times over the text may be tried before what fails is passed over whole. */
enum {
    JSON_MAX_TRIES = 8
};

typedef enum json_landmark {
    JSON_NO_LANDMARK,
    JSON_AT_EVENT,
    JSON_AT_END_OF_EVENTS,
    JSON_AT_KEY,   /* of the document */
    JSON_AT_TRACE, /* after lines of other text */
} json_landmark;

/* A search starts zeroed, but for its first five fields, on the first byte of what is broken. */
typedef struct json_search {
    bool is_in_events;
    bool is_at_top;
    size_t blind_size; /* so many bytes are passed unexamined; at least 1 */
    int64_t braces;    /* open */
    int64_t squares;
    uint8_t previous; /* the latest byte that was no space */
    bool is_at_line_start;
    bool is_past_first_line;
    size_t indent;        /* of the current line */
    size_t square_indent; /* of the line with the outermost open one; SIZE_MAX on the first */
    uint64_t passed;
    uint64_t tried; /* bytes of objects that turned out to be no event */
} json_search;

/* Moves `json`, which has a mending, to a landmark; or else to its end; or, unless the text is the
 * last, to what cannot be judged without more, which sets its fault to TC_JSON_CUT. */
json_landmark json_search_on(json_search *search, tc_json *json, bool is_last);

#endif
