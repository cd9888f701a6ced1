/* Writing a piece takes about as much memory for each open slice as cutting it out does. Where very
 * many are open, the pieces wait in a spool until the cutting is done, so the two do not add up. */
#ifndef TC_CONVERT_SPLIT_QUEUE_H
#define TC_CONVERT_SPLIT_QUEUE_H

#include "passes/select/select.h"

/* Appends a selector for `pieces`, which must have a `load`. They get the same calls as from
 * tc_add_selector(), but perhaps later, and only with what passes/sort/pack.h keeps of a record. */
tc_status tc_add_queued_selector(tc_pipeline *pipeline, const tc_timeline *timeline,
                                 const tc_selection *selection, const tc_pieces *pieces);

#endif
