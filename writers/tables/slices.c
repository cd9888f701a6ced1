/* A row for each slice and async span, in the order in which they end. */
#include "core/literal.h"
#include "core/number.h"
#include "core/slots.h"
#include "core/text.h"
#include "writers/rows.h"
#include "writers/tables/tabulator.h"

#include <stdlib.h>

static const tc_column columns[] = {
    TC_PLACE_COLUMNS,
    {"name", TC_COLUMN_TEXT},
    {"category", TC_COLUMN_TEXT},
    {"start_ns", TC_COLUMN_INT64},
    {"duration_ns", TC_COLUMN_LENGTH},
    {"self_ns", TC_COLUMN_LENGTH},
    {"depth", TC_COLUMN_INT32},
    {"async", TC_COLUMN_BOOL},
    {"finished", TC_COLUMN_BOOL},
    {"args", TC_COLUMN_TEXT},
    {"id", TC_COLUMN_INT64},
    {"parent_id", TC_COLUMN_INT64},
    {"track", TC_COLUMN_TEXT},
};

typedef struct open_slice {
    int64_t id;
    int64_t parent_id;
    const tc_string *row; /* kept: the name of the row of an outermost span, or NULL */
} open_slice;

typedef struct slice_table {
    tc_tabulator *tabulator;
    tc_buffer open; /* by slot */
    int64_t count;
} slice_table;

static tc_status begin_slice(void *state, tc_slice *slice, const tc_slice *parent,
                             const tc_record *begin)
{
    slice_table *table = state;
    open_slice *own = tc_beside_slot(&table->open, sizeof *own, begin->as.slice.slot);
    if (!own)
        return TC_ERR_MEMORY;
    const open_slice *outer = &TC_ITEMS(open_slice, &table->open)[begin->as.slice.parent];
    *own = (open_slice){++table->count, parent ? outer->id : 0, NULL};
    if (parent || !slice->is_async)
        return TC_OK;
    own->row = tc_string_keep(tc_row_name(begin));
    return own->row ? TC_OK : TC_ERR_MEMORY;
}

static TC_COLD tc_status name_lane(tc_tabulator *t, const tc_string *thread, uint32_t lane,
                                   tc_cell *cell)
{
    TC_TRY(tc_buffer_reserve(&t->other.bytes, (size_t)thread->size + 2 * TC_NUMBER_ROOM));
    uint8_t *to = tc_put_string(t->other.bytes.data, thread);
    to = TC_PUT(thread->size > 0 ? TC_PUT(to, " ") : to, "(overlap ");
    cell->text = tc_end_cell_text(&t->other, TC_PUT(tc_put_uint(to, lane), ")"));
    return TC_OK;
}

/* The name that viewers give the row which the slice is drawn on. */
static tc_status put_track(const slice_table *table, const tc_slice *slice, tc_cell *cell)
{
    const tc_record *begin = slice->begin;
    if (slice->is_async) {
        cell->text = TC_ITEMS(open_slice, &table->open)[slice->root].row;
        return TC_OK;
    }
    cell->text = tc_cells_of_thread(table->tabulator, begin->thread)->thread;
    return TC_UNLIKELY(begin->lane) ? name_lane(table->tabulator, cell->text, begin->lane, cell)
                                    : TC_OK;
}

static void free_row(open_slice *slice)
{
    if (slice->row)
        free(tc_string_memory(slice->row));
    slice->row = NULL;
}

static tc_status put_args(tc_tabulator *t, tc_batch *batch, const tc_record *begin,
                          const tc_record *end, tc_cell *cell)
{
    if (!end || end->arg_count == 0)
        return tc_put_args(t, begin, cell);
    tc_record event = *begin;
    TC_TRY(tc_merge_args(batch, &event, end->args, end->arg_count));
    return tc_put_args(t, &event, cell);
}

static tc_status end_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    const slice_table *table = state;
    tc_tabulator *t = table->tabulator;
    const tc_record *begin = slice->begin;
    open_slice *own = &TC_ITEMS(open_slice, &table->open)[begin->as.slice.slot];
    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, begin->thread, begin->offset, &cell));
    cell++->text = begin->name;
    cell++->text = begin->category;
    cell++->integer = tc_table_time(t, slice->start);
    cell++->length = slice->duration;
    cell++->length = tc_self_time(slice);
    cell++->integer = slice->depth;
    cell++->integer = slice->is_async;
    cell++->integer = end != NULL;
    TC_TRY(put_args(t, &job->batch, begin, end, cell++));
    cell++->integer = own->id;
    cell++->integer = own->parent_id;
    TC_TRY(put_track(table, slice, cell));
    TC_TRY(tc_add_row(t, job, cells, begin->offset));
    free_row(own);
    return TC_OK;
}

static void destroy(void *state)
{
    slice_table *table = state;
    for (size_t i = 0; i < TC_ITEM_COUNT(open_slice, &table->open); i++)
        free_row(&TC_ITEMS(open_slice, &table->open)[i]);
    tc_buffer_free(&table->open);
    free(table);
}

static tc_status add_stages(tc_pipeline *pipeline, tc_tabulator *tabulator)
{
    const slice_table initial = {.tabulator = tabulator};
    slice_table *table =
        tc_pipeline_add_copy(pipeline, (tc_stage){.destroy = destroy}, &initial, sizeof initial);
    if (!table)
        return TC_ERR_MEMORY;
    return tc_add_slice_walk(
        pipeline, tabulator->subject,
        (tc_slice_visitor){
            .state = table, .holds_begins = true, .begin = begin_slice, .end = end_slice});
}

const tc_table_kind tc_slice_table = {"slices", TC_SCHEMA_OF(columns), TC_SLICE_KINDS,
                                      .add_stages = add_stages};
