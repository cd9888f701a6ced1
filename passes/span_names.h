/* Makes async spans fit FXT, whose viewers match an end to its begin by name. Takes them in time
 * order. An end without a name takes that of the innermost open span of its category and id. */
#ifndef TC_PASSES_SPAN_NAMES_H
#define TC_PASSES_SPAN_NAMES_H

#include "core/pipeline.h"

tc_status tc_add_span_names(tc_pipeline *pipeline);

#endif
