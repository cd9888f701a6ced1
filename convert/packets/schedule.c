#include "convert/packets/schedule.h"

#include "convert/packets/fields.h"
#include "core/limits.h"

enum {
    FEW_THREADS = 4096
};

pcut_schedule pcut_schedule_new(tc_context *context)
{
    return (pcut_schedule){
        .context = context, .threads = TC_TABLE_OF(pcut_thread), .cpus = TC_TABLE_OF(pcut_cpu)};
}

void pcut_schedule_free(pcut_schedule *schedule)
{
    for (size_t i = 0; i < schedule->threads.count; i++)
        tc_buffer_free(&((pcut_thread *)tc_table_at(&schedule->threads, i))->name);
    tc_table_free(&schedule->threads);
    tc_table_free(&schedule->cpus);
}

TC_INLINE pcut_stamp stamp_of(const pcut_part *part)
{
    return (uint64_t)part->time ^ UINT64_C(1) << 63;
}

/* Whether the part is the latest to tell a fact, whose stamp it then sets. */
TC_INLINE bool takes_over(const pcut_part *part, pcut_stamp *fact)
{
    if (stamp_of(part) < *fact)
        return false;
    *fact = stamp_of(part);
    return true;
}

static pcut_mention mention_in(tc_bytes message, unsigned tid, unsigned priority, unsigned name)
{
    pcut_mention found = {0};
    for (pcut_walk walk = {.rest = message}; pcut_step(&walk);) {
        if (walk.field.tag == PB_NUMBER(tid))
            found.tid = pb_int32(&walk.field);
        else if (walk.field.tag == PB_NUMBER(priority))
            found.priority = walk.field.value;
        else if (walk.field.tag == PB_BYTES(name))
            found.name = pb_content(&walk.field);
    }
    return found;
}

static TC_COLD tc_status add_thread(pcut_schedule *schedule, const pcut_part *part, uint64_t tid)
{
    if (schedule->threads.count == TC_MAX_THREADS)
        return tc_fail_limit(schedule->context, part->position, TC_MAX_THREADS, "threads");
    schedule->has_many |= schedule->threads.count == FEW_THREADS;
    return tc_table_add(&schedule->threads, (tc_key){tid, part->machine}) ? TC_OK : TC_ERR_MEMORY;
}

/* Sets *found, which the next call may move. */
TC_INLINE tc_status update(pcut_schedule *schedule, const pcut_part *part, const pcut_mention *seen,
                           pcut_thread **found)
{
    pcut_thread *thread = tc_table_find(&schedule->threads, (tc_key){seen->tid, part->machine});
    if (TC_UNLIKELY(!thread)) {
        TC_TRY(add_thread(schedule, part, seen->tid));
        thread = tc_table_at(&schedule->threads, schedule->threads.count - 1);
    }
    *found = thread;
    if (seen->priority && takes_over(part, &thread->prioritized))
        thread->priority = seen->priority;
    if (seen->name.size == 0 || !takes_over(part, &thread->named))
        return TC_OK;
    const size_t size = seen->name.size < PCUT_MAX_NAME_SIZE ? seen->name.size : PCUT_MAX_NAME_SIZE;
    thread->name.size = 0;
    TC_TRY(tc_buffer_reserve(&thread->name, size));
    tc_buffer_end_at(&thread->name, tc_put_short(thread->name.data, seen->name.data, size));
    return TC_OK;
}

TC_INLINE tc_status switch_thread(pcut_schedule *schedule, const pcut_part *part,
                                  const pcut_mention *seen, pcut_activity activity, uint64_t state)
{
    pcut_thread *thread;
    TC_TRY(update(schedule, part, seen, &thread));
    if (takes_over(part, &thread->switched)) {
        thread->switched_to = activity;
        thread->state = state;
        thread->is_woken &= thread->woken > thread->switched;
    }
    return TC_OK;
}

TC_INLINE tc_status wake_thread(pcut_schedule *schedule, const pcut_part *part,
                                const pcut_mention *seen, uint64_t waker, uint64_t target_cpu)
{
    pcut_thread *thread;
    TC_TRY(update(schedule, part, seen, &thread));
    if (takes_over(part, &thread->woken)) {
        thread->is_woken = thread->woken >= thread->switched;
        thread->waker = waker;
        thread->target_cpu = target_cpu;
    }
    return TC_OK;
}

TC_INLINE tc_status find_cpu(pcut_schedule *schedule, const pcut_part *part, pcut_cpu **cpu)
{
    *cpu = tc_table_get(&schedule->cpus, (tc_key){part->cpu, part->machine});
    if (TC_UNLIKELY(schedule->cpus.count > TC_MAX_THREADS))
        return tc_fail_limit(schedule->context, part->position, TC_MAX_THREADS, "CPUs");
    return *cpu ? TC_OK : TC_ERR_MEMORY;
}

TC_INLINE tc_status follow_switch(pcut_schedule *schedule, const pcut_part *part, pcut_cpu *cpu,
                                  const pcut_mention *from, const pcut_mention *to, uint64_t state)
{
    schedule->is_misled |= stamp_of(part) < cpu->relied_on;
    if (takes_over(part, &cpu->switched)) {
        schedule->busy_count += (size_t)(to->tid != 0) - (size_t)(cpu->tid != 0);
        cpu->tid = to->tid;
    }
    TC_TRY(switch_thread(schedule, part, from, PCUT_SWITCHED_OUT, state));
    return switch_thread(schedule, part, to, PCUT_RUNNING, PCUT_RUNNABLE);
}

tc_status pcut_follow_compact(pcut_schedule *schedule, const pcut_part *row,
                              const pcut_mention *seen, uint64_t detail)
{
    pcut_cpu *cpu;
    TC_TRY(find_cpu(schedule, row, &cpu));
    schedule->is_misled |= stamp_of(row) < cpu->switched;
    (void)takes_over(row, &cpu->relied_on);
    if (row->role == PCUT_SWITCH)
        return follow_switch(schedule, row, cpu, &(pcut_mention){.tid = cpu->tid}, seen, detail);
    /* As in Perfetto, a waking counts only if its waker is known. */
    return cpu->switched ? wake_thread(schedule, row, seen, cpu->tid, detail) : TC_OK;
}

static tc_status follow_compact_part(pcut_schedule *schedule, const pcut_part *row)
{
    const bool is_switch = row->role == PCUT_SWITCH;
    const pcut_mention seen =
        mention_in(row->bytes, is_switch ? COMPACT_SWITCH_TID : COMPACT_WAKING_TID,
                   is_switch ? COMPACT_SWITCH_PRIORITY : COMPACT_WAKING_PRIORITY, COMPACT_NAME);
    const unsigned detail = is_switch ? COMPACT_SWITCH_STATE : COMPACT_WAKING_CPU;
    return pcut_follow_compact(schedule, row, &seen, pcut_get(row->bytes, PB_NUMBER(detail)).value);
}

static tc_status follow_whole_switch(pcut_schedule *schedule, const pcut_part *part)
{
    const tc_bytes details = pcut_get_content(part->bytes, FTRACE_SWITCH);
    const pcut_mention from =
        mention_in(details, SWITCH_PREV_TID, SWITCH_PREV_PRIORITY, SWITCH_PREV_NAME);
    const pcut_mention to =
        mention_in(details, SWITCH_NEXT_TID, SWITCH_NEXT_PRIORITY, SWITCH_NEXT_NAME);
    pcut_cpu *cpu;
    TC_TRY(find_cpu(schedule, part, &cpu));
    return follow_switch(schedule, part, cpu, &from, &to,
                         pcut_get(details, PB_NUMBER(SWITCH_PREV_STATE)).value);
}

static tc_status follow_whole_waking(pcut_schedule *schedule, const pcut_part *part)
{
    const tc_bytes details = pcut_get_content(part->bytes, FTRACE_WAKING);
    const pcut_mention woken = mention_in(details, WAKING_TID, WAKING_PRIORITY, WAKING_NAME);
    return wake_thread(schedule, part, &woken, pcut_get(part->bytes, PB_NUMBER(FTRACE_TID)).value,
                       pcut_get(details, PB_NUMBER(WAKING_CPU)).value);
}

static tc_status follow_new_task(pcut_schedule *schedule, const pcut_part *part)
{
    const pcut_mention task = mention_in(pcut_get_content(part->bytes, FTRACE_NEW_TASK),
                                         NAMED_TASK_TID, 0, NEW_TASK_NAME);
    return switch_thread(schedule, part, &task, PCUT_SWITCHED_OUT, PCUT_RUNNABLE);
}

static tc_status follow_freed_task(pcut_schedule *schedule, const pcut_part *part)
{
    const pb_field tid =
        pcut_get(pcut_get_content(part->bytes, FTRACE_FREED_TASK), PB_NUMBER(FREED_TASK_TID));
    pcut_thread *thread;
    TC_TRY(update(schedule, part, &(pcut_mention){.tid = pb_int32(&tid)}, &thread));
    (void)takes_over(part, &thread->freed);
    if (schedule->is_in_order && pcut_is_left_out(schedule, thread)) {
        tc_buffer_free(&thread->name);
        tc_table_remove(&schedule->threads, thread);
    }
    return TC_OK;
}

tc_status pcut_follow_schedule(pcut_schedule *schedule, const pcut_part *part)
{
    if (part->form == PCUT_COMPACT_ROW)
        return follow_compact_part(schedule, part);
    switch (part->role) {
    case PCUT_SWITCH:
        return follow_whole_switch(schedule, part);
    case PCUT_WAKING:
        return follow_whole_waking(schedule, part);
    case PCUT_NEW_TASK:
        return follow_new_task(schedule, part);
    default:
        return follow_freed_task(schedule, part);
    }
}

pcut_activity pcut_activity_of(const pcut_thread *thread)
{
    const bool sleeps = thread->switched_to == PCUT_UNSEEN || thread->state != PCUT_RUNNABLE;
    return sleeps && thread->is_woken ? PCUT_WOKEN : thread->switched_to;
}

static bool is_dead(const pcut_thread *thread)
{
    return thread->freed > thread->switched && thread->freed > thread->woken;
}

bool pcut_is_left_out(const pcut_schedule *schedule, const pcut_thread *thread)
{
    return schedule->has_many && is_dead(thread);
}

void pcut_forget_past_lives(pcut_schedule *schedule)
{
    for (size_t i = 0; i < schedule->threads.count; i++) {
        pcut_thread *thread = tc_table_at(&schedule->threads, i);
        if (is_dead(thread))
            continue;
        if (thread->switched < thread->freed)
            thread->switched_to = PCUT_UNSEEN;
        if (thread->prioritized < thread->freed)
            thread->priority = 0;
        if (thread->named < thread->freed)
            thread->name.size = 0;
    }
}
