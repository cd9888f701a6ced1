/* Makes flows fit FXT, whose viewers want each to start with a begin. Takes them in time order. A
 * step of no open flow becomes its begin, and an end of none is left out. Once a flow has
 * begun again without ending, it and later ones of that id get other ids. */
#ifndef TC_PASSES_FLOW_STARTS_H
#define TC_PASSES_FLOW_STARTS_H

#include "core/pipeline.h"

tc_status tc_add_flow_starts(tc_pipeline *pipeline);

#endif
