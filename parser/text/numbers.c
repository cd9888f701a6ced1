#include "parser/text/numbers.h"

#include "core/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAFE_DIGITS = 19,       /* fit in 64 bits whatever they are */
    EXCESS_DIGITS = 9,      /* of TC_EXCESS_PER_UNIT */
    DOUBLE_DIGITS = 15,     /* fit in a double exactly */
    DECIDING_DIGITS = 768,  /* later ones cannot change how a double rounds, but by being there */
    MAX_EXPONENT = 1 << 30, /* outweighs the digits of any text */
};

static const uint64_t powers_of_ten[SAFE_DIGITS] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
    10000000000000000,
    100000000000000000,
    1000000000000000000,
};

static bool take(tc_bytes *text, char byte)
{
    const bool is_there = text->size > 0 && text->data[0] == (uint8_t)byte;
    if (is_there)
        *text = tc_text_from(*text, 1);
    return is_there;
}

/* Returns whether it was a minus. */
static bool take_sign(tc_bytes *text)
{
    return !take(text, '+') && take(text, '-');
}

static tc_bytes take_digits(tc_bytes *text)
{
    tc_bytes digits = {text->data, 0};
    while (digits.size < text->size && tc_is_digit(digits.data[digits.size]))
        digits.size++;
    *text = tc_text_from(*text, digits.size);
    return digits;
}

bool tc_parse_uint(tc_bytes text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t digit = (uint8_t)(text.data[i] - '0');
        if (digit > 9 || (i >= SAFE_DIGITS && sum > (UINT64_MAX - digit) / 10))
            return false;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return text.size > 0;
}

bool tc_parse_int(tc_bytes text, int64_t *value)
{
    const bool is_negative = take(&text, '-');
    uint64_t magnitude = 0;
    if (!tc_parse_uint(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + is_negative)
        return false;
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return true;
}

bool tc_parse_hex(tc_bytes text, uint64_t *value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        const uint8_t letter = (uint8_t)((byte | 0x20) - 'a');
        if (sum >> 60 || (!tc_is_digit(byte) && letter > 5))
            return false;
        sum = sum << 4 | (uint64_t)(tc_is_digit(byte) ? byte - '0' : letter + 10);
    }
    *value = sum;
    return text.size > 0;
}

bool tc_parse_word(tc_bytes text, uint64_t *value)
{
    int64_t negative = 0;
    if (tc_parse_uint(text, value))
        return true;
    if (text.size > 2 && text.data[0] == '0' && (text.data[1] | 0x20) == 'x')
        return tc_parse_hex(tc_text_from(text, 2), value);
    if (!tc_parse_int(text, &negative))
        return false;
    *value = (uint64_t)negative;
    return true;
}

/* The digits of `whole` and `fraction` in a row, with the point after the first `point`. */
typedef struct decimal {
    bool is_negative;
    tc_bytes whole;
    tc_bytes fraction;
    int64_t count;
    int64_t point;
} decimal;

static bool take_exponent(tc_bytes *text, int64_t *exponent)
{
    if (!take(text, 'e') && !take(text, 'E'))
        return true;
    const bool is_negative = take_sign(text);
    const tc_bytes digits = take_digits(text);
    uint64_t size = 0;
    if (!tc_parse_uint(digits, &size) || size > MAX_EXPONENT)
        size = MAX_EXPONENT;
    *exponent = is_negative ? -(int64_t)size : (int64_t)size;
    return digits.size > 0;
}

/* Leaves out leading zeros. */
static bool split(tc_bytes text, decimal *d)
{
    int64_t exponent = 0;
    d->is_negative = take_sign(&text);
    d->whole = take_digits(&text);
    d->fraction = take(&text, '.') ? take_digits(&text) : (tc_bytes){text.data, 0};
    if (d->whole.size + d->fraction.size == 0 || !take_exponent(&text, &exponent) || text.size > 0)
        return false;
    while (take(&d->whole, '0'))
        continue;
    while (d->whole.size == 0 && take(&d->fraction, '0'))
        exponent--;
    d->count = (int64_t)(d->whole.size + d->fraction.size);
    d->point = d->count > 0 ? (int64_t)d->whole.size + exponent : 0;
    return true;
}

static uint8_t digit_at(const decimal *d, int64_t index)
{
    if (index < 0 || index >= d->count)
        return 0;
    const size_t at = (size_t)index;
    return (
        uint8_t)((at < d->whole.size ? d->whole.data[at] : d->fraction.data[at - d->whole.size]) -
                 '0');
}

static uint64_t digits_between(const decimal *d, int64_t from, int64_t to)
{
    uint64_t sum = 0;
    for (int64_t i = from; i < to; i++)
        sum = sum * 10 + digit_at(d, i);
    return sum;
}

static bool has_digits_from(const decimal *d, int64_t from)
{
    for (int64_t i = from > 0 ? from : 0; i < d->count; i++) {
        if (digit_at(d, i))
            return true;
    }
    return false;
}

static TC_COLD tc_fit parse_any_fixed(tc_bytes text, unsigned decimals, tc_fixed *fixed)
{
    decimal d;
    *fixed = (tc_fixed){0};
    if (!split(text, &d))
        return TC_FIT_NO_NUMBER;
    if (d.count == 0)
        return TC_FIT_EXACT;
    const int64_t point = d.point + decimals;
    const int sign = d.is_negative ? -1 : 1;
    uint64_t magnitude =
        point > SAFE_DIGITS ? (uint64_t)INT64_MAX + 1 : digits_between(&d, 0, point);
    int32_t excess = (int32_t)digits_between(&d, point, point + EXCESS_DIGITS);
    const bool is_past_half = excess > TC_EXCESS_PER_UNIT / 2 ||
                              (excess == TC_EXCESS_PER_UNIT / 2 &&
                               (!d.is_negative || has_digits_from(&d, point + EXCESS_DIGITS)));
    if (is_past_half) {
        magnitude++;
        excess -= TC_EXCESS_PER_UNIT;
    }
    if (magnitude > INT64_MAX) {
        fixed->value = sign * INT64_MAX;
        return TC_FIT_OVERFLOW;
    }
    *fixed = (tc_fixed){sign * (int64_t)magnitude, sign * excess};
    return has_digits_from(&d, point) ? TC_FIT_ROUNDED : TC_FIT_EXACT;
}

/* Nearly every number is digits, with no more decimals than are wanted. */
tc_fit tc_parse_fixed(tc_bytes text, unsigned decimals, tc_fixed *fixed)
{
    uint64_t sum = 0;
    size_t at = 0;
    for (; at < text.size && tc_is_digit(text.data[at]); at++)
        sum = sum * 10 + (uint8_t)(text.data[at] - '0');
    const bool fits = at > 0 && at + decimals <= SAFE_DIGITS;
    unsigned missing = decimals;
    if (at < text.size && text.data[at] == '.') {
        for (at++; at < text.size && missing > 0 && tc_is_digit(text.data[at]); at++, missing--)
            sum = sum * 10 + (uint8_t)(text.data[at] - '0');
        while (at < text.size && text.data[at] == '0')
            at++;
    }
    if (TC_UNLIKELY(!fits || at < text.size || sum * powers_of_ten[missing] > INT64_MAX))
        return parse_any_fixed(text, decimals, fixed);
    *fixed = (tc_fixed){(int64_t)(sum * powers_of_ten[missing]), 0};
    return TC_FIT_EXACT;
}

static bool parse_non_finite(tc_bytes text, double *value)
{
    const bool is_negative = take_sign(&text);
    const bool is_infinite =
        tc_text_is_in_any_case(text, "inf") || tc_text_is_in_any_case(text, "infinity");
    if (!is_infinite && !tc_text_is_in_any_case(text, "nan"))
        return false;
    *value = !is_infinite ? NAN : is_negative ? -INFINITY : INFINITY;
    return true;
}

/* The C library gets no point, which it would want in the locale's spelling. */
static double nearest_double(const decimal *d)
{
    uint8_t text[DECIDING_DIGITS + 2 + TC_NUMBER_ROOM];
    int64_t count = 0;
    for (; count < d->count && count < DECIDING_DIGITS; count++)
        text[count] = (uint8_t)('0' + digit_at(d, count));
    if (has_digits_from(d, count))
        text[count++] = '1';
    text[count] = 'e';
    *tc_put_int(text + count + 1, d->point - count) = 0;
    return strtod((const char *)text, NULL);
}

bool tc_parse_double(tc_bytes text, double *value)
{
    decimal d;
    if (!split(text, &d))
        return parse_non_finite(text, value);
    /* One operation on two exact doubles rounds correctly. */
    const int64_t scale = d.point - d.count;
    if (d.count <= DOUBLE_DIGITS && scale > -SAFE_DIGITS && scale < SAFE_DIGITS) {
        const double digits = (double)digits_between(&d, 0, d.count);
        *value = scale < 0 ? digits / (double)powers_of_ten[-scale]
                           : digits * (double)powers_of_ten[scale];
    } else {
        *value = nearest_double(&d);
    }
    *value = d.is_negative ? -*value : *value;
    return true;
}
