#include "parser/text/json_values.h"
#include "tests/support/compressed.h"

#include <criterion/criterion.h>

static tc_buffer text;

static void free_text(void)
{
    tc_buffer_free(&text);
}

TestSuite(text_json, .fini = free_text);

static tc_json over(const char *json, size_t size)
{
    text.size = 0;
    cr_assert_eq(tc_buffer_reserve(&text, size), TC_OK);
    cr_assert_eq(tc_buffer_append(&text, json, size), TC_OK);
    memset(tc_buffer_end(&text), 0, TC_SLACK);
    return tc_json_over(tc_buffer_bytes(&text));
}

Test(text_json, every_start_of_a_value_is_cut_and_not_broken)
{
    static const char whole[] = "{\"a\\\"\0\\\\\" : [ -1.5e+3, 2.5, true, null, -Infinity, {} ] }";
    tc_json_value value;
    for (size_t size = 0; size < sizeof whole; size++) {
        tc_json json = over(whole, size);
        cr_expect_eq(tc_json_read(&json, &value), size == sizeof whole - 1);
        cr_expect_eq(json.fault, size == sizeof whole - 1 ? TC_JSON_SOUND : TC_JSON_CUT, "%zu",
                     size);
    }
}

Test(text_json, what_is_no_json_is_broken)
{
    static const char *const broken[] = {"[1 2]",   "[,]",  "[1,,2]",   "{\"a\"}",   "{a:1}",
                                         "[1}",     "[1.]", "[1e]",     "[1.2.3]",   "[-true]",
                                         "[truer]", "[-]",  "{\"a\":}", "{\"a\":1]", "[\"a\"b\"]"};
    for (size_t i = 0; i < TC_COUNT_OF(broken); i++) {
        tc_json json = over(broken[i], strlen(broken[i]));
        tc_json_value value;
        cr_expect(!tc_json_read(&json, &value) && json.fault == TC_JSON_BROKEN, "%s", broken[i]);
    }
}

Test(text_json, compact_text_is_strict)
{
    static const char *const cases[][2] = {
        {"[[64, 0, 10], []]", "[[64,0,10],[]]"},
        {"[1, [00, 010], ]", "[1,[0,10]]"},
        {"[-01.50e01, nan, -inf]", "[-1.50e01,\"NaN\",\"-Infinity\"]"},
        {"{\"a ,]\" : \"\\/\\u0041\\u0000\n\",}", "{\"a ,]\":\"/A\\u0000\\n\"}"},
        {"[\"\\n\\q\"]", "[\"\\\\n\\\\q\"]"},
    };
    tc_json_decoder decoder = {0};
    for (size_t i = 0; i < TC_COUNT_OF(cases); i++) {
        tc_json json = over(cases[i][0], strlen(cases[i][0]));
        tc_json_value value;
        tc_buffer output = {0};
        cr_assert(tc_json_read(&json, &value));
        cr_assert_eq(tc_json_compact(&decoder, &value, &output), TC_OK);
        cr_assert_eq(tc_buffer_append(&output, "", 1), TC_OK);
        cr_expect_str_eq((const char *)output.data, cases[i][1]);
        tc_buffer_free(&output);
    }
    cr_expect(!decoder.replaced);
    tc_json_decoder_free(&decoder);
}
