/* Tells ftrace text, and what it is wrapped in, by the start of an input. */
#ifndef TC_PARSER_FTRACE_SURVEY_H
#define TC_PARSER_FTRACE_SURVEY_H

#include "core/buffer.h"

typedef enum ftrace_form {
    FTRACE_OTHER_INPUT,
    FTRACE_BARE_EVENTS, /* as from trace_pipe or trace-cmd */
    FTRACE_HEADED_TEXT,
    FTRACE_PACKED,
    FTRACE_HTML, /* any page, since a trace may lie megabytes into it */
} ftrace_form;

tc_status ftrace_survey(tc_bytes start, ftrace_form *form);

#endif
