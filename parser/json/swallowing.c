#include "parser/json/swallowing.h"

#include "core/limits.h"
#include "parser/json/probe.h"

typedef struct open_brackets {
    const uint8_t *at[TC_MAX_NESTING];
    unsigned count;
    unsigned swallowing; /* so many of the outermost hold what is not theirs */
} open_brackets;

static void note_key(open_brackets *open, const tc_json_value *key, const char *mark)
{
    const bool is_in_element = open->count > 2 && *open->at[open->count - 2] == '[';
    if (json_is_trace_key(key))
        open->swallowing = open->count;
    else if (is_in_element && open->swallowing < open->count &&
             (tc_json_is(key, mark) || tc_json_is(key, "args")))
        open->swallowing = open->count - 1;
}

static void note_byte(open_brackets *open, const uint8_t *at)
{
    if ((*at == '{' || *at == '[') && open->count < TC_MAX_NESTING)
        open->at[open->count++] = at;
    else if ((*at == '}' || *at == ']') && open->count > 0)
        open->count--;
    if (open->swallowing > open->count)
        open->swallowing = open->count;
}

bool json_undo_swallowing(tc_json json, const uint8_t *stop, const char *mark)
{
    open_brackets open = {0};
    while (json.at < stop && !json.fault) {
        tc_json_value string;
        if (*json.at != '"')
            note_byte(&open, json.at++);
        else if (tc_json_read_string(&json, &string) && tc_json_peek(&json) == ':')
            note_key(&open, &string, mark);
    }
    for (unsigned i = 0; i < open.swallowing; i++) {
        if (*open.at[i] == '[')
            tc_json_overwrite(&json, open.at[i], '?');
    }
    return open.swallowing > 0;
}
