/* A layout that the user describes, such as "time:us,_,tid,probe,bytes". */
#ifndef TC_PARSER_PROBES_COLUMNS_H
#define TC_PARSER_PROBES_COLUMNS_H

#include "parser/probes/firing.h"

typedef enum probes_column_kind {
    PROBES_COLUMN_TIME,
    PROBES_COLUMN_PID,
    PROBES_COLUMN_TID,
    PROBES_COLUMN_THREAD,
    PROBES_COLUMN_PROBE,
    PROBES_COLUMN_SKIPPED,
    PROBES_COLUMN_ARGUMENT,
} probes_column_kind;

typedef struct probes_column {
    probes_column_kind kind;
    tc_bytes name;
} probes_column;

/* Zeroed, there are none. */
typedef struct probes_columns {
    size_t count;
    probes_column columns[TC_MAX_PROBE_COLUMNS];
    unsigned time_decimals; /* from its unit to nanoseconds */
    bool has_probe;         /* if not, they are the values that follow dtrace's own columns */
} probes_columns;

/* Returns NULL, or what is wrong with `text`, which the columns point into. */
const char *probes_parse_columns(const char *text, probes_columns *columns);

/* Gives a firing the fields of `text`, which are separated by blanks or else by commas. Those after
 * the columns become values. False if they do not fit. */
bool probes_read_columns(const probes_columns *columns, tc_bytes text, probes_firing *firing);

/* The same, for the values that the firing has. */
bool probes_apply_columns(const probes_columns *columns, probes_firing *firing);

#endif
