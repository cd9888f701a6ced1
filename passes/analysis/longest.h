/* The longest slices and async spans, with their arguments. Where the slices that are picked all
 * have one name, it also logs their calls for passes/analysis/calls.h. */
#ifndef TC_PASSES_ANALYSIS_LONGEST_H
#define TC_PASSES_ANALYSIS_LONGEST_H

#include "passes/analysis/calls.h"
#include "passes/analysis/walk.h"
#include "passes/select/filter.h"

typedef struct tc_long_slice {
    tc_held event; /* its begin, with the arguments of its end too */
    int64_t start; /* on the trace's clock */
    uint64_t duration;
    uint64_t self;
    uint32_t depth;
    bool is_async;
    bool is_finished;
    const tc_string *process;
    const tc_string *thread;
} tc_long_slice;

typedef struct tc_longest {
    size_t top;
    select_filter only;
    const tc_timeline *whole;
    uint64_t picked_count;
    tc_buffer slices; /* of tc_long_slice: longest first, then earliest, once it has drained */
    uint64_t shortest_wanted;
    size_t held_size;
    tc_names owners; /* the names of their processes and threads */

    /* The name of all that was picked, less any serial number; NULL if there is no one such. */
    tc_string *name;
    bool has_several_names;
    tc_call_log calls; /* those that are not inside another */
} tc_longest;

/* The globs of `only` pick the slices. If that is NULL, all are picked and no calls are logged. */
tc_longest tc_longest_new(tc_context *context, size_t top, const tc_selection *only);
void tc_longest_free(tc_longest *longest);

/* Takes what passes/analysis/walk.h does. */
tc_status tc_add_longest(tc_pipeline *pipeline, tc_subject subject, tc_longest *longest);

#endif
