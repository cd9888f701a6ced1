#include "parser/text/lines.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#define BYTES(literal) ((tc_bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* After its first 8 bytes, it pauses before each further one. */
typedef struct slow_source {
    tc_bytes unread;
    size_t calls;
} slow_source;

static int read_slowly(void *state, uint8_t *data, size_t size, size_t *got)
{
    slow_source *source = state;
    *got = 0;
    if (++source->calls > 8 && source->calls % 2)
        return TC_SOURCE_PAUSED;
    *got = tc_bytes_take(&source->unread, data, size > 0);
    return 0;
}

/* Each line shows as "number@offset:text|", with + if it is too long and ? if it has no end. */
static void expect_from(tc_byte_source source, size_t max_size, const char *expected)
{
    tc_context context = {0};
    tc_line_reader reader = {.max_size = max_size};
    char seen[256] = "";
    tc_line line;
    cr_assert_eq(tc_input_open(&context, source, &reader.source.input), TC_OK);
    for (tc_status status; (status = tc_next_line(&reader, &line)) != TC_END;) {
        if (status == TC_PAUSED)
            continue;
        cr_assert_eq(status, TC_OK);
        cr_assert_eq(strlen((const char *)line.text.data), line.text.size);
        (void)snprintf(seen + strlen(seen), sizeof seen - strlen(seen),
                       "%" PRIu64 "@%" PRIu64 ":%s%s%s|", line.number, line.offset, line.text.data,
                       line.is_too_long ? "+" : "", line.has_no_end ? "?" : "");
    }
    cr_expect_str_eq(seen, expected);
    tc_input_close(reader.source.input);
    tc_text_source_free(&reader.source);
}

static void expect_lines(tc_bytes input, size_t max_size, const char *expected)
{
    slow_source slow = {input, 0};
    expect_from((tc_byte_source){read_slowly, &slow}, max_size, expected);
    expect_from(tc_source_from_memory(&input), max_size, expected);
}

Test(text_lines, lines_end_in_lf_or_crlf_or_not_at_all)
{
    expect_lines(BYTES("\xef\xbb\xbfone\r\n\ntwo\nlast"), 9, "1@3:one|2@8:|3@9:two|4@13:last?|");
    expect_lines(BYTES(""), 9, "");
}

Test(text_lines, a_lone_cr_ends_a_line_until_an_lf_has_come)
{
    expect_lines(BYTES("the first\r\rtwo\rlast\r"), 9, "1@0:the first|2@10:|3@11:two|4@15:last|");
    expect_lines(BYTES("the first\r\na\rb\n"), 9, "1@0:the first|2@11:a\rb|");
    expect_lines(BYTES("x\0y\0\r\0z\0\r\0\n\0"), 9, "1@0:xy|2@6:z|");
}

Test(text_lines, an_overlong_line_is_shortened_and_counts_once)
{
    expect_lines(BYTES("1234\r\n12345\n123456789012345\nend\n123456789"), 4,
                 "1@0:1234|2@6:1234+|3@12:1234+|4@28:end|5@32:1234+|");
}

Test(text_lines, utf16_becomes_utf8_and_offsets_stay_those_of_the_input)
{
    expect_lines(BYTES("\xff\xfex\0\xe9\0\n\0\x3d\xd8\0\xde\r\0\n\0\0\xdcz\0\n\0"), 9,
                 "1@2:x\xc3\xa9|2@8:\xf0\x9f\x98\x80|3@16:\xc0z|");
    expect_lines(BYTES("\xfe\xff\0x\x20\xac\0\n\0y\0"), 9, "1@2:x\xe2\x82\xac|2@8:y\xc0?|");
    expect_lines(BYTES("x\0y\0\n\0z\0"), 9, "1@0:xy|2@6:z?|");
    expect_lines(BYTES("\0x\0y\0\n\0z"), 9, "1@0:xy|2@6:z?|");
}

Test(text_lines, a_probe_sees_the_same_text)
{
    tc_buffer text = {0};
    cr_assert_eq(tc_decode_start(BYTES("\xff\xfe[\0\xe9\0\x3d\xd8"), &text), TC_OK);
    cr_expect_str_eq((const char *)text.data, "[\xc3\xa9");
    tc_buffer_free(&text);
}
