/* The slices that are open on each thread of a selection. A thread has either begins and ends or
 * complete events, in time order. */
#ifndef TC_PASSES_SELECT_SLICES_H
#define TC_PASSES_SELECT_SLICES_H

#include "passes/select/threads.h"

typedef struct sel_slices {
    sel_threads *threads;
    size_t open_count;
} sel_slices;

/* Ends the complete events that lie before `event`, a begin or complete event, and clears *passes
 * if it is too short or too deep. */
tc_status sel_test_slice(sel_slices *slices, sel_thread *thread, const tc_record *event,
                         bool *passes);
tc_status sel_begin_slice(sel_slices *slices, sel_thread *thread, const tc_record *event,
                          bool is_kept);
tc_status sel_end_slice(sel_slices *slices, sel_thread *thread, tc_record *end);

/* The innermost slice at `time`, or NULL. */
tc_status sel_enclosing_slice(sel_slices *slices, sel_thread *thread, int64_t time,
                              const sel_frame **frame);

/* Writes the open slices up to `edge`, forgets those that end before it, and adds to *open_count
 * the kept ones that go on. With an edge of TC_NEVER, those without an end are left so. */
tc_status sel_clip_slices(sel_slices *slices, int64_t edge, size_t *open_count);

/* For a window that is opening. */
tc_status sel_carry_slices(sel_slices *slices);

#endif
