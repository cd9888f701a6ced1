/* Compares the runs from before a change with those from after it. */
#ifndef TC_CONVERT_DIFF_H
#define TC_CONVERT_DIFF_H

#include "core/stream.h"
#include "parser/format.h"
#include "passes/analysis/comparison.h"
#include "passes/analysis/stack_changes.h"
#include "passes/select/select.h"

typedef enum tc_metric {
    TC_METRIC_SELF,
    TC_METRIC_TOTAL,
    TC_METRIC_CALLS,
    TC_METRIC_P50,
    TC_METRIC_P99,
    TC_METRICS
} tc_metric;

/* As --metric takes them. */
extern const char *const tc_metric_names[TC_METRICS];

typedef struct tc_diff_options {
    tc_metric metric;
    tc_criteria criteria;
    const tc_selection *selection; /* NULL to keep everything */
    const tc_selection *only;      /* whose globs pick the names, or NULL */
    bool keeps_stacks;             /* for a flame graph */
} tc_diff_options;

typedef struct tc_diff {
    tc_diff_options options;
    tc_runs runs;
    tc_dimension dimension; /* of their samples, if they go by those */
    bool has_dimension;     /* a run that is not empty has settled that */
    tc_stack_changes stacks;
    tc_comparison comparison;
} tc_diff;

/* The caller frees `diff` before the context. */
void tc_diff_init(tc_diff *diff, tc_context *context, const tc_diff_options *options);
void tc_diff_free(tc_diff *diff);

/* Reads a run; those from before come first. These all return as tc_convert() does. */
tc_status tc_diff_add(tc_diff *diff, tc_side side, tc_byte_source source,
                      const tc_read_options *reading);

/* Makes the comparison, once each side has a run. It fails if a glob of `only` picks no name, or
 * with a gate if it picks none on one side. */
tc_status tc_diff_finish(tc_diff *diff);

tc_status tc_diff_draw(tc_diff *diff, tc_byte_sink sink, tc_compression compression);

#endif
