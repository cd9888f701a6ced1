/* The state of a selection, shared by select.c, which moves the window, and records.c. */
#ifndef TC_PASSES_SELECT_SELECTOR_H
#define TC_PASSES_SELECT_SELECTOR_H

#include "passes/select/carry.h"
#include "passes/select/flows.h"
#include "passes/select/slices.h"
#include "passes/select/spans.h"

typedef struct sel_selector {
    sel_window window;
    sel_threads threads;
    sel_slices slices;
    sel_spans spans;
    sel_flows flows;
    sel_carry carry;
    bool is_inside;      /* the window has begun and not ended, though it may not be open yet */
    bool keeps_blob;     /* the large blob whose pieces are coming */
    int64_t time_offset; /* see TC_TIME_OFFSET */
} sel_selector;

/* Writes what carries in. */
tc_status sel_open_window(sel_selector *selector);

/* Takes a record from before or inside the window, and writes what is kept of it, now or later. */
tc_status sel_take_record(sel_selector *selector, tc_record *record);

#endif
