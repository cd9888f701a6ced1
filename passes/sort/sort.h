/* A stable sort by time of any number of records, in bounded memory. */
#ifndef TC_PASSES_SORT_SORT_H
#define TC_PASSES_SORT_SORT_H

#include "core/pipeline.h"

/* Takes records of the `kinds` (timed ones, or parts of large blobs) out of the stream, and gives
 * them back when it drains, in the order of passes/sort/pack.h. Others go straight on.
 *
 * If `is_needed` is not NULL and is false when records come, the sort lets them all pass. */
tc_status tc_add_sort(tc_pipeline *pipeline, uint64_t kinds, const _Atomic bool *is_needed);

#endif
