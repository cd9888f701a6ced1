/* What a trace holds and where its time goes, as ranked lists. */
#ifndef TC_CONVERT_STATS_H
#define TC_CONVERT_STATS_H

#include "parser/format.h"
#include "passes/analysis/census.h"
#include "passes/analysis/timings.h"
#include "passes/select/select.h"

typedef struct tc_stats_options {
    size_t top;                    /* the most rows in a list */
    const char *rate;              /* the argument to add up, or NULL */
    const tc_selection *selection; /* NULL to keep everything */
} tc_stats_options;

typedef struct tc_usage_row {
    const tc_string *name;
    tc_usage usage;
} tc_usage_row;

typedef struct tc_kind_row {
    const char *kind;
    tc_usage usage;
} tc_kind_row;

typedef struct tc_thread_row {
    tc_thread id;
    const tc_string *process;
    const tc_string *thread;
    tc_usage usage;
} tc_thread_row;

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
    /* Of the whole input. Lists have the most bytes first. */
    const char *format;
    uint64_t size; /* decompressed */
    uint64_t events;
    int64_t start; /* these two are 0 without events */
    uint64_t duration;
    size_t process_count;
    size_t thread_count;
    tc_buffer kinds;      /* of tc_kind_row; never cut short */
    tc_buffer threads;    /* of tc_thread_row */
    tc_buffer names;      /* of tc_usage_row */
    tc_buffer categories; /* likewise */

    /* Of what was selected. */
    uint64_t slice_count;
    tc_sum slice_time; /* the self times of all slices on threads */
    uint64_t span_count;
    tc_buffer rankings[TC_RANKING_COUNT]; /* of tc_timing_row */

    /* What the rows point into. */
    tc_batch thread_names;
    tc_census census;
    tc_timings timings;
} tc_stats;

/* Returns as tc_convert() does. Whatever that is, the caller frees `stats`, before the context. */
tc_status tc_gather_stats(tc_context *context, tc_byte_source source,
                          const tc_read_options *reading, const tc_stats_options *options,
                          tc_stats *stats);

void tc_stats_free(tc_stats *stats);

double tc_amount_value(const tc_amount *amount);

/* A row's amount for each second of its total time. Not finite if there is none. */
double tc_rate_of(const tc_timing_row *row);

#endif
