/* Numbers from text. Each function takes the whole of `text`, with no space around it, and none
 * depends on the locale. Only tc_parse_double() goes through floating point. */
#ifndef TC_PARSER_TEXT_NUMBERS_H
#define TC_PARSER_TEXT_NUMBERS_H

#include "parser/text/scan.h"

/* These are false if the text is anything else, or the number does not fit. */
bool tc_parse_uint(tc_bytes text, uint64_t *value); /* decimal digits */
bool tc_parse_int(tc_bytes text, int64_t *value);   /* the same, after an optional minus */
bool tc_parse_hex(tc_bytes text, uint64_t *value);  /* hex digits, with no prefix */

/* Any of the three, with hex after "0x". A negative number comes in two's complement. */
bool tc_parse_word(tc_bytes text, uint64_t *value);

typedef enum tc_fit {
    TC_FIT_EXACT,
    TC_FIT_ROUNDED,  /* to the nearest, and a half upwards */
    TC_FIT_OVERFLOW, /* the value is INT64_MAX or its negative */
    TC_FIT_NO_NUMBER,
} tc_fit;

enum {
    TC_EXCESS_PER_UNIT = 1000000000
};

typedef struct tc_fixed {
    int64_t value;
    int32_t excess; /* what rounding took off, in billionths; negative if it added */
} tc_fixed;

/* A decimal number, with any sign, point and exponent, times 10^decimals: with 3 decimals,
 * microseconds give nanoseconds. */
tc_fit tc_parse_fixed(tc_bytes text, unsigned decimals, tc_fixed *fixed);

/* The nearest double. Also takes "nan", "inf" and "infinity", in any letter case. */
bool tc_parse_double(tc_bytes text, double *value);

#endif
