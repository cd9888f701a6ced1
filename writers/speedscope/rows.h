/* A speedscope profile holds one stack at a time, and all of it comes together. So each edge or
 * sample is given a row, as a thread that is made up for it, and they are sorted by row. */
#ifndef TC_WRITERS_SPEEDSCOPE_ROWS_H
#define TC_WRITERS_SPEEDSCOPE_ROWS_H

#include "passes/analysis/walk.h"

typedef struct speedscope_row {
    tc_key key;
    tc_thread thread;
    uint32_t lane; /* from 0 */
    bool is_async;
    bool is_sampled;
    uint32_t next_free; /* the number, from 1, of another idle row of spans in its process */
} speedscope_row;

typedef struct speedscope_rows {
    tc_subject subject;
    tc_table rows;
    tc_table processes;
    tc_buffer span_rows; /* by slot */
} speedscope_rows;

/* The pipeline owns *rows. */
tc_status speedscope_add_rows(tc_pipeline *pipeline, tc_subject subject, speedscope_rows **rows);

/* The row of a record that has come out. */
TC_INLINE const speedscope_row *speedscope_row_of(const speedscope_rows *rows,
                                                  const tc_record *record)
{
    return tc_table_at(&rows->rows, (size_t)record->thread.tid);
}

#endif
