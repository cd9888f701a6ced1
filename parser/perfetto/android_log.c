#include "parser/perfetto/android_log.h"

#include "core/number.h"
#include "parser/perfetto/skipped.h"

#include <math.h>

static tc_status put_float(pftrace_sink *sink, double value)
{
    if (isnan(value))
        return pftrace_put(sink, "nan");
    if (isinf(value))
        return pftrace_put(sink, value > 0 ? "inf" : "-inf");
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
    tc_buffer_end_at(&sink->text, tc_put_double(tc_buffer_end(&sink->text), value));
    return TC_OK;
}

/* Entries of the binary event log have these in place of a text. */
static tc_status put_arg(pftrace_sink *sink, pb_cursor arg)
{
    const pb_field name = pb_get(arg, PB_BYTES(LOG_ARG_NAME));
    const pb_field text = pb_get(arg, PB_BYTES(LOG_ARG_STRING));
    const pb_field integer = pb_get(arg, PB_NUMBER(LOG_ARG_INT));
    const pb_field real = pb_get(arg, PB_HALF_WORD(LOG_ARG_FLOAT));
    TC_TRY(pftrace_put(sink, sink->text.size > 0 ? " " : ""));
    TC_TRY(pftrace_put_bytes(sink, pb_content(&name)));
    TC_TRY(pftrace_put(sink, text.tag ? "=\"" : "="));
    if (text.tag) {
        TC_TRY(pftrace_put_bytes(sink, pb_content(&text)));
        return pftrace_put(sink, "\"");
    }
    if (!integer.tag)
        return real.tag ? put_float(sink, pb_float(&real)) : TC_OK;
    TC_TRY(pftrace_reserve_text(sink, TC_NUMBER_ROOM));
    tc_buffer_end_at(&sink->text, tc_put_int(tc_buffer_end(&sink->text), (int64_t)integer.value));
    return TC_OK;
}

static tc_status read_message(pftrace_sink *sink, pb_cursor event, tc_arg *message)
{
    const pb_field text = pb_get(event, PB_BYTES(LOG_EVENT_MESSAGE));
    sink->text.size = 0;
    TC_TRY(pftrace_put_bytes(sink, pb_content(&text)));
    for (pb_field arg; pb_next_tagged(&event, PB_BYTES(LOG_EVENT_ARG), &arg);)
        TC_TRY(put_arg(sink, pftrace_open(sink, pb_content(&arg))));
    *message =
        (tc_arg){.value.string = tc_batch_string(sink->batch, sink->text.data, sink->text.size),
                 .type = TC_ARG_STRING};
    return message->value.string ? pftrace_literal(sink, "message", &message->name) : TC_ERR_MEMORY;
}

/* They are those that a track event's log message has, so the two are written alike. */
static tc_status read_args(pftrace_sink *sink, pb_cursor event, tc_arg args[static 3],
                           size_t *count)
{
    const pb_field tag = pb_get(event, PB_BYTES(LOG_EVENT_TAG));
    const uint64_t priority = pb_get(event, PB_NUMBER(LOG_EVENT_PRIORITY)).value;
    args[0] = (tc_arg){.value.string = &tc_empty_string, .type = TC_ARG_STRING};
    TC_TRY(pftrace_literal(sink, "tag", &args[0].name));
    if (tag.tag)
        TC_TRY(pftrace_name(sink, pb_content(&tag), &args[0].value.string));
    *count = priority != 0 && priority != PRIORITY_INFO ? 3 : 2;
    args[1] = (tc_arg){.value.u = priority, .type = TC_ARG_UINT64};
    TC_TRY(pftrace_literal(sink, "priority", &args[1].name));
    return read_message(sink, event, &args[*count - 1]);
}

/* The kernel's own messages have the pid 0. */
static tc_status find_thread(pftrace_sink *sink, ftrace_builder *kernel, pb_cursor event,
                             tc_thread *thread)
{
    const pb_field pid = pb_get(event, PB_NUMBER(LOG_EVENT_PID));
    const pb_field tid = pb_get(event, PB_NUMBER(LOG_EVENT_TID));
    *thread = (tc_thread){pftrace_id(sink, pb_int32(&pid)),
                          pftrace_id(sink, pb_int32(tid.value ? &tid : &pid))};
    if (pid.value != 0)
        return TC_OK;
    kernel->batch = sink->batch;
    kernel->offset = pftrace_take_offset(sink);
    return ftrace_thread_in(kernel, &(ftrace_stamp){0}, 0, thread);
}

tc_status pftrace_read_android_log(pftrace_clocks *clocks, ftrace_builder *kernel, pb_field entry)
{
    pftrace_sink *sink = clocks->sink;
    if (entry.tag == PB_BYTES(ANDROID_LOG_STATS))
        pftrace_skip(sink, TC_FOUND_SKIPPED_SERVICE, "buffer statistics");
    if (entry.tag != PB_BYTES(ANDROID_LOG_EVENT))
        return TC_OK;
    const pb_cursor event = pftrace_open(sink, pb_content(&entry));
    tc_arg args[3];
    size_t count = 0;
    TC_TRY(read_args(sink, event, args, &count));
    if (sink->is_broken)
        return TC_OK;
    pftrace_moment moment = {(int64_t)pb_get(event, PB_NUMBER(LOG_EVENT_TIME)).value,
                             REALTIME_CLOCK, true};
    int64_t time = 0;
    TC_TRY(pftrace_trace_time(clocks, &moment, &time));
    if (!moment.is_known)
        return TC_OK;
    tc_thread thread;
    TC_TRY(find_thread(sink, kernel, event, &thread));
    tc_record *log = pftrace_add(sink, TC_INSTANT, time, thread);
    if (!log)
        return TC_ERR_MEMORY;
    TC_TRY(pftrace_literal(sink, "log", &log->name));
    return pftrace_set_args(sink, log, args, count);
}
