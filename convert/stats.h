/* What a trace holds and where its time goes, as ranked lists. */
#ifndef TC_CONVERT_STATS_H
#define TC_CONVERT_STATS_H

#include "parser/format.h"
#include "passes/analysis/activity.h"
#include "passes/analysis/census.h"
#include "passes/analysis/timings.h"
#include "passes/select/select.h"

typedef struct tc_stats_options {
    size_t top;                    /* the most rows in a list */
    const char *rate;              /* the argument to add up, or NULL */
    const tc_selection *selection; /* NULL to keep everything */
    const tc_selection *only;      /* whose globs pick the rows of the rankings, or NULL */
    bool has_only_timings;         /* of slices, and no counts of bytes or lists of threads */
} tc_stats_options;

typedef struct tc_usage_row {
    const tc_string *name;
    tc_usage usage;
} tc_usage_row;

typedef struct tc_kind_row {
    const char *kind;
    tc_usage usage;
} tc_kind_row;

typedef struct tc_thread_label {
    size_t input; /* counted from 0 */
    tc_thread id;
    const tc_string *process;
    const tc_string *thread; /* or the name of a track */
} tc_thread_label;

typedef struct tc_thread_row {
    tc_thread_label label;
    tc_usage usage;
} tc_thread_row;

typedef struct tc_gap_row {
    int64_t start; /* on the trace's clock */
    uint64_t duration;
    const tc_string *next; /* the name of the slice that ends it */
} tc_gap_row;

typedef struct tc_busy_row {
    tc_thread_label label;
    uint64_t busy;
    uint64_t window; /* the length of what was selected of its input */
    size_t gap_count;
    tc_gap_row gaps[TC_KEPT_GAPS]; /* longest first */
} tc_busy_row;

typedef struct tc_timing_row {
    const tc_string *name;
    const tc_timing *timing;
    const tc_amount *amount; /* set in `rates` */
    uint64_t mean;
    uint64_t p50;
    uint64_t p99;
} tc_timing_row;

typedef enum tc_ranking {
    TC_RANK_BY_SELF,
    TC_RANK_BY_TOTAL,
    TC_RANK_ASYNC,
    TC_RANK_BY_AMOUNT,
    TC_RANKING_COUNT
} tc_ranking;

typedef struct tc_stats {
    tc_stats_options options;
    size_t input_count;

    /* Of the whole inputs. Lists have the most bytes first. */
    const char *format; /* "mixed" if they differ */
    uint64_t size;      /* decompressed */
    uint64_t events;
    int64_t start;   /* the earliest; these two are 0 without events */
    tc_sum duration; /* the sum of each input's */
    bool has_start;
    size_t process_count;
    size_t thread_count;
    tc_buffer kinds;      /* of tc_kind_row; never cut short */
    tc_buffer threads;    /* of tc_thread_row */
    tc_buffer names;      /* of tc_usage_row */
    tc_buffer categories; /* likewise */

    /* Of what was selected. */
    tc_slice_totals totals;
    tc_buffer busy;                       /* of tc_busy_row, busiest first */
    tc_buffer rankings[TC_RANKING_COUNT]; /* of tc_timing_row */

    /* What the rows point into. */
    tc_names labels;
    tc_census census;
    tc_timings timings;
} tc_stats;

/* The caller frees `stats` before the context. */
void tc_stats_init(tc_stats *stats, tc_context *context, const tc_stats_options *options);

/* Pools one more input, and after the last makes the lists. Both return as tc_convert() does. */
tc_status tc_stats_add(tc_stats *stats, tc_byte_source source, const tc_read_options *reading);
tc_status tc_stats_finish(tc_stats *stats);

void tc_stats_free(tc_stats *stats);

double tc_amount_value(const tc_amount *amount);

/* A row's amount for each second of its total time. Not finite if there is none. */
double tc_rate_of(const tc_timing_row *row);

#endif
