/* The passes that every summary needs before it. */
#ifndef TC_CONVERT_SLICE_ORDER_H
#define TC_CONVERT_SLICE_ORDER_H

#include "passes/analysis/outline.h"
#include "passes/select/select.h"

/* Leaves the selected records of `kinds` as passes/analysis/walk.h takes them; `selection` may be
 * NULL. An earlier stage fills in `outline`, so that no filter moves the end of the trace. */
tc_status tc_add_slice_order(tc_pipeline *pipeline, const tc_selection *selection,
                             tc_outline *outline, uint64_t kinds, bool keeps_args);

#endif
