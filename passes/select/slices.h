/* The slices and async spans that are open in a selection. Each is written once its end, or the
 * window's, is known. */
#ifndef TC_PASSES_SELECT_SLICES_H
#define TC_PASSES_SELECT_SLICES_H

#include "passes/select/threads.h"

typedef struct select_slice {
    tc_held begin; /* if it is kept; with the time and offset that it has in this window */
    int64_t start;
    uint64_t kept_depth; /* how many of it and its parents are kept */
    uint32_t older;      /* the slots of the kept ones, in the order in which they started */
    uint32_t newer;
    bool is_kept;
} select_slice;

typedef struct select_slices {
    select_threads *threads;
    tc_buffer by_slot;
    uint32_t oldest;
    uint32_t newest;
} select_slices;

void select_slices_free(select_slices *slices);

/* Clears *passes if a begin's slice is too short or too deep. */
void select_test_slice(const select_slices *slices, const tc_record *begin, bool *passes);

tc_status select_begin_slice(select_slices *slices, const tc_record *begin, bool is_kept);
tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end);

/* Whether the window has any of an open slice. */
bool select_shows_slice(const select_slices *slices, uint32_t slot);

/* Writes the open slices up to `edge`, and adds to *open_count those that go on. With an edge of
 * TC_NEVER, they are left without an end. */
tc_status select_clip_slices(select_slices *slices, int64_t edge, size_t *open_count);

/* For a window that is opening. */
tc_status select_carry_slices(select_slices *slices);

#endif
