/* A slice or async span as a summary sees it. */
#ifndef TC_PASSES_ANALYSIS_SLICE_H
#define TC_PASSES_ANALYSIS_SLICE_H

#include "core/held.h"

#include <stdlib.h>

typedef struct tc_slice {
    int64_t start;
    uint64_t duration; /* set when it ends */
    uint64_t in_children;
    uint64_t offset;
    tc_held *begin; /* NULL unless the visitor asked for it */
    uint32_t depth;
    uint32_t stack; /* numbers its thread and lane from 1; 0 for an async span */
    uint32_t tag;   /* the visitor's own */
    bool flag;      /* likewise */
} tc_slice;

TC_INLINE bool tc_is_async(const tc_slice *slice)
{
    return slice->stack == 0;
}

TC_INLINE uint64_t tc_self_time(const tc_slice *slice)
{
    return slice->duration - slice->in_children;
}

TC_INLINE void tc_slice_free(tc_slice *slice)
{
    if (TC_LIKELY(!slice->begin))
        return;
    tc_held_free(slice->begin);
    free(slice->begin);
    slice->begin = NULL;
}

#endif
