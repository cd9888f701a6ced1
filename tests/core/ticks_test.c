#include "core/ticks.h"

#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static tc_uint128 exact_ns(uint64_t ticks, uint64_t per_second)
{
    return (tc_uint128)ticks * 1000000000 / per_second;
}

static void expect_exact(const tc_tick_rate *rate, uint64_t ticks)
{
    if (ticks <= rate->max_ticks &&
        (tc_uint128)tc_ticks_to_ns(rate, ticks) != exact_ns(ticks, rate->per_second))
        cr_assert_fail("%" PRIu64 " ticks at %" PRIu64 " Hz", ticks, rate->per_second);
}

static void expect_exact_rate(uint64_t per_second, uint64_t *random)
{
    const tc_tick_rate rate = tc_tick_rate_of(per_second);
    cr_assert(exact_ns(rate.max_ticks, per_second) <= TC_LATEST_TIME);
    cr_assert(rate.max_ticks == UINT64_MAX ||
              exact_ns(rate.max_ticks + 1, per_second) > TC_LATEST_TIME);
    for (int i = 0; i < 20; i++) {
        /* An estimate is likeliest to be off where the exact result is whole. */
        const uint64_t whole_seconds = tc_random_magnitude(random) / per_second * per_second;
        const uint64_t points[] = {0, rate.max_ticks, whole_seconds, tc_random_magnitude(random)};
        for (size_t at = 0; at < TC_COUNT_OF(points); at++) {
            expect_exact(&rate, points[at] - 1);
            expect_exact(&rate, points[at]);
            expect_exact(&rate, points[at] + 1);
        }
    }
}

Test(ticks, common_and_extreme_rates_match_wide_division)
{
    static const uint64_t rates[] = {1,          3,          32768,      19200000,   24000000,
                                     999999999,  1000000000, 1000000001, 2400000000, 3000000000,
                                     UINT32_MAX, INT64_MAX,  UINT64_MAX};
    uint64_t random = 1;
    for (size_t i = 0; i < TC_COUNT_OF(rates); i++)
        expect_exact_rate(rates[i], &random);
}

Test(ticks, random_rates_match_wide_division)
{
    uint64_t random = 2;
    for (int i = 0; i < 3000; i++) {
        const uint64_t per_second = tc_random_magnitude(&random);
        expect_exact_rate(per_second ? per_second : 1, &random);
    }
}
