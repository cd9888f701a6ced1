/* The flows of a selection. Each run of two or more kept events becomes a whole flow. */
#ifndef TC_PASSES_SELECT_FLOWS_H
#define TC_PASSES_SELECT_FLOWS_H

#include "core/table.h"
#include "passes/select/window.h"

typedef struct sel_flows {
    sel_window *window;
    tc_table runs;
} sel_flows;

sel_flows sel_flows_new(sel_window *window);
void sel_flows_free(sel_flows *flows);

/* Takes each flow event of the window, in time order. */
tc_status sel_take_flow(sel_flows *flows, const tc_record *event, bool is_kept);

/* For a window that is closing. */
tc_status sel_end_flows(sel_flows *flows);

#endif
