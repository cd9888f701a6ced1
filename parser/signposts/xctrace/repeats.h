/* Tells the signposts that an earlier table of the export has too, as their filters overlap. */
#ifndef TC_PARSER_SIGNPOSTS_XCTRACE_REPEATS_H
#define TC_PARSER_SIGNPOSTS_XCTRACE_REPEATS_H

#include "core/table.h"
#include "parser/signposts/signpost.h"

typedef struct xctrace_repeats {
    tc_context *context;
    int64_t time;
    tc_table seen; /* at that time */
} xctrace_repeats;

xctrace_repeats xctrace_repeats_new(tc_context *context);
void xctrace_repeats_free(xctrace_repeats *repeats);

/* Takes signposts in the order of time, and then of their tables. */
tc_status xctrace_check_repeat(xctrace_repeats *repeats, const signpost *post, bool *is_repeat);

#endif
