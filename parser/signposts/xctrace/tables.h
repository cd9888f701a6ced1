/* The tables that hold signposts, and what their rows mean. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_TABLES_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_TABLES_H

#include "parser/signposts/xctrace/cells.h"

enum {
    XCTRACE_ROLE_COUNT = 18
};

/* Zeroed, it has no columns. */
typedef struct xctrace_schema {
    char name[48]; /* fit to print */
    size_t column_count;
    uint8_t columns[XCTRACE_ROLE_COUNT]; /* for each that is read, its position from 1, or else 0 */
} xctrace_schema;

void xctrace_start_schema(xctrace_schema *schema, const char *name);
void xctrace_add_column(xctrace_schema *schema, tc_bytes mnemonic);
bool xctrace_holds_signposts(const xctrace_schema *schema);

/* Adds a row's signposts to `queue`, or reports why it has none. `origin` has the place, run and
 * table. Sets *is_read if it had some. */
tc_status xctrace_read_row(const xctrace_schema *schema, const xctrace_cells *cells,
                           const signpost *origin, tc_buffer *scratch, signpost_queue *queue,
                           bool *is_read);

#endif
