/* The values of an export, by id. Any later row may refer to one, so all are spilled, and those
 * that were lately used are also in memory. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_VALUES_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_VALUES_H

#include "core/spill.h"
#include "core/table.h"

typedef enum xctrace_value_type {
    XCTRACE_ABSENT,
    XCTRACE_UNRESOLVED, /* its text is a placeholder */
    XCTRACE_PLAIN,
    XCTRACE_LITERAL, /* a piece of a format string */
    XCTRACE_INTEGER,
    XCTRACE_PID,
    XCTRACE_TID,
    XCTRACE_PROCESS, /* its text is its name */
    XCTRACE_THREAD,  /* likewise */
    XCTRACE_MESSAGE, /* its text is pieces: each its type as a byte, a text, and a zero byte */
    XCTRACE_STACK,
    XCTRACE_LOCATION,
} xctrace_value_type;

typedef struct xctrace_value {
    xctrace_value_type type;
    tc_thread thread;
    tc_bytes text;
    tc_bytes process_name; /* of a thread */
} xctrace_value;

typedef struct xctrace_values {
    tc_context *context;
    size_t memory;
    tc_table cache;
    tc_arena texts;
    size_t cached_size;
    tc_buffer defined; /* the ids that the current row gave */

    tc_spill spill;      /* pages of values in the order of their ids, and strays between them */
    tc_buffer directory; /* the first id and the place of each page */
    tc_buffer open_page;
    tc_buffer loaded; /* a page or a stray */
    tc_table strays;  /* the places of values whose id is lower than one before */
    uint64_t highest_id;
} xctrace_values;

xctrace_values xctrace_values_new(tc_context *context);

/* Leaves it empty and ready. */
void xctrace_values_free(xctrace_values *values);

/* Gives the value's texts a life until the end of the row. */
tc_status xctrace_keep_texts(xctrace_values *values, xctrace_value *value);

/* The value's texts were kept. */
tc_status xctrace_define(xctrace_values *values, uint64_t id, const xctrace_value *value);

/* Sets *is_found, and if so a value that is valid until the end of the row. */
tc_status xctrace_look_up(xctrace_values *values, uint64_t id, xctrace_value *value,
                          bool *is_found);

tc_status xctrace_end_row(xctrace_values *values, uint64_t offset);

#endif
