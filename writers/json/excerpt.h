/* Makes a selection from JSON a copy of the text that stays.
 *
 * Before the timeline, each text is put aside, and its record gets the place as its only argument.
 * After the selection, the records that are left fetch their texts, in the order of the input. */
#ifndef TC_WRITERS_JSON_EXCERPT_H
#define TC_WRITERS_JSON_EXCERPT_H

#include "core/spill.h"
#include "passes/select/select.h"

typedef struct tc_json_excerpt {
    tc_spill texts;      /* each a json_stored_text and its bytes */
    tc_spill standing;   /* of uint64_t: the places of those that every output has */
    tc_selection passed; /* what the selector is to apply */
    bool drops_args;
    /* The stretch of time that is being written. Whoever ends it sets these, or `timeline`. */
    int64_t begin;
    int64_t end;
    const tc_timeline *timeline;
} tc_json_excerpt;

typedef struct json_stored_text {
    uint64_t offset;
    int64_t time;
    int64_t end; /* of a complete event */
    tc_thread thread;
    const tc_string *key; /* a symbol, or the empty string */
    uint32_t size;
    uint8_t type; /* as in core/json_text.h */
    uint8_t kind; /* of its record */
    bool is_profile;
    bool sets_up_page;
} json_stored_text;

/* The pipeline owns *excerpt. */
tc_status tc_add_json_shelving(tc_pipeline *pipeline, const tc_selection *selection,
                               tc_json_excerpt **excerpt);

/* The options of the timeline between the two. */
tc_timeline_options tc_timeline_for_excerpt(const tc_json_excerpt *excerpt,
                                            tc_properties properties);

/* Turns what a selector yields into TC_JSON_TEXT records. */
tc_status tc_add_json_fetching(tc_pipeline *pipeline, const tc_json_excerpt *excerpt);

#endif
