/* A value for each name in each of several runs, which lie on the two sides of a change. It knows
 * nothing of what was measured. */
#ifndef TC_PASSES_ANALYSIS_RUNS_H
#define TC_PASSES_ANALYSIS_RUNS_H

#include "core/spill.h"
#include "passes/analysis/names.h"
#include "passes/analysis/weigher.h"

typedef enum tc_side {
    TC_BEFORE,
    TC_AFTER,
    TC_SIDES
} tc_side;

typedef enum tc_value_kind {
    TC_PART_OF_RUN, /* the values of all names add up to the run's whole */
    TC_SUM_IN_RUN,  /* they overlap; but a name that a run lacks still has the value 0 there */
    TC_OF_ONE_CALL, /* such a name has no value */
} tc_value_kind;

typedef struct tc_measure {
    uint64_t value; /* more is worse */
    uint64_t calls;
    bool is_present;
} tc_measure;

typedef struct tc_runs {
    tc_value_unit unit;
    tc_value_kind kind;
    bool are_sampled; /* the values are estimates, and the calls are samples */
    tc_names names;
    size_t counts[TC_SIDES];
    tc_buffer wholes; /* of uint64_t, for each run */
    tc_spill entries;
    tc_buffer unspilled;
} tc_runs;

tc_runs tc_runs_new(tc_context *context, tc_value_unit unit, tc_value_kind kind);
void tc_runs_free(tc_runs *runs);

/* Adds to the run in hand. All runs from before come first. */
tc_status tc_runs_add(tc_runs *runs, const tc_string *name, uint64_t value, uint64_t calls);

/* `whole` is the size of the run, by which a change is small or not. */
tc_status tc_runs_end(tc_runs *runs, tc_side side, tc_sum whole);

/* Gets a name's measure in each run, in the order of the runs. */
typedef tc_status tc_name_visitor(void *state, const tc_string *name, const tc_measure *measures);

/* Visits each name that any run has. */
tc_status tc_visit_names(tc_runs *runs, tc_name_visitor *visit, void *state);

#endif
