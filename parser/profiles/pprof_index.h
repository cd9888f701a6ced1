/* What the samples of a pprof profile refer to. Its fields come in any order, so all of it is in
 * memory. */
#ifndef TC_PARSER_PROFILES_PPROF_INDEX_H
#define TC_PARSER_PROFILES_PPROF_INDEX_H

#include "core/pprof.h"
#include "core/table.h"
#include "parser/profiles/builder.h"

typedef struct pprof_index {
    profile_builder *builder;
    tc_buffer strings; /* of tc_bytes */
    tc_table entries;  /* mappings, locations and functions */
    tc_buffer frames;  /* of the locations that have been used */
    const tc_string *types[TC_MAX_WEIGHTS];
    size_t type_count;
    size_t default_type;
} pprof_index;

/* Whether a profile can have this field. */
bool pprof_is_possible(const pb_field *field);

/* Shortens *profile to what comes before any damage, which it reports. Zeroed but for its builder,
 * `index` is ready. */
tc_status pprof_build_index(pprof_index *index, tc_bytes *profile);
void pprof_index_free(pprof_index *index);

/* Empty, with a finding, if there is none of this number. */
tc_bytes pprof_string(pprof_index *index, uint64_t number);

/* Adds a location's frames to the builder's sample. */
tc_status pprof_add_location(pprof_index *index, uint64_t id);

#endif
