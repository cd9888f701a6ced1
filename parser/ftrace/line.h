/* The parts of one line of ftrace text:
 *
 *     RenderThread-7591  ( 7459) [004] ...1   538.738762: tracing_mark_write: B|7459|draw
 *     NAME-TID           (PID)   [CPU] FLAGS  TIME:       EVENT:              BODY
 *
 * The pid and the flags may be missing, and the name may hold anything. */
#ifndef TC_PARSER_FTRACE_LINE_H
#define TC_PARSER_FTRACE_LINE_H

#include "parser/ftrace/builder.h"
#include "parser/text/numbers.h"

typedef struct ftrace_line {
    tc_bytes name;      /* of the thread; empty if the kernel did not know it */
    ftrace_stamp stamp; /* but for its time */
    tc_bytes time;      /* seconds, or without a point the ticks of some clock */
    tc_bytes event;
    tc_bytes body;
} ftrace_line;

/* False if the line is no event. */
bool ftrace_split_line(tc_bytes text, ftrace_line *line);

/* A tid or pid. */
TC_INLINE bool ftrace_parse_id(tc_bytes text, uint64_t *id)
{
    return tc_parse_uint(text, id) && *id < TC_NO_PID;
}

typedef enum ftrace_notice {
    FTRACE_NO_NOTICE,
    FTRACE_BANNER,  /* only ftrace, atrace or trace-cmd starts a text so */
    FTRACE_COMMENT, /* or a blank line */
    FTRACE_STACK_FRAME,
    FTRACE_LOST,        /* events */
    FTRACE_OVERWRITTEN, /* the header's count of events that the ring buffer has lost */
    FTRACE_LATE_START,  /* one CPU's share of those ends here */
} ftrace_notice;

/* What a line that is no event is instead. *count is of events, or 0 if it gives none. */
ftrace_notice ftrace_read_notice(tc_bytes text, uint64_t *count);

#endif
