/* The fields of a TrackEvent, with its names and arguments resolved. */
#ifndef TC_PARSER_PERFETTO_EVENT_FIELDS_H
#define TC_PARSER_PERFETTO_EVENT_FIELDS_H

#include "parser/perfetto/sequences.h"

typedef struct pftrace_flow {
    uint64_t id;
    tc_record_kind kind;
} pftrace_flow;

/* What few events have. */
typedef struct pftrace_rare_fields {
    tc_bytes legacy; /* `data` is NULL if there is none */
    pb_field time_us;
    pb_field cpu_time_us;
    const tc_string *log_body; /* or NULL */
    pftrace_extras extra_tracks;
    pftrace_extras extra_values;
    pftrace_extras extra_double_tracks;
    pftrace_extras extra_double_values;
} pftrace_rare_fields;

/* Zeroed but for its sink, it is ready to be filled again and again. */
typedef struct pftrace_event {
    pftrace_sink *sink;
    pftrace_sequence *sequence;
    bool is_own;  /* its sequence is */
    int64_t time; /* for the caller to set */
    uint64_t type;
    uint64_t track;
    bool has_track; /* of its own, and not by default */
    bool has_rare_fields;
    tc_arg_type counter_type; /* TC_ARG_NULL if it has no value */
    uint64_t counter_bits;
    const tc_string *category;
    const tc_string *name;
    tc_buffer args;
    size_t text_size; /* of the arguments */
    tc_buffer flows;
    tc_buffer scratch;
    pftrace_rare_fields rare; /* empty unless has_rare_fields */
} pftrace_event;

tc_status pftrace_parse_event(pftrace_event *event, pftrace_sequence *sequence, tc_bytes message);

tc_status pftrace_add_event_arg(pftrace_event *event, tc_arg arg);
tc_status pftrace_add_event_flow(pftrace_event *event, uint64_t id, tc_record_kind kind);

void pftrace_event_free(pftrace_event *event);

#endif
