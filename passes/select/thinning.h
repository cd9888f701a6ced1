/* Leaves out, as FXT is read, most of what cannot matter to a cut, so that it need not be sorted.
 *
 * A cut of what is left is the same as one of the whole. That rests on two guesses: that no earlier
 * event is still to come, which would move the window, and that no begin or end will turn up late
 * inside a pair that was left out. If one fails, the trace must be read again. */
#ifndef TC_PASSES_SELECT_THINNING_H
#define TC_PASSES_SELECT_THINNING_H

#include "passes/select/select.h"
#include "passes/sort/spool.h"

/* Whether it has a window, and keeps a slice by nothing but that slice itself. It may be NULL. */
bool tc_allows_thinning(const tc_selection *selection);

/* How long before the window thinning stops, in case the trace turns out to start earlier. */
int64_t tc_thinning_margin(const tc_selection *selection);

/* Moves the records that are left to `kept`. Ends the pipeline with TC_PAUSED if a guess fails. */
tc_status tc_add_thinning(tc_pipeline *pipeline, const tc_selection *selection, tc_spool *kept);

#endif
