/* Adds up the time of each name, keeping slices on threads and async spans apart. Samples take
 * the place of slices: a function has the weight of those that it is in, and counts them. */
#ifndef TC_PASSES_ANALYSIS_TIMINGS_H
#define TC_PASSES_ANALYSIS_TIMINGS_H

#include "passes/analysis/names.h"
#include "passes/analysis/percentiles.h"
#include "passes/analysis/walk.h"
#include "passes/analysis/weigher.h"
#include "passes/select/filter.h"

typedef struct tc_timing {
    tc_sum self;
    tc_sum total; /* of those that are not inside another of this name */
    tc_sum durations;
    uint64_t count;
    uint64_t max;
    uint64_t latest_sample; /* the number of the last that it was in */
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

/* Zeroed options are the defaults. */
typedef struct tc_timing_options {
    const char *amount_name;  /* of the argument to add up, or NULL */
    const tc_selection *only; /* whose globs pick the names that get a timing, or NULL */
    bool pools_spans;         /* with the slices of their name */
    bool skips_percentiles;
    bool is_second_walk; /* see tc_slice_visitor */
} tc_timing_options;

/* Of all names, picked or not. */
typedef struct tc_slice_totals {
    uint64_t slice_count;
    uint64_t span_count;
    tc_sum slice_time; /* the self times of all slices on threads */
    uint64_t sample_count;
    tc_sum sample_weight;
} tc_slice_totals;

typedef struct tc_timings {
    tc_timing_options options;
    select_filter only;
    tc_slice_totals totals;
    tc_subject subject; /* of the pipeline at work */
    tc_weigher weigher;
    tc_names names;
    tc_buffer places; /* for each name, its timings' indexes plus one: on threads, and async */
    tc_buffer timings;
    tc_buffer amounts; /* beside `timings`, if amount_name is set */
    tc_table open_elsewhere;
    tc_durations durations; /* a series for each timing */
} tc_timings;

tc_timings tc_timings_new(tc_context *context, const tc_timing_options *options);

/* Takes what passes/analysis/walk.h does. Pipelines of one context may add to `timings` in turn. */
tc_status tc_add_timings(tc_pipeline *pipeline, tc_subject subject, tc_timings *timings);

/* The caller sets each `series` to the index of a timing. */
tc_status tc_find_timing_percentiles(tc_timings *timings, tc_percentiles *wanted, size_t count);

/* Accepts zeroed timings. */
void tc_timings_free(tc_timings *timings);

#endif
