/* Gives each slice its end and its flows, on the threads that the survey says need it.
 *
 * Takes records in time order. A begin and its end become one complete event; a begin that never
 * ends gets the end TC_NEVER. Where flows are bound, each step of a flow becomes a numbered arrow:
 * a TC_ARG_FLOW_OUT argument on one slice and a TC_ARG_FLOW_IN on the next. A slice comes out when
 * it has ended, so the result must be sorted again. */
#ifndef TC_PASSES_TIMELINE_PAIR_H
#define TC_PASSES_TIMELINE_PAIR_H

#include "passes/timeline/survey.h"

tc_status tc_add_pairing(tc_pipeline *pipeline, tc_survey *survey);

#endif
