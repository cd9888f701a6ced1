/* Sums of durations, and their text. They have 128 bits, since a few slices that start at 0 in a
 * trace with wall-clock times would pass 64. Each function writes at `to`, which has TC_SUM_ROOM
 * bytes of room, and returns the end. */
#ifndef TC_PASSES_ANALYSIS_SUMS_H
#define TC_PASSES_ANALYSIS_SUMS_H

#include "core/number.h"

typedef tc_uint128 tc_sum;

enum {
    TC_SUM_ROOM = 48 + TC_NUMBER_ROOM
};

uint8_t *tc_put_sum(uint8_t *to, tc_sum value);

/* `value` divided by ten to the power of `decimals`, which are 1 to 9. */
uint8_t *tc_put_decimal(uint8_t *to, tc_sum value, unsigned decimals);

/* For people, as in "750 ns", "1.25 us" and "3.00 s". */
uint8_t *tc_put_duration(uint8_t *to, tc_sum nanoseconds);

/* As in "12.50%". */
uint8_t *tc_put_share(uint8_t *to, tc_sum part, tc_sum whole);

/* As in "+12.5%" and "-3.0%". `before` is not zero. */
uint8_t *tc_put_growth(uint8_t *to, uint64_t before, uint64_t after);

TC_INLINE uint64_t tc_saturate(tc_sum sum)
{
    return sum < UINT64_MAX ? (uint64_t)sum : UINT64_MAX;
}

/* Rounds halves up. The divisor is not zero. */
TC_INLINE tc_sum tc_divide_rounding(tc_sum dividend, tc_sum divisor)
{
    return (dividend + divisor / 2) / divisor;
}

#endif
