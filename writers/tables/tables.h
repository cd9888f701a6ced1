/* The flat tables that a trace can be written as. A table gives rows, and a writer spells them. */
#ifndef TC_WRITERS_TABLES_TABLES_H
#define TC_WRITERS_TABLES_TABLES_H

#include "passes/analysis/walk.h"

typedef enum tc_column_type {
    TC_COLUMN_BOOL,
    TC_COLUMN_INT32,
    TC_COLUMN_INT64,
    TC_COLUMN_LENGTH, /* of time: unsigned, where the format allows */
    TC_COLUMN_DOUBLE,
    TC_COLUMN_TEXT,
} tc_column_type;

typedef struct tc_column {
    const char *name; /* of at most 24 letters */
    tc_column_type type;
} tc_column;

enum {
    TC_MAX_TABLE_COLUMNS = 20
};

typedef struct tc_schema {
    const tc_column *columns;
    size_t count;
} tc_schema;

typedef union tc_cell {
    int64_t integer; /* also 0 or 1 for a boolean */
    uint64_t length;
    double real;
    const tc_string *text; /* any bytes, which last only for the call */
} tc_cell;

/* Takes the rows in order. `offset` is where in the input a row comes from. */
typedef struct tc_row_sink {
    tc_status (*add)(void *state, tc_job *job, const tc_cell *cells, uint64_t offset);
    void *state;
} tc_row_sink;

/* Appends a writer's stages, which follow the table's, and sets *sink. */
typedef tc_status tc_row_writer(tc_pipeline *pipeline, tc_schema schema, tc_row_sink *sink);

typedef struct tc_tabulator tc_tabulator;

typedef struct tc_table_kind {
    const char *name; /* as --table takes it */
    tc_schema schema;
    uint64_t kinds; /* the records that it is made from */
    /* A table either has stages of its own, */
    tc_status (*add_stages)(tc_pipeline *pipeline, tc_tabulator *tabulator);
    /* or makes rows of each record, and perhaps some more after the last. */
    tc_status (*add_rows)(tc_tabulator *tabulator, tc_job *job, const tc_record *record);
    tc_status (*add_last_rows)(tc_tabulator *tabulator, tc_job *job);
} tc_table_kind;

/* The first is the default. Ends with NULL. */
extern const tc_table_kind *const tc_table_kinds[];

/* NULL if there is none. */
const tc_table_kind *tc_find_table_kind(const char *name);

/* Takes what passes/analysis/walk.h does, with arguments. `input_names` has one for each input, or
 * is NULL; it outlives the pipeline. */
tc_status tc_add_table(tc_pipeline *pipeline, const tc_table_kind *kind, tc_subject subject,
                       const char *const *input_names, tc_row_writer *writer);

#endif
