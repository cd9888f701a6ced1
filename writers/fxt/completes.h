/* Makes the timeline's slices complete events again, where its input had them so. */
#ifndef TC_WRITERS_FXT_COMPLETES_H
#define TC_WRITERS_FXT_COMPLETES_H

#include "passes/timeline/timeline.h"

tc_status tc_add_fxt_completes(tc_pipeline *pipeline, const tc_timeline *timeline);

#endif
