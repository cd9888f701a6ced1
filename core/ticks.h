/* Ticks to nanoseconds, exactly and without dividing. */
#ifndef TC_CORE_TICKS_H
#define TC_CORE_TICKS_H

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>

#define TC_NS_PER_SECOND UINT64_C(1000000000)

/* The latest time that a record can have, and the end of a slice that never ends. */
#define TC_LATEST_TIME (INT64_MAX - 1)
#define TC_NEVER INT64_MAX

/* a + b, but no further from 0 than TC_LATEST_TIME. Sets *overflowed if that changed it. */
TC_INLINE int64_t tc_add_times(int64_t a, int64_t b, bool *overflowed)
{
    int64_t sum = 0;
    if (!__builtin_add_overflow(a, b, &sum) && sum <= TC_LATEST_TIME && sum >= -TC_LATEST_TIME)
        return sum;
    *overflowed = true;
    return b > 0 ? TC_LATEST_TIME : -TC_LATEST_TIME;
}

/* The same, where a time out of range is as good as the furthest in range. */
TC_INLINE int64_t tc_time_after(int64_t time, int64_t duration)
{
    bool overflowed = false;
    return tc_add_times(time, duration, &overflowed);
}

/* A tick lasts whole + remainder / per_second nanoseconds. */
typedef struct tc_tick_rate {
    uint64_t per_second;
    uint64_t whole;
    uint64_t remainder;
    uint64_t fraction;  /* remainder / per_second, in units of 2^-64, rounded down */
    uint64_t max_ticks; /* more than these are past TC_LATEST_TIME */
} tc_tick_rate;

/* `per_second` is not zero. */
tc_tick_rate tc_tick_rate_of(uint64_t per_second);

/* ticks * 10^9 / per_second, rounded down, for ticks up to max_ticks. */
TC_INLINE int64_t tc_ticks_to_ns(const tc_tick_rate *rate, uint64_t ticks)
{
    if (rate->remainder == 0)
        return (int64_t)(ticks * rate->whole);
    /* The estimate is right or one too low; what it leaves over tells which. */
    const uint64_t estimate = (uint64_t)((tc_uint128)ticks * rate->fraction >> 64);
    const tc_uint128 left_over =
        (tc_uint128)ticks * rate->remainder - (tc_uint128)estimate * rate->per_second;
    return (int64_t)(ticks * rate->whole + estimate + (left_over >= rate->per_second));
}

#endif
