/* V8's profiles, whole or in chunks: a tree of nodes, and for each sample a node and a time. */
#ifndef TC_PARSER_PROFILES_V8_H
#define TC_PARSER_PROFILES_V8_H

#include "core/table.h"
#include "parser/profiles/list.h"
#include "parser/profiles/walker.h"

enum {
    V8_WINDOW = 64 /* how many places a sample may be out of time order */
};

typedef struct v8_profile {
    tc_key id;
    tc_thread thread;
    int64_t start;
    int64_t end; /* 0 if it is not known */
    bool has_start;
    bool has_absolute_times;
    bool has_samples;
} v8_profile;

typedef struct v8_node {
    tc_key profile_and_id;
    profile_frame frame; /* no function if the node has only been named as a child */
    uint64_t parent;
    uint64_t offset;
    uint64_t visit;     /* the latest sample whose stack has it */
    int64_t own_weight; /* what stands in for samples where there are none */
    bool has_parent;
    bool is_root;
    bool weighs_bytes;
} v8_node;

/* The samples of one chunk, or of a whole profile. */
typedef struct v8_part {
    uint32_t profile;
    int64_t order;
    uint64_t offset;
    profile_range nodes;
    profile_range times;
} v8_part;

typedef struct v8_sample {
    int64_t time;
    uint64_t node;
    uint64_t offset;
} v8_sample;

typedef struct v8_release {
    bool has_started;
    size_t next_part;
    size_t next_node; /* once the parts are done */
    uint32_t profile;
    int64_t clock;
    int64_t step; /* for samples that lack a time */
    uint64_t timed_count;
    v8_sample window[V8_WINDOW]; /* in time order */
    size_t window_count;
    int64_t first_time;
    bool has_end;         /* the last sample ends at `clock` */
    uint64_t count;       /* of this profile's samples that have left */
    uint64_t latest_node; /* and the node of the last of them */
    uint64_t visit;
} v8_release;

typedef struct v8_profiles {
    profile_builder *builder;
    profile_walker walker;
    tc_table profiles;
    tc_table nodes;
    tc_buffer parts;
    profile_list sampled_nodes;
    profile_list times;

    v8_part part;         /* under way */
    tc_buffer open_nodes; /* outermost first */
    tc_buffer children;   /* their ids */
    v8_release release;
} v8_profiles;

/* `v8` stays where it is from now on. */
void v8_init(v8_profiles *v8, profile_builder *builder);
void v8_free(v8_profiles *v8);

/* Between these two, v8->walker takes a profile or a chunk's data. Parts are read in `order`. */
tc_status v8_start_part(v8_profiles *v8, tc_key profile, tc_thread thread, int64_t order);
tc_status v8_end_part(v8_profiles *v8);

/* Takes an instant of Chrome's JSON with its "data", which may be NULL, if it is of a profile. */
tc_status v8_take_event(v8_profiles *v8, const tc_record *event, uint64_t id,
                        const tc_json_value *data);

/* Once all is read, fills the builder's batch with samples; TC_END if there are no more. */
tc_status v8_release_samples(v8_profiles *v8);

tc_status v8_probe(tc_bytes start, bool *matches);

TC_INLINE v8_profile *v8_profile_at(const v8_profiles *v8, uint32_t index)
{
    return tc_table_at(&v8->profiles, index);
}

#endif
