/* The tree of distinct stacks, with the self time of each.
 *
 * Slices, samples and async spans do not add up, so the tree holds only the first of those that the
 * trace has. A stack starts with the names of its process and thread, where they have any. */
#ifndef TC_PASSES_ANALYSIS_STACKS_H
#define TC_PASSES_ANALYSIS_STACKS_H

#include "passes/analysis/names.h"
#include "passes/analysis/walk.h"
#include "passes/analysis/weigher.h"

typedef enum tc_stack_source {
    TC_STACKS_OF_SLICES,
    TC_STACKS_OF_SAMPLES, /* which have weights, where the others weigh their nanoseconds */
    TC_STACKS_OF_SPANS,
} tc_stack_source;

/* Frame 0 is the nameless root, so a link of 0 is none. A parent comes before its children. */
typedef struct tc_frame {
    tc_key parent_and_name; /* the name's upper half is its site */
    tc_sum self;
    uint32_t first_child; /* these two are set by tc_stacks_link() */
    uint32_t next_sibling;
    uint32_t depth;
    bool is_owner; /* a process or a thread */
    bool is_process;
} tc_frame;

typedef struct tc_stacks {
    tc_subject subject;
    tc_names names;
    tc_table frames;
    tc_table threads; /* the frame that each one's stacks start from */
    tc_weigher weigher;
    /* For a writer that keeps all of a sample. It takes the place of the weigher, and frames are
     * then told apart by their sites too. */
    tc_status (*take_sample)(void *state, uint32_t frame, const tc_record *sample);
    void *taker;
    tc_names sites;
} tc_stacks;

/* Appends the stages that build the tree from what passes/analysis/walk.h takes. The pipeline owns
 * *stacks, which is complete once they have drained. */
tc_status tc_add_stacks(tc_pipeline *pipeline, tc_subject subject, tc_stacks **stacks);

tc_stack_source tc_stacks_source(const tc_stacks *stacks);

/* Links each frame to its children, in the order of their names. */
tc_status tc_stacks_link(tc_stacks *stacks);

/* The frame after this one in a walk from the root, depth first, or 0. */
uint32_t tc_next_frame(const tc_stacks *stacks, uint32_t number);

/* Never empty. */
const tc_string *tc_frame_text(const tc_stacks *stacks, uint32_t name);

tc_site tc_frame_site(const tc_stacks *stacks, const tc_frame *frame);

TC_INLINE tc_frame *tc_frame_at(const tc_stacks *stacks, uint32_t number)
{
    return &TC_ITEMS(tc_frame, &stacks->frames.entries)[number];
}

TC_INLINE uint32_t tc_frame_parent(const tc_frame *frame)
{
    return (uint32_t)frame->parent_and_name.first;
}

TC_INLINE uint32_t tc_frame_name(const tc_frame *frame)
{
    return (uint32_t)frame->parent_and_name.second;
}

#endif
