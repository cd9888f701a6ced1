/* Profiler backtraces as samples with interned call stacks, frames and mappings. */
#ifndef TC_WRITERS_PERFETTO_PROFILE_H
#define TC_WRITERS_PERFETTO_PROFILE_H

#include "core/table.h"
#include "writers/perfetto/sequence.h"

typedef struct perfetto_profile {
    perfetto_sequence *sequence;
    tc_table modules;
    tc_buffer mappings;
    tc_buffer by_address; /* of uint16_t: their indexes, by process and address */
    size_t names_size;    /* of the modules, and again of their mappings */
    uint64_t stretch;     /* the one in which the iids below hold */
    uint64_t unknown_mapping;
    tc_table named_modules; /* the mappings of frames that name theirs */
    tc_table frames;        /* a cache */
    tc_table stacks;        /* a cache */
    uint64_t total_weight;
} perfetto_profile;

perfetto_profile perfetto_profile_new(perfetto_sequence *sequence);
void perfetto_profile_free(perfetto_profile *profile);

/* Takes modules, mappings and backtraces, in time order. */
tc_status perfetto_write_profile(perfetto_profile *profile, const tc_record *record);

#endif
