/* The strings, functions, mappings and locations of a profile, each written at its first use. */
#ifndef TC_WRITERS_PPROF_DEFINITIONS_H
#define TC_WRITERS_PPROF_DEFINITIONS_H

#include "core/pprof.h"
#include "passes/analysis/stacks.h"

enum {
    PPROF_MESSAGE_ROOM = 128 /* for one that has only a few numbers */
};

typedef struct pprof_definitions {
    const tc_stacks *stacks;
    tc_buffer *output;
    tc_table strings;
    tc_table functions;
    tc_table mappings;
    tc_table locations;
    tc_buffer lines; /* of the location under way */
} pprof_definitions;

pprof_definitions pprof_definitions_new(const tc_stacks *stacks);
void pprof_definitions_free(pprof_definitions *d);

/* The first must be the empty one. TC_SLACK readable bytes follow `text`. */
tc_status pprof_define_string(pprof_definitions *d, tc_bytes text, uint64_t *number);

/* The location of frame *number and of those that it is inlined into, which *number moves past. */
tc_status pprof_define_location(pprof_definitions *d, uint32_t *number, uint64_t *id);

#endif
