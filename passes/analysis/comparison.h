/* Judges how each name has changed between two sets of runs.
 *
 * A whole run is one observation, since the calls within it share its luck with the machine. */
#ifndef TC_PASSES_ANALYSIS_COMPARISON_H
#define TC_PASSES_ANALYSIS_COMPARISON_H

#include "passes/analysis/runs.h"

typedef enum tc_verdict {
    TC_SAME,   /* the change is below the floor, or within the noise of the runs */
    TC_UNSURE, /* the runs are too few to tell */
    TC_WORSE,
    TC_BETTER,
    TC_NEW,
    TC_VANISHED,
} tc_verdict;

/* Zeroed, there is no gate, and the floor is a thousandth of a run from before, or a hundredth if
 * that is sampled. */
typedef struct tc_criteria {
    bool has_floor;
    uint64_t floor; /* the least change that counts, in the runs' unit */
    tc_value_unit floor_unit;
    bool has_gate;
    double gate; /* the growth that fails, as 0.1 for a tenth */
} tc_criteria;

typedef struct tc_change {
    const tc_string *name;
    uint64_t values[TC_SIDES]; /* the medians of the runs */
    uint64_t calls[TC_SIDES];  /* likewise */
    double p_value;            /* NaN unless the runs are enough */
    tc_verdict verdict;
    bool is_small;   /* below the floor */
    bool is_steady;  /* significant; or with too few runs, no two of them disagree */
    bool stands_out; /* significant even for one among so many names */
    bool fails_gate;
} tc_change;

typedef struct tc_comparison {
    tc_buffer changes; /* of tc_change: failures, then by strength of evidence, then by size */
    bool has_enough_runs;
    uint64_t floor;
    uint64_t wholes[TC_SIDES]; /* of the median run */
    size_t failure_count;
} tc_comparison;

/* Each side has a run. Whatever this returns, the caller frees comparison->changes, which point
 * into `runs`. */
tc_status tc_compare_runs(tc_runs *runs, const tc_criteria *criteria, tc_comparison *comparison);

TC_INLINE uint64_t tc_distance(const uint64_t values[TC_SIDES])
{
    return values[TC_AFTER] > values[TC_BEFORE] ? values[TC_AFTER] - values[TC_BEFORE]
                                                : values[TC_BEFORE] - values[TC_AFTER];
}

#endif
