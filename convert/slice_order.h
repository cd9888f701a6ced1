/* The passes that every summary needs before it. */
#ifndef TC_CONVERT_SLICE_ORDER_H
#define TC_CONVERT_SLICE_ORDER_H

#include "writers/summary/outline.h"

/* Leaves the records of `kinds` as writers/summary/walk.h takes them. The pipeline owns *outline.
 */
tc_status tc_add_slice_order(tc_pipeline *pipeline, uint64_t kinds, bool keeps_args,
                             tc_outline **outline);

#endif
