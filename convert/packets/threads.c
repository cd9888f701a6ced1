/* Only a switch gives a thread a state, and each must start from the thread that the one before it
 * ran. So the threads that sleep are carried in as a row of switches on one CPU, all at one time.
 */
#include "convert/packets/threads.h"

#include "convert/packets/fields.h"

#include <stdlib.h>

enum {
    IDLE_PRIORITY = 120
};

typedef const tc_key *entry;

void pcut_threads_free(pcut_threads *threads)
{
    pcut_schedule_free(&threads->schedule);
    tc_buffer_free(&threads->cpus);
    tc_buffer_free(&threads->waiting);
    tc_buffer_free(&threads->event);
}

static uint64_t tid_of(const pcut_thread *t)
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

static uint8_t *put_name(uint8_t *to, unsigned field, const pcut_thread *t)
{
    return t->name.size > 0 ? pcut_put_message(to, field, tc_buffer_bytes(&t->name)) : to;
}

static tc_status write_switch(pcut_threads *threads, pcut_part part, const pcut_thread *from,
                              const pcut_thread *to)
{
    TC_TRY(pcut_start(&threads->event, from->name.size + to->name.size));
    uint8_t *details = pb_open(pb_put_uint(threads->event.data, FTRACE_TID, (uint32_t)tid_of(from)),
                               FTRACE_SWITCH);
    uint8_t *at = put_name(details, SWITCH_PREV_NAME, from);
    at = pb_put_uint(at, SWITCH_PREV_TID, tid_of(from));
    at = pb_put_uint(at, SWITCH_PREV_PRIORITY, from->priority);
    at = pb_put_uint(at, SWITCH_PREV_STATE,
                     pcut_activity_of(from) == PCUT_SWITCHED_OUT ? from->state : PCUT_RUNNABLE);
    at = pb_put_uint(put_name(at, SWITCH_NEXT_NAME, to), SWITCH_NEXT_TID, tid_of(to));
    at = pb_put_uint(at, SWITCH_NEXT_PRIORITY, to->priority);
    part.bytes = pcut_finish(&threads->event, pb_close(details, at));
    return pcut_write(threads->window, &part);
}

static tc_status write_waking(pcut_threads *threads, pcut_part part, const pcut_thread *t)
{
    TC_TRY(pcut_start(&threads->event, t->name.size));
    uint8_t *details =
        pb_open(pb_put_uint(threads->event.data, FTRACE_TID, t->waker), FTRACE_WAKING);
    uint8_t *at = pb_put_uint(put_name(details, WAKING_NAME, t), WAKING_TID, tid_of(t));
    at = pb_put_uint(pb_put_uint(at, WAKING_PRIORITY, t->priority), WAKING_CPU, t->target_cpu);
    part.bytes = pcut_finish(&threads->event, pb_close(details, at));
    return pcut_write(threads->window, &part);
}

static const pcut_thread idle = {.priority = IDLE_PRIORITY};

/* `unknown` stands in for the idle thread, and for one that has been freed. */
static const pcut_thread *running_on(const pcut_threads *threads, const pcut_cpu *cpu,
                                     pcut_thread *unknown)
{
    const pcut_schedule *schedule = &threads->schedule;
    const tc_key key = {cpu->tid, cpu->number_and_machine.second};
    const pcut_thread *known = cpu->tid ? tc_table_peek(&schedule->threads, key) : NULL;
    *unknown = (pcut_thread){key, .priority = IDLE_PRIORITY};
    return known && !pcut_is_left_out(schedule, known) ? known : unknown;
}

static int compare_entries(const void *first, const void *second)
{
    const tc_key *a = *(const entry *)first;
    const tc_key *b = *(const entry *)second;
    if (a->second != b->second)
        return a->second < b->second ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static bool has_switched(const pcut_schedule *schedule, const void *cpu)
{
    (void)schedule;
    return ((const pcut_cpu *)cpu)->switched != 0;
}

static bool is_waiting(const pcut_schedule *schedule, const void *thread)
{
    return tid_of(thread) != 0 && pcut_activity_of(thread) >= PCUT_SWITCHED_OUT &&
           !pcut_is_left_out(schedule, thread);
}

/* In an order that does not depend on the one in which their events came. */
static tc_status list(const pcut_schedule *schedule, const tc_table *table,
                      bool (*is_wanted)(const pcut_schedule *, const void *), tc_buffer *entries)
{
    entries->size = 0;
    TC_TRY(tc_buffer_reserve(entries, 0));
    for (size_t i = 0; i < table->count; i++) {
        const entry found = tc_table_at(table, i);
        if (is_wanted(schedule, found))
            TC_TRY(tc_buffer_append(entries, &found, sizeof(entry)));
    }
    qsort(entries->data, TC_ITEM_COUNT(entry, entries), sizeof(entry), compare_entries);
    return TC_OK;
}

/* Takes the next of a list if it is of this machine. */
static const void *take_entry(const tc_buffer *entries, size_t *next, uint64_t machine)
{
    const bool has_one =
        *next < TC_ITEM_COUNT(entry, entries) && TC_ITEMS(entry, entries)[*next]->second == machine;
    return has_one ? TC_ITEMS(entry, entries)[(*next)++] : NULL;
}

/* Among equal times Perfetto takes the first CPU's events first, so the row goes there. */
static tc_status carry_machine(pcut_threads *threads, uint64_t machine, size_t *next_thread,
                               size_t *next_cpu)
{
    const pcut_cpu *cpu = take_entry(&threads->cpus, next_cpu, machine);
    const tc_key first = cpu ? cpu->number_and_machine : (tc_key){0, machine};
    const pcut_part part = event_at(threads->window, first, false);
    const pcut_thread *outgoing = NULL;
    for (const pcut_thread *t; (t = take_entry(&threads->waiting, next_thread, machine));) {
        if (pcut_activity_of(t) == PCUT_WOKEN) {
            TC_TRY(write_waking(threads, part, t));
        } else if (cpu) {
            TC_TRY(outgoing ? write_switch(threads, part, outgoing, t) : TC_OK);
            outgoing = t;
        }
    }
    for (; cpu; cpu = take_entry(&threads->cpus, next_cpu, machine), outgoing = NULL) {
        pcut_thread unknown;
        TC_TRY(write_switch(threads, event_at(threads->window, cpu->number_and_machine, false),
                            outgoing ? outgoing : &idle, running_on(threads, cpu, &unknown)));
    }
    return TC_OK;
}

static uint64_t machine_at(const tc_buffer *entries, size_t next)
{
    return next < TC_ITEM_COUNT(entry, entries) ? TC_ITEMS(entry, entries)[next]->second
                                                : UINT64_MAX;
}

tc_status pcut_carry_threads(pcut_threads *threads)
{
    pcut_schedule *schedule = &threads->schedule;
    pcut_forget_past_lives(schedule);
    TC_TRY(list(schedule, &schedule->threads, is_waiting, &threads->waiting));
    TC_TRY(list(schedule, &schedule->cpus, has_switched, &threads->cpus));
    for (size_t next_thread = 0, next_cpu = 0;;) {
        const uint64_t of_thread = machine_at(&threads->waiting, next_thread);
        const uint64_t of_cpu = machine_at(&threads->cpus, next_cpu);
        const uint64_t machine = of_thread < of_cpu ? of_thread : of_cpu;
        if (machine == UINT64_MAX)
            return TC_OK;
        TC_TRY(carry_machine(threads, machine, &next_thread, &next_cpu));
    }
}

tc_status pcut_clip_threads(pcut_threads *threads)
{
    pcut_schedule *schedule = &threads->schedule;
    pcut_forget_past_lives(schedule);
    TC_TRY(list(schedule, &schedule->cpus, has_switched, &threads->cpus));
    for (size_t i = 0; i < TC_ITEM_COUNT(entry, &threads->cpus); i++) {
        const pcut_cpu *cpu = (const pcut_cpu *)TC_ITEMS(entry, &threads->cpus)[i];
        pcut_thread unknown;
        if (cpu->tid != 0)
            TC_TRY(write_switch(threads, event_at(threads->window, cpu->number_and_machine, true),
                                running_on(threads, cpu, &unknown), &idle));
    }
    return TC_OK;
}
