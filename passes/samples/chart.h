/* Turns samples into a flame chart: slices, in which neighbouring samples share the frames that
 * they have in common.
 *
 * A sample lasts until the next on its thread, unless that comes so late that the thread must have
 * been idle. Samples without times are laid end to end, each as long as its weight. */
#ifndef TC_PASSES_SAMPLES_CHART_H
#define TC_PASSES_SAMPLES_CHART_H

#include "core/pipeline.h"

/* A thread that has slices of its own gets another for its chart. */
tc_status tc_add_chart(tc_pipeline *pipeline);

/* For an output that needs times. The samples that have them go on as they are. */
tc_status tc_add_chart_of_untimed(tc_pipeline *pipeline);

#endif
