/* The shortest decimal form of a double.
 *
 * The method is Raffaello Giulietti's Schubfach. Scale the interval of reals that round to the
 * double by a power of ten, so that it is between 1 and 10 wide. It then holds at most one multiple
 * of ten, which is the answer if it is there, and otherwise the nearest integer in it is. From
 * about 1e-11 to 1e43 the scaling is exact in 128 bits; beyond, libc finds the digits. */
#include "core/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
typedef struct decimal {
    uint64_t digits;
    int exponent;
} decimal;

/* significand * 2^exponent */
typedef struct binary {
    uint64_t significand;
    int exponent;
} binary;

#define HIDDEN_BIT (UINT64_C(1) << 52)

enum {
    MAX_EXACT_POWER = 27
};

static const uint64_t powers_of_five[MAX_EXACT_POWER + 1] = {1,
                                                             5,
                                                             25,
                                                             125,
                                                             625,
                                                             3125,
                                                             15625,
                                                             78125,
                                                             390625,
                                                             1953125,
                                                             9765625,
                                                             48828125,
                                                             244140625,
                                                             1220703125,
                                                             6103515625,
                                                             30517578125,
                                                             152587890625,
                                                             762939453125,
                                                             3814697265625,
                                                             19073486328125,
                                                             95367431640625,
                                                             476837158203125,
                                                             2384185791015625,
                                                             11920928955078125,
                                                             59604644775390625,
                                                             298023223876953125,
                                                             1490116119384765625,
                                                             7450580596923828125};

/* `value` is positive. The result means nothing for a subnormal, but for its very low exponent. */
static binary decompose(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (binary){HIDDEN_BIT | (bits & (HIDDEN_BIT - 1)), (int)(bits >> 52) - 1075};
}

/* At a power of two, the double below is half as far away as the one above. */
static bool is_lopsided(binary value)
{
    return value.significand == HIDDEN_BIT;
}

/* floor(log10()) of the width of the rounding interval, in fixed point with 20 bits. */
static int interval_power(binary value)
{
    const int log_of_two = 315653;
    const int log_of_three_quarters = -131008;
    return (value.exponent * log_of_two + (is_lopsided(value) ? log_of_three_quarters : 0)) >> 20;
}

/* number * 2^twos / 10^tens, rounded down and then made odd if that was not exact, so that it
 * compares with even numbers as the exact value does. */
TC_INLINE uint64_t scale(uint64_t number, int twos, int tens)
{
    const int shift = twos - tens;
    if (TC_UNLIKELY(tens > 0)) {
        const tc_uint128 shifted = (tc_uint128)number << shift;
        return (uint64_t)(shifted / powers_of_five[tens]) | (shifted % powers_of_five[tens] != 0);
    }
    const tc_uint128 product = (tc_uint128)number * powers_of_five[-tens];
    if (shift >= 0)
        return (uint64_t)(product << shift);
    return (uint64_t)(product >> -shift) | ((uint64_t)product << (64 + shift) != 0);
}

static decimal shortest_by_scaling(binary value, int power)
{
    /* All three are in quarters. Ties round to even, so an odd double lacks its interval's ends. */
    const uint64_t quarters = 4 * value.significand;
    const uint64_t odd = value.significand & 1;
    const uint64_t middle = scale(quarters, value.exponent, power);
    const uint64_t low = scale(quarters - 2 + is_lopsided(value), value.exponent, power) + odd;
    const uint64_t high = scale(quarters + 2, value.exponent, power) - odd;

    const uint64_t tens = high / 40;
    if (40 * tens >= low)
        return (decimal){tens, power + 1};

    const uint64_t below = middle / 4;
    const bool above_is_nearer = middle % 4 + below % 2 > 2;
    return (decimal){below + (above_is_nearer || 4 * below < low), power};
}

/* Skips the decimal point, whatever the locale makes it. */
static decimal round_to_digits(double value, int count)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%.*e", count - 1, value);
    const char *exponent = strrchr(text, 'e');
    decimal rounded = {0, (int)strtol(exponent + 1, NULL, 10) - (count - 1)};
    for (const char *at = text; at < exponent; at++) {
        if (*at >= '0' && *at <= '9')
            rounded.digits = 10 * rounded.digits + (uint64_t)(*at - '0');
    }
    return rounded;
}

static bool reads_back_as(decimal candidate, double value)
{
    char text[64];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", candidate.digits, candidate.exponent);
    return strtod(text, NULL) == value;
}

static decimal shortest_by_search(double value)
{
    /* A normal double keeps any DBL_DIG digits, so a shorter form shows as trailing zeros. */
    for (int count = isnormal(value) ? DBL_DIG : 1; count < DBL_DECIMAL_DIG; count++) {
        decimal candidate = round_to_digits(value, count);
        if (reads_back_as(candidate, value))
            return candidate;
        candidate.digits++; /* a lopsided interval may hold this and not the nearest */
        if (reads_back_as(candidate, value))
            return candidate;
    }
    return round_to_digits(value, DBL_DECIMAL_DIG);
}

TC_INLINE decimal drop_zeros(decimal number, uint64_t power_of_ten, int count)
{
    if (number.digits % power_of_ten != 0)
        return number;
    return (decimal){number.digits / power_of_ten, number.exponent + count};
}

/* `value` is positive. */
static decimal shortest(double value)
{
    const binary parts = decompose(value);
    const int power = interval_power(parts);
    decimal number = abs(power) <= MAX_EXACT_POWER ? shortest_by_scaling(parts, power)
                                                   : shortest_by_search(value);
    if (number.digits % 10 != 0)
        return number;
    number = drop_zeros(number, 10, 1);
    number = drop_zeros(number, 100000000, 8);
    number = drop_zeros(number, 10000, 4);
    number = drop_zeros(number, 100, 2);
    return drop_zeros(number, 10, 1);
}

/* Each of these lays out the `count` digits that start at to[1]. */

static uint8_t *lay_out_with_exponent(uint8_t *to, int count, int exponent)
{
    to[0] = to[1];
    to[1] = '.';
    to += count > 1 ? count + 1 : 1;
    to[0] = 'e';
    to[1] = exponent < 0 ? '-' : '+';
    return tc_put_uint(to + 2, (uint64_t)abs(exponent));
}

static uint8_t *lay_out_below_one(uint8_t *to, int count, int zeros)
{
    memmove(to + 2 + zeros, to + 1, (size_t)count);
    memset(to, '0', 2 + (size_t)zeros);
    to[1] = '.';
    return to + 2 + zeros + count;
}

static uint8_t *lay_out_around_point(uint8_t *to, int count, int whole_digits)
{
    memmove(to, to + 1, (size_t)whole_digits);
    to[whole_digits] = '.';
    return to + 1 + count;
}

uint8_t *tc_put_double(uint8_t *to, double value)
{
    *to = '-';
    to += signbit(value) != 0;
    value = fabs(value);

    /* Below 2^53 every digit of a whole number is needed. */
    if (value < 0x1p53 && (double)(int64_t)value == value) {
        to = tc_put_int(to, (int64_t)value);
        to[0] = '.';
        to[1] = '0';
        return to + 2;
    }

    const decimal number = shortest(value);
    const int count = (int)(tc_put_uint(to + 1, number.digits) - (to + 1));
    const int whole_digits = count + number.exponent;
    if (number.exponent >= 0 || whole_digits < -3)
        return lay_out_with_exponent(to, count, whole_digits - 1);
    if (whole_digits <= 0)
        return lay_out_below_one(to, count, -whole_digits);
    return lay_out_around_point(to, count, whole_digits);
}
