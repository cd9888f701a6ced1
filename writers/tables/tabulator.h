/* The cells that several tables have. */
#ifndef TC_WRITERS_TABLES_TABULATOR_H
#define TC_WRITERS_TABLES_TABULATOR_H

#include "core/ticks.h"
#include "writers/tables/tables.h"

/* Every table starts with these. */
#define TC_PLACE_COLUMNS                                                                           \
    {"file", TC_COLUMN_TEXT}, {"pid", TC_COLUMN_INT64}, {"process", TC_COLUMN_TEXT},               \
        {"tid", TC_COLUMN_INT64},                                                                  \
    {                                                                                              \
        "thread", TC_COLUMN_TEXT                                                                   \
    }

#define TC_SCHEMA_OF(columns)                                                                      \
    {                                                                                              \
        (columns), TC_COUNT_OF(columns)                                                            \
    }

typedef struct tc_thread_cells {
    tc_thread id;
    int64_t pid;
    int64_t tid;
    const tc_string *process; /* NULL until it has been looked up */
    const tc_string *thread;
} tc_thread_cells;

/* Text that is made for one cell. */
typedef struct tc_cell_text {
    tc_buffer bytes;
    tc_string string;
} tc_cell_text;

enum {
    TC_RECENT_THREADS = 64
};

struct tc_tabulator {
    const tc_table_kind *kind;
    tc_subject subject;
    tc_row_sink sink;
    const char *const *input_names;
    const char *file_name; /* the one that `file` holds */
    tc_cell_text file;
    tc_cell_text args;
    /* These two are for a table's own use. */
    tc_cell_text other;
    tc_buffer notes;
    bool has_drained;
    tc_thread_cells recent[TC_RECENT_THREADS];
};

extern const tc_table_kind tc_slice_table;
extern const tc_table_kind tc_counter_table;
extern const tc_table_kind tc_instant_table;
extern const tc_table_kind tc_flow_table;
extern const tc_table_kind tc_sample_table;
extern const tc_table_kind tc_sched_table;

void tc_destroy_tabulator(void *state);

/* Valid until the next call. */
const tc_thread_cells *tc_cells_of_thread(tc_tabulator *t, tc_thread thread);

/* Fills the TC_PLACE_COLUMNS, and moves *cell past them. */
tc_status tc_put_place(tc_tabulator *t, tc_thread thread, uint64_t offset, tc_cell **cell);

/* The arguments as the text of a JSON object, which is valid until the next call. */
tc_status tc_put_args(tc_tabulator *t, const tc_record *event, tc_cell *cell);

/* The string of all in text->bytes up to `end`. */
TC_INLINE const tc_string *tc_end_cell_text(tc_cell_text *text, const uint8_t *end)
{
    text->string = (tc_string){.bytes = (const char *)text->bytes.data,
                               .size = (uint32_t)(end - text->bytes.data)};
    return &text->string;
}

/* On the trace's own clock. */
TC_INLINE int64_t tc_table_time(const tc_tabulator *t, int64_t time)
{
    return tc_time_after(time, t->subject.whole->facts.time_offset);
}

TC_INLINE tc_status tc_add_row(const tc_tabulator *t, tc_job *job, const tc_cell *cells,
                               uint64_t offset)
{
    return t->sink.add(t->sink.state, job, cells, offset);
}

#endif
