/* Notices slices that end just where another of their thread starts or ends. It sees them
 * in the input's order and remembers the latest edges, so it can miss two that lie far apart. */
#ifndef TC_PASSES_TIMELINE_TOUCHING_H
#define TC_PASSES_TIMELINE_TOUCHING_H

#include "core/hash.h"

enum {
    TC_REMEMBERED_EDGES = 1024
};

typedef struct tc_remembered_edge {
    uint64_t place; /* a hash of its thread and time */
    uint32_t name;  /* likewise */
    bool is_end;
} tc_remembered_edge;

typedef struct tc_touching {
    tc_remembered_edge edges[TC_REMEMBERED_EDGES];
    bool has_touching;
    bool has_namesakes; /* one starts where another of its name ends */
    bool has_fractions; /* of a microsecond */
} tc_touching;

TC_INLINE void tc_note_touch(tc_touching *t, const tc_record *event, int64_t time, bool is_end)
{
    const tc_remembered_edge edge = {
        tc_hash_word(tc_hash_word(0, event->thread.tid), (uint64_t)time),
        (uint32_t)tc_name_key(event->name), is_end};
    tc_remembered_edge *earlier = &t->edges[edge.place % TC_REMEMBERED_EDGES];
    if (earlier->place == edge.place && (earlier->is_end || is_end)) {
        t->has_touching = true;
        t->has_namesakes |= earlier->is_end != is_end && earlier->name == edge.name;
    }
    t->has_fractions |= time % 1000 != 0;
    *earlier = edge;
}

/* Whether a reader that adds times as doubles, and tells ties apart by name, may go wrong. */
TC_INLINE bool tc_touches_closely(const tc_touching *t)
{
    return t->has_namesakes || (t->has_touching && t->has_fractions);
}

#endif
