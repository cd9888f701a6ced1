#include "tests/support/packets.h"

#include "core/word.h"
#include "tests/support/profiles.h"
#include "writers/dump/writer.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

enum {
    MAX_DEPTH = 16,
    MAX_TEXT_SIZE = 4096
};

static void append(tc_buffer *buffer, const void *data, size_t size)
{
    if (tc_buffer_append(buffer, data, size) != TC_OK)
        cr_assert_fail("out of memory");
}

static void append_varint(tc_buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        append(buffer, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
    append(buffer, &(uint8_t){(uint8_t)value}, 1);
}

void tc_append_proto_bytes(tc_buffer *message, unsigned number, tc_bytes content)
{
    append_varint(message, number << 3 | 2);
    append_varint(message, content.size);
    append(message, content.data, content.size);
}

/* Appends a field that is no message, given the text after its number, and returns what follows. */
static char *append_value(tc_buffer *message, unsigned number, char *at)
{
    const char mark = *at++;
    char *const after_number = at + strcspn(at, " }");
    if (mark == ':') {
        append_varint(message, number << 3);
        append_varint(message, strtoull(at, NULL, 0));
        return after_number;
    }
    if (mark == '=' || mark == '~') {
        union {
            uint64_t bits;
            double real;
        } value;
        if (mark == '=')
            value.bits = strtoull(at, NULL, 0);
        else
            value.real = strtod(at, NULL);
        uint8_t word[TC_WORD];
        tc_store_word(word, value.bits, false);
        append_varint(message, number << 3 | 1);
        append(message, word, sizeof word);
        return after_number;
    }
    char *end = strchr(at, mark == '<' ? '>' : '\'');
    if (!end)
        cr_assert_fail("no field at %s", at);
    const size_t size = (size_t)(end - at) / (mark == '<' ? 2 : 1);
    for (size_t i = 0; mark == '<' && i < size; i++)
        at[i] = (char)strtoul((char[]){at[2 * i], at[2 * i + 1], 0}, NULL, 16);
    tc_append_proto_bytes(message, number, (tc_bytes){(uint8_t *)at, size});
    return end + 1;
}

size_t tc_append_proto(tc_buffer *trace, const char *format, ...)
{
    char text[MAX_TEXT_SIZE];
    va_list values;
    va_start(values, format);
    const int size = vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (size >= MAX_TEXT_SIZE)
        cr_assert_fail("too long: %s", text);

    const size_t offset = trace->size;
    tc_buffer messages[MAX_DEPTH] = {*trace};
    unsigned numbers[MAX_DEPTH] = {0};
    size_t depth = 0;
    for (char *at = text; *(at += strspn(at, " "));) {
        const unsigned number = (unsigned)strtoul(at, NULL, 10);
        at += strspn(at, "0123456789");
        if (*at == '{') {
            numbers[depth++] = number;
            at++;
        } else if (*at == '}' && depth > 0) {
            tc_buffer *closed = &messages[depth--];
            tc_append_proto_bytes(&messages[depth], numbers[depth],
                                  (tc_bytes){closed->data, closed->size});
            tc_buffer_free(closed);
            at++;
        } else {
            at = append_value(&messages[depth], number, at);
        }
    }
    if (depth > 0)
        cr_assert_fail("unclosed: %s", format);
    *trace = messages[0];
    return offset;
}

void tc_append_packed(tc_buffer *trace, unsigned number, const tc_buffer *packets)
{
    tc_buffer packed = {0};
    tc_buffer packet = {0};
    uLongf size = compressBound(packets->size) + ZSTD_compressBound(packets->size);
    cr_assert_eq(tc_buffer_reserve(&packed, size), TC_OK);
    if (number == 50)
        cr_assert_eq(compress2(packed.data, &size, packets->data, packets->size, 1), Z_OK);
    else
        size = ZSTD_compress(packed.data, size, packets->data, packets->size, 1);
    tc_append_proto_bytes(&packet, number, (tc_bytes){packed.data, size});
    tc_append_proto_bytes(trace, 1, (tc_bytes){packet.data, packet.size});
    tc_buffer_free(&packed);
    tc_buffer_free(&packet);
}

static size_t noise_size(const char *at)
{
    static const char *const noise[] = {
        "kernel_object type=process id=10 name=\"app\"\n",
        "kernel_object type=thread id=11 name=\"main\" \"process\"=koid:10\n",
        " pid=10 tid=11",
        " category=\"\"",
        " name=\"\"",
    };
    for (size_t i = 0; i < TC_COUNT_OF(noise); i++) {
        if (strncmp(at, noise[i], strlen(noise[i])) == 0)
            return strlen(noise[i]);
    }
    return 0;
}

const char *tc_read_packets(tc_outcome *outcome, const tc_buffer *trace)
{
    tc_try_reading(outcome, trace, (tc_trial){.add_stages = tc_add_dump_writer});
    char *to = (char *)outcome->output.data;
    for (const char *at = to; *at;) {
        if (at == (char *)outcome->output.data || at[-1] == '\n')
            at += strcspn(at, " ") + 1;
        if (noise_size(at) > 0) {
            at += noise_size(at);
        } else if (strncmp(at, " time=0.", strlen(" time=0.")) == 0) {
            at += strlen(" time=0.");
            while (at[0] == '0' && at[1] >= '0' && at[1] <= '9')
                at++;
            *to++ = ' ';
        } else {
            *to++ = *at++;
        }
    }
    *to = 0;
    return (char *)outcome->output.data;
}

void tc_expect_packets(const char *fields, const char *dump, const char *findings)
{
    tc_buffer trace = {0};
    tc_outcome outcome = {0};
    tc_append_proto(&trace, TC_APP_TRACKS "%s", fields);
    const char *read = tc_read_packets(&outcome, &trace);
    cr_expect(strcmp(read, dump) == 0, "%s\nreads as\n%s", fields, read);

    const char *found = tc_list_findings(&outcome);
    cr_expect(strcmp(found, findings) == 0, "%s\nhas the findings %s", fields, found);
    tc_outcome_free(&outcome);
    tc_buffer_free(&trace);
}
