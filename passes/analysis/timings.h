/* Adds up the time of each name, keeping slices on threads and async spans apart. */
#ifndef TC_PASSES_ANALYSIS_TIMINGS_H
#define TC_PASSES_ANALYSIS_TIMINGS_H

#include "passes/analysis/names.h"
#include "passes/analysis/percentiles.h"
#include "passes/analysis/sums.h"
#include "passes/analysis/walk.h"

typedef struct tc_timing {
    tc_sum self;
    tc_sum total; /* of those that are not inside another of this name */
    tc_sum durations;
    uint64_t count;
    uint64_t max;
    uint32_t name;
    uint32_t open_on; /* the root of one that is open, or 0; `open_elsewhere` has any others */
    uint32_t open_elsewhere_count;
    bool is_async;
} tc_timing;

/* The sum of an argument over the slices of a name. */
typedef struct tc_amount {
    tc_int128 integers;
    double reals;
    bool is_present;
    bool has_reals;
} tc_amount;

typedef struct tc_timings {
    const char *amount_name; /* of the argument to add up, or NULL */
    tc_names names;
    tc_buffer places; /* for each name, its timings' indexes plus one: on threads, and async */
    tc_buffer timings;
    tc_buffer amounts; /* beside `timings`, if amount_name is set */
    tc_table open_elsewhere;
    tc_durations durations; /* a series for each timing */
} tc_timings;

/* Takes what passes/analysis/walk.h does. Whatever it returns, the caller frees `timings`, after
 * the pipeline. */
tc_status tc_add_timings(tc_pipeline *pipeline, tc_subject subject, const char *amount_name,
                         tc_timings *timings);

/* Accepts zeroed timings. */
void tc_timings_free(tc_timings *timings);

#endif
