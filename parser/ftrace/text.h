/* Reads ftrace text a line at a time, wherever it is kept. */
#ifndef TC_PARSER_FTRACE_TEXT_H
#define TC_PARSER_FTRACE_TEXT_H

#include "core/ticks.h"
#include "parser/ftrace/builder.h"

/* It points into itself, so it stays where ftrace_text_init() made it. */
typedef struct ftrace_text {
    ftrace_builder builder;
    tc_table tracks;
    tc_tick_rate tick_rate; /* of times that are not seconds; zeroed if none is given */
    /* The text lies beside events on another clock, and moves to that if it says how. */
    bool follows_parent_clock;

    bool is_synced; /* the offset can no longer change */
    int64_t time_offset;
    bool has_waking;
    bool has_overwritten;
    bool has_ticks;
} ftrace_text;

typedef enum ftrace_verdict {
    FTRACE_EVENT,
    FTRACE_HEADER,
    FTRACE_NOTE,    /* any other line that belongs in the text and is no event */
    FTRACE_BROKEN,  /* an event whose body makes no sense */
    FTRACE_FOREIGN, /* not ftrace's at all, or too damaged to tell */
} ftrace_verdict;

/* `tick_rate` may be 0. */
void ftrace_text_init(ftrace_text *t, tc_context *context, uint64_t tick_rate);
void ftrace_text_free(ftrace_text *t);

/* Adds the line's event, if it has one, after any names that it gives. The caller has told
 * t->builder where the line is, and reports the last two verdicts. `text` has TC_SLACK readable
 * bytes after it. */
tc_status ftrace_read_line(ftrace_text *t, tc_bytes text, ftrace_verdict *verdict);

#endif
