/* Builds the cells of a row from its elements. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_CELLS_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_CELLS_H

#include "core/limits.h"
#include "parser/signposts/signpost.h"
#include "parser/signposts/xctrace/values.h"

enum {
    XC_MAX_DEPTH = 16
};

typedef struct xc_element {
    xc_value value;
    bool has_id;
    bool is_ref;
    bool has_children;
    uint64_t id;       /* or ref */
    tc_buffer display; /* its "fmt" */
    tc_buffer text;
} xc_element;

typedef struct xc_cells {
    xc_values values;
    xc_element open[XC_MAX_DEPTH];
    size_t depth;
    xc_value row[TC_MAX_COLUMNS];
    size_t count;      /* which can be more than `row` holds */
    size_t taken_size; /* of the values that the row made or referred to */
    bool is_unsound;   /* nested too deep, too large, or with an id that is no number */
    bool is_shortened;
    bool has_unresolved_part; /* of a cell */
} xc_cells;

void xc_cells_free(xc_cells *cells);

void xc_start_row(xc_cells *cells);

/* `attributes` are names and values in turn, up to a NULL. */
tc_status xc_start_element(xc_cells *cells, const char *tag, const char **attributes);
tc_status xc_add_text(xc_cells *cells, tc_bytes text);
tc_status xc_end_element(xc_cells *cells);

/* Puts the text of a message, as its program would print it, in the empty buffer `text`. */
tc_status xc_print_message(const xc_value *message, tc_bytes format, tc_buffer *text);

#endif
