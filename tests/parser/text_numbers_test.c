#include "parser/text/numbers.h"
#include "tests/support/random.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tc_bytes bytes_of(const char *text)
{
    return (tc_bytes){(const uint8_t *)text, strlen(text)};
}

Test(text_numbers, integers_are_exact_up_to_their_limits)
{
    uint64_t word = 0;
    int64_t number = 0;
    cr_expect(tc_parse_uint(bytes_of("0018446744073709551615"), &word) && word == UINT64_MAX);
    cr_expect(tc_parse_int(bytes_of("-9223372036854775808"), &number) && number == INT64_MIN);
    cr_expect(!tc_parse_int(bytes_of("9223372036854775808"), &number));
    cr_expect(tc_parse_word(bytes_of("0xFfffffffffffffff"), &word) && word == UINT64_MAX);
    cr_expect(tc_parse_word(bytes_of("-1"), &word) && word == UINT64_MAX);
    static const char *const bad[] = {"",
                                      "-",
                                      "0x",
                                      "1 ",
                                      "1.0",
                                      "0xg",
                                      "18446744073709551616",
                                      "0x10000000000000000",
                                      "-9223372036854775809"};
    for (size_t i = 0; i < TC_COUNT_OF(bad); i++)
        cr_expect(!tc_parse_word(bytes_of(bad[i]), &word), "%s", bad[i]);
}

Test(text_numbers, fixed_point_is_exact_or_says_why_not)
{
    static const struct {
        const char *text;
        int64_t value;
        tc_fit fit;
    } cases[] = {
        {"1712195496004644.123", 1712195496004644123, TC_FIT_EXACT},
        {"1.712195496004644123E+15", 1712195496004644123, TC_FIT_EXACT},
        {"42.000000", 42000, TC_FIT_EXACT},
        {"-.05", -50, TC_FIT_EXACT},
        {"0e99999999999999999999", 0, TC_FIT_EXACT},
        {"9223372036854775.807", INT64_MAX, TC_FIT_EXACT},
        {"9223372036854775.808", INT64_MAX, TC_FIT_OVERFLOW},
        {"-1e30", -INT64_MAX, TC_FIT_OVERFLOW},
        {"0.0005", 1, TC_FIT_ROUNDED},
        {"0.00049999999999999", 0, TC_FIT_ROUNDED},
        {"-0.0005", 0, TC_FIT_ROUNDED},
        {"-0.00050000000000001", -1, TC_FIT_ROUNDED},
        {"1e-99999999999", 0, TC_FIT_ROUNDED},
        {"", 0, TC_FIT_NO_NUMBER},
        {".", 0, TC_FIT_NO_NUMBER},
        {"1e", 0, TC_FIT_NO_NUMBER},
        {"1.5x", 0, TC_FIT_NO_NUMBER},
    };
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        tc_fixed fixed;
        cr_expect_eq(tc_parse_fixed(bytes_of(cases[i].text), 3, &fixed), cases[i].fit, "%s",
                     cases[i].text);
        cr_expect_eq(fixed.value, cases[i].value, "%s", cases[i].text);
    }
}

Test(text_numbers, doubles_are_those_of_the_c_library)
{
    uint64_t seed = 1;
    double value = 0;
    for (int i = 0; i < 20000; i++) {
        char text[80];
        const int exponent = (int)tc_random_below(&seed, i % 2 ? 700 : 20) - (i % 2 ? 350 : 10);
        (void)snprintf(text, sizeof text, "-%" PRIu64 ".%03" PRIu64 "e%d",
                       tc_random_magnitude(&seed), tc_random_magnitude(&seed), exponent);
        if (!tc_parse_double(bytes_of(text), &value) || value != strtod(text, NULL))
            cr_assert_fail("%s read as %a", text, value);
    }
    cr_expect(tc_parse_double(bytes_of("-Infinity"), &value) && value == -INFINITY);
    cr_expect(tc_parse_double(bytes_of("NaN"), &value) && isnan(value));
    cr_expect(!tc_parse_double(bytes_of("info"), &value));
}
