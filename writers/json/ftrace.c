#include "writers/json/ftrace.h"

#include "core/linux_state.h"
#include "core/literal.h"
#include "core/number.h"
#include "core/text.h"
#include "writers/json/events.h"
#include "writers/viewer.h"

enum {
    LINE_ROOM = 384
};

/* ftrace writes "<...>" for a task whose name it does not repeat. */
TC_INLINE uint8_t *put_line_start(uint8_t *to, uint64_t running_tid, uint16_t cpu, int64_t time)
{
    to = tc_put_uint(TC_PUT(to, "<...>-"), running_tid);
    to = tc_put_uint(TC_PUT(to, " ["), cpu);
    return tc_put_seconds(TC_PUT(to, "] "), time > 0 ? (uint64_t)time : 0);
}

TC_INLINE uint8_t *put_switch(uint8_t *to, const tc_record *record, int64_t time)
{
    const tc_sched *sched = &record->as.sched;
    to = put_line_start(to, record->thread.tid, sched->cpu, time);
    to = tc_put_string(TC_PUT(to, ": sched_switch: prev_comm="), record->name);
    to = tc_put_uint(TC_PUT(to, " prev_pid="), record->thread.tid);
    to = tc_put_int(TC_PUT(to, " prev_prio="), tc_outgoing_priority(record));
    to = tc_put_linux_state(TC_PUT(to, " prev_state="), tc_linux_state_of(record));
    to = tc_put_string(TC_PUT(to, " ==> next_comm="), record->as.sched.next_name);
    to = tc_put_uint(TC_PUT(to, " next_pid="), sched->next.tid);
    return tc_put_int(TC_PUT(to, " next_prio="), tc_incoming_priority(record));
}

static uint8_t *put_wakeup(uint8_t *to, const tc_record *record, int64_t time)
{
    to = put_line_start(to, record->as.sched.next.tid, record->as.sched.cpu, time);
    to = tc_put_string(TC_PUT(to, ": sched_waking: comm="), record->name);
    to = tc_put_uint(TC_PUT(to, " pid="), record->thread.tid);
    to = tc_put_int(TC_PUT(to, " prio="), tc_outgoing_priority(record));
    return tc_put_uint(TC_PUT(to, " target_cpu="), tc_target_cpu(record));
}

tc_status json_format_ftrace(tc_context *context, const tc_batch *batch, int64_t time_offset,
                             tc_buffer *output)
{
    const tc_record *records = tc_batch_records(batch);
    const size_t count = tc_batch_count(batch);
    for (size_t i = 0; i < count; i++) {
        const tc_record *record = &records[i];
        if (!tc_is_sched(record))
            continue;
        TC_TRY(tc_buffer_reserve(output, (size_t)LINE_ROOM + record->name->size +
                                             record->as.sched.next_name->size));
        const int64_t time = json_time(record->time, time_offset);
        if (TC_UNLIKELY((uint64_t)time >= JSON_EXACT_TIME_LIMIT))
            json_report_time(context, time, record->offset);
        uint8_t *to = tc_buffer_end(output);
        to =
            record->kind == TC_WAKEUP ? put_wakeup(to, record, time) : put_switch(to, record, time);
        tc_buffer_end_at(output, TC_PUT(to, "\\n"));
    }
    return TC_OK;
}
