/* Prepares records for JSON in the order of their input. Ends get names and flows get ids of their
 * own, and whatever a viewer may misread is reported. */
#ifndef TC_WRITERS_JSON_STREAMING_H
#define TC_WRITERS_JSON_STREAMING_H

#include "core/pipeline.h"
#include "core/properties.h"

tc_status tc_add_json_streaming(tc_pipeline *pipeline, tc_properties properties);

/* Only reports, for the copy of a JSON input. Ends that close nothing are counted if they are kept.
 */
tc_status tc_add_json_checks(tc_pipeline *pipeline, bool keeps_strays);

#endif
