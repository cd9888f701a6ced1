/* Walks a JSON document of any size a token at a time, and tells of the parts that a table of
 * rules names. */
#ifndef TC_PARSER_PROFILES_WALKER_H
#define TC_PARSER_PROFILES_WALKER_H

#include "parser/profiles/builder.h"
#include "parser/text/json_values.h"
#include "parser/text/source.h"

/* What a value means. Each format numbers its own from PROFILE_FIRST_ROLE. */
enum {
    PROFILE_IGNORED,
    PROFILE_OUTSIDE, /* what the document lies in */
    PROFILE_FIRST_ROLE,
};

typedef struct profile_rule {
    uint8_t parent;
    const char *key; /* NULL in an array */
    char bracket;    /* that the value opens with, or 0 for a number or a string */
    uint8_t role;
} profile_rule;

typedef struct profile_grammar {
    const profile_rule *rules;
    size_t rule_count;
    /* A bit for each role that stays open through damage. Reading goes on at the next list or
     * object that one of these has a key for, or at the next object of one that is a list. */
    uint32_t lasting_roles;
    tc_status (*open)(void *state, unsigned role);
    tc_status (*take)(void *state, unsigned role, const tc_json_value *value);
    /* Also for what damage or the end of the input leaves open, which is not whole. */
    tc_status (*close)(void *state, unsigned role, bool is_whole);
} profile_grammar;

/* Zeroed but for its first three fields, a walker is ready. */
typedef struct profile_walker {
    const profile_grammar *grammar;
    void *state;
    profile_builder *builder;
    tc_buffer levels; /* the objects and arrays that are open */
    tc_json_decoder decoder;
    bool has_started;
    bool is_lost; /* in damage */
} profile_walker;

/* Walks about a batch's worth of text. TC_END once all is read. */
tc_status profile_walk_source(profile_walker *w, tc_text_source *source);

/* Walks the whole of a value that tc_json_read() gave. */
tc_status profile_walk_value(profile_walker *w, const tc_json_value *value);

/* However it is written: 7, 7.0 or "7". */
bool profile_integer(const tc_json_value *value, int64_t *integer);

/* Sets *kept to the text of a value, for good, unless that is no string. */
tc_status profile_keep_text(profile_walker *w, const tc_json_value *value, const tc_string **kept);

/* Sets *matches if an input that starts so has a number or string that proves its format. */
tc_status profile_probe_json(tc_bytes start, const profile_grammar *grammar,
                             bool (*is_proof)(unsigned role, const tc_json_value *value),
                             bool *matches);

void profile_walker_free(profile_walker *w);

#endif
