/* Reports what is wrong with a trace whose records are each sound: stray ends, open begins,
 * overlaps, loose flows, or no events at all. */
#ifndef TC_PASSES_ANALYSIS_AUDIT_H
#define TC_PASSES_ANALYSIS_AUDIT_H

#include "core/pipeline.h"
#include "core/properties.h"

/* Follows a reader. */
tc_status tc_add_audit(tc_pipeline *pipeline, tc_properties properties);

/* Whether a finding is one of those, from the audit or from a reader that pairs events itself. */
bool tc_is_timeline_fault(tc_finding finding);

#endif
