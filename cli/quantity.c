#include "cli/quantity.h"

#include "core/ticks.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* digits * 10^exponent */
typedef struct decimal {
    tc_uint128 digits;
    long exponent;
} decimal;

enum {
    MAX_EXPONENT = 99
};

/* Leaves room for the largest prefix. */
#define MAX_DIGITS ((tc_uint128)1 << 90)

/* The take functions move *text past what they read. */

static bool take_digits(const char **text, decimal *number)
{
    bool any = false;
    bool in_fraction = false;
    for (; isdigit((unsigned char)**text) || (**text == '.' && !in_fraction); ++*text) {
        if (**text == '.') {
            in_fraction = true;
            continue;
        }
        number->digits = 10 * number->digits + (unsigned)(**text - '0');
        number->exponent -= in_fraction;
        any = true;
        if (number->digits > MAX_DIGITS)
            return false;
    }
    return any;
}

static bool take_decimal(const char **text, decimal *number)
{
    *number = (decimal){0};
    if (!take_digits(text, number))
        return false;
    if (tolower((unsigned char)**text) != 'e')
        return true;
    const char *start = *text + 1;
    char *end = NULL;
    const long exponent = strtol(start, &end, 10);
    if (end == start || exponent < -MAX_EXPONENT || exponent > MAX_EXPONENT)
        return false;
    number->exponent += exponent;
    *text = end;
    return true;
}

static void take_prefix(const char **text, unsigned step, decimal *number)
{
    static const char prefixes[] = "kmg";
    const char *prefix = **text ? strchr(prefixes, tolower((unsigned char)**text)) : NULL;
    if (!prefix)
        return;
    for (const char *at = prefixes; at <= prefix; at++)
        number->digits *= step;
    ++*text;
}

static bool to_integer(decimal number, bool may_round, uint64_t *value)
{
    for (; number.exponent < 0; number.exponent++) {
        if (number.digits % 10 != 0 && !may_round)
            return false;
        number.digits /= 10;
    }
    for (; number.exponent > 0 && number.digits <= UINT64_MAX; number.exponent--)
        number.digits *= 10;
    *value = (uint64_t)number.digits;
    return number.digits > 0 && number.digits <= UINT64_MAX;
}

bool parse_count(const char *text, uint64_t *count)
{
    decimal number;
    return take_decimal(&text, &number) && !*text && to_integer(number, false, count);
}

bool parse_frequency(const char *text, uint64_t *hertz)
{
    decimal number;
    if (!take_decimal(&text, &number))
        return false;
    take_prefix(&text, 1000, &number);
    return (!*text || strcasecmp(text, "Hz") == 0) && to_integer(number, false, hertz);
}

bool parse_size(const char *text, size_t *bytes)
{
    decimal number;
    if (!take_decimal(&text, &number))
        return false;
    take_prefix(&text, 1024, &number);
    if (*text && strcasecmp(text, "B") != 0 && strcasecmp(text, "iB") != 0)
        return false;
    uint64_t value = 0;
    if (!to_integer(number, true, &value))
        return false;
    *bytes = (size_t)value;
    return *bytes == value;
}

static bool take_time_unit(const char *text, decimal *number)
{
    static const struct {
        const char *name;
        int exponent;
        unsigned factor;
    } units[] = {{"ns", 0, 1}, {"us", 3, 1}, {"\xc2\xb5s", 3, 1}, {"\xce\xbcs", 3, 1}, {"ms", 6, 1},
                 {"s", 9, 1},  {"m", 9, 60}, {"min", 9, 60},      {"h", 9, 3600}};
    for (size_t i = 0; i < TC_COUNT_OF(units); i++) {
        if (strcasecmp(text, units[i].name) == 0) {
            number->exponent += units[i].exponent;
            number->digits *= units[i].factor;
            return true;
        }
    }
    return !*text && number->digits == 0;
}

bool parse_time(const char *text, int64_t *nanoseconds)
{
    const bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    decimal number;
    uint64_t size = 0;
    if (!take_decimal(&text, &number) || !take_time_unit(text, &number) ||
        (number.digits > 0 && !to_integer(number, false, &size)) || size > TC_LATEST_TIME)
        return false;
    *nanoseconds = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool parse_percentage(const char *text, double *share)
{
    decimal number;
    if (!take_decimal(&text, &number) || strcmp(text, "%") != 0)
        return false;
    *share = (double)number.digits / pow(10, (double)(2 - number.exponent));
    return true;
}
