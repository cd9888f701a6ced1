#include "core/text.h"

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"
#define LITERAL(text) ((tc_bytes){(const uint8_t *)(text), sizeof(text) - 1})

enum {
    LONGEST = 96
};

typedef uint8_t *put_function(uint8_t *to, const tc_string *string, bool *replaced);

typedef struct written {
    char text[TC_TEXT_GROWTH * LONGEST + 1];
    size_t size;
    bool replaced;
} written;

static uint8_t *put_printable(uint8_t *to, const tc_string *string, bool *replaced)
{
    *replaced = false;
    return tc_put_printable(to, (tc_bytes){(const uint8_t *)string->bytes, string->size});
}

/* Gives `put` just the memory that it is promised, with `padding` after the text. */
static written write_padded(put_function *put, tc_bytes text, uint8_t padding)
{
    const size_t readable = text.size ? (text.size + 15) / 16 * 16 : 1;
    char *bytes = malloc(readable);
    uint8_t *room = malloc(TC_TEXT_GROWTH * text.size + TC_SLACK);
    if (!bytes || !room)
        abort();
    memset(bytes, padding, readable);
    memcpy(bytes, text.data, text.size);

    written result = {0};
    const tc_string string = {.bytes = bytes, .size = (uint32_t)text.size};
    result.size = (size_t)(put(room, &string, &result.replaced) - room);
    memcpy(result.text, room, result.size);
    free(bytes);
    free(room);
    return result;
}

static void expect_written(put_function *put, tc_bytes text, const char *expected, bool replaced)
{
    static const uint8_t paddings[] = {0, 'x', '"', 0x80};
    for (size_t i = 0; i < TC_COUNT_OF(paddings); i++) {
        const written result = write_padded(put, text, paddings[i]);
        if (strcmp(result.text, expected) != 0 || result.replaced != replaced)
            cr_assert_fail("wrote \"%s\" for \"%s\"", result.text, expected);
    }
}

Test(text, json_escapes_only_what_it_must)
{
    expect_written(tc_put_json_text, LITERAL(""), "", false);
    expect_written(tc_put_json_text, LITERAL("a/b <\x7f> é€😀"), "a/b <\x7f> é€😀", false);
    expect_written(tc_put_json_text, LITERAL("\"\\\n\t\r\0\x1f"),
                   "\\\"\\\\\\n\\t\\u000d\\u0000\\u001f", false);
}

Test(text, utf8_escapes_nothing)
{
    expect_written(tc_put_utf8, LITERAL("\"\\\n\x01é\"\\\n\x01"), "\"\\\n\x01é\"\\\n\x01", false);
}

Test(text, an_escape_is_found_at_every_place_in_every_length)
{
    for (size_t size = 1; size <= 50; size++) {
        for (size_t place = 0; place <= size; place++) {
            char text[LONGEST] = {0};
            char expected[LONGEST] = {0};
            memset(text, 'a', size);
            memset(expected, 'a', size + (place < size));
            if (place < size) {
                text[place] = expected[place + 1] = '"';
                expected[place] = '\\';
            }
            expect_written(tc_put_json_text, (tc_bytes){(uint8_t *)text, size}, expected, false);
        }
    }
}

Test(text, each_invalid_byte_is_replaced)
{
    static const char *const invalid[] = {
        "\x80",             /* a lone continuation */
        "\xc0\xaf",         /* overlong */
        "\xe0\x9f\xbf",     /* overlong */
        "\xf0\x8f\xbf\xbf", /* overlong */
        "\xed\xa0\x80",     /* a surrogate */
        "\xf4\x90\x80\x80", /* past U+10FFFF */
        "\xf8\x90\x80\x80", /* no such first byte */
        "\xe2\x82",         /* cut short, though padding may complete it */
    };
    static const char four[] = REPLACEMENT REPLACEMENT REPLACEMENT REPLACEMENT;
    for (size_t i = 0; i < TC_COUNT_OF(invalid); i++) {
        const tc_bytes text = {(const uint8_t *)invalid[i], strlen(invalid[i])};
        const char *expected = four + (4 - text.size) * strlen(REPLACEMENT);
        expect_written(tc_put_utf8, text, expected, true);
        expect_written(tc_put_json_text, text, expected, true);
    }
}

Test(text, replaced_is_never_cleared)
{
    static const char bytes[16] = "é";
    uint8_t room[64];
    bool replaced = true;
    tc_put_json_text(room, &(tc_string){.bytes = bytes, .size = 2}, &replaced);
    cr_expect(replaced);
}

static size_t random_text(unsigned *seed, uint8_t *text)
{
    static const char *const pieces[] = {
        "a",
        "some plain text",
        "\"",
        "\\",
        "\n",
        "\x01",
        "\xc2\x80",
        "\xdf\xbf",
        "\xe0\xa0\x80",
        "\xed\x9f\xbf",
        "\x7f",
        "\xee\x80\x80",
        "\xf0\x90\x80\x80",
        "\xf4\x8f\xbf\xbf",
    };
    size_t size = 0;
    for (int count = rand_r(seed) % 12; count > 0 && size + 16 < LONGEST; count--) {
        for (const char *at = pieces[(size_t)rand_r(seed) % TC_COUNT_OF(pieces)]; *at; at++)
            text[size++] = (uint8_t)*at;
    }
    if (size > 0 && rand_r(seed) % 2)
        text[(size_t)rand_r(seed) % size] = (uint8_t)(1 + rand_r(seed) % 255);
    return size;
}

static bool libc_accepts(iconv_t to_utf16, const void *text, size_t size)
{
    char converted[2 * sizeof(written)];
    char *from = (char *)text;
    char *to = converted;
    size_t room = sizeof converted;
    return iconv(to_utf16, &from, &size, &to, &room) != (size_t)-1;
}

static bool parses_to(const written *json, const char *expected)
{
    char quoted[sizeof json->text + 2] = "\"";
    memcpy(quoted + 1, json->text, json->size);
    quoted[json->size + 1] = '"';
    cJSON *parsed = cJSON_ParseWithOpts(quoted, NULL, true);
    const bool same = cJSON_IsString(parsed) && strcmp(parsed->valuestring, expected) == 0;
    cJSON_Delete(parsed);
    return same;
}

Test(text, random_text_agrees_with_iconv_and_a_json_parser)
{
    iconv_t to_utf16 = iconv_open("UTF-16LE", "UTF-8");
    cr_assert((intptr_t)to_utf16 != -1);
    unsigned seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint8_t bytes[LONGEST];
        const tc_bytes text = {bytes, random_text(&seed, bytes)};
        const written utf8 = write_padded(tc_put_utf8, text, (uint8_t)i);
        const written json = write_padded(tc_put_json_text, text, (uint8_t)i);
        const bool valid = libc_accepts(to_utf16, bytes, text.size);
        const bool unchanged = utf8.size == text.size && memcmp(utf8.text, bytes, text.size) == 0;

        if (utf8.replaced == valid || json.replaced == valid || unchanged != valid ||
            !libc_accepts(to_utf16, utf8.text, utf8.size) || !parses_to(&json, utf8.text))
            cr_assert_fail("round %d wrote \"%s\"", i, json.text);
    }
    iconv_close(to_utf16);
}

Test(text, printable_text_cannot_disturb_a_terminal)
{
    expect_written(put_printable, LITERAL("plain é€😀"), "plain é€😀", false);
    expect_written(put_printable, LITERAL("\"\\\n\t\r\0\x1b[2J\x7f"),
                   "\\\"\\\\\\n\\t\\x0d\\x00\\x1b[2J\\x7f", false);
    expect_written(put_printable, LITERAL("\xc2\x9b|\xe2\x80\xa8|\xe2\x80\xae|\xe2\x80\xac"),
                   "\\xc2\\x9b|\\xe2\\x80\\xa8|\\xe2\\x80\\xae|\\xe2\\x80\\xac", false);
    expect_written(put_printable, LITERAL("\xff-\xe2\x82"), "\\xff-\\xe2\\x82", false);
}

Test(text, hex_bytes_have_two_digits_each)
{
    static const char bytes[16] = "\x00\x0a\xf1";
    uint8_t room[64] = {0};
    const uint8_t *end = tc_put_hex_bytes(room, &(tc_string){.bytes = bytes, .size = 3});
    cr_expect_eq(end - room, 6);
    cr_expect_arr_eq(room, "000af1", 6);
}
