/* Fuchsia's converter writes "p" for a process, "t" for a thread, "k" for a context switch and "w"
 * for a wakeup. */
#include "parser/json/fuchsia.h"

typedef struct side {
    tc_thread thread;
    uint64_t state;
    uint64_t priority;
    bool has_priority;
} side;

static bool find_integer(const tc_json_value *object, const char *key, uint64_t most,
                         uint64_t *integer)
{
    tc_json_value value;
    uint64_t found = 0;
    if (!object || !tc_json_find(object, key, &value) || !json_integer(&value, &found) ||
        found > most)
        return false;
    *integer = found;
    return true;
}

static bool read_side(const json_event *event, const char *key, side *s)
{
    const tc_json_value *object = json_find_member(&event->others, key);
    *s = (side){.thread.pid = TC_NO_PID, .state = TC_THREAD_BLOCKED};
    (void)find_integer(object, "state", TC_THREAD_DEAD, &s->state);
    s->has_priority = find_integer(object, "prio", UINT8_MAX, &s->priority) &&
                      find_integer(object, "pid", INT64_MAX, &s->thread.pid);
    return find_integer(object, "tid", INT64_MAX, &s->thread.tid);
}

static bool read_switch(const json_event *event, tc_record *record)
{
    side out;
    side in;
    if (!read_side(event, "out", &out) || !read_side(event, "in", &in))
        return false;
    tc_sched *sched = &record->as.sched;
    sched->has_priorities = out.has_priority && in.has_priority && event->args.size == 0;
    if (!sched->has_priorities)
        out.thread.pid = in.thread.pid = TC_NO_PID;
    record->thread = out.thread;
    sched->next = in.thread;
    sched->state = (uint8_t)out.state;
    sched->priority = (uint8_t)out.priority;
    sched->next_priority = (uint8_t)in.priority;
    return true;
}

static tc_status add_sched(json_builder *b, json_event *event, tc_record_kind kind)
{
    const tc_json_value *ts = json_field_of(event, JSON_TS);
    tc_record record = json_record(b, kind);
    tc_fixed time;
    uint64_t cpu = 0;
    record.thread.pid = TC_NO_PID;
    const bool has_threads = kind == TC_WAKEUP
                                 ? json_integer(json_field_of(event, JSON_TID), &record.thread.tid)
                                 : read_switch(event, &record);
    if (!has_threads || !json_integer(json_find_member(&event->others, "cpu"), &cpu) ||
        cpu > UINT16_MAX || !ts || !json_parse_time(b, ts->text, JSON_MICROSECONDS, &time))
        return json_reject(b);
    record.time = time.value;
    record.as.sched.cpu = (uint16_t)cpu;
    event->present = 0;
    event->others.size = 0;
    TC_TRY(json_attach_args(b, event, NULL, 0, &record));
    return json_add(b, &record);
}

static tc_status add_name(json_builder *b, const json_event *event, uint8_t type)
{
    tc_thread thread = {0};
    const tc_string *name;
    TC_TRY(json_process(b, json_field_of(event, JSON_PID), &thread.pid));
    if (type == TC_OBJECT_THREAD)
        TC_TRY(json_thread(b, json_field_of(event, JSON_TID), &thread));
    TC_TRY(json_name(b, json_field_of(event, JSON_NAME), &name));
    return json_add_name(b, type, thread, name, NULL);
}

tc_status json_add_fuchsia_event(json_builder *b, json_event *event)
{
    const tc_json_value *phase = json_field_of(event, JSON_PH);
    if (phase && tc_json_is(phase, "k"))
        return add_sched(b, event, TC_CONTEXT_SWITCH);
    if (phase && tc_json_is(phase, "w"))
        return add_sched(b, event, TC_WAKEUP);
    if (phase && tc_json_is(phase, "p"))
        return add_name(b, event, TC_OBJECT_PROCESS);
    if (phase && tc_json_is(phase, "t"))
        return add_name(b, event, TC_OBJECT_THREAD);
    json_found(b, TC_FOUND_SKIPPED_FTRACE);
    return TC_OK;
}
