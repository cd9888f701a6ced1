/* Tells a visitor of each slice and async span of a timeline, with its times. What never ends is
 * ended at the latest time of the trace. */
#ifndef TC_PASSES_ANALYSIS_WALK_H
#define TC_PASSES_ANALYSIS_WALK_H

#include "core/held.h"
#include "passes/timeline/timeline.h"

/* What a summary is made from. The two timelines are one unless a selection lies between them,
 * which must not move the end of the trace or take names away. */
typedef struct tc_subject {
    const tc_timeline *whole;
    const tc_timeline *selected; /* it ends what is unfinished */
} tc_subject;

/* Slices and samples do not add up, so samples count only where there are no slices. */
TC_INLINE bool tc_goes_by_samples(tc_subject subject)
{
    const uint64_t kinds = subject.selected->facts.kinds;
    return (kinds & TC_KIND(TC_BACKTRACE)) && !(kinds & (TC_KIND(TC_BEGIN) | TC_KIND(TC_COMPLETE)));
}

typedef struct tc_slice {
    int64_t start;
    uint64_t duration; /* set when it ends */
    uint64_t in_children;
    const tc_record *begin; /* NULL unless the visitor asked for it */
    tc_held *held;          /* the walk's own: `begin`, once that has outlasted its batch */
    uint32_t depth;
    uint32_t root;     /* the slot of the outermost slice that it lies in, or its own */
    uint32_t tally;    /* which of its own the visitor counts it under */
    bool is_recursive; /* for the visitor to set */
    bool is_async;
} tc_slice;

TC_INLINE uint64_t tc_self_time(const tc_slice *slice)
{
    return slice->duration - slice->in_children;
}

typedef struct tc_slice_visitor {
    void *state;
    bool holds_begins;
    bool is_second;    /* another walk reports what never ends */
    bool makes_stacks; /* unused samples are then reported as what stacks leave out */
    /* May be NULL. `parent` is NULL at the root. */
    tc_status (*begin)(void *state, tc_slice *slice, const tc_slice *parent,
                       const tc_record *begin);
    /* `end` is NULL for a slice that never ended. */
    tc_status (*end)(void *state, tc_job *job, const tc_slice *slice, const tc_record *end);
    /* For each TC_BACKTRACE, if the subject goes by them. NULL if the visitor has no use for them.
     */
    tc_status (*sample)(void *state, const tc_record *sample);
} tc_slice_visitor;

tc_status tc_add_slice_walk(tc_pipeline *pipeline, tc_subject subject, tc_slice_visitor visitor);

#endif
