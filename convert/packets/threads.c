/* Only a switch gives a thread a state, and each must start from the thread that the one before it
 * ran. So the threads that sleep are carried in as a row of switches on one CPU, all at one time.
 */
#include "convert/packets/threads.h"

#include "convert/packets/fields.h"
#include "core/limits.h"

enum {
    RUNNABLE = 0, /* as Linux numbers states */
    IDLE_PRIORITY = 120,
    MAX_NAME_SIZE = 256,
    FEW_THREADS = 4096,
};

typedef enum activity {
    UNSEEN,
    RUNNING,
    SWITCHED_OUT,
    WOKEN
} activity;

typedef struct thread {
    tc_key tid_and_machine;
    activity activity;
    uint64_t state; /* that it was switched out in */
    uint64_t priority;
    uint64_t waker;
    uint64_t target_cpu;
    tc_buffer name;
} thread;

typedef struct cpu {
    tc_key number_and_machine;
    uint64_t tid;
} cpu;

typedef struct machine {
    tc_key id;
    uint32_t first_cpu;     /* whose events Perfetto takes first, among equal times */
    const thread *outgoing; /* while carrying in: what that CPU runs so far */
} machine;

/* What a scheduling event says about one thread. */
typedef struct mention {
    uint64_t tid;
    uint64_t priority;
    tc_bytes name;
} mention;

pcut_threads pcut_threads_new(pcut_window *window)
{
    return (pcut_threads){.window = window,
                          .threads = TC_TABLE_OF(thread),
                          .cpus = TC_TABLE_OF(cpu),
                          .machines = TC_TABLE_OF(machine)};
}

void pcut_threads_free(pcut_threads *threads)
{
    for (size_t i = 0; i < threads->threads.count; i++)
        tc_buffer_free(&((thread *)tc_table_at(&threads->threads, i))->name);
    tc_table_free(&threads->threads);
    tc_table_free(&threads->cpus);
    tc_table_free(&threads->machines);
    tc_buffer_free(&threads->event);
}

static mention mention_in(tc_bytes message, unsigned tid, unsigned priority, unsigned name)
{
    mention found = {0};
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

/* Sets *found, which the next call may move. A mention without a name says nothing new. */
static tc_status update(pcut_threads *threads, const pcut_part *part, mention seen, thread **found)
{
    thread *t = *found = tc_table_get(&threads->threads, (tc_key){seen.tid, part->machine});
    if (!t)
        return TC_ERR_MEMORY;
    if (threads->threads.count > TC_MAX_THREADS)
        return tc_fail_limit(threads->window->trace->context, part->position, TC_MAX_THREADS,
                             "threads");
    t->priority = seen.priority ? seen.priority : t->priority;
    if (seen.name.size == 0)
        return TC_OK;
    t->name.size = 0;
    return tc_buffer_append(&t->name, seen.name.data,
                            seen.name.size < MAX_NAME_SIZE ? seen.name.size : MAX_NAME_SIZE);
}

static tc_status find_cpu(pcut_threads *threads, const pcut_part *part, cpu **found)
{
    const tc_key key = {part->cpu, part->machine};
    if ((*found = tc_table_find(&threads->cpus, key)))
        return TC_OK;
    if (threads->cpus.count == TC_MAX_THREADS)
        return tc_fail_limit(threads->window->trace->context, part->position, TC_MAX_THREADS,
                             "CPUs");
    const size_t known_count = threads->machines.count;
    machine *m = tc_table_get(&threads->machines, tc_word_key(part->machine));
    if (!m || !(*found = tc_table_add(&threads->cpus, key)))
        return TC_ERR_MEMORY;
    if (threads->machines.count > known_count || m->first_cpu > part->cpu)
        m->first_cpu = part->cpu;
    return TC_OK;
}

static tc_status follow_switch(pcut_threads *threads, const pcut_part *part)
{
    cpu *c;
    TC_TRY(find_cpu(threads, part, &c));
    mention from = {.tid = c->tid};
    mention to;
    uint64_t state;
    if (part->form == PCUT_COMPACT_ROW) {
        to = mention_in(part->bytes, COMPACT_SWITCH_TID, COMPACT_SWITCH_PRIORITY, COMPACT_NAME);
        state = pcut_get(part->bytes, PB_NUMBER(COMPACT_SWITCH_STATE)).value;
    } else {
        const tc_bytes details = pcut_get_content(part->bytes, FTRACE_SWITCH);
        from = mention_in(details, SWITCH_PREV_TID, SWITCH_PREV_PRIORITY, SWITCH_PREV_NAME);
        to = mention_in(details, SWITCH_NEXT_TID, SWITCH_NEXT_PRIORITY, SWITCH_NEXT_NAME);
        state = pcut_get(details, PB_NUMBER(SWITCH_PREV_STATE)).value;
    }
    threads->busy_count += (size_t)(to.tid != 0) - (size_t)(c->tid != 0);
    c->tid = to.tid;
    thread *t;
    TC_TRY(update(threads, part, from, &t));
    t->activity = SWITCHED_OUT;
    t->state = state;
    TC_TRY(update(threads, part, to, &t));
    t->activity = RUNNING;
    return TC_OK;
}

static tc_status follow_waking(pcut_threads *threads, const pcut_part *part)
{
    const bool is_compact = part->form == PCUT_COMPACT_ROW;
    const tc_bytes details =
        is_compact ? part->bytes : pcut_get_content(part->bytes, FTRACE_WAKING);
    const cpu *c = tc_table_find(&threads->cpus, (tc_key){part->cpu, part->machine});
    if (is_compact && !c)
        return TC_OK; /* as in Perfetto, since the waker is not known */
    thread *t;
    TC_TRY(update(
        threads, part,
        is_compact ? mention_in(details, COMPACT_WAKING_TID, COMPACT_WAKING_PRIORITY, COMPACT_NAME)
                   : mention_in(details, WAKING_TID, WAKING_PRIORITY, WAKING_NAME),
        &t));
    if (t->activity != UNSEEN && (t->activity != SWITCHED_OUT || t->state == RUNNABLE))
        return TC_OK;
    t->activity = WOKEN;
    t->waker = is_compact ? c->tid : pcut_get(part->bytes, PB_NUMBER(FTRACE_TID)).value;
    t->target_cpu =
        pcut_get(details, is_compact ? PB_NUMBER(COMPACT_WAKING_CPU) : PB_NUMBER(WAKING_CPU)).value;
    return TC_OK;
}

static tc_status follow_new_task(pcut_threads *threads, const pcut_part *part)
{
    const tc_bytes details = pcut_get_content(part->bytes, FTRACE_NEW_TASK);
    thread *t;
    TC_TRY(update(threads, part, mention_in(details, NAMED_TASK_TID, 0, NEW_TASK_NAME), &t));
    t->activity = SWITCHED_OUT;
    t->state = RUNNABLE;
    return TC_OK;
}

/* Perfetto shows a thread as dead until the trace ends, but every piece would repeat them all. */
static tc_status forget(pcut_threads *threads, const pcut_part *freed)
{
    const pb_field tid =
        pcut_get(pcut_get_content(freed->bytes, FTRACE_FREED_TASK), PB_NUMBER(FREED_TASK_TID));
    thread *t = tc_table_find(&threads->threads, (tc_key){pb_int32(&tid), freed->machine});
    if (t && threads->threads.count > FEW_THREADS) {
        tc_buffer_free(&t->name);
        tc_table_remove(&threads->threads, t);
    }
    return TC_OK;
}

tc_status pcut_follow_threads(pcut_threads *threads, const pcut_part *part)
{
    if (part->role == PCUT_SWITCH)
        return follow_switch(threads, part);
    if (part->role == PCUT_WAKING)
        return follow_waking(threads, part);
    return part->role == PCUT_NEW_TASK ? follow_new_task(threads, part) : forget(threads, part);
}

static uint64_t tid_of(const thread *t)
{
    return t->tid_and_machine.first;
}

/* An event for the CPU with this key, at the window's start or end. */
static pcut_part event_at(const pcut_window *window, tc_key place, bool is_at_end)
{
    return (pcut_part){.time = is_at_end ? window->end : window->begin,
                       .position =
                           is_at_end ? window->trace->next_position : window->trace->first_bundle,
                       .form = PCUT_FTRACE_ROW,
                       .flags = PCUT_IS_MOVED | PCUT_IS_OF_CPU,
                       .machine = (uint32_t)place.second,
                       .cpu = (uint32_t)place.first};
}

static uint8_t *put_name(uint8_t *to, unsigned field, const thread *t)
{
    return t->name.size > 0 ? pcut_put_message(to, field, tc_buffer_bytes(&t->name)) : to;
}

static tc_status write_switch(pcut_threads *threads, pcut_part part, const thread *from,
                              const thread *to)
{
    TC_TRY(pcut_start(&threads->event, from->name.size + to->name.size));
    uint8_t *details = pb_open(pb_put_uint(threads->event.data, FTRACE_TID, (uint32_t)tid_of(from)),
                               FTRACE_SWITCH);
    uint8_t *at = put_name(details, SWITCH_PREV_NAME, from);
    at = pb_put_uint(at, SWITCH_PREV_TID, tid_of(from));
    at = pb_put_uint(at, SWITCH_PREV_PRIORITY, from->priority);
    at =
        pb_put_uint(at, SWITCH_PREV_STATE, from->activity == SWITCHED_OUT ? from->state : RUNNABLE);
    at = pb_put_uint(put_name(at, SWITCH_NEXT_NAME, to), SWITCH_NEXT_TID, tid_of(to));
    at = pb_put_uint(at, SWITCH_NEXT_PRIORITY, to->priority);
    part.bytes = pcut_finish(&threads->event, pb_close(details, at));
    return pcut_write(threads->window, &part);
}

static tc_status write_waking(pcut_threads *threads, pcut_part part, const thread *t)
{
    TC_TRY(pcut_start(&threads->event, t->name.size));
    uint8_t *details =
        pb_open(pb_put_uint(threads->event.data, FTRACE_TID, t->waker), FTRACE_WAKING);
    uint8_t *at = pb_put_uint(put_name(details, WAKING_NAME, t), WAKING_TID, tid_of(t));
    at = pb_put_uint(pb_put_uint(at, WAKING_PRIORITY, t->priority), WAKING_CPU, t->target_cpu);
    part.bytes = pcut_finish(&threads->event, pb_close(details, at));
    return pcut_write(threads->window, &part);
}

static const thread idle = {.priority = IDLE_PRIORITY};

/* `unknown` stands in for the idle thread, and for one that has been freed. */
static const thread *running_on(const pcut_threads *threads, const cpu *c, thread *unknown)
{
    const tc_key key = {c->tid, c->number_and_machine.second};
    const thread *known = c->tid ? tc_table_peek(&threads->threads, key) : NULL;
    *unknown = (thread){key, .priority = IDLE_PRIORITY};
    return known ? known : unknown;
}

static tc_status carry_waiting(pcut_threads *threads, const thread *t)
{
    const uint64_t machine_id = t->tid_and_machine.second;
    machine *m = tc_table_find(&threads->machines, tc_word_key(machine_id));
    const pcut_part part =
        event_at(threads->window, (tc_key){m ? m->first_cpu : 0, machine_id}, false);
    if (t->activity == WOKEN)
        return write_waking(threads, part, t);
    if (t->activity != SWITCHED_OUT || !m)
        return TC_OK;
    const thread *from = m->outgoing;
    m->outgoing = t;
    return from ? write_switch(threads, part, from, t) : TC_OK;
}

tc_status pcut_carry_threads(pcut_threads *threads)
{
    for (size_t i = 0; i < threads->threads.count; i++) {
        const thread *t = tc_table_at(&threads->threads, i);
        if (tid_of(t) != 0)
            TC_TRY(carry_waiting(threads, t));
    }
    for (size_t i = 0; i < threads->cpus.count; i++) {
        const cpu *c = tc_table_at(&threads->cpus, i);
        machine *m = tc_table_find(&threads->machines, tc_word_key(c->number_and_machine.second));
        const thread *from = &idle;
        if (m->first_cpu == c->number_and_machine.first && m->outgoing) {
            from = m->outgoing;
            m->outgoing = NULL;
        }
        thread unknown;
        TC_TRY(write_switch(threads, event_at(threads->window, c->number_and_machine, false), from,
                            running_on(threads, c, &unknown)));
    }
    return TC_OK;
}

tc_status pcut_clip_threads(pcut_threads *threads)
{
    for (size_t i = 0; i < threads->cpus.count; i++) {
        const cpu *c = tc_table_at(&threads->cpus, i);
        thread unknown;
        if (c->tid != 0)
            TC_TRY(write_switch(threads, event_at(threads->window, c->number_and_machine, true),
                                running_on(threads, c, &unknown), &idle));
    }
    return TC_OK;
}
