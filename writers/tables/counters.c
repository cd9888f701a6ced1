/* A row for each value of a counter, in time order. */
#include "writers/tables/tabulator.h"
#include "writers/viewer.h"

#include <math.h>

static const tc_column columns[] = {
    TC_PLACE_COLUMNS,
    {"name", TC_COLUMN_TEXT},
    {"category", TC_COLUMN_TEXT},
    {"series", TC_COLUMN_TEXT},
    {"counter_id", TC_COLUMN_INT64},
    {"time_ns", TC_COLUMN_INT64},
    {"value", TC_COLUMN_DOUBLE},
    {"int_value", TC_COLUMN_INT64},
    {"unit", TC_COLUMN_TEXT},
};

static bool is_unsigned(const tc_arg *value)
{
    return value->type == TC_ARG_UINT32 || value->type == TC_ARG_UINT64;
}

static double real_of(const tc_arg *value)
{
    if (value->type == TC_ARG_DOUBLE)
        return value->value.real;
    return is_unsigned(value) ? (double)value->value.u : (double)value->value.i;
}

/* A double holds 53 bits, so whole numbers have an exact column too. */
static int64_t integer_of(const tc_arg *value)
{
    if (value->type != TC_ARG_DOUBLE)
        return is_unsigned(value) && value->value.u > INT64_MAX ? INT64_MAX : value->value.i;
    const double real = value->value.real;
    if (fabs(real) < 0x1p63)
        return (int64_t)real;
    if (isnan(real))
        return 0;
    return real < 0 ? INT64_MIN : INT64_MAX;
}

static const tc_string *unit_of(const tc_tabulator *t, const tc_record *counter)
{
    tc_record room;
    const tc_record *track = tc_description_of(&t->subject.whole->tracks, TC_DESCRIBED_TRACKS,
                                               tc_word_key(counter->track), &room);
    const tc_arg *unit = track ? tc_find_arg_of_type(track, TC_ARG_STRING) : NULL;
    return unit ? unit->value.string : &tc_empty_string;
}

static tc_status add_value(tc_tabulator *t, tc_job *job, const tc_record *counter,
                           const tc_arg *value)
{
    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, counter->thread, counter->offset, &cell));
    cell++->text = counter->name;
    cell++->text = counter->category;
    cell++->text = value->name;
    cell++->integer = (int64_t)counter->as.id;
    cell++->integer = tc_table_time(t, counter->time);
    cell++->real = real_of(value);
    cell++->integer = integer_of(value);
    cell->text = unit_of(t, counter);
    return tc_add_row(t, job, cells, counter->offset);
}

static tc_status add_counter(tc_tabulator *t, tc_job *job, const tc_record *counter)
{
    (void)tc_count_counter_values(t->subject.whole->context, counter);
    for (uint32_t i = 0; i < counter->arg_count; i++) {
        if (tc_is_counter_value(&counter->args[i]))
            TC_TRY(add_value(t, job, counter, &counter->args[i]));
    }
    return TC_OK;
}

const tc_table_kind tc_counter_table = {"counters", TC_SCHEMA_OF(columns), TC_KIND(TC_COUNTER),
                                        .add_rows = add_counter};
