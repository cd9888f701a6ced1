#include "core/protobuf.h"

#include <criterion/criterion.h>

Test(protobuf, what_is_written_reads_back)
{
    static const char text[200] = "long enough for a length of two bytes";
    uint8_t bytes[256 + TC_SLACK] = {0};
    uint8_t *inner = pb_open(pb_put_int(bytes, 1, -2), 300);
    const uint8_t *end = pb_close(inner, pb_put_bytes(pb_put_fixed64(inner, 2, 7), 3, text, 200));

    bool is_broken = false;
    const pb_cursor outer = pb_cursor_on((tc_bytes){bytes, (size_t)(end - bytes)}, &is_broken);
    const pb_field message = pb_get(outer, PB_BYTES(300));
    const pb_cursor fields = pb_cursor_on(pb_content(&message), &is_broken);
    cr_expect_eq((int64_t)pb_get(outer, PB_NUMBER(1)).value, -2);
    cr_expect_eq(pb_get(fields, PB_WORD(2)).value, 7);
    cr_expect_arr_eq(pb_get(fields, PB_BYTES(3)).data, text, sizeof text);
    cr_expect(!is_broken);
}

Test(protobuf, a_cut_field_is_broken_but_its_header_reads)
{
    static const uint8_t bytes[3 + TC_SLACK] = {0x0a, 0x81, 0x01};
    bool is_broken = false;
    cr_expect_eq(pb_get(pb_cursor_on((tc_bytes){bytes, 3}, &is_broken), PB_BYTES(1)).tag, 0);
    cr_expect(is_broken);

    const uint8_t *at = bytes;
    uint64_t tag = 0;
    uint64_t size = 0;
    cr_expect(pb_read_header(&at, &tag, &size) && tag == PB_BYTES(1) && size == 129);
}

Test(protobuf, varints_of_every_size_read_back)
{
    for (unsigned bits = 0; bits <= 64; bits++) {
        const uint64_t ones = bits < 64 ? (UINT64_C(1) << bits) - 1 : UINT64_MAX;
        const uint64_t values[] = {ones, ones + 1, ones & UINT64_C(0x9e3779b97f4a7c15)};
        for (size_t i = 0; i < TC_COUNT_OF(values); i++) {
            uint8_t plain[TC_SLACK];
            uint8_t uneven[TC_SLACK];
            memset(plain, 0xff, sizeof plain);
            const size_t size = (size_t)(pb_put_varint(plain, values[i]) - plain);
            cr_assert_eq(pb_put_uneven_varint(uneven, values[i]), uneven + size);
            cr_assert_arr_eq(uneven, plain, size);
            const uint8_t *at = plain;
            uint64_t value = 0;
            cr_assert(pb_read_varint(&at, &value) && value == values[i] && at == plain + size);
        }
    }
}

Test(protobuf, a_varint_of_eleven_bytes_is_refused)
{
    uint8_t bytes[TC_SLACK] = {0};
    memset(bytes, 0x80, PB_MAX_VARINT_SIZE);
    const uint8_t *at = bytes;
    cr_expect(!pb_read_varint(&at, &(uint64_t){0}));
}
