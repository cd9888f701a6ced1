/* The slices and async spans that are open in a selection. Each is written once its end, or the
 * window's, is known. */
#ifndef TC_PASSES_SELECT_SLICES_H
#define TC_PASSES_SELECT_SLICES_H

#include "passes/select/threads.h"

/* How a slice is written. */
typedef enum select_form {
    SELECT_NOT_KEPT,
    SELECT_AS_PAIR,
    SELECT_AS_COMPLETE,
    SELECT_AS_SPAN,
    SELECT_AS_LOCAL_SPAN, /* see tc_slice_fields */
} select_form;

/* One that is not kept has only its form and depth. */
typedef struct select_slice {
    tc_held_details details;
    uint64_t id;
    uint64_t offset; /* in this window */
    int64_t start;
    int64_t end;     /* TC_NEVER if that is not known */
    uint32_t thread; /* its number */
    uint32_t older;  /* the slots of the kept ones, in the order in which they started */
    uint32_t newer;
    uint32_t form : 3;        /* a select_form */
    uint32_t kept_depth : 29; /* how many of it and its parents are kept */
} select_slice;

typedef struct select_slices {
    select_threads *threads;
    tc_buffer by_slot;
    uint32_t oldest;
    uint32_t newest;
    uint32_t next_to_clip;
} select_slices;

void select_slices_free(select_slices *slices);

/* Clears *passes if a begin's slice is too short or too deep. */
void select_test_slice(const select_slices *slices, const tc_record *begin, bool *passes);

tc_status select_begin_slice(select_slices *slices, const select_thread *thread,
                             const tc_record *begin, bool is_kept);
tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end);

/* Whether the window has any of an open slice. */
bool select_shows_slice(const select_slices *slices, uint32_t slot);

/* Whether any that is kept goes on past `edge`. */
bool select_has_slice_past(const select_slices *slices, int64_t edge);

/* The most that have been open at once. */
size_t select_most_slices(const select_slices *slices);

/* For a window that is closing. Each call of the second then writes open slices up to `edge`, while
 * the batch has room. With an edge of TC_NEVER, they are left without an end. */
void select_start_clipping(select_slices *slices);
tc_status select_clip_slices(select_slices *slices, int64_t edge);

/* For a window that is opening. */
tc_status select_carry_slices(select_slices *slices);

#endif
