#include "core/ticks.h"

tc_tick_rate tc_tick_rate_of(uint64_t per_second)
{
    const uint64_t remainder = TC_NS_PER_SECOND % per_second;
    const tc_uint128 max_ticks =
        (((tc_uint128)TC_LATEST_TIME + 1) * per_second - 1) / TC_NS_PER_SECOND;
    return (tc_tick_rate){
        .per_second = per_second,
        .whole = TC_NS_PER_SECOND / per_second,
        .remainder = remainder,
        .fraction = (uint64_t)(((tc_uint128)remainder << 64) / per_second),
        .max_ticks = max_ticks > UINT64_MAX ? UINT64_MAX : (uint64_t)max_ticks,
    };
}
