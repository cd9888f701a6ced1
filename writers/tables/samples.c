/* A row for each sampled stack, in time order. */
#include "core/json_values.h"
#include "core/sample.h"
#include "writers/tables/tabulator.h"

static const tc_column columns[] = {
    TC_PLACE_COLUMNS,           {"name", TC_COLUMN_TEXT},    {"time_ns", TC_COLUMN_INT64},
    {"timed", TC_COLUMN_BOOL},  {"weight", TC_COLUMN_INT64}, {"weight_type", TC_COLUMN_TEXT},
    {"depth", TC_COLUMN_INT32}, {"stack", TC_COLUMN_TEXT},
};

/* The text of a JSON array, outermost frame first. */
static tc_status put_stack(tc_tabulator *t, const tc_record *sample, tc_cell *cell)
{
    TC_TRY(tc_buffer_reserve(&t->other.bytes, ((size_t)sample->arg_count + 1) * JSON_ARG_ROOM +
                                                  TC_TEXT_GROWTH * tc_text_size(sample)));
    bool replaced = false;
    uint8_t *to = TC_PUT(t->other.bytes.data, "[");
    for (uint32_t i = tc_frame_count(sample); i-- > 0;)
        to = TC_PUT(json_put_value(to, &sample->args[i], &replaced), ",");
    cell->text = tc_end_cell_text(&t->other, json_close_list(to, ']'));
    if (replaced)
        tc_found(t->subject.whole->context, TC_FOUND_INVALID_UTF8, sample->offset);
    return TC_OK;
}

static tc_status add_sample(tc_tabulator *t, tc_job *job, const tc_record *sample)
{
    const uint32_t depth = tc_frame_count(sample);
    const tc_arg *weight = tc_default_weight(sample);
    const bool is_timed = !sample->as.sample.has_no_time;
    tc_frame_name_room room;
    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, sample->thread, sample->offset, &cell));
    /* A profile may name a thread only in its samples. */
    if (cell[-1].text->size == 0)
        cell[-1].text = sample->name;
    cell++->text = depth > 0 ? tc_function_of(&sample->args[0], &room) : &tc_empty_string;
    cell++->integer = is_timed ? tc_table_time(t, sample->time) : 0;
    cell++->integer = is_timed;
    cell++->integer = weight->value.i;
    cell++->text = weight->name;
    cell++->integer = depth;
    TC_TRY(put_stack(t, sample, cell));
    return tc_add_row(t, job, cells, sample->offset);
}

const tc_table_kind tc_sample_table = {"samples", TC_SCHEMA_OF(columns), TC_KIND(TC_BACKTRACE),
                                       .add_rows = add_sample};
