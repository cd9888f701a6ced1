#include "core/number.h"

#include <criterion/criterion.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Exactly the promised room, so that the sanitizers see a write past it. */
static uint8_t room[TC_NUMBER_ROOM];

static const char *text_until(uint8_t *end)
{
    *end = '\0';
    return (const char *)room;
}

#define TEXT_OF(put, value) text_until(put(room, value))

/* Criterion reports each assertion to its runner, which is too slow for the loops here. */
#define REQUIRE(condition, ...)                                                                    \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail(__VA_ARGS__);                                                           \
    } while (0)

static uint64_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state ^ *state >> 32;
}

static void require_text(const char *actual, const char *expected)
{
    REQUIRE(strcmp(actual, expected) == 0, "wrote %s for %s", actual, expected);
}

static void compare_with_printf(uint64_t value)
{
    char expected[64];
    (void)snprintf(expected, sizeof expected, "%" PRIu64, value);
    require_text(TEXT_OF(tc_put_uint, value), expected);
    (void)snprintf(expected, sizeof expected, "%" PRId64, (int64_t)value);
    require_text(TEXT_OF(tc_put_int, (int64_t)value), expected);
    (void)snprintf(expected, sizeof expected, "%" PRIx64, value);
    require_text(TEXT_OF(tc_put_hex, value), expected);
    (void)snprintf(expected, sizeof expected, "%" PRIu64 ".%09" PRIu64, value / 1000000000,
                   value % 1000000000);
    require_text(TEXT_OF(tc_put_seconds, value), expected);

    const bool negative = (int64_t)value < 0;
    const uint64_t size = negative ? 0 - value : value;
    const int length = snprintf(expected, sizeof expected, "%s%" PRIu64 ".%03" PRIu64,
                                negative ? "-" : "", size / 1000, size % 1000);
    if (size % 1000 == 0)
        expected[length - 4] = '\0';
    require_text(TEXT_OF(tc_put_microseconds, (int64_t)value), expected);
}

static void compare_around(uint64_t value)
{
    for (uint64_t step = 0; step < 3; step++) {
        compare_with_printf(value - 1 + step);
        compare_with_printf(1 - value - step);
    }
}

Test(number, integers_match_printf_at_every_length)
{
    for (uint64_t value = 0; value <= 10000; value++)
        compare_with_printf(value);
    for (unsigned bit = 0; bit < 64; bit++)
        compare_around(UINT64_C(1) << bit);
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= 10)
        compare_around(power);
}

Test(number, random_integers_match_printf)
{
    uint64_t seed = 1;
    for (unsigned i = 0; i < 50000; i++)
        compare_with_printf(next_random(&seed) >> i % 64);
}

Test(number, microseconds_have_three_decimals_or_none)
{
    cr_expect_str_eq(TEXT_OF(tc_put_microseconds, 0), "0");
    cr_expect_str_eq(TEXT_OF(tc_put_microseconds, 12000), "12");
    cr_expect_str_eq(TEXT_OF(tc_put_microseconds, -50), "-0.050");
    cr_expect_str_eq(TEXT_OF(tc_put_microseconds, INT64_MIN), "-9223372036854775.808");
}

Test(number, doubles_always_have_a_point_or_an_exponent)
{
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {0.0, "0.0"},
        {-0.0, "-0.0"},
        {3.0, "3.0"},
        {-1500.0, "-1500.0"},
        {0.1, "0.1"},
        {0.1 + 0.2, "0.30000000000000004"},
        {-123.456, "-123.456"},
        {0.00012, "0.00012"},
        {0.000012, "1.2e-5"},
        {0x1p53 - 1, "9007199254740991.0"},
        {0x1p53, "9.007199254740992e+15"},
        {1e23, "1e+23"},
        {1e300, "1e+300"},
        {-DBL_MAX, "-1.7976931348623157e+308"},
        {DBL_MIN, "2.2250738585072014e-308"},
        {0x1p-1074, "5e-324"},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++)
        cr_expect_str_eq(TEXT_OF(tc_put_double, cases[i].value), cases[i].text);
}

/* Copies the digits of a number without its leading and trailing zeros, and counts them. */
static int significant_digits(const char *text, char *digits)
{
    int count = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text >= '0' && *text <= '9' && (count > 0 || *text != '0'))
            digits[count++] = *text;
    }
    while (count > 0 && digits[count - 1] == '0')
        count--;
    digits[count] = '\0';
    return count;
}

/* If any number of `count` digits reads back as `value`, the nearest or a neighbour does. */
static bool fits_in_digits(double value, int count)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, fabs(value));
    const long exponent = strtol(strchr(text, 'e') + 1, NULL, 10) - (count - 1);
    if (count > 1)
        memmove(text + 1, text + 2, strlen(text + 1));
    const long long nearest = strtoll(text, NULL, 10);
    for (long long digits = nearest - 1; digits <= nearest + 1; digits++) {
        (void)snprintf(text, sizeof text, "%llde%ld", digits, exponent);
        if (strtod(text, NULL) == fabs(value))
            return true;
    }
    return false;
}

static void require_shortest_and_nearest(double value)
{
    if (!isfinite(value) || value == 0)
        return;
    const char *text = TEXT_OF(tc_put_double, value);
    REQUIRE(strtod(text, NULL) == value && strpbrk(text, ".e"), "wrote %s for %a", text, value);

    char digits[64];
    const int count = significant_digits(text, digits);
    REQUIRE(count == 1 || !fits_in_digits(value, count - 1), "%s is too long", text);

    char nearest[64];
    char nearest_digits[64];
    (void)snprintf(nearest, sizeof nearest, "%.*e", count - 1, value);
    significant_digits(nearest, nearest_digits);
    if (strtod(nearest, NULL) == value)
        require_text(digits, nearest_digits);
}

static void require_around(double value)
{
    require_shortest_and_nearest(nextafter(value, 0));
    require_shortest_and_nearest(value);
    require_shortest_and_nearest(nextafter(value, INFINITY));
}

Test(number, doubles_are_shortest_around_powers_of_two_and_ten)
{
    for (int exponent = -1074; exponent <= 1023; exponent++)
        require_around(ldexp(1, exponent));
    for (int exponent = -323; exponent <= 308; exponent++)
        require_around(pow(10, exponent));
}

Test(number, doubles_of_any_bits_are_shortest)
{
    uint64_t seed = 2;
    for (int i = 0; i < 10000; i++) {
        const uint64_t bits = next_random(&seed);
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        require_shortest_and_nearest(value);
    }
}

Test(number, doubles_of_everyday_size_are_shortest)
{
    uint64_t seed = 3;
    for (int i = 0; i < 30000; i++) {
        /* Few bits make ties between two shortest forms, and few digits make trailing zeros. */
        const double whole = (double)(next_random(&seed) >> (11 + i % 53));
        require_shortest_and_nearest(ldexp((double)(next_random(&seed) >> 11), i % 200 - 100));
        require_shortest_and_nearest(ldexp(whole, i % 120 - 60));
        require_shortest_and_nearest(-whole / pow(10, i % 23));
    }
}
