/* Tables of figures with a name last, for a terminal or as Markdown. */
#ifndef TC_CLI_TABLE_H
#define TC_CLI_TABLE_H

#include "cli/cells.h"

#include <stdio.h>

typedef struct table {
    FILE *to;
    bool is_markdown;
    const char *const *headings;
    size_t column_count; /* without the name */
} table;

void start_table(const table *t, const char *title);
void print_row(const table *t, const cell *cells, const tc_string *name);

/* Says how many rows were left out, if any. */
void end_table(const table *t, size_t left_out);

#endif
