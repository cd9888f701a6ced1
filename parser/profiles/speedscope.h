/* A speedscope file. Its frames and units may come last, so its profiles wait for its end. */
#ifndef TC_PARSER_PROFILES_SPEEDSCOPE_H
#define TC_PARSER_PROFILES_SPEEDSCOPE_H

#include "parser/profiles/builder.h"
#include "parser/profiles/list.h"

/* In the list of stacks. */
enum {
    SPEEDSCOPE_END_OF_STACK = -2
};

/* Values are doubles, as in the viewer; lists hold their bits. */
typedef struct speedscope_profile {
    const tc_string *name;
    const tc_string *unit;
    double start;
    uint64_t offset;
    profile_range stacks; /* each its frames from the outermost, its end and its offset */
    profile_range weights;
    profile_range events; /* each its frame, its value, its offset and whether it opens */
} speedscope_profile;

typedef struct speedscope_file {
    profile_builder builder;
    tc_buffer frames; /* of profile_frame */
    tc_buffer profiles;
    profile_list stacks;
    profile_list weights;
    profile_list events;

    /* Of the profile that is being made into records. */
    size_t index;
    bool has_started;
    uint64_t nanoseconds; /* in its unit, or 0 */
    const tc_string *type;
    int64_t clock;
    int64_t weight; /* of the latest sample, which stands in for any that are missing */
    tc_buffer open; /* the indexes of frames, from the outermost */
} speedscope_file;

/* Once all is read, fills the builder's batch with records; TC_END if there are no more. */
tc_status speedscope_release(speedscope_file *file);

#endif
