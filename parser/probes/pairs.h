/* Which slices a probe starts and ends, by its name. */
#ifndef TC_PARSER_PROBES_PAIRS_H
#define TC_PARSER_PROBES_PAIRS_H

#include "core/limits.h"
#include "parser/text/scan.h"

typedef struct probes_pair {
    tc_bytes start;
    tc_bytes end;
    tc_bytes slice;
    bool has_started; /* these two say which of its probes have fired */
    bool has_ended;
} probes_pair;

/* Those that the user adds. */
typedef struct probes_pairs {
    size_t count;
    probes_pair pairs[TC_MAX_PROBE_PAIRS];
} probes_pairs;

typedef enum probes_side {
    PROBES_NEITHER,
    PROBES_START,
    PROBES_END,
} probes_side;

/* The slices are given by name. */
typedef struct probes_role {
    tc_bytes starts; /* empty for none */
    size_t end_count;
    tc_bytes ends[TC_MAX_PROBE_PAIRS + 1]; /* it ends the one that started last */
} probes_role;

/* Takes "START=END". Returns NULL, or what is wrong with `text`, which the pair points into. */
const char *probes_parse_pair(const char *text, probes_pair *pair);

/* The side of a word such as "entry" or "done". */
probes_side probes_side_of_word(tc_bytes word);

/* The side of a name that ends in such a word, with what comes before it in *stem. */
probes_side probes_side_of_name(tc_bytes name, tc_bytes *stem);

void probes_find_role(probes_pairs *pairs, tc_bytes name, probes_role *role);

/* Whether a probe that some pair names has never fired. */
bool probes_has_unused_pair(const probes_pairs *pairs);

#endif
