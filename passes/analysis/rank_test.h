/* Mann and Whitney's test of whether two sets of values come from one distribution. It goes by
 * their order alone, so one wild value cannot decide it. */
#ifndef TC_PASSES_ANALYSIS_RANK_TEST_H
#define TC_PASSES_ANALYSIS_RANK_TEST_H

#include <stddef.h>
#include <stdint.h>

typedef struct tc_observations {
    const uint64_t *values; /* in increasing order */
    size_t count;           /* not 0 */
} tc_observations;

/* The two-sided p-value. It is exact for up to 30 a side without ties, which only raise it. */
double tc_rank_test(tc_observations a, tc_observations b);

/* What the test gives where every value of one side is below all of the other. */
double tc_least_p_value(size_t a_count, size_t b_count);

#endif
