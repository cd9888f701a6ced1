/* The longest slices of a trace, and for one name why they are so long. */
#ifndef TC_CONVERT_SLOWEST_H
#define TC_CONVERT_SLOWEST_H

#include "core/stream.h"
#include "parser/format.h"
#include "passes/analysis/longest.h"

typedef struct tc_slowest {
    const tc_selection *selection; /* NULL to keep everything */
    tc_longest longest;
    bool is_explained;
    tc_explanation explanation;
} tc_slowest;

/* Fills in `slowest`, of which the caller has set the first two fields. Returns as tc_convert()
 * does. Whatever that is, the caller frees `slowest`, before the context. */
tc_status tc_find_slowest(tc_context *context, tc_byte_source source,
                          const tc_read_options *reading, tc_slowest *slowest);

void tc_slowest_free(tc_slowest *slowest);

#endif
