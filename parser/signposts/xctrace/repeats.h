/* Tells the signposts that an earlier table of the export has too, as their filters overlap. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_REPEATS_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_REPEATS_H

#include "core/table.h"
#include "parser/signposts/signpost.h"

typedef struct xc_repeats {
    tc_context *context;
    int64_t time;
    tc_table seen; /* at that time */
} xc_repeats;

xc_repeats xc_repeats_new(tc_context *context);
void xc_repeats_free(xc_repeats *repeats);

/* Takes signposts in the order of time, and then of their tables. */
tc_status xc_check_repeat(xc_repeats *repeats, const signpost *post, bool *is_repeat);

#endif
