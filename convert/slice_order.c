#include "convert/slice_order.h"

#include "passes/order.h"

tc_status tc_add_slice_order(tc_pipeline *pipeline, uint64_t kinds, bool keeps_args,
                             tc_outline **outline)
{
    TC_TRY(tc_add_outline(pipeline, kinds, keeps_args, outline));
    return tc_add_ordering(pipeline,
                           (tc_order_options){.kinds = kinds, .split = true, .any_depth = true});
}
