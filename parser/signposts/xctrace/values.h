/* The values of an export, by id. Any later row may refer to one, so all are spilled, and those
 * that were lately used are also in memory. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_VALUES_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_VALUES_H

#include "core/spill.h"
#include "core/table.h"

typedef enum xc_type {
    XC_ABSENT,
    XC_UNRESOLVED, /* its text is a placeholder */
    XC_PLAIN,
    XC_LITERAL, /* a piece of a format string */
    XC_INTEGER,
    XC_PID,
    XC_TID,
    XC_PROCESS, /* its text is its name */
    XC_THREAD,  /* likewise */
    XC_MESSAGE, /* its text is pieces: each an xc_type as a byte, a text, and a zero byte */
    XC_STACK,
    XC_LOCATION,
} xc_type;

typedef struct xc_value {
    xc_type type;
    tc_thread thread;
    tc_bytes text;
    tc_bytes process_name; /* of a thread */
} xc_value;

typedef struct xc_values {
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
} xc_values;

xc_values xc_values_new(tc_context *context);

/* Leaves it empty and ready. */
void xc_values_free(xc_values *values);

/* Gives the value's texts a life until the end of the row. */
tc_status xc_keep_texts(xc_values *values, xc_value *value);

/* The value's texts were kept. */
tc_status xc_define(xc_values *values, uint64_t id, const xc_value *value);

/* Sets *is_found, and if so a value that is valid until the end of the row. */
tc_status xc_look_up(xc_values *values, uint64_t id, xc_value *value, bool *is_found);

tc_status xc_end_row(xc_values *values, uint64_t offset);

#endif
