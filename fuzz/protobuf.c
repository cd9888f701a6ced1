#include "fuzz/protobuf.h"

static bool take_bytes(tc_bytes *from, uint64_t size, tc_bytes *taken)
{
    if (size > from->size)
        return false;
    *taken = (tc_bytes){from->data, size};
    *from = (tc_bytes){from->data + size, from->size - size};
    return true;
}

static bool take_varint(tc_bytes *from, uint64_t *value)
{
    *value = 0;
    tc_bytes byte;
    for (unsigned shift = 0; shift < 64 && take_bytes(from, 1, &byte); shift += 7) {
        *value |= (uint64_t)(*byte.data & 0x7f) << shift;
        if (*byte.data < 0x80)
            return true;
    }
    return false;
}

static bool take_value(tc_bytes *from, wire_field *field)
{
    uint64_t size = 0;
    switch (field->type) {
    case WIRE_VARINT:
        return take_varint(from, &field->value);
    case WIRE_FIXED64:
        return take_bytes(from, sizeof(uint64_t), &field->content);
    case WIRE_FIXED32:
        return take_bytes(from, sizeof(uint32_t), &field->content);
    case WIRE_LENGTH:
        return take_varint(from, &size) && take_bytes(from, size, &field->content);
    }
    return false;
}

bool take_field(tc_bytes *message, wire_field *field)
{
    tc_bytes rest = *message;
    uint64_t tag = 0;
    if (!take_varint(&rest, &tag))
        return false;
    *field = (wire_field){.number = tag >> 3, .type = (wire_type)(tag & 7)};
    if (field->number == 0 || !take_value(&rest, field))
        return false;
    *message = rest;
    return true;
}

wire_field find_field(tc_bytes message, uint64_t number, wire_type type)
{
    wire_field found = {0};
    for (wire_field field; take_field(&message, &field);) {
        if (field.number == number && field.type == type)
            found = field;
    }
    return found;
}
