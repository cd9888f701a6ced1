/* Makes flows fit Chrome JSON, whose viewers match a flow's events on id, category and name and
 * never free an id. Moves flow events to the end, in time order, and gives each flow a number of
 * its own and the category and name of its first event. */
#ifndef TC_PASSES_FLOW_IDS_H
#define TC_PASSES_FLOW_IDS_H

#include "core/pipeline.h"

tc_status tc_add_flow_ids(tc_pipeline *pipeline);

#endif
