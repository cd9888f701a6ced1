/* The structure of a trace, read a step at a time: an event, a key, an item of a key's value, or a
 * line of ftrace text. A step that runs out of text has no effect, and is taken again with more. */
#ifndef TC_PARSER_JSON_STEPS_H
#define TC_PARSER_JSON_STEPS_H

#include "parser/ftrace/text.h"
#include "parser/json/copier.h"
#include "parser/json/fuchsia.h"
#include "parser/json/samples.h"
#include "parser/json/search.h"

typedef enum json_place {
    JSON_AT_TOP,
    JSON_IN_DOCUMENT, /* between its keys */
    JSON_IN_SYSTEM,   /* between the keys of "systemTraceEvents" as an object */
    JSON_IN_EVENTS,
    JSON_IN_VALUE, /* of any other key */
    JSON_IN_FTRACE,
    JSON_IN_DAMAGE,
} json_place;

/* What is read from a value as it is copied. */
typedef enum json_value_use {
    JSON_COPY_ONLY,
    JSON_METADATA,
    JSON_VIZTRACER,
    JSON_FRAMES,
    JSON_SAMPLES,
    JSON_UNREAD_SYSTEM, /* "systemTraceEvents" in an unknown form, until it shows any content */
} json_value_use;

/* See parser/json/transcript.h. */
typedef struct json_transcript {
    bool is_wanted;
    tc_buffer text;       /* for the next record */
    const tc_string *key; /* NULL if it is no symbol */
    uint64_t key_offset;
    bool starts_key;
    bool skips_value;
    unsigned system_depth; /* 1 in "systemTraceEvents" as an object, and 2 in its events */
    bool has_system_members;
    bool has_entered_events;
    bool has_events;
    bool is_bare;
    int64_t ftrace_offset; /* from the clock of the lines to that of their records */
} json_transcript;

typedef struct json_walker {
    json_builder builder;
    tc_json_mending mending;
    json_place place;
    json_place outer; /* where the events or the value are */
    json_event event;
    json_copier copier;
    json_value_use use;
    json_samples samples;
    ftrace_text ftrace;
    json_transcript transcript;
    json_search search;
    uint64_t inner_documents; /* open, each as the value of a "traceEvents" */
    bool is_in_list;          /* of documents */
    bool is_in_zeroed_line;   /* of ftrace text */
    bool has_decimal_commas;
    bool is_cut; /* the damage runs to the end of the input, unless an event turns up in it */
    uint64_t damage_offset;
    uint64_t tried; /* bytes of steps that failed */
    bool is_trace;
    bool has_array;
    bool has_damage;
    bool has_anchor;
    bool has_time_offset;
    int64_t base_time;
} json_walker;

void json_walker_init(json_walker *w, tc_context *context, tc_input *input, uint64_t tick_rate);
void json_walker_free(json_walker *w);

TC_INLINE tc_json json_unread(json_walker *w)
{
    tc_json json = tc_json_over(tc_text_unread(&w->builder.source));
    w->mending.text = w->builder.source.window.data;
    json.mending = &w->mending;
    return json;
}

/* Takes a step in the unread text, which is not empty, or sets *needs_more. */
tc_status json_step(json_walker *w, bool *needs_more);

/* Once no text is left. Fails if none of it was a trace. */
tc_status json_finish_steps(json_walker *w);

#endif
