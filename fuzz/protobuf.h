/* Reading protobuf's wire format. */
#ifndef TC_FUZZ_PROTOBUF_H
#define TC_FUZZ_PROTOBUF_H

#include "core/buffer.h"

#include <stdbool.h>

typedef enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_LENGTH = 2,
    WIRE_FIXED32 = 5,
} wire_type;

typedef struct wire_field {
    uint64_t number; /* 0 for a field that is absent */
    wire_type type;
    uint64_t value;   /* of a varint */
    tc_bytes content; /* of the other types */
} wire_field;

/* Returns false at the end of the message, and at a malformed field, which is left in it. */
bool take_field(tc_bytes *message, wire_field *field);
/* The last such field, which is the one that counts. */
wire_field find_field(tc_bytes message, uint64_t number, wire_type type);

#endif
