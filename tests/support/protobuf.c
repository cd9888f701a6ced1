#include "tests/support/protobuf.h"

#include "core/word.h"

#include <criterion/criterion.h>

enum {
    VARINT = 0,
    FIXED64 = 1,
    LENGTH = 2
};

static tc_bytes take_bytes(tc_bytes *from, uint64_t size)
{
    cr_assert_leq(size, from->size, "a field overruns its message");
    const tc_bytes taken = {from->data, size};
    *from = (tc_bytes){from->data + size, from->size - size};
    return taken;
}

static uint64_t take_varint(tc_bytes *from)
{
    uint64_t value = 0;
    uint8_t byte = 0x80;
    for (unsigned shift = 0; shift < 64 && byte >= 0x80; shift += 7) {
        byte = *take_bytes(from, 1).data;
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    cr_assert_lt(byte, 0x80, "a varint is too long");
    return value;
}

bool tc_proto_next(tc_bytes *message, tc_proto_field *field)
{
    if (message->size == 0)
        return false;
    const uint64_t tag = take_varint(message);
    const uint64_t type = tag & 7;
    *field = (tc_proto_field){.number = tag >> 3};
    cr_assert(field->number != 0 && type <= LENGTH);
    field->value = type == FIXED64 ? tc_load_word(take_bytes(message, TC_WORD).data, false)
                                   : take_varint(message);
    if (type == LENGTH)
        field->content = take_bytes(message, field->value);
    return true;
}

tc_proto_field tc_proto_get(tc_bytes message, uint64_t number)
{
    tc_proto_field found = {0};
    for (tc_proto_field field; tc_proto_next(&message, &field);) {
        if (field.number == number)
            found = field;
    }
    return found;
}
