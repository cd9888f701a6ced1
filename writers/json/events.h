/* The elements of "traceEvents". */
#ifndef TC_WRITERS_JSON_EVENTS_H
#define TC_WRITERS_JSON_EVENTS_H

#include "core/batch.h"
#include "core/context.h"

/* Appends a comma, a newline and an object for each record that is an event in JSON, with
 * `time_offset` subtracted from its time. Scheduling is left for writers/json/ftrace.h. */
tc_status json_format_events(tc_context *context, const tc_batch *batch, int64_t time_offset,
                             tc_buffer *output);

/* Viewers read times as doubles, which hold every nanosecond only below this. */
#define JSON_EXACT_TIME_LIMIT (INT64_C(1) << 51)

/* `time_offset` is not negative, so only an absurdly early time can overflow. */
TC_INLINE int64_t json_time(int64_t time, int64_t time_offset)
{
    int64_t difference = 0;
    return __builtin_sub_overflow(time, time_offset, &difference) ? -INT64_MAX : difference;
}

/* Reports a time that is negative or past that limit. */
void json_report_time(tc_context *context, int64_t time, uint64_t offset);

#endif
