#include "parser/perfetto/scheduling.h"

#include "core/limits.h"
#include "core/linux_state.h"
#include "parser/perfetto/skipped.h"

#include <stdlib.h>

enum {
    INCOMING_WEIGHT,
    OUTGOING_WEIGHT,
    WEIGHT,
    LINUX_STATE,
    TARGET_CPU,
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

static TC_COLD tc_status pool_arg_names(pftrace_scheduling *scheduling)
{
    static const tc_string names[] = {[INCOMING_WEIGHT] = TC_STRING("incoming_weight"),
                                      [OUTGOING_WEIGHT] = TC_STRING("outgoing_weight"),
                                      [WEIGHT] = TC_STRING("weight"),
                                      [LINUX_STATE] = TC_STRING("linux_state"),
                                      [TARGET_CPU] = TC_STRING("target_cpu"),
                                      [WAKER] = TC_STRING("waker")};
    for (size_t i = 0; i < TC_COUNT_OF(names); i++) {
        const tc_string *pooled;
        TC_TRY(tc_symbols_intern(&scheduling->sink->context->symbols, tc_string_bytes(&names[i]),
                                 &pooled));
        scheduling->arg_names[i] = pooled ? pooled : &names[i];
    }
    return TC_OK;
}

uint16_t pftrace_cpu(pftrace_scheduling *scheduling, uint64_t number)
{
    const uint32_t machine = scheduling->sink->machine;
    if (!scheduling->has_cpus)
        scheduling->first_machine = machine;
    scheduling->has_cpus = true;
    if (machine == scheduling->first_machine)
        return (uint16_t)(number < TC_MAX_CPUS ? number : TC_MAX_CPUS);
    tc_key *cpus = scheduling->other_cpus;
    size_t i = 0;
    while (i < scheduling->other_cpu_count &&
           (cpus[i].first != machine || cpus[i].second != number))
        i++;
    if (i == scheduling->other_cpu_count && i < TC_COUNT_OF(scheduling->other_cpus))
        cpus[scheduling->other_cpu_count++] = (tc_key){machine, number};
    return (uint16_t)(TC_MAX_CPUS / 2 + i);
}

static tc_thread thread_of(const pftrace_scheduling *scheduling, uint64_t tid)
{
    return (tc_thread){TC_NO_PID, pftrace_id(scheduling->sink, tid)};
}

tc_status pftrace_note_name(pftrace_scheduling *scheduling, const pftrace_task *task)
{
    if (task->tid == 0 || task->name.size == 0)
        return TC_OK;
    named_thread *thread =
        tc_table_get(&scheduling->threads, (tc_key){task->tid, scheduling->sink->machine});
    if (!thread)
        return TC_ERR_MEMORY;
    const uint64_t hash = tc_hash_bytes(task->name.data, task->name.size);
    if (TC_LIKELY(thread->name_hash == hash))
        return TC_OK;
    if (scheduling->threads.count > TC_MAX_THREADS)
        return pftrace_fail_limit(scheduling->sink, TC_MAX_THREADS, "threads");
    thread->name_hash = hash;
    scheduling->renames++;
    const tc_string *name;
    TC_TRY(pftrace_name(scheduling->sink, task->name, &name));
    return pftrace_add_object(scheduling->sink, TC_OBJECT_THREAD, thread_of(scheduling, task->tid),
                              name);
}

void pftrace_read_system_info(pftrace_scheduling *scheduling, tc_bytes message)
{
    const pb_field names =
        pb_get(pftrace_open(scheduling->sink, message), PB_BYTES(SYSTEM_UTSNAME));
    const pb_field release =
        pb_get(pftrace_open(scheduling->sink, pb_content(&names)), PB_BYTES(UTSNAME_RELEASE));
    char text[8] = "";
    char *rest;
    if (release.value == 0)
        return;
    memcpy(text, release.data, release.value < sizeof text ? release.value : sizeof text - 1);
    const unsigned long major = strtoul(text, &rest, 10);
    scheduling->linux_version =
        *rest == '.' ? (unsigned)(100 * major + strtoul(rest + 1, NULL, 10)) : 0;
}

unsigned pftrace_linux_state(const pftrace_scheduling *scheduling, uint64_t number)
{
    /* From 4.14 on, the bits past the first six have these meanings. No older kernel reports the
     * last two alone. */
    enum {
        PARKED = 64,
        IDLE = 128,
        PREEMPTED = 256
    };
    if (number == PARKED && scheduling->linux_version >= 414)
        return TC_LINUX_PARKED;
    if (number == IDLE)
        return TC_LINUX_IDLE;
    const unsigned state = number % TC_LINUX_PREEMPTED;
    return number == PREEMPTED || (number != 0 && state == 0) ? TC_LINUX_PREEMPTED : state;
}

static TC_COLD tc_status state_arg(pftrace_scheduling *scheduling, unsigned state, tc_arg *arg)
{
    uint8_t text[TC_LINUX_STATE_ROOM + TC_SLACK] = {0};
    const tc_bytes spelled = {text, (size_t)(tc_put_linux_state(text, state) - text)};
    *arg = (tc_arg){.name = scheduling->arg_names[LINUX_STATE], .type = TC_ARG_STRING};
    return pftrace_name(scheduling->sink, spelled, &arg->value.string);
}

static void set_weight(tc_arg *arg, const tc_string *name, const pftrace_task *task)
{
    *arg = (tc_arg){name, .value.i = task->priority, .type = TC_ARG_INT32};
}

static tc_status add_record(pftrace_scheduling *scheduling, tc_record_kind kind, int64_t time,
                            const pftrace_task *task, tc_record **record)
{
    if (TC_UNLIKELY(!scheduling->arg_names[WAKER]))
        TC_TRY(pool_arg_names(scheduling));
    TC_TRY(pftrace_note_name(scheduling, task));
    *record = pftrace_add(scheduling->sink, kind, time, thread_of(scheduling, task->tid));
    return *record ? TC_OK : TC_ERR_MEMORY;
}

tc_status pftrace_add_switch(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             unsigned state, const pftrace_task *from, const pftrace_task *to)
{
    tc_record *record;
    TC_TRY(pftrace_note_name(scheduling, to));
    TC_TRY(add_record(scheduling, TC_CONTEXT_SWITCH, time, from, &record));
    record->as.sched.next = thread_of(scheduling, to->tid);
    record->as.sched.cpu = cpu;
    const bool is_finer = tc_set_linux_state(&record->as.sched, state);
    tc_arg *args = tc_arena_alloc(&scheduling->sink->batch->arena, (2U + is_finer) * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    /* Their text is too short to end a batch. */
    set_weight(&args[0], scheduling->arg_names[INCOMING_WEIGHT], to);
    set_weight(&args[1], scheduling->arg_names[OUTGOING_WEIGHT], from);
    record->args = args;
    record->arg_count = 2U + is_finer;
    scheduling->running[cpu].tid = to->tid;
    scheduling->running[cpu].priority = to->priority;
    return is_finer ? state_arg(scheduling, state, &args[2]) : TC_OK;
}

tc_status pftrace_add_wakeup(pftrace_scheduling *scheduling, int64_t time, uint16_t cpu,
                             const pftrace_task *woken, uint64_t waker, uint16_t target_cpu)
{
    tc_record *record;
    TC_TRY(add_record(scheduling, TC_WAKEUP, time, woken, &record));
    record->as.sched.cpu = cpu;
    tc_arg args[3];
    set_weight(&args[0], scheduling->arg_names[WEIGHT], woken);
    size_t count = 1;
    if (waker)
        args[count++] =
            (tc_arg){scheduling->arg_names[WAKER], .value.u = pftrace_id(scheduling->sink, waker),
                     .type = TC_ARG_KOID};
    if (target_cpu != cpu)
        args[count++] = (tc_arg){scheduling->arg_names[TARGET_CPU], .value.u = target_cpu,
                                 .type = TC_ARG_UINT32};
    return pftrace_set_args(scheduling->sink, record, args, count);
}

tc_status pftrace_read_task_state(pftrace_scheduling *scheduling, tc_bytes message, int64_t time)
{
    static const uint8_t linux_states[] = {[TASK_SLEEPING] = TC_LINUX_SLEEPING,
                                           [TASK_UNINTERRUPTIBLE] = TC_LINUX_UNINTERRUPTIBLE,
                                           [TASK_STOPPED] = TC_LINUX_STOPPED,
                                           [TASK_DEAD] = TC_LINUX_ZOMBIE,
                                           [TASK_DESTROYED] = TC_LINUX_DEAD};
    static const pftrace_task idle;
    const pb_cursor cursor = pftrace_open(scheduling->sink, message);
    const uint16_t cpu = pftrace_cpu(scheduling, pb_get(cursor, PB_NUMBER(TASK_STATE_CPU)).value);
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
        return pftrace_add_wakeup(scheduling, time, cpu, &task, 0, cpu);
    pftrace_skip(scheduling->sink, TC_FOUND_SKIPPED_PACKET,
                 "states of threads that are not running");
    return pftrace_note_name(scheduling, &task);
}
