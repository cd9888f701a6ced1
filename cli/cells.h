/* Figures and names for tables that people read, returned by value for use in printf(). */
#ifndef TC_CLI_CELLS_H
#define TC_CLI_CELLS_H

#include "core/text.h"
#include "passes/analysis/weigher.h"

enum {
    MAX_NAME_SIZE = 200
};

typedef struct cell {
    char text[TC_SUM_ROOM + 8];
} cell;

typedef struct name_cell {
    char text[TC_TEXT_GROWTH * MAX_NAME_SIZE + TC_SLACK];
} name_cell;

cell duration(tc_sum nanoseconds);
cell signed_duration(tc_int128 nanoseconds);
cell amount(tc_value_unit unit, tc_sum value);

/* A time on the trace's clock, as --begin takes it. */
cell moment(int64_t time);

cell share(tc_sum part, tc_sum whole);

/* As in "512", "1.25 k" and "3.50 G". */
cell quantity(double value);

/* Escaped for a terminal, and shortened; or `otherwise` if it is empty. */
name_cell name_or(const tc_string *name, const char *otherwise);

#endif
