/* The bodies of context switches and wakeups, as the kernel or trace-cmd's plugin prints them. */
#ifndef TC_PARSER_FTRACE_SCHED_H
#define TC_PARSER_FTRACE_SCHED_H

#include "parser/ftrace/line.h"

/* If the body has no known layout, these add nothing and set *is_broken. */
tc_status ftrace_add_switch(ftrace_builder *b, const ftrace_line *line, bool *is_broken);
tc_status ftrace_add_wakeup(ftrace_builder *b, const ftrace_line *line, bool *is_broken);

#endif
