/* A row for each turn of a thread on a CPU, in the order in which they end. */
#include "core/linux_state.h"
#include "core/slots.h"
#include "writers/tables/tabulator.h"
#include "writers/viewer.h"

static const tc_column columns[] = {
    TC_PLACE_COLUMNS,
    {"cpu", TC_COLUMN_INT32},
    {"start_ns", TC_COLUMN_INT64},
    {"duration_ns", TC_COLUMN_LENGTH},
    {"priority", TC_COLUMN_INT32},
    {"end_state", TC_COLUMN_TEXT},
    {"finished", TC_COLUMN_BOOL},
};

typedef struct turn {
    tc_thread thread; /* with the tid 0 while the CPU is idle */
    int64_t start;
    uint64_t offset;
    int32_t priority;
} turn;

/* `end` is the switch that ends the turn, or NULL. */
static tc_status end_turn(tc_tabulator *t, tc_job *job, size_t cpu, const tc_record *end)
{
    const turn *own = &TC_ITEMS(turn, &t->notes)[cpu];
    if (own->thread.tid == 0)
        return TC_OK;
    TC_TRY(tc_buffer_reserve(&t->other.bytes, TC_LINUX_STATE_ROOM));
    uint8_t *state = t->other.bytes.data;
    /* A switch that leaves another thread follows some that were lost. */
    if (end && end->thread.tid == own->thread.tid)
        state = tc_put_linux_state(state, tc_linux_state_of(end));
    else if (end)
        tc_found(t->subject.whole->context, TC_FOUND_SCHEDULING_GAP, end->offset);
    const int64_t until = end ? end->time : t->subject.whole->facts.latest;

    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, own->thread, own->offset, &cell));
    cell++->integer = (int64_t)cpu;
    cell++->integer = tc_table_time(t, own->start);
    cell++->length = (uint64_t)until - (uint64_t)own->start;
    cell++->integer = own->priority;
    cell++->text = tc_end_cell_text(&t->other, state);
    cell->integer = end != NULL;
    return tc_add_row(t, job, cells, own->offset);
}

static tc_status add_switch(tc_tabulator *t, tc_job *job, const tc_record *record)
{
    const tc_sched *sched = &record->as.sched;
    turn *own = tc_beside_slot(&t->notes, sizeof *own, sched->cpu);
    if (!own)
        return TC_ERR_MEMORY;
    TC_TRY(end_turn(t, job, sched->cpu, record));
    *own = (turn){tc_is_next_idle(record) ? (tc_thread){0} : sched->next, record->time,
                  record->offset, tc_incoming_priority(record)};
    return TC_OK;
}

static tc_status end_last_turns(tc_tabulator *t, tc_job *job)
{
    for (size_t cpu = 0; cpu < TC_ITEM_COUNT(turn, &t->notes); cpu++)
        TC_TRY(end_turn(t, job, cpu, NULL));
    return TC_OK;
}

const tc_table_kind tc_sched_table = {"sched", TC_SCHEMA_OF(columns), TC_KIND(TC_CONTEXT_SWITCH),
                                      .add_rows = add_switch, .add_last_rows = end_last_turns};
