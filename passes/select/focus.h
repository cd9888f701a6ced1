/* Keeps what lies inside certain slices: those of some names, or the slowest with its parents.
 *
 * A slice or span is inside another if that is its parent, or its parent's. Any other event is
 * inside the slices that are open on its thread, and so is a span that begins there. */
#ifndef TC_PASSES_SELECT_FOCUS_H
#define TC_PASSES_SELECT_FOCUS_H

#include "passes/select/threads.h"

typedef struct select_focus {
    select_filter *filter;
    const tc_sought_slice *slowest;
    uint8_t wanted;       /* the marks that a record needs; 0 if there is no focus */
    bool has_met_slowest; /* its begin */
    bool is_past_slowest; /* its end */
    tc_buffer slices;     /* by slot */
    tc_buffer threads;    /* by number */
} select_focus;

select_focus select_focus_new(select_filter *filter, const tc_sought_slice *slowest);
void select_focus_free(select_focus *focus);

/* Takes every record that has a thread, in order, and clears *passes if it is out of focus. */
tc_status select_follow_focus(select_focus *focus, uint32_t thread, const tc_record *record,
                              bool *passes);

#endif
