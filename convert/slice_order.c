#include "convert/slice_order.h"

#include "passes/timeline/timeline.h"

tc_status tc_add_slice_order(tc_pipeline *pipeline, const tc_selection *selection,
                             tc_outline *outline, uint64_t kinds, bool keeps_args)
{
    if (selection)
        TC_TRY(tc_add_selection(pipeline, selection));
    TC_TRY(tc_add_trimming(pipeline, outline, kinds, keeps_args));
    return tc_add_ordering(pipeline,
                           (tc_order_options){.kinds = kinds, .split = true, .any_depth = true});
}
