/* The common ones of the typed messages that Chrome puts in its events. */
#ifndef TC_PARSER_PERFETTO_CHROME_SCHEMA_H
#define TC_PARSER_PERFETTO_CHROME_SCHEMA_H

#include "core/compiler.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum pftrace_field_type {
    PFTRACE_SIGNED,
    PFTRACE_UNSIGNED,
    PFTRACE_BOOL,
    PFTRACE_DOUBLE,
    PFTRACE_ENUM,
    PFTRACE_HISTOGRAM_IID,
    PFTRACE_LOCATION_IID,
    PFTRACE_TEXT,
    PFTRACE_MESSAGE,
} pftrace_field_type;

typedef struct pftrace_typed_field {
    uint32_t number;
    const char *name;
    const char *const *names;                 /* of an enum's values; some may be NULL */
    const struct pftrace_typed_field *fields; /* of a message, which has at most 64 */
    size_t count;                             /* of either */
    pftrace_field_type type;
    bool is_repeated;
} pftrace_typed_field;

/* A TrackEvent, with only those fields. No message contains itself. */
extern const pftrace_typed_field pftrace_chrome_event;

#endif
