/* For the formats whose only tracks are threads. Each extra lane of a thread becomes a thread of
 * its own. So does the row of an async span that has flows, since they can bind only to slices. */
#ifndef TC_WRITERS_EXTRA_THREADS_H
#define TC_WRITERS_EXTRA_THREADS_H

#include "passes/timeline/timeline.h"
#include "writers/id_map.h"

/* Follows `timeline`, which follows the viewer ids that `tids` is of. */
tc_status tc_add_extra_threads(tc_pipeline *pipeline, const tc_timeline *timeline, tc_id_map *tids);

#endif
