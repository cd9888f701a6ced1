#include "passes/analysis/sums.h"

#include "core/literal.h"

uint8_t *tc_put_sum(uint8_t *to, tc_sum value)
{
    if (value <= UINT64_MAX)
        return tc_put_uint(to, (uint64_t)value);
    uint8_t digits[40];
    size_t first = sizeof digits;
    for (; value > 0; value /= 10)
        digits[--first] = (uint8_t)('0' + value % 10);
    memcpy(to, digits + first, sizeof digits - first);
    return to + sizeof digits - first;
}

uint8_t *tc_put_decimal(uint8_t *to, tc_sum value, unsigned decimals)
{
    uint64_t one = 1;
    for (unsigned i = 0; i < decimals; i++)
        one *= 10;
    uint8_t *point = tc_put_sum(to, value / one);
    /* The leading 1 keeps the zeros after it, and makes way for the point. */
    uint8_t *end = tc_put_uint(point, one + (uint64_t)(value % one));
    *point = '.';
    return end;
}

uint8_t *tc_put_duration(uint8_t *to, tc_sum nanoseconds)
{
    enum {
        THOUSAND_IN_HUNDREDTHS = 100000
    };
    if (nanoseconds < 1000)
        return TC_PUT(tc_put_sum(to, nanoseconds), " ns");
    const tc_sum microseconds = tc_divide_rounding(nanoseconds, 10);
    if (microseconds < THOUSAND_IN_HUNDREDTHS)
        return TC_PUT(tc_put_decimal(to, microseconds, 2), " us");
    const tc_sum milliseconds = tc_divide_rounding(nanoseconds, 10000);
    if (milliseconds < THOUSAND_IN_HUNDREDTHS)
        return TC_PUT(tc_put_decimal(to, milliseconds, 2), " ms");
    return TC_PUT(tc_put_decimal(to, tc_divide_rounding(nanoseconds, 10000000), 2), " s");
}

uint8_t *tc_put_share(uint8_t *to, tc_sum part, tc_sum whole)
{
    return TC_PUT(tc_put_decimal(to, whole ? tc_divide_rounding(10000 * part, whole) : 0, 2), "%");
}

uint8_t *tc_put_growth(uint8_t *to, uint64_t before, uint64_t after)
{
    const tc_sum distance = after < before ? before - after : after - before;
    *to = after < before ? '-' : '+';
    return TC_PUT(tc_put_decimal(to + 1, tc_divide_rounding(1000 * distance, before), 1), "%");
}
