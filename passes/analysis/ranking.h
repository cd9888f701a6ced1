/* Lists of rows of which only the first few are wanted. */
#ifndef TC_PASSES_ANALYSIS_RANKING_H
#define TC_PASSES_ANALYSIS_RANKING_H

#include "core/buffer.h"

#include <stdlib.h>

#define TC_LARGER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

/* As qsort() takes it. */
typedef int tc_row_order(const void *first, const void *second);

/* Sorts the rows, and drops those after the first `top`. */
TC_INLINE void tc_keep_top(tc_buffer *rows, size_t row_size, tc_row_order *compare, size_t top)
{
    const size_t count = rows->size / row_size;
    if (count > 0)
        qsort(rows->data, count, row_size, compare);
    if (count > top)
        rows->size = top * row_size;
}

#endif
