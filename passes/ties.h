/* Rewrites events of equal time that a JSON viewer would reorder, while the trace streams.
 *
 * Once Perfetto has seen a complete event, it orders equal times as: ends, complete events (longest
 * first), then the rest. So:
 *
 * - A begin and end of no length become one complete event, or the end would come first.
 * - A complete event that starts with an open begin becomes a begin and an end, or it would get
 *   ahead of its parent.
 * - A flow event at the very end of its slice, or at the very start of a later child, moves 1 ns
 *   earlier, or it would bind to the wrong slice. */
#ifndef TC_PASSES_TIES_H
#define TC_PASSES_TIES_H

#include "core/pipeline.h"

/* If `has_completes` is not NULL and is false when events come, pairs of no length stay pairs. At
 * the very end of its parent, only a pair is still shown inside it. */
tc_status tc_add_tie_breaking(tc_pipeline *pipeline, const bool *has_completes);

#endif
