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
