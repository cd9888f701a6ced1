/* Encodes each batch as FXT again, and fails with TC_ERR_MISMATCH at the first byte that differs
 * from what it was decoded from. */
#ifndef TC_CONVERT_ROUND_TRIP_H
#define TC_CONVERT_ROUND_TRIP_H

#include "core/pipeline.h"

tc_status tc_add_round_trip_check(tc_pipeline *pipeline);

#endif
