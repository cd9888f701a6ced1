#include "parser/perfetto/ftrace.h"

#include "core/limits.h"
#include "parser/ftrace/markers.h"
#include "parser/perfetto/ftrace_topics.h"

/* Each use of a compact name reads it again, so it is cut far past Linux's 16 bytes. */
enum {
    MAX_COMPACT_NAME_SIZE = 256
};

void pftrace_ftrace_free(pftrace_ftrace *ftrace)
{
    tc_buffer_free(&ftrace->names);
    ftrace_builder_free(&ftrace->builder);
}

static pb_cursor *column_of(pftrace_ftrace *ftrace, uint64_t tag)
{
    switch (tag) {
    case PB_BYTES(COMPACT_SWITCH_TIME):
        return &ftrace->switches.time_deltas;
    case PB_BYTES(COMPACT_SWITCH_STATE):
        return &ftrace->switches.details;
    case PB_BYTES(COMPACT_SWITCH_TID):
        return &ftrace->switches.tids;
    case PB_BYTES(COMPACT_SWITCH_PRIORITY):
        return &ftrace->switches.priorities;
    case PB_BYTES(COMPACT_SWITCH_NAME):
        return &ftrace->switches.names;
    case PB_BYTES(COMPACT_WAKING_TIME):
        return &ftrace->wakings.time_deltas;
    case PB_BYTES(COMPACT_WAKING_TID):
        return &ftrace->wakings.tids;
    case PB_BYTES(COMPACT_WAKING_CPU):
        return &ftrace->wakings.details;
    case PB_BYTES(COMPACT_WAKING_PRIORITY):
        return &ftrace->wakings.priorities;
    case PB_BYTES(COMPACT_WAKING_NAME):
        return &ftrace->wakings.names;
    default:
        return NULL;
    }
}

static tc_status add_compact_name(pftrace_ftrace *ftrace, tc_bytes name)
{
    if (TC_ITEM_COUNT(pftrace_compact_name, &ftrace->names) == TC_MAX_THREADS)
        return pftrace_fail_limit(ftrace->sink, TC_MAX_THREADS, "threads");
    if (name.size > MAX_COMPACT_NAME_SIZE) {
        pftrace_found(ftrace->sink, TC_FOUND_SHORTENED);
        name.size = MAX_COMPACT_NAME_SIZE;
    }
    return tc_buffer_append(&ftrace->names, &(pftrace_compact_name){.text = name},
                            sizeof(pftrace_compact_name));
}

static tc_status start_compact(pftrace_ftrace *ftrace, tc_bytes message)
{
    ftrace->switches = ftrace->wakings = (pftrace_columns){0};
    ftrace->names.size = 0;
    pb_cursor cursor = pftrace_open(ftrace->sink, message);
    for (pb_field field; pb_next(&cursor, &field);) {
        pb_cursor *column = column_of(ftrace, field.tag);
        if (column)
            *column = pftrace_open(ftrace->sink, pb_content(&field));
        else if (field.tag == PB_BYTES(COMPACT_NAME))
            TC_TRY(add_compact_name(ftrace, pb_content(&field)));
    }
    ftrace->has_wakings |= ftrace->wakings.tids.at != ftrace->wakings.tids.end;
    return TC_OK;
}

tc_status pftrace_start_bundle(pftrace_ftrace *ftrace, tc_bytes bundle)
{
    tc_bytes compact = {0};
    uint64_t cpu = 0;
    ftrace->clock_id = BOOTTIME_CLOCK;
    ftrace->clock_offset = 0;
    ftrace->events = pftrace_open(ftrace->sink, bundle);
    pb_cursor cursor = ftrace->events;
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(BUNDLE_CPU))
            cpu = field.value;
        else if (field.tag == PB_BYTES(BUNDLE_COMPACT))
            compact = pb_content(&field);
        else if (field.tag == PB_NUMBER(BUNDLE_LOST_EVENTS) && field.value)
            pftrace_found(ftrace->sink, TC_FOUND_BUFFER_FULL);
        else if (field.tag == PB_NUMBER(BUNDLE_CLOCK) && field.value == FTRACE_CLOCK_MONOTONIC_RAW)
            ftrace->clock_id = MONOTONIC_RAW_CLOCK;
        else if (field.tag == PB_NUMBER(BUNDLE_FTRACE_TIME))
            ftrace->clock_offset -= field.value;
        else if (field.tag == PB_NUMBER(BUNDLE_BOOT_TIME))
            ftrace->clock_offset += field.value;
    }
    ftrace->cpu = pftrace_cpu(ftrace->scheduling, cpu);
    /* A bundle that gives its own clock beside the boot time needs no snapshot. */
    if (ftrace->clock_offset != 0)
        ftrace->clock_id = BOOTTIME_CLOCK;
    return start_compact(ftrace, compact);
}

static tc_status trace_time(pftrace_ftrace *ftrace, uint64_t timestamp, int64_t *time)
{
    pftrace_moment moment = pftrace_implied_moment(ftrace->clocks, ftrace->clock_id,
                                                   (int64_t)(timestamp + ftrace->clock_offset));
    return pftrace_trace_time(ftrace->clocks, &moment, time);
}

static tc_status read_switch(pftrace_ftrace *ftrace, pb_cursor cursor, int64_t time)
{
    pftrace_task from = {0};
    pftrace_task to = {0};
    unsigned state = 0;
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_BYTES(SWITCH_PREV_NAME))
            from.name = pb_content(&field);
        else if (field.tag == PB_NUMBER(SWITCH_PREV_TID))
            from.tid = pb_int32(&field);
        else if (field.tag == PB_NUMBER(SWITCH_PREV_PRIORITY))
            from.priority = (int32_t)field.value;
        else if (field.tag == PB_NUMBER(SWITCH_PREV_STATE))
            state = pftrace_linux_state(ftrace->scheduling, field.value);
        else if (field.tag == PB_BYTES(SWITCH_NEXT_NAME))
            to.name = pb_content(&field);
        else if (field.tag == PB_NUMBER(SWITCH_NEXT_TID))
            to.tid = pb_int32(&field);
        else if (field.tag == PB_NUMBER(SWITCH_NEXT_PRIORITY))
            to.priority = (int32_t)field.value;
    }
    if (*cursor.is_broken)
        return TC_OK;
    return pftrace_add_switch(ftrace->scheduling, time, ftrace->cpu, state, &from, &to);
}

static tc_status read_wakeup(pftrace_ftrace *ftrace, pb_cursor cursor, int64_t time, uint64_t waker)
{
    pftrace_task woken = {0};
    uint16_t target = ftrace->cpu;
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_BYTES(WAKING_NAME))
            woken.name = pb_content(&field);
        else if (field.tag == PB_NUMBER(WAKING_TID))
            woken.tid = pb_int32(&field);
        else if (field.tag == PB_NUMBER(WAKING_PRIORITY))
            woken.priority = (int32_t)field.value;
        else if (field.tag == PB_NUMBER(WAKING_CPU))
            target = pftrace_cpu(ftrace->scheduling, field.value);
    }
    if (*cursor.is_broken)
        return TC_OK;
    return pftrace_add_wakeup(ftrace->scheduling, time, ftrace->cpu, &woken, waker, target);
}

static tc_status read_task_name(pftrace_ftrace *ftrace, pb_cursor cursor, unsigned name_field)
{
    const pb_field tid = pb_get(cursor, PB_NUMBER(NAMED_TASK_TID));
    const pb_field name = pb_get(cursor, PB_BYTES(name_field));
    const pftrace_task task = {.tid = pb_int32(&tid), .name = pb_content(&name)};
    return *cursor.is_broken ? TC_OK : pftrace_note_name(ftrace->scheduling, &task);
}

static tc_status read_marker(pftrace_ftrace *ftrace, pb_cursor cursor, int64_t time, uint64_t tid)
{
    const pb_field text = pb_get(cursor, PB_BYTES(PRINT_TEXT));
    const ftrace_stamp stamp = {time, {TC_NO_PID, pftrace_id(ftrace->sink, tid)}, ftrace->cpu};
    if (*cursor.is_broken)
        return TC_OK;
    return ftrace_add_marker(&ftrace->builder, stamp, pb_content(&text), ftrace->sink->machine);
}

static tc_status read_cpu_state(pftrace_ftrace *ftrace, pb_cursor cursor, int64_t time,
                                ftrace_cpu_measure measure)
{
    const uint64_t value = pb_get(cursor, PB_NUMBER(CPU_STATE_VALUE)).value;
    const uint64_t cpu = pb_get(cursor, PB_NUMBER(CPU_STATE_CPU)).value;
    if (*cursor.is_broken)
        return TC_OK;
    return ftrace_add_cpu_counter(&ftrace->builder, time, measure,
                                  pftrace_cpu(ftrace->scheduling, cpu), value);
}

/* Reads an event that the builder makes records of, and enters those in the sink's accounts. */
static tc_status build_event(pftrace_ftrace *ftrace, uint64_t tag, pb_cursor cursor, int64_t time,
                             uint64_t tid)
{
    pftrace_sink *sink = ftrace->sink;
    const size_t first = tc_batch_count(sink->batch);
    ftrace->builder.batch = sink->batch;
    ftrace->builder.offset = sink->offset;
    const ftrace_cpu_measure measure =
        tag == PB_BYTES(FTRACE_CPU_IDLE) ? FTRACE_IDLE_STATE : FTRACE_FREQUENCY;
    TC_TRY(tag == PB_BYTES(FTRACE_PRINT) ? read_marker(ftrace, cursor, time, tid)
                                         : read_cpu_state(ftrace, cursor, time, measure));
    for (size_t i = first; i < tc_batch_count(sink->batch); i++) {
        tc_record *record = &tc_batch_records(sink->batch)[i];
        record->offset = pftrace_take_offset(sink);
        sink->text_size += tc_text_size(record);
    }
    return TC_OK;
}

/* An event that Perfetto has no message for comes with its name. */
static void skip_event(const pftrace_ftrace *ftrace, uint64_t tag, pb_cursor cursor)
{
    const pb_field name = tag == PB_BYTES(FTRACE_GENERIC)
                              ? pb_get(cursor, PB_BYTES(GENERIC_EVENT_NAME))
                              : (pb_field){0};
    tc_found_about(ftrace->sink->context, TC_FOUND_SKIPPED_FTRACE, ftrace->sink->offset,
                   name.value ? pb_content(&name) : tc_text_of(pftrace_ftrace_topic(tag >> 3)));
}

/* Sets *is_broken, so that one bad event does not cost the rest of its bundle. */
static tc_status read_event(pftrace_ftrace *ftrace, tc_bytes message, bool *is_broken)
{
    uint64_t timestamp = 0;
    uint64_t tid = 0;
    pb_field details = {0};
    pb_cursor cursor = pb_cursor_on(message, is_broken);
    for (pb_field field; pb_next(&cursor, &field);) {
        if (field.tag == PB_NUMBER(FTRACE_TIMESTAMP))
            timestamp = field.value;
        else if (field.tag == PB_NUMBER(FTRACE_TID))
            tid = pb_int32(&field);
        else if ((field.tag & 7) == PB_LENGTH)
            details = field;
    }
    if (*is_broken)
        return TC_OK;
    ftrace->has_wakings |= details.tag == PB_BYTES(FTRACE_WAKING);
    cursor = pb_cursor_on(pb_content(&details), is_broken);
    int64_t time = 0;
    switch (details.tag) {
    case PB_BYTES(FTRACE_SWITCH):
        TC_TRY(trace_time(ftrace, timestamp, &time));
        return read_switch(ftrace, cursor, time);
    case PB_BYTES(FTRACE_WAKEUP):
    case PB_BYTES(FTRACE_WAKING):
        if (ftrace->has_wakings && details.tag == PB_BYTES(FTRACE_WAKEUP))
            break;
        TC_TRY(trace_time(ftrace, timestamp, &time));
        return read_wakeup(ftrace, cursor, time, tid);
    case PB_BYTES(FTRACE_PRINT):
    case PB_BYTES(FTRACE_CPU_FREQUENCY):
    case PB_BYTES(FTRACE_CPU_IDLE):
        TC_TRY(trace_time(ftrace, timestamp, &time));
        return build_event(ftrace, details.tag, cursor, time, tid);
    case PB_BYTES(FTRACE_NEW_TASK):
        return read_task_name(ftrace, cursor, NEW_TASK_NAME);
    case PB_BYTES(FTRACE_RENAME):
        return read_task_name(ftrace, cursor, RENAME_NEW_NAME);
    default:
        break;
    }
    skip_event(ftrace, details.tag, cursor);
    return TC_OK;
}

/* Nothing, where the thread is known to have that name still. */
static tc_bytes name_if_new(const pftrace_ftrace *ftrace, pftrace_compact_name *name, uint64_t tid)
{
    if (name->tid == tid && name->renames == ftrace->scheduling->renames)
        return (tc_bytes){0};
    name->tid = tid;
    name->renames = ftrace->scheduling->renames;
    return name->text;
}

/* Takes the next row, if there is one. Columns of unequal length are damage. */
static bool next_row(pftrace_ftrace *ftrace, pftrace_columns *columns, pftrace_task *task,
                     uint64_t *detail)
{
    uint64_t delta = 0;
    uint64_t priority = 0;
    uint64_t name = 0;
    if (!pb_next_packed(&columns->time_deltas, PB_VARINT, &delta))
        return false;
    if (!pb_next_packed(&columns->tids, PB_VARINT, &task->tid) ||
        !pb_next_packed(&columns->priorities, PB_VARINT, &priority) ||
        !pb_next_packed(&columns->names, PB_VARINT, &name) ||
        (!pb_next_packed(&columns->details, PB_VARINT, detail) && columns == &ftrace->switches) ||
        name >= TC_ITEM_COUNT(pftrace_compact_name, &ftrace->names))
        return pb_break(&columns->time_deltas);
    columns->time += delta;
    task->tid = (uint64_t)(int64_t)(int32_t)task->tid;
    task->priority = (int32_t)priority;
    task->name =
        name_if_new(ftrace, &TC_ITEMS(pftrace_compact_name, &ftrace->names)[name], task->tid);
    return true;
}

static tc_status read_compact_event(pftrace_ftrace *ftrace)
{
    pftrace_task task;
    uint64_t state = 0;
    int64_t time = 0;
    if (next_row(ftrace, &ftrace->switches, &task, &state)) {
        const pftrace_task *from = &ftrace->scheduling->running[ftrace->cpu];
        TC_TRY(trace_time(ftrace, ftrace->switches.time, &time));
        return pftrace_add_switch(ftrace->scheduling, time, ftrace->cpu,
                                  pftrace_linux_state(ftrace->scheduling, state), from, &task);
    }
    uint64_t target = UINT64_MAX;
    if (!next_row(ftrace, &ftrace->wakings, &task, &target))
        return TC_END;
    TC_TRY(trace_time(ftrace, ftrace->wakings.time, &time));
    return pftrace_add_wakeup(ftrace->scheduling, time, ftrace->cpu, &task, 0,
                              target == UINT64_MAX ? ftrace->cpu
                                                   : pftrace_cpu(ftrace->scheduling, target));
}

TC_FLATTEN static tc_status read_compact_events(pftrace_ftrace *ftrace)
{
    const pftrace_sink *sink = ftrace->sink;
    do
        TC_TRY(read_compact_event(ftrace));
    while (tc_batch_has_room(sink->batch, sink->text_size));
    return TC_OK;
}

tc_status pftrace_read_bundled_events(pftrace_ftrace *ftrace)
{
    pb_field event;
    if (!pb_next_tagged(&ftrace->events, PB_BYTES(BUNDLE_EVENT), &event))
        return read_compact_events(ftrace);
    bool is_broken = false;
    const tc_status status = read_event(ftrace, pb_content(&event), &is_broken);
    ftrace->sink->is_broken |= is_broken;
    return status;
}
