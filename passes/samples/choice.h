/* What the user chooses of a trace's samples, applied as it is read. */
#ifndef TC_PASSES_SAMPLES_CHOICE_H
#define TC_PASSES_SAMPLES_CHOICE_H

#include "core/pipeline.h"

typedef struct tc_sample_choice {
    /* A name or a glob, which outlives the pipeline. Each sample keeps only the weight that matches
     * it, and is left out if it has none. NULL keeps all. */
    const char *weight;
    bool drops_slices; /* so that summaries go by the samples */
} tc_sample_choice;

/* The stage fails with TC_ERR_FORMAT if that leaves no sample, and says what there is. */
tc_status tc_add_sample_choice(tc_pipeline *pipeline, tc_sample_choice choice);

#endif
