/* The flows of a selection. Each run of two or more kept events becomes a whole flow. */
#ifndef TC_PASSES_SELECT_FLOWS_H
#define TC_PASSES_SELECT_FLOWS_H

#include "core/table.h"
#include "passes/select/window.h"

typedef struct select_flows {
    select_window *window;
    tc_table runs;
    uint64_t event_count;
    size_t held_size;
} select_flows;

select_flows select_flows_new(select_window *window);
void select_flows_free(select_flows *flows);

/* Takes each flow event of the window, in time order. */
tc_status select_take_flow(select_flows *flows, const tc_record *event, bool is_kept);

/* For a window that is closing: ends flows while the batch has room. */
tc_status select_end_flows(select_flows *flows);

#endif
