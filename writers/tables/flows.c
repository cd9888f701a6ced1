/* A row for each arrow of a flow, in the order in which they arrive. */
#include "passes/timeline/flows.h"
#include "core/slots.h"
#include "writers/tables/tabulator.h"

#include <stdlib.h>

/* The place is where the arrow arrives. */
static const tc_column columns[] = {
    TC_PLACE_COLUMNS,
    {"name", TC_COLUMN_TEXT},
    {"category", TC_COLUMN_TEXT},
    {"flow_id", TC_COLUMN_INT64},
    {"time_ns", TC_COLUMN_INT64},
    {"slice", TC_COLUMN_TEXT},
    {"slice_start_ns", TC_COLUMN_INT64},
    {"from_pid", TC_COLUMN_INT64},
    {"from_tid", TC_COLUMN_INT64},
    {"from_thread", TC_COLUMN_TEXT},
    {"from_time_ns", TC_COLUMN_INT64},
    {"from_slice", TC_COLUMN_TEXT},
    {"from_slice_start_ns", TC_COLUMN_INT64},
    {"args", TC_COLUMN_TEXT},
};

typedef struct named_slice {
    tc_kept_names names;
    int64_t start;
} named_slice;

typedef struct open_flow {
    tc_key id;
    int64_t number;
    uint64_t event_number; /* of its latest event, which the other fields describe */
    tc_thread thread;
    int64_t time;
    named_slice slice;
} open_flow;

typedef struct flow_table {
    tc_tabulator *tabulator;
    tc_buffer slices; /* by slot */
    tc_table flows;
    int64_t flow_count;
    uint64_t event_count;
    size_t held_for_slices;
    size_t held_for_flows;
} flow_table;

static tc_status note_edge(flow_table *table, tc_batch *batch, const tc_record *edge)
{
    named_slice *slice = tc_beside_slot(&table->slices, sizeof *slice, edge->as.slice.slot);
    if (!slice)
        return TC_ERR_MEMORY;
    if (edge->kind == TC_END_SLICE || edge->kind == TC_ASYNC_END)
        return tc_release_names(&slice->names, batch, &table->held_for_slices);
    slice->start = edge->time;
    return tc_keep_names(&slice->names, edge, &table->held_for_slices);
}

/* An event in no slice has an empty name for that, and its own time. */
static named_slice slice_of(const flow_table *table, const tc_record *event)
{
    return event->as.flow.slot ? TC_ITEMS(named_slice, &table->slices)[event->as.flow.slot]
                               : (named_slice){{&tc_empty_string, &tc_empty_string}, event->time};
}

static tc_status add_arrow(const flow_table *table, tc_job *job, const open_flow *flow,
                           const tc_record *event)
{
    tc_tabulator *t = table->tabulator;
    const named_slice slice = slice_of(table, event);
    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, event->thread, event->offset, &cell));
    cell++->text = event->name;
    cell++->text = event->category;
    cell++->integer = flow->number;
    cell++->integer = tc_table_time(t, event->time);
    cell++->text = slice.names.name;
    cell++->integer = tc_table_time(t, slice.start);
    const tc_thread_cells *from = tc_cells_of_thread(t, flow->thread);
    cell++->integer = from->pid;
    cell++->integer = from->tid;
    cell++->text = from->thread;
    cell++->integer = tc_table_time(t, flow->time);
    cell++->text = flow->slice.names.name;
    cell++->integer = tc_table_time(t, flow->slice.start);
    TC_TRY(tc_put_args(t, event, cell));
    return tc_add_row(t, job, cells, event->offset);
}

static tc_status close_flow(flow_table *table, tc_batch *batch, open_flow *flow)
{
    TC_TRY(tc_release_names(&flow->slice.names, batch, &table->held_for_flows));
    tc_table_remove(&table->flows, flow);
    return TC_OK;
}

static TC_COLD tc_status forget_idle_flows(flow_table *table, tc_batch *batch, uint64_t offset)
{
    const size_t count = table->flows.count;
    for (size_t i = count; i-- > 0;) {
        open_flow *flow = tc_table_at(&table->flows, i);
        if (!tc_is_idle_flow(table->event_count - flow->event_number, count))
            continue;
        tc_found(table->tabulator->subject.whole->context, TC_FOUND_FORGOTTEN_FLOW, offset);
        TC_TRY(close_flow(table, batch, flow));
    }
    return TC_OK;
}

static tc_status move_on(flow_table *table, tc_batch *batch, open_flow *flow,
                         const tc_record *event)
{
    const named_slice slice = slice_of(table, event);
    const tc_record names = {.category = &tc_empty_string, .name = slice.names.name};
    TC_TRY(tc_release_names(&flow->slice.names, batch, &table->held_for_flows));
    TC_TRY(tc_keep_names(&flow->slice.names, &names, &table->held_for_flows));
    flow->slice.start = slice.start;
    flow->event_number = ++table->event_count;
    flow->thread = event->thread;
    flow->time = event->time;
    while (TC_UNLIKELY(tc_are_too_many_flows(table->flows.count, table->held_for_flows)))
        TC_TRY(forget_idle_flows(table, batch, event->offset));
    return TC_OK;
}

static tc_status follow_flow(flow_table *table, tc_job *job, const tc_record *event)
{
    open_flow *flow = tc_table_get(&table->flows, tc_word_key(event->as.id));
    if (!flow)
        return TC_ERR_MEMORY;
    if (flow->number && event->kind != TC_FLOW_BEGIN)
        TC_TRY(add_arrow(table, job, flow, event));
    else
        flow->number = ++table->flow_count;
    return event->kind == TC_FLOW_END ? close_flow(table, &job->batch, flow)
                                      : move_on(table, &job->batch, flow, event);
}

static tc_status tabulate_job(void *state, tc_job *job)
{
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (tc_is_flow(&records[i]))
            TC_TRY(follow_flow(state, job, &records[i]));
        else if (tc_is_one_of(&records[i], TC_SLICE_KINDS))
            TC_TRY(note_edge(state, &job->batch, &records[i]));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    flow_table *table = state;
    for (size_t i = 0; i < TC_ITEM_COUNT(named_slice, &table->slices); i++)
        tc_free_names(&TC_ITEMS(named_slice, &table->slices)[i].names);
    for (size_t i = 0; i < table->flows.count; i++)
        tc_free_names(&((open_flow *)tc_table_at(&table->flows, i))->slice.names);
    tc_buffer_free(&table->slices);
    tc_table_free(&table->flows);
    free(table);
}

static tc_status add_stages(tc_pipeline *pipeline, tc_tabulator *tabulator)
{
    const flow_table initial = {.tabulator = tabulator, .flows = TC_TABLE_OF(open_flow)};
    const tc_stage stage = {.run = tabulate_job, .ordered = true, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}

const tc_table_kind tc_flow_table = {"flows", TC_SCHEMA_OF(columns), TC_SLICE_KINDS | TC_FLOW_KINDS,
                                     .add_stages = add_stages};
