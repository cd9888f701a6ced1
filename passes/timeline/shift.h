/* Puts a sorted trace on its true clock: adds back what TC_TIME_OFFSET records say was subtracted,
 * and moves it later still if it would start before 0. That last amount goes on as a negative
 * TC_TIME_OFFSET. Takes records without a time first, and then the rest in time order. */
#ifndef TC_PASSES_TIMELINE_SHIFT_H
#define TC_PASSES_TIMELINE_SHIFT_H

#include "core/pipeline.h"

tc_status tc_add_time_shift(tc_pipeline *pipeline);

#endif
