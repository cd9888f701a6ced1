/* What programs write into the kernel's trace, as records. */
#ifndef TC_PARSER_FTRACE_MARKERS_H
#define TC_PARSER_FTRACE_MARKERS_H

#include "parser/ftrace/builder.h"

/* Text that relates the trace's clock to another starts so. It is no event. */
#define FTRACE_CLOCK_SYNC "trace_event_clock_sync:"

/* An atrace marker becomes its slice, span, instant or counter, and other text an instant of that
 * name. `machine` is the `n` of TC_NAMESAKE_ID() for the pids in it, or 0. */
tc_status ftrace_add_marker(ftrace_builder *b, ftrace_stamp stamp, tc_bytes body, uint32_t machine);

#endif
