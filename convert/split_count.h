/* Refuses a split by time that would have too many pieces, before any is written. */
#ifndef TC_CONVERT_SPLIT_COUNT_H
#define TC_CONVERT_SPLIT_COUNT_H

#include "convert/packets/trace.h"

/* Counts one more piece, and fails if that is over the limit. */
tc_status tc_count_piece(tc_context *context, size_t *count);

/* Goes between the two halves of `timeline`, or if that is NULL before the cutter of `packets`.
 * Where the trace is long enough to pass the limit, its records wait while the pieces are counted.
 */
tc_status tc_add_piece_count(tc_pipeline *pipeline, const tc_timeline *timeline,
                             pcut_trace *packets, const tc_selection *selection, int64_t every);

#endif
