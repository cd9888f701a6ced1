#include "passes/select/carry.h"

#include "core/limits.h"

#include <stdlib.h>

/* The first event of a counter's series, with its latest value. */
typedef struct carried_series {
    tc_key key; /* whose second word is the counter's id */
    tc_held_details counter;
    const tc_string *name; /* kept */
    tc_thread thread;
    uint64_t offset;
    uint64_t bits;
    tc_arg_type type;
} carried_series;

typedef struct carried_cpu {
    tc_key number;
    tc_held last_switch;
} carried_cpu;

select_carry select_carry_new(select_threads *threads)
{
    return (select_carry){.threads = threads,
                          .series = TC_TABLE_OF(carried_series),
                          .cpus = TC_TABLE_OF(carried_cpu),
                          .standing = tc_spool_new(threads->window->context)};
}

static tc_held *last_switch(const select_carry *carry, size_t index)
{
    return &((carried_cpu *)tc_table_at(&carry->cpus, index))->last_switch;
}

void select_carry_free(select_carry *carry)
{
    for (size_t i = 0; i < carry->series.count; i++) {
        const carried_series *series = tc_table_at(&carry->series, i);
        free(tc_details_memory(series->counter));
        free(tc_string_memory(series->name));
    }
    for (size_t i = 0; i < carry->cpus.count; i++)
        tc_held_free(last_switch(carry, i));
    tc_table_free(&carry->series);
    tc_table_free(&carry->cpus);
    tc_spool_free(&carry->standing);
}

static tc_status start_series(select_window *window, carried_series *series, tc_record counter,
                              const tc_string *name)
{
    counter.arg_count = 0;
    series->thread = counter.thread;
    series->offset = counter.offset;
    series->name = tc_string_keep(name);
    if (!series->name)
        return TC_ERR_MEMORY;
    window->held_size += tc_string_lasts(name) ? 0 : name->size;
    TC_TRY(select_hold(&series->counter, &counter, &window->held_size));
    return select_check_held_size(window, counter.offset);
}

static tc_status note_value(select_carry *carry, const tc_record *counter, const tc_arg *value)
{
    select_window *window = carry->threads->window;
    const tc_key key = tc_series_key(counter, value);
    carried_series *series = tc_table_find(&carry->series, key);
    if (!series) {
        if (carry->series.count == TC_MAX_TRACKS)
            return tc_fail_limit(window->context, counter->offset, TC_MAX_TRACKS, "counter series");
        if (!(series = tc_table_add(&carry->series, key)))
            return TC_ERR_MEMORY;
        TC_TRY(start_series(window, series, *counter, value->name));
    }
    series->bits = value->value.u;
    series->type = value->type;
    return TC_OK;
}

tc_status select_note_counter(select_carry *carry, const tc_record *counter)
{
    for (uint32_t i = 0; i < counter->arg_count; i++) {
        if (tc_is_counter_value(&counter->args[i]))
            TC_TRY(note_value(carry, counter, &counter->args[i]));
    }
    return TC_OK;
}

tc_status select_note_switch(select_carry *carry, const tc_record *context_switch)
{
    select_window *window = carry->threads->window;
    carried_cpu *cpu = tc_table_get(&carry->cpus, tc_word_key(context_switch->as.sched.cpu));
    if (!cpu)
        return TC_ERR_MEMORY;
    window->held_size -= cpu->last_switch.size;
    TC_TRY(tc_held_release(&cpu->last_switch, window->batch));
    TC_TRY(tc_hold(&cpu->last_switch, context_switch));
    window->held_size += cpu->last_switch.size;
    return select_check_held_size(window, context_switch->offset);
}

tc_status select_note_standing(select_carry *carry, const tc_record *record)
{
    return tc_spool_append(&carry->standing, record, 1);
}

void select_make_idle(tc_record *context_switch, bool is_incoming)
{
    tc_sched *sched = &context_switch->as.sched;
    *(is_incoming ? &sched->next : &context_switch->thread) =
        (tc_thread){sched->has_priorities ? 0 : TC_NO_PID, 0};
    *(is_incoming ? &sched->next_priority : &sched->priority) = 0;
}

static tc_status carry_standing(select_carry *carry)
{
    select_window *window = carry->threads->window;
    const size_t first = tc_batch_count(window->batch);
    tc_status status = TC_OK;
    tc_spool_rewind(&carry->standing);
    while (status == TC_OK)
        status = tc_spool_read(&carry->standing, window->batch);
    if (status != TC_END)
        return status;
    for (size_t i = first; i < tc_batch_count(window->batch); i++) {
        tc_record *record = &tc_batch_records(window->batch)[i];
        bool passes = true;
        if (record->kind == TC_METADATA)
            TC_TRY(select_test_process(carry->threads, record->thread.pid, &passes));
        window->carried_size += passes ? tc_guess_size(record) : 0;
        if (!passes) {
            record->kind = TC_REMOVED;
        } else if (tc_has_time(record)) {
            record->time = window->begin;
            select_keep_in_order(window, record);
        }
    }
    return TC_OK;
}

static tc_status carry_value(select_carry *carry, const carried_series *series)
{
    select_window *window = carry->threads->window;
    TC_TRY(select_make_room(window));
    tc_arg *value = tc_arena_alloc(&window->batch->arena, sizeof *value);
    if (!value)
        return TC_ERR_MEMORY;
    *value = (tc_arg){.name = series->name, .value.u = series->bits, .type = series->type};
    tc_record counter;
    select_restore(window, series->counter, TC_COUNTER, &counter);
    counter.thread = series->thread;
    counter.offset = series->offset;
    counter.as.id = series->key.second;
    counter.args = value;
    counter.arg_count = 1;
    window->carried_size += tc_guess_size(&counter);
    TC_TRY(select_use_thread_of(carry->threads, counter.thread, counter.offset));
    TC_TRY(select_use_track(carry->threads, counter.track));
    return select_write_at(window, &counter, window->begin);
}

tc_status select_carry_in(select_carry *carry)
{
    select_window *window = carry->threads->window;
    TC_TRY(carry_standing(carry));
    window->has_events |= select_count_busy_cpus(carry) > 0;
    for (size_t i = 0; i < carry->series.count && (i == 0 || !window->is_only_counted); i++)
        TC_TRY(carry_value(carry, tc_table_at(&carry->series, i)));
    for (size_t i = 0; i < carry->cpus.count; i++) {
        tc_record entering = last_switch(carry, i)->record;
        select_make_idle(&entering, false);
        TC_TRY(select_use_thread_of(carry->threads, entering.as.sched.next, entering.offset));
        TC_TRY(select_write_at(window, &entering, window->begin));
    }
    return TC_OK;
}

/* FXT's new form tells the idle thread by its weight, which goes with it. */
static tc_status take_weight_out(tc_batch *batch, tc_record *leaving)
{
    static const tc_string name = TC_STRING("outgoing_weight");
    const tc_arg *incoming = tc_find_integer_arg(leaving, "incoming_weight");
    leaving->arg_count = 0;
    if (!incoming)
        return TC_OK;
    const tc_arg outgoing = {.name = &name, .value = incoming->value, .type = incoming->type};
    return tc_merge_args(batch, leaving, &outgoing, 1);
}

size_t select_count_busy_cpus(const select_carry *carry)
{
    size_t count = 0;
    for (size_t i = 0; i < carry->cpus.count; i++)
        count += !tc_is_next_idle(&last_switch(carry, i)->record);
    return count;
}

tc_status select_clip_cpus(select_carry *carry, int64_t edge)
{
    select_window *window = carry->threads->window;
    for (size_t i = 0; i < carry->cpus.count; i++) {
        tc_record leaving = last_switch(carry, i)->record;
        tc_sched *sched = &leaving.as.sched;
        leaving.thread = sched->next;
        sched->priority = sched->next_priority;
        sched->state = TC_THREAD_RUNNING;
        select_make_idle(&leaving, true);
        TC_TRY(take_weight_out(window->batch, &leaving));
        TC_TRY(select_write_at(window, &leaving, edge));
    }
    return TC_OK;
}
