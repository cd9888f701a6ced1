/* A line is "task-tid (pid) [cpu] flags seconds: event: fields", where the pid and the flags may
 * be missing, and a task's name may hold anything. */
#include "parser/json/sched.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/linux_state.h"

typedef struct known_comm {
    tc_key tid;
    uint64_t hash;
} known_comm;

typedef struct ftrace_line {
    uint64_t running_tid;
    uint64_t cpu;
    tc_bytes seconds;
    tc_bytes fields;
} ftrace_line;

typedef struct task {
    tc_bytes comm;
    uint64_t tid;
    int64_t priority;
} task;

json_ftrace json_ftrace_new(void)
{
    return (json_ftrace){.comms = TC_TABLE_OF(known_comm)};
}

void json_ftrace_free(json_ftrace *ftrace)
{
    tc_table_free(&ftrace->comms);
}

static bool read_head(tc_bytes head, ftrace_line *line)
{
    line->seconds = tc_split_off_last(&head, " ");
    (void)tc_split_off_last(&head, "]");
    if (!tc_parse_uint(tc_split_off_last(&head, "["), &line->cpu) || line->cpu > UINT16_MAX)
        return false;
    head = tc_trim(head);
    if (tc_ends_with(head, ")"))
        (void)tc_split_off_last(&head, "(");
    return tc_parse_uint(tc_trim(tc_split_off_last(&head, "-")), &line->running_tid) &&
           line->running_tid < TC_NO_PID;
}

/* Reads "comm=... pid=... prio=...", given those three keys. */
static bool read_task(tc_bytes *fields, const char *const keys[static 3], task *t)
{
    tc_bytes passed;
    if (!tc_split_at(fields, keys[0], &passed) || !tc_split_at(fields, keys[1], &t->comm) ||
        !tc_split_at(fields, keys[2], &passed))
        return false;
    tc_bytes priority = *fields;
    return tc_parse_uint(passed, &t->tid) && t->tid < TC_NO_PID &&
           tc_parse_int(tc_take_until(&priority, ' '), &t->priority) && t->priority > INT32_MIN &&
           t->priority <= INT32_MAX;
}

static tc_status learn_comm(json_builder *b, json_ftrace *ftrace, const task *t)
{
    if (t->tid == 0 || t->comm.size == 0)
        return TC_OK;
    known_comm *known = tc_table_get(&ftrace->comms, tc_word_key(t->tid));
    if (!known)
        return TC_ERR_MEMORY;
    if (ftrace->comms.count > TC_MAX_THREADS)
        return json_fail_limit(b, TC_MAX_THREADS, "threads");
    const uint64_t hash = tc_hash_bytes(t->comm.data, t->comm.size);
    if (known->hash == hash)
        return TC_OK;
    known->hash = hash;
    const tc_string *name;
    TC_TRY(json_name(b, &(tc_json_value){t->comm, TC_JSON_STRING, false}, &name));
    return json_add_name(b, TC_OBJECT_THREAD, (tc_thread){TC_NO_PID, t->tid}, name, NULL);
}

static tc_status add_sched(json_builder *b, json_ftrace *ftrace, const ftrace_line *line,
                           tc_record *record, const tc_arg *args, uint32_t count)
{
    tc_fixed time;
    if (!json_parse_time(b, line->seconds, JSON_SECONDS, &time))
        return json_reject(b);
    ftrace->is_synced = true;
    record->time = json_add_times(b, time.value, ftrace->time_offset);
    record->as.sched.cpu = (uint16_t)line->cpu;
    TC_TRY(tc_merge_args(b->decoder.batch, record, args, count));
    return json_add(b, record);
}

static tc_status add_switch(json_builder *b, json_ftrace *ftrace, ftrace_line *line)
{
    static const char *const out_keys[] = {"prev_comm=", " prev_pid=", " prev_prio="};
    static const char *const in_keys[] = {"next_comm=", " next_pid=", " next_prio="};
    static const tc_string incoming = TC_STRING("incoming_weight");
    static const tc_string outgoing = TC_STRING("outgoing_weight");
    static const tc_string state_name = TC_STRING("linux_state");
    task out;
    task in;
    tc_bytes state;
    if (!read_task(&line->fields, out_keys, &out) ||
        !tc_split_at(&line->fields, " prev_state=", &state) ||
        !tc_split_at(&line->fields, " ==> ", &state) || !read_task(&line->fields, in_keys, &in))
        return json_reject(b);
    TC_TRY(learn_comm(b, ftrace, &out));
    TC_TRY(learn_comm(b, ftrace, &in));
    tc_record record = json_record(b, TC_CONTEXT_SWITCH);
    record.thread = (tc_thread){TC_NO_PID, out.tid};
    record.as.sched.next = (tc_thread){TC_NO_PID, in.tid};
    unsigned bits = 0;
    if (!tc_parse_linux_state(state, &bits))
        json_found(b, TC_FOUND_PLAIN_SLEEP);
    const bool is_finer = tc_set_linux_state(&record.as.sched, bits);
    tc_arg args[] = {{&incoming, .value.i = in.priority, .type = TC_ARG_INT32},
                     {&outgoing, .value.i = out.priority, .type = TC_ARG_INT32},
                     {&state_name, .type = TC_ARG_STRING}};
    if (is_finer)
        TC_TRY(json_name(b, &(tc_json_value){state, TC_JSON_STRING, false}, &args[2].value.string));
    return add_sched(b, ftrace, line, &record, args, 2U + is_finer);
}

static tc_status add_wakeup(json_builder *b, json_ftrace *ftrace, ftrace_line *line)
{
    static const char *const keys[] = {"comm=", " pid=", " prio="};
    static const tc_string weight = TC_STRING("weight");
    static const tc_string waker = TC_STRING("waker");
    static const tc_string target = TC_STRING("target_cpu");
    uint64_t cpu = line->cpu;
    task woken;
    tc_bytes passed;
    if (!read_task(&line->fields, keys, &woken) ||
        (tc_split_at(&line->fields, " target_cpu=", &passed) &&
         (!tc_parse_uint(tc_take_until(&line->fields, ' '), &cpu) || cpu > UINT16_MAX)))
        return json_reject(b);
    TC_TRY(learn_comm(b, ftrace, &woken));
    tc_record record = json_record(b, TC_WAKEUP);
    record.thread = (tc_thread){TC_NO_PID, woken.tid};
    const tc_arg args[] = {{&weight, .value.i = woken.priority, .type = TC_ARG_INT32},
                           {&waker, .value.u = line->running_tid, .type = TC_ARG_KOID},
                           {&target, .value.u = cpu, .type = TC_ARG_UINT32}};
    return add_sched(b, ftrace, line, &record, args, 2U + (cpu != line->cpu));
}

/* The line gives one moment on both clocks, or 0 if they are the same. False if it is another line,
 * or comes too late to move all of the scheduling. */
static bool take_clock_sync(json_builder *b, json_ftrace *ftrace, ftrace_line line)
{
    tc_bytes head;
    tc_fixed own;
    tc_fixed parent;
    if (!tc_split_at(&line.fields,
                     ": tracing_mark_write: trace_event_clock_sync: parent_ts=", &head) ||
        !read_head(head, &line) || !json_parse_time(b, line.seconds, JSON_SECONDS, &own) ||
        !json_parse_time(b, line.fields, JSON_SECONDS, &parent))
        return false;
    const int64_t offset = parent.value ? json_add_times(b, parent.value, -own.value) : 0;
    if (!ftrace->is_synced)
        ftrace->time_offset = offset;
    ftrace->is_synced = true;
    return offset == ftrace->time_offset;
}

/* A trace with "sched_waking" tells of each wakeup again in "sched_wakeup". */
tc_status json_add_ftrace_line(json_builder *b, json_ftrace *ftrace, tc_bytes text)
{
    ftrace_line line = {.fields = tc_trim(text)};
    tc_bytes head;
    tc_bytes event;
    if (line.fields.size == 0 || line.fields.data[0] == '#')
        return TC_OK;
    if (tc_split_at(&line.fields, ": sched_", &head) && tc_split_at(&line.fields, ": ", &event) &&
        read_head(head, &line)) {
        ftrace->has_waking |= tc_text_is(event, "waking");
        if (tc_text_is(event, "switch"))
            return add_switch(b, ftrace, &line);
        if (tc_text_is(event, ftrace->has_waking ? "waking" : "wakeup") ||
            tc_text_is(event, "wakeup_new"))
            return add_wakeup(b, ftrace, &line);
    }
    if (!take_clock_sync(b, ftrace, line))
        json_found(b, TC_FOUND_SKIPPED_FTRACE);
    return TC_OK;
}
