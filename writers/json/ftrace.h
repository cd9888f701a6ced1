/* Scheduling as the ftrace text of "systemTraceEvents". */
#ifndef TC_WRITERS_JSON_FTRACE_H
#define TC_WRITERS_JSON_FTRACE_H

#include "core/batch.h"
#include "core/context.h"

/* Without it, chrome://tracing refuses events beside scheduling. 0 says that their clocks are one.
 */
#define JSON_CLOCK_SYNC_LINE                                                                       \
    "<...>-0 [0] 0.000000: tracing_mark_write: trace_event_clock_sync: parent_ts=0.0\\n"

/* Appends a line, escaped for a JSON string, for each scheduling record. They come from
 * writers/sched.h with names fit for text. */
tc_status json_format_ftrace(tc_context *context, const tc_batch *batch, int64_t time_offset,
                             tc_buffer *output);

#endif
