/* A stable sort of any number of records, in bounded memory. */
#ifndef TC_PASSES_SORT_SORT_H
#define TC_PASSES_SORT_SORT_H

#include "core/pipeline.h"
#include "passes/sort/pack.h"

/* Takes records of the `kinds` (up to SORT_LAST_KIND) out of the stream, and gives them back in
 * order when it drains. Others go straight on.
 *
 * If `is_needed` is not NULL and is false when records come, the sort lets them all pass. */
tc_status tc_add_sort_by(tc_pipeline *pipeline, tc_sort_order order, uint64_t kinds,
                         const _Atomic bool *is_needed);

TC_INLINE tc_status tc_add_sort(tc_pipeline *pipeline, uint64_t kinds,
                                const _Atomic bool *is_needed)
{
    return tc_add_sort_by(pipeline, TC_BY_TIME, kinds, is_needed);
}

#endif
