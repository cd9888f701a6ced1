/* The page that systrace writes: a viewer's code, and among that the trace in sections. */
#ifndef TC_PARSER_FTRACE_HTML_H
#define TC_PARSER_FTRACE_HTML_H

#include "parser/ftrace/builder.h"

typedef enum ftrace_section {
    FTRACE_IN_VIEWER,
    FTRACE_IN_NEW_SECTION, /* its first line will tell what it holds */
    FTRACE_IN_TEXT,
    FTRACE_IN_SCRIPT_STRING, /* the oldest pages have the text as a string of JavaScript */
    FTRACE_IN_PROCESSES,     /* these two are what `ps` prints */
    FTRACE_IN_THREADS,
    FTRACE_IN_OTHER_SECTION,
} ftrace_section;

bool ftrace_is_html(tc_bytes start);

/* Takes the page's next line, and leaves in *line the ftrace text that it holds, if any. */
tc_status ftrace_unwrap_html(ftrace_builder *b, ftrace_section *section, tc_bytes *line);

#endif
