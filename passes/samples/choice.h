/* What the user chooses of a trace's samples, applied as it is read. */
#ifndef TC_PASSES_SAMPLES_CHOICE_H
#define TC_PASSES_SAMPLES_CHOICE_H

#include "core/pipeline.h"

/* `weight` is a name or a glob, which outlives the pipeline. Each sample keeps only the weight that
 * matches it, and is left out if it has none; NULL keeps all. The stage fails with TC_ERR_FORMAT if
 * it matches nothing in a trace with samples, and says what there is. */
tc_status tc_add_sample_choice(tc_pipeline *pipeline, const char *weight);

#endif
