#include "core/number.h"

#include <string.h>

/* Digits are assembled in words whose lowest byte comes first, so that one shift drops leading
 * zeros and one store writes the rest. Numbers of up to eight digits take no branch. */

#define DIGITS_1(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
#define DIGITS_10(a, b, c)                                                                         \
    DIGITS_1(a, b, c, 0), DIGITS_1(a, b, c, 1), DIGITS_1(a, b, c, 2), DIGITS_1(a, b, c, 3),        \
        DIGITS_1(a, b, c, 4), DIGITS_1(a, b, c, 5), DIGITS_1(a, b, c, 6), DIGITS_1(a, b, c, 7),    \
        DIGITS_1(a, b, c, 8), DIGITS_1(a, b, c, 9)
#define DIGITS_100(a, b)                                                                           \
    DIGITS_10(a, b, 0), DIGITS_10(a, b, 1), DIGITS_10(a, b, 2), DIGITS_10(a, b, 3),                \
        DIGITS_10(a, b, 4), DIGITS_10(a, b, 5), DIGITS_10(a, b, 6), DIGITS_10(a, b, 7),            \
        DIGITS_10(a, b, 8), DIGITS_10(a, b, 9)
#define DIGITS_1000(a)                                                                             \
    DIGITS_100(a, 0), DIGITS_100(a, 1), DIGITS_100(a, 2), DIGITS_100(a, 3), DIGITS_100(a, 4),      \
        DIGITS_100(a, 5), DIGITS_100(a, 6), DIGITS_100(a, 7), DIGITS_100(a, 8), DIGITS_100(a, 9)

/* The four digits of each number, as values from 0 to 9. */
static const uint32_t four_digits[10000] = {
    DIGITS_1000(0), DIGITS_1000(1), DIGITS_1000(2), DIGITS_1000(3), DIGITS_1000(4),
    DIGITS_1000(5), DIGITS_1000(6), DIGITS_1000(7), DIGITS_1000(8), DIGITS_1000(9),
};

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))
#define TEN_TO_THE_8 UINT64_C(100000000)

TC_INLINE void store_word(uint8_t *to, uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(to, &word, sizeof word);
}

TC_INLINE uint64_t eight_digits(uint32_t value)
{
    return four_digits[value / 10000] | (uint64_t)four_digits[value % 10000] << 32;
}

/* How many of eight digits are leading zeros. The last digit never counts. */
TC_INLINE unsigned leading_zeros(uint64_t digits)
{
    return (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
}

TC_INLINE uint8_t *put_eight_digits(uint8_t *to, uint64_t value)
{
    store_word(to, eight_digits((uint32_t)value) | EACH_BYTE('0'));
    return to + 8;
}

TC_INLINE uint8_t *put_up_to_eight_digits(uint8_t *to, uint64_t value)
{
    const uint64_t digits = eight_digits((uint32_t)value);
    const unsigned zeros = leading_zeros(digits);
    store_word(to, (digits | EACH_BYTE('0')) >> 8 * zeros);
    return to + 8 - zeros;
}

TC_INLINE uint8_t *put_decimal(uint8_t *to, uint64_t value)
{
    if (value < TEN_TO_THE_8)
        return put_up_to_eight_digits(to, value);
    const uint64_t upper = value / TEN_TO_THE_8;
    if (upper < TEN_TO_THE_8) {
        to = put_up_to_eight_digits(to, upper);
    } else {
        to = put_up_to_eight_digits(to, upper / TEN_TO_THE_8);
        to = put_eight_digits(to, upper % TEN_TO_THE_8);
    }
    return put_eight_digits(to, value % TEN_TO_THE_8);
}

TC_INLINE uint8_t *put_sign(uint8_t *to, int64_t value)
{
    *to = '-';
    return to + (value < 0);
}

TC_INLINE uint64_t magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

uint8_t *tc_put_uint(uint8_t *to, uint64_t value)
{
    return put_decimal(to, value);
}

uint8_t *tc_put_int(uint8_t *to, int64_t value)
{
    return put_decimal(put_sign(to, value), magnitude(value));
}

/* The eight hex digits of `value`, as text. */
TC_INLINE uint64_t eight_hex_digits(uint32_t value)
{
    uint64_t nibbles = value;
    nibbles = (nibbles | nibbles << 16) & UINT64_C(0x0000ffff0000ffff);
    nibbles = (nibbles | nibbles << 8) & UINT64_C(0x00ff00ff00ff00ff);
    nibbles = (nibbles | nibbles << 4) & EACH_BYTE(0x0f);
    const uint64_t letters = (nibbles + EACH_BYTE(6)) >> 4 & EACH_BYTE(1);
    return __builtin_bswap64(nibbles + EACH_BYTE('0') + letters * ('a' - '0' - 10));
}

uint8_t *tc_put_hex(uint8_t *to, uint64_t value)
{
    const unsigned zeros = (unsigned)__builtin_clzll(value | 1) / 4;
    const uint64_t left_aligned = value << 4 * zeros;
    store_word(to, eight_hex_digits((uint32_t)(left_aligned >> 32)));
    store_word(to + 8, eight_hex_digits((uint32_t)left_aligned));
    return to + 16 - zeros;
}

uint8_t *tc_put_microseconds(uint8_t *to, int64_t nanoseconds)
{
    const uint64_t size = magnitude(nanoseconds);
    const uint64_t fraction = size % 1000;
    to = put_decimal(put_sign(to, nanoseconds), size / 1000);
    /* The point takes the place of the fraction's thousands digit, which is zero. */
    store_word(to, four_digits[fraction] | DIGITS_1('.', '0', '0', '0'));
    return to + (fraction != 0 ? 4 : 0);
}

uint8_t *tc_put_seconds(uint8_t *to, uint64_t nanoseconds)
{
    const uint64_t fraction = nanoseconds % 1000000000;
    to = put_decimal(to, nanoseconds / 1000000000);
    to[0] = '.';
    to[1] = (uint8_t)('0' + fraction / TEN_TO_THE_8);
    return put_eight_digits(to + 2, fraction % TEN_TO_THE_8);
}
