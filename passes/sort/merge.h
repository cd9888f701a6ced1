/* Merges sorted runs from spills. A run is opened only when the merge reaches its first record,
 * so a trace that is nearly in order needs only a few buffers, however many runs it has. */
#ifndef TC_PASSES_SORT_MERGE_H
#define TC_PASSES_SORT_MERGE_H

#include "core/spill.h"
#include "passes/sort/pack.h"

/* Blocks that follow each other in a spill, with their records in order. */
typedef struct sort_run {
    const tc_spill *spill;
    uint64_t start;
    uint64_t end;
    sort_key first;
    sort_key last;
} sort_run;

/* Zeroed, it can be freed. */
typedef struct sort_merge {
    tc_sort_order order;
    tc_buffer by_first; /* of const sort_run *, ordered by first record */
    size_t opened;      /* how many of those */
    tc_buffer heap;     /* of pointers to the cursors of open runs */
} sort_merge;

/* Of records with equal keys, those of an earlier run come first. `runs` must outlive the merge. */
tc_status sort_merge_start(sort_merge *merge, const sort_run *runs, size_t count,
                           tc_sort_order order);

/* Sets *width to the most runs that the merge will have open at once. */
tc_status sort_merge_width(const sort_merge *merge, size_t *width);

/* Fills an empty batch, or returns TC_END. */
tc_status sort_merge_next(sort_merge *merge, tc_batch *batch);

void sort_merge_free(sort_merge *merge);

#endif
