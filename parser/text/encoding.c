#include "parser/text/encoding.h"

#include "parser/text/scan.h"

enum {
    UNIT_SIZE = 2,
    MAX_BYTES_FOR_UNIT = 3,
    INVALID_BYTE = 0xc0, /* never in UTF-8, and one unit to tc_utf16_size() */
};

static uint32_t unit_at(const uint8_t *at, tc_encoding encoding)
{
    return encoding == TC_UTF16_LE ? (uint32_t)at[1] << 8 | at[0] : (uint32_t)at[0] << 8 | at[1];
}

static bool is_ascii_text(uint32_t unit)
{
    return (unit >= ' ' && unit <= '~') || unit == '\t' || unit == '\n' || unit == '\r';
}

tc_encoding tc_detect_encoding(tc_bytes start, size_t *mark_size)
{
    static const char *const marks[] = {
        [TC_UTF8] = "\xef\xbb\xbf", [TC_UTF16_LE] = "\xff\xfe", [TC_UTF16_BE] = "\xfe\xff"};
    for (tc_encoding encoding = TC_UTF8; encoding <= TC_UTF16_BE; encoding++) {
        *mark_size = strlen(marks[encoding]);
        if (tc_starts_with(start, marks[encoding]))
            return encoding;
    }
    *mark_size = 0;
    for (tc_encoding encoding = TC_UTF16_LE; encoding <= TC_UTF16_BE; encoding++) {
        if (start.size >= TC_ENCODING_PROBE_SIZE && is_ascii_text(unit_at(start.data, encoding)) &&
            is_ascii_text(unit_at(start.data + UNIT_SIZE, encoding)))
            return encoding;
    }
    return TC_UTF8;
}

uint8_t *tc_put_code_point(uint8_t *to, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned following = (unsigned)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (uint8_t)(first_bits[following] | code >> 6 * following);
    while (following-- > 0)
        *to++ = (uint8_t)(0x80 | (code >> 6 * following & 0x3f));
    return to;
}

tc_status tc_decode_utf16(tc_bytes *units, tc_encoding encoding, bool are_last, tc_buffer *text)
{
    TC_TRY(tc_buffer_reserve(text, units->size / UNIT_SIZE * MAX_BYTES_FOR_UNIT + 1));
    uint8_t *to = tc_buffer_end(text);
    const uint8_t *at = units->data;
    const uint8_t *const end = at + units->size;
    for (; end - at >= UNIT_SIZE; at += UNIT_SIZE) {
        const uint32_t unit = unit_at(at, encoding);
        const bool has_next = end - at >= 2 * UNIT_SIZE;
        if (TC_LIKELY(unit < 0x80)) {
            *to++ = (uint8_t)unit;
        } else if (!tc_is_high_surrogate(unit) && !tc_is_low_surrogate(unit)) {
            to = tc_put_code_point(to, unit);
        } else if (!has_next && !are_last) {
            break;
        } else if (has_next && tc_is_high_surrogate(unit) &&
                   tc_is_low_surrogate(unit_at(at + UNIT_SIZE, encoding))) {
            at += UNIT_SIZE;
            to = tc_put_code_point(to, tc_join_surrogates(unit, unit_at(at, encoding)));
        } else {
            *to++ = INVALID_BYTE;
        }
    }
    if (are_last && at < end) {
        *to++ = INVALID_BYTE;
        at = end;
    }
    tc_buffer_end_at(text, to);
    *units = (tc_bytes){at, (size_t)(end - at)};
    return TC_OK;
}

size_t tc_utf16_size(tc_bytes text)
{
    size_t units = 0;
    for (size_t i = 0; i < text.size; i++)
        units += (size_t)((text.data[i] & 0xc0) != 0x80) + (text.data[i] >= 0xf0);
    return units * UNIT_SIZE;
}

bool tc_convert_lone_crs(uint8_t *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n')
            return true;
        if (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'))
            text[i] = '\n';
    }
    return false;
}

tc_status tc_decode_start(tc_bytes start, tc_buffer *text)
{
    size_t mark_size = 0;
    const tc_encoding encoding = tc_detect_encoding(start, &mark_size);
    start = tc_text_from(start, mark_size);
    TC_TRY(tc_buffer_reserve(text, start.size));
    TC_TRY(encoding == TC_UTF8 ? tc_buffer_append(text, start.data, start.size)
                               : tc_decode_utf16(&start, encoding, false, text));
    (void)tc_convert_lone_crs(text->data, text->size);
    memset(tc_buffer_end(text), 0, TC_SLACK);
    return TC_OK;
}

tc_status tc_probe_text(tc_bytes start, bool (*is_of_format)(tc_bytes text), bool *matches)
{
    tc_buffer text = {0};
    const tc_status status = tc_decode_start(start, &text);
    *matches = status == TC_OK && is_of_format(tc_buffer_bytes(&text));
    tc_buffer_free(&text);
    return status;
}
