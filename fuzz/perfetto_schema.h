/* The part of Perfetto's schema that the writer may use, stated apart from the writer's own. */
#ifndef TC_FUZZ_PERFETTO_SCHEMA_H
#define TC_FUZZ_PERFETTO_SCHEMA_H

#include <stdint.h>

typedef enum value_kind {
    NOT_IN_SCHEMA,
    NUMBER,
    FIXED64,
    BYTES,
    TEXT,
    MESSAGE,
    IID,
    TRACK_UUID,
    VIEWER_ID, /* a pid or tid */
} value_kind;

enum {
    FIELD_NUMBERS = 128
};

/* A message is an array of FIELD_NUMBERS of these. */
typedef struct field_rule {
    value_kind kind;
    uint8_t table; /* for an IID, the field of InternedData that defines it */
    const struct field_rule *message;
} field_rule;

extern const field_rule trace_packet[FIELD_NUMBERS];

#endif
