/* The state of a selection, shared by select.c, which moves the window, and records.c. */
#ifndef TC_PASSES_SELECT_SELECTOR_H
#define TC_PASSES_SELECT_SELECTOR_H

#include "passes/select/carry.h"
#include "passes/select/flows.h"
#include "passes/select/focus.h"
#include "passes/select/slices.h"

typedef struct select_selector {
    select_window window;
    select_threads threads;
    select_slices slices;
    select_focus focus;

    select_flows flows;
    select_carry carry;
    bool is_inside;      /* the window has begun and not ended, though it may not be open yet */
    bool keeps_blob;     /* the large blob whose pieces are coming */
    int64_t time_offset; /* see TC_TIME_OFFSET */
} select_selector;

/* Writes what carries in. */
tc_status select_open_window(select_selector *selector);

/* Takes a record from before or inside the window, and writes what is kept of it, now or later. */
tc_status select_take_record(select_selector *selector, tc_record *record);

#endif
