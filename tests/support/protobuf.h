/* Reads protobuf's wire format, and fails the test on anything malformed. */
#ifndef TC_TESTS_SUPPORT_PROTOBUF_H
#define TC_TESTS_SUPPORT_PROTOBUF_H

#include "core/buffer.h"

#include <stdbool.h>

typedef struct tc_proto_field {
    uint64_t number; /* 0 for a field that is absent */
    uint64_t value;
    tc_bytes content; /* `data` is NULL unless the field has a length */
} tc_proto_field;

/* Takes the next field of `message`, if there is one. */
bool tc_proto_next(tc_bytes *message, tc_proto_field *field);

/* The last field of this number, which is the one that counts. */
tc_proto_field tc_proto_get(tc_bytes message, uint64_t number);

#endif
