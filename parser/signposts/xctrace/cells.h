/* Builds the cells of a row from its elements. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_CELLS_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_CELLS_H

#include "core/limits.h"
#include "parser/signposts/signpost.h"
#include "parser/signposts/xctrace/values.h"

enum {
    XCTRACE_MAX_DEPTH = 16
};

typedef struct xctrace_element {
    xctrace_value value;
    bool has_id;
    bool is_ref;
    bool has_children;
    uint64_t id;       /* or ref */
    tc_buffer display; /* its "fmt" */
    tc_buffer text;
} xctrace_element;

typedef struct xctrace_cells {
    xctrace_values values;
    xctrace_element open[XCTRACE_MAX_DEPTH];
    size_t depth;
    xctrace_value row[TC_MAX_COLUMNS];
    size_t count;      /* which can be more than `row` holds */
    size_t taken_size; /* of the values that the row made or referred to */
    bool is_unsound;   /* nested too deep, too large, or with an id that is no number */
    bool is_shortened;
    bool has_unresolved_part; /* of a cell */
} xctrace_cells;

void xctrace_cells_free(xctrace_cells *cells);

void xctrace_start_row(xctrace_cells *cells);

/* `attributes` are names and values in turn, up to a NULL. */
tc_status xctrace_start_element(xctrace_cells *cells, const char *tag, const char **attributes);
tc_status xctrace_add_text(xctrace_cells *cells, tc_bytes text);
tc_status xctrace_end_element(xctrace_cells *cells);

/* Puts the text of a message, as its program would print it, in the empty buffer `text`. */
tc_status xctrace_print_message(const xctrace_value *message, tc_bytes format, tc_buffer *text);

#endif
