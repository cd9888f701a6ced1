/* The fields of a TrackEvent, with its names and arguments resolved. */
#ifndef TC_PARSER_PERFETTO_EVENT_FIELDS_H
#define TC_PARSER_PERFETTO_EVENT_FIELDS_H

#include "parser/perfetto/sequences.h"

typedef struct pfr_flow {
    uint64_t id;
    tc_record_kind kind;
} pfr_flow;

/* What few events have. */
typedef struct pfr_rare_fields {
    tc_bytes legacy; /* `data` is NULL if there is none */
    pb_field time_us;
    pb_field cpu_time_us;
    const tc_string *log_body; /* or NULL */
    tc_arg counter_value;
    pfr_extras extra_tracks;
    pfr_extras extra_values;
    pfr_extras extra_double_tracks;
    pfr_extras extra_double_values;
} pfr_rare_fields;

/* Zeroed but for its sink, it is ready to be filled again and again. */
typedef struct pfr_event {
    pfr_sink *sink;
    pfr_sequence *sequence;
    bool is_own;  /* its sequence is */
    int64_t time; /* for the caller to set */
    uint64_t type;
    uint64_t track;
    bool has_track; /* of its own, and not by default */
    bool has_rare_fields;
    const tc_string *category;
    const tc_string *name;
    tc_buffer args;
    size_t text_size; /* of the arguments */
    tc_buffer flows;
    tc_buffer scratch;
    pfr_rare_fields rare; /* empty unless has_rare_fields */
} pfr_event;

tc_status pfr_parse_event(pfr_event *event, pfr_sequence *sequence, tc_bytes message);

tc_status pfr_add_event_arg(pfr_event *event, tc_arg arg);
tc_status pfr_add_event_flow(pfr_event *event, uint64_t id, tc_record_kind kind);

void pfr_event_free(pfr_event *event);

#endif
