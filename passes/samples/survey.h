/* What a chart must know of the whole trace before its first sample. */
#ifndef TC_PASSES_SAMPLES_SURVEY_H
#define TC_PASSES_SAMPLES_SURVEY_H

#include "core/pipeline.h"

typedef struct chart_survey chart_survey;

/* The pipeline owns *survey, which is complete once the earlier stages have drained. */
tc_status chart_add_survey(tc_pipeline *pipeline, chart_survey **survey);

/* From one sample to the next on its thread; at least 1. */
int64_t chart_usual_interval(const chart_survey *survey);

/* If the sample's thread has slices, sets *thread to a new one, which it names in `batch`. */
tc_status chart_choose_thread(chart_survey *survey, tc_batch *batch, const tc_record *sample,
                              tc_thread *thread);

#endif
