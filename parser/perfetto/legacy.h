/* What Chrome's older events have from its JSON format. */
#ifndef TC_PARSER_PERFETTO_LEGACY_H
#define TC_PARSER_PERFETTO_LEGACY_H

#include "parser/perfetto/event_fields.h"

/* A field's tag is 0 if it is absent. */
typedef struct pftrace_legacy {
    char phase; /* or 0 */
    tc_scope scope;
    bool binds_enclosing;
    int64_t duration_us;
    pb_field cpu_duration_us;
    pb_field id;
    pb_field id_scope;
    pb_field pid;
    pb_field tid;
} pftrace_legacy;

/* Reads the event's legacy message, and gives the event the name and flow that are in it. */
tc_status pftrace_parse_legacy(pftrace_event *event, pftrace_legacy *legacy);

/* Turns `record`, which has the event's time, thread, names and arguments, into what a phase other
 * than those of plain slices and instants stands for. */
tc_status pftrace_apply_phase(pftrace_sink *sink, const pftrace_legacy *legacy, tc_record *record);

#endif
