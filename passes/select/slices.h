/* The slices that are open on each thread of a selection. A thread has either begins and ends or
 * complete events, in time order. */
#ifndef TC_PASSES_SELECT_SLICES_H
#define TC_PASSES_SELECT_SLICES_H

#include "passes/select/threads.h"

typedef struct select_slices {
    select_threads *threads;
    size_t open_count;
} select_slices;

/* Ends the complete events that lie before `event`, a begin or complete event, and clears *passes
 * if it is too short or too deep. */
tc_status select_test_slice(select_slices *slices, select_thread *thread, const tc_record *event,
                            bool *passes);
tc_status select_begin_slice(select_slices *slices, select_thread *thread, const tc_record *event,
                             bool is_kept);
tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end);

/* The innermost slice at `time`, or NULL. */
tc_status select_enclosing_slice(select_slices *slices, select_thread *thread, int64_t time,
                                 const select_frame **frame);

/* Writes the open slices up to `edge`, forgets those that end before it, and adds to *open_count
 * the kept ones that go on. With an edge of TC_NEVER, those without an end are left so. */
tc_status select_clip_slices(select_slices *slices, int64_t edge, size_t *open_count);

/* For a window that is opening. */
tc_status select_carry_slices(select_slices *slices);

#endif
