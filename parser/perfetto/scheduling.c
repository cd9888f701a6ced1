#include "parser/perfetto/scheduling.h"

#include "core/limits.h"

enum {
    LINUX_SLEEPING = 1,
    LINUX_UNINTERRUPTIBLE = 2,
    LINUX_STOPPED = 4,
    LINUX_TRACED = 8,
    LINUX_DEAD = 16,
    LINUX_ZOMBIE = 32,
    LINUX_STATES = 0xff, /* higher bits mark preemption, in a place that varies with the version */
};

enum {
    INCOMING_WEIGHT,
    OUTGOING_WEIGHT,
    WEIGHT,
    WAKER
};

typedef struct named_thread {
    tc_key tid;
    uint64_t name_hash;
} named_thread;

void pftrace_scheduling_init(pftrace_scheduling *scheduling, pftrace_sink *sink)
{
    scheduling->sink = sink;
    scheduling->threads = TC_TABLE_OF(named_thread);
}

void pftrace_scheduling_free(pftrace_scheduling *scheduling)
{
    tc_table_free(&scheduling->threads);
}

static tc_status pool_arg_names(pftrace_scheduling *scheduling)
{
    static const tc_string names[] = {[INCOMING_WEIGHT] = TC_STRING("incoming_weight"),
                                      [OUTGOING_WEIGHT] = TC_STRING("outgoing_weight"),
                                      [WEIGHT] = TC_STRING("weight"),
                                      [WAKER] = TC_STRING("waker")};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        const tc_string *pooled;
        TC_TRY(tc_symbols_intern(&scheduling->sink->context->symbols, tc_string_bytes(&names[i]),
                                 &pooled));
        scheduling->arg_names[i] = pooled ? pooled : &names[i];
    }
    return TC_OK;
}

static tc_thread thread_of(uint64_t tid)
{
    return (tc_thread){TC_NO_PID, tid};
}

/* Adds an object whenever a thread shows a new name. */
static tc_status note_name(pftrace_scheduling *scheduling, const pftrace_task *task)
{
    if (task->tid == 0 || task->name.size == 0)
        return TC_OK;
    named_thread *thread = tc_table_get(&scheduling->threads, tc_word_key(task->tid));
    if (!thread)
        return TC_ERR_MEMORY;
    const uint64_t hash = tc_hash_bytes(task->name.data, task->name.size);
    if (TC_LIKELY(thread->name_hash == hash))
        return TC_OK;
    if (scheduling->threads.count > TC_MAX_THREADS)
        return pftrace_fail_limit(scheduling->sink, TC_MAX_THREADS, "threads");
    thread->name_hash = hash;
    const tc_string *name;
    TC_TRY(pftrace_name(scheduling->sink, task->name, &name));
    return pftrace_add_object(scheduling->sink, TC_OBJECT_THREAD, thread_of(task->tid), name);
}

static tc_thread_state state_of(const pftrace_sink *sink, uint64_t linux_state)
{
    const uint64_t state = linux_state & LINUX_STATES;
    if (state == 0)
        return TC_THREAD_RUNNING;
    if (state & (LINUX_DEAD | LINUX_ZOMBIE))
        return state & LINUX_DEAD ? TC_THREAD_DEAD : TC_THREAD_DYING;
    if (state & (LINUX_STOPPED | LINUX_TRACED))
        return TC_THREAD_SUSPENDED;
    if (state != LINUX_SLEEPING)
        pftrace_found(sink, TC_FOUND_PLAIN_SLEEP);
    return TC_THREAD_BLOCKED;
}

static tc_arg weight_arg(const pftrace_scheduling *scheduling, size_t name,
                         const pftrace_task *task)
{
    return (tc_arg){scheduling->arg_names[name], .value.i = task->priority, .type = TC_ARG_INT32};
}

static tc_status add_record(pftrace_scheduling *scheduling, tc_record_kind kind, int64_t time,
                            const pftrace_task *task, tc_record **record)
{
    if (TC_UNLIKELY(!scheduling->arg_names[WAKER]))
        TC_TRY(pool_arg_names(scheduling));
    TC_TRY(note_name(scheduling, task));
    *record = pftrace_add(scheduling->sink, kind, time, thread_of(task->tid));
    return *record ? TC_OK : TC_ERR_MEMORY;
}

tc_status pftrace_add_switch(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             uint64_t state, const pftrace_task *from, const pftrace_task *to)
{
    tc_record *record;
    TC_TRY(note_name(scheduling, to));
    TC_TRY(add_record(scheduling, TC_CONTEXT_SWITCH, time, from, &record));
    record->as.sched.next = thread_of(to->tid);
    record->as.sched.cpu = cpu;
    record->as.sched.state = (uint8_t)state_of(scheduling->sink, state);
    const tc_arg args[] = {weight_arg(scheduling, INCOMING_WEIGHT, to),
                           weight_arg(scheduling, OUTGOING_WEIGHT, from)};
    scheduling->running[cpu] = (pftrace_task){.tid = to->tid, .priority = to->priority};
    return pftrace_set_args(scheduling->sink, record, args, TC_COUNT_OF(args));
}

tc_status pftrace_add_wakeup(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             const pftrace_task *woken, uint64_t waker)
{
    tc_record *record;
    TC_TRY(add_record(scheduling, TC_WAKEUP, time, woken, &record));
    record->as.sched.cpu = cpu;
    const tc_arg args[] = {weight_arg(scheduling, WEIGHT, woken),
                           {scheduling->arg_names[WAKER], .value.u = waker, .type = TC_ARG_KOID}};
    return pftrace_set_args(scheduling->sink, record, args, waker ? 2 : 1);
}

tc_status pftrace_read_task_state(pftrace_scheduling *scheduling, tc_bytes message, int64_t time)
{
    static const uint8_t linux_states[] = {[TASK_SLEEPING] = LINUX_SLEEPING,
                                           [TASK_UNINTERRUPTIBLE] = LINUX_UNINTERRUPTIBLE,
                                           [TASK_STOPPED] = LINUX_STOPPED,
                                           [TASK_DEAD] = LINUX_ZOMBIE,
                                           [TASK_DESTROYED] = LINUX_DEAD};
    static const pftrace_task idle;
    const pb_cursor cursor = pftrace_open(scheduling->sink, message);
    const uint16_t cpu = pftrace_cpu(pb_get(cursor, PB_NUMBER(TASK_STATE_CPU)).value);
    const uint64_t state = pb_get(cursor, PB_NUMBER(TASK_STATE_STATE)).value;
    const pb_field name = pb_get(cursor, PB_BYTES(TASK_STATE_NAME));
    const pftrace_task task = {pb_get(cursor, PB_NUMBER(TASK_STATE_TID)).value,
                               (int32_t)pb_get(cursor, PB_NUMBER(TASK_STATE_PRIORITY)).value,
                               pb_content(&name)};
    const pftrace_task running = scheduling->running[cpu];
    if (scheduling->sink->is_broken)
        return TC_OK;
    if (state == TASK_RUNNING)
        return pftrace_add_switch(scheduling, time, cpu, 0, &running, &task);
    if (task.tid == running.tid && state < TC_COUNT_OF(linux_states))
        return pftrace_add_switch(scheduling, time, cpu, linux_states[state], &task, &idle);
    if (state == TASK_RUNNABLE)
        return pftrace_add_wakeup(scheduling, time, cpu, &task, 0);
    pftrace_found(scheduling->sink, TC_FOUND_SKIPPED_PACKET);
    return note_name(scheduling, &task);
}
