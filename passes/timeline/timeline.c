#include "passes/timeline/timeline.h"

#include "passes/sort/sort.h"
#include "passes/timeline/nest.h"
#include "passes/timeline/pair.h"
#include "passes/timeline/shift.h"

tc_status tc_add_time_order(tc_pipeline *pipeline, tc_order_options options)
{
    tc_survey *survey;
    TC_TRY(tc_add_survey(pipeline, options.bind_flows, &survey));
    survey->pairs_all = options.pair_all;
    if (options.has_completes)
        *options.has_completes = &survey->has_completes;
    TC_TRY(tc_add_sort(pipeline, options.kinds, NULL));
    if (options.shift)
        TC_TRY(tc_add_time_shift(pipeline));
    TC_TRY(tc_add_pairing(pipeline, survey));
    return tc_add_sort(pipeline, options.kinds, &survey->needs_pairing);
}

tc_status tc_add_ordering(tc_pipeline *pipeline, tc_order_options options)
{
    TC_TRY(tc_add_time_order(pipeline, options));
    return tc_add_nesting(pipeline, options.split, options.any_depth);
}
