/* The tables that hold signposts, and what their rows mean. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_TABLES_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_TABLES_H

#include "parser/signposts/backlog.h"
#include "parser/signposts/xctrace/cells.h"

enum {
    XC_ROLE_COUNT = 18
};

/* Zeroed, it has no columns. */
typedef struct xc_schema {
    char name[48]; /* fit to print */
    size_t column_count;
    uint8_t columns[XC_ROLE_COUNT]; /* for each that is read, its position from 1, or else 0 */
} xc_schema;

void xc_start_schema(xc_schema *schema, const char *name);
void xc_add_column(xc_schema *schema, tc_bytes mnemonic);
bool xc_holds_signposts(const xc_schema *schema);

/* Adds a row's signposts to `backlog`, or reports why it has none. `origin` has the place, run and
 * table. Sets *is_read if it had some. */
tc_status xc_read_row(const xc_schema *schema, const xc_cells *cells, const signpost *origin,
                      tc_buffer *scratch, sp_backlog *backlog, bool *is_read);

#endif
