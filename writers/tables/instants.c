/* A row for each instant and log message, in time order. */
#include "writers/rows.h"
#include "writers/tables/tabulator.h"

static const tc_column columns[] = {
    TC_PLACE_COLUMNS,
    {"name", TC_COLUMN_TEXT},
    {"category", TC_COLUMN_TEXT},
    {"time_ns", TC_COLUMN_INT64},
    {"kind", TC_COLUMN_TEXT},
    {"args", TC_COLUMN_TEXT},
    {"track", TC_COLUMN_TEXT},
};

static const tc_string *kind_of(const tc_record *instant)
{
    static const tc_string scopes[] = {[TC_SCOPE_THREAD] = TC_STRING("thread"),
                                       [TC_SCOPE_PROCESS] = TC_STRING("process"),
                                       [TC_SCOPE_GLOBAL] = TC_STRING("global")};
    static const tc_string async = TC_STRING("async");
    static const tc_string log = TC_STRING("log");
    switch (instant->kind) {
    case TC_INSTANT:
        return &scopes[instant->as.instant.scope];
    case TC_ASYNC_INSTANT:
        return &async;
    case TC_LOG:
        return &log;
    default:
        return &scopes[TC_SCOPE_THREAD];
    }
}

static const tc_string *track_of(tc_tabulator *t, const tc_record *instant)
{
    if (instant->kind == TC_ASYNC_INSTANT)
        return tc_row_name(instant);
    if (instant->kind == TC_INSTANT && instant->as.instant.scope != TC_SCOPE_THREAD)
        return &tc_empty_string;
    return tc_cells_of_thread(t, instant->thread)->thread;
}

static tc_status add_instant(tc_tabulator *t, tc_job *job, const tc_record *instant)
{
    tc_cell cells[TC_COUNT_OF(columns)];
    tc_cell *cell = cells;
    TC_TRY(tc_put_place(t, instant->thread, instant->offset, &cell));
    cell++->text = instant->name;
    cell++->text = instant->category;
    cell++->integer = tc_table_time(t, instant->time);
    cell++->text = kind_of(instant);
    TC_TRY(tc_put_args(t, instant, cell++));
    cell->text = track_of(t, instant);
    return tc_add_row(t, job, cells, instant->offset);
}

const tc_table_kind tc_instant_table = {"instants", TC_SCHEMA_OF(columns),
                                        TC_KIND(TC_INSTANT) | TC_KIND(TC_ASYNC_INSTANT) |
                                            TC_KIND(TC_LOG) | TC_KIND(TC_BLOB_EVENT),
                                        .add_rows = add_instant};
