/* "systemTraceEvents": scheduling, as ftrace text or as Fuchsia's events. */
#ifndef TC_PARSER_JSON_SCHED_H
#define TC_PARSER_JSON_SCHED_H

#include "parser/json/builder.h"

typedef struct json_ftrace {
    tc_table comms; /* the name that each thread last had */
    bool has_waking;
    bool is_synced;      /* the offset can no longer change */
    int64_t time_offset; /* from ftrace's clock to that of the events */
} json_ftrace;

json_ftrace json_ftrace_new(void);
void json_ftrace_free(json_ftrace *ftrace);

/* `text` has TC_SLACK readable bytes after it. */
tc_status json_add_ftrace_line(json_builder *b, json_ftrace *ftrace, tc_bytes text);

tc_status json_add_fuchsia_event(json_builder *b, json_event *event);

#endif
