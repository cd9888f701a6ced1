/* What can be done of the timeline's work without sorting: ends take the names of the begins that
 * they would close if the input were in time order.  */
#ifndef TC_PASSES_TIMELINE_END_NAMES_H
#define TC_PASSES_TIMELINE_END_NAMES_H

#include "core/pipeline.h"
#include "core/properties.h"

/* With `only_on_tracks`, for just the async spans that lie on a track of their input. */
tc_status tc_add_end_names(tc_pipeline *pipeline, tc_properties properties, bool only_on_tracks);

#endif
