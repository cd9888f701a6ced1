/* Moves large blobs to the end of the trace, where one that was cut short can state the size that
 * it really has. */
#ifndef TC_PASSES_SORT_WHOLE_BLOBS_H
#define TC_PASSES_SORT_WHOLE_BLOBS_H

#include "core/pipeline.h"

tc_status tc_add_whole_blobs(tc_pipeline *pipeline);

#endif
