/* Scheduling as the ftrace text of "systemTraceEvents". */
#ifndef TC_WRITERS_JSON_FTRACE_H
#define TC_WRITERS_JSON_FTRACE_H

#include "core/batch.h"
#include "core/context.h"

/* Appends a line, escaped for a JSON string, for each scheduling record. They come from
 * writers/sched.h with names fit for text. */
tc_status json_format_ftrace(tc_context *context, const tc_batch *batch, int64_t time_offset,
                             tc_buffer *output);

#endif
