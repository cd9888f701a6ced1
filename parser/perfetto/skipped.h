/* Counts what is not read, and names it. */
#ifndef TC_PARSER_PERFETTO_SKIPPED_H
#define TC_PARSER_PERFETTO_SKIPPED_H

#include "parser/perfetto/sink.h"

typedef enum pftrace_message {
    PFTRACE_IN_EVENT,
    PFTRACE_IN_TRACK,
    PFTRACE_IN_ANNOTATION,
    PFTRACE_IN_LEGACY_EVENT,
} pftrace_message;

void pftrace_skip(const pftrace_sink *sink, tc_finding finding, const char *topic);

/* For a field of a typed message that is otherwise read. */
void pftrace_skip_part(const pftrace_sink *sink, const char *message);

/* These two go by the number of a field. */
void pftrace_skip_payload(const pftrace_sink *sink, uint64_t number);
void pftrace_skip_field(const pftrace_sink *sink, pftrace_message message, uint64_t number);

#endif
