/* The percentiles of many series of durations, in bounded memory.
 *
 * The values are spilled, and read back only for the series that turn out to be wanted. Those of a
 * short series are sorted. A longer one goes into a histogram, and is right to 1 part in 256. */
#ifndef TC_PASSES_ANALYSIS_PERCENTILES_H
#define TC_PASSES_ANALYSIS_PERCENTILES_H

#include "core/spill.h"

enum {
    TC_MAX_EXACT_VALUES = 8192
};

typedef struct tc_durations {
    tc_spill spill;
    tc_buffer block;
} tc_durations;

/* The caller sets the first three fields. The percentiles are by nearest rank. */
typedef struct tc_percentiles {
    uint32_t series;
    uint64_t count; /* of its values; not 0 */
    uint64_t max;
    uint64_t p25;
    uint64_t p50;
    uint64_t p75;
    uint64_t p99;
} tc_percentiles;

tc_durations tc_durations_new(tc_context *context);
void tc_durations_free(tc_durations *durations);

tc_status tc_durations_add(tc_durations *durations, uint32_t series, uint64_t value);

/* Each series is wanted at most once, and all that were added are below `series_count`. */
tc_status tc_find_percentiles(tc_durations *durations, uint32_t series_count,
                              tc_percentiles *wanted, size_t wanted_count);

#endif
