#include "convert/stats.h"

#include "convert/job.h"
#include "convert/stats_threads.h"
#include "core/ticks.h"
#include "passes/analysis/ranking.h"
#include "writers/dump/writer.h"

#include <math.h>
#include <stdlib.h>

double tc_amount_value(const tc_amount *amount)
{
    return (double)amount->integers + amount->reals;
}

double tc_rate_of(const tc_timing_row *row)
{
    if (row->timing->total == 0)
        return NAN;
    return tc_amount_value(row->amount) * (double)TC_NS_PER_SECOND / (double)row->timing->total;
}

static int compare_kinds(const void *first, const void *second)
{
    const tc_kind_row *a = first;
    const tc_kind_row *b = second;
    const int order = tc_compare_usage(a->usage, b->usage);
    return order ? order : strcmp(a->kind, b->kind);
}

static int compare_name_usage(const void *first, const void *second)
{
    const tc_usage_row *a = first;
    const tc_usage_row *b = second;
    const int order = tc_compare_usage(a->usage, b->usage);
    return order ? order : tc_compare_names(a->name, b->name);
}

static tc_status list_kinds(tc_stats *stats)
{
    for (tc_record_kind kind = 0; kind < TC_REMOVED; kind++) {
        const tc_kind_row row = {tc_kind_name(kind), stats->census.kinds[kind]};
        if (row.usage.count > 0)
            TC_TRY(tc_buffer_append(&stats->kinds, &row, sizeof row));
        stats->events += TC_TIMED_KINDS & TC_KIND(kind) ? row.usage.count : 0;
    }
    tc_keep_top(&stats->kinds, sizeof(tc_kind_row), compare_kinds, SIZE_MAX);
    return TC_OK;
}

static tc_status list_names(const tc_census *census, bool as_category, size_t top, tc_buffer *rows)
{
    for (uint32_t name = 0; name < TC_ITEM_COUNT(tc_name_usage, &census->by_name); name++) {
        const tc_name_usage *usage = &TC_ITEMS(tc_name_usage, &census->by_name)[name];
        const tc_usage_row row = {tc_names_text(&census->names, name),
                                  as_category ? usage->as_category : usage->as_name};
        if (row.usage.count > 0)
            TC_TRY(tc_buffer_append(rows, &row, sizeof row));
    }
    tc_keep_top(rows, sizeof(tc_usage_row), compare_name_usage, top);
    return TC_OK;
}

static tc_status describe_input(tc_stats *stats, size_t top)
{
    TC_TRY(list_kinds(stats));

    TC_TRY(list_names(&stats->census, false, top, &stats->names));
    return list_names(&stats->census, true, top, &stats->categories);
}

static int compare_totals(const void *first, const void *second)
{
    const tc_timing_row *a = first;
    const tc_timing_row *b = second;
    if (a->timing->total != b->timing->total)
        return TC_LARGER_FIRST(a->timing->total, b->timing->total);
    const int order = tc_compare_names(a->name, b->name);
    return order ? order : TC_LARGER_FIRST(b->timing, a->timing);
}

static int compare_self_times(const void *first, const void *second)
{
    const tc_sum a = ((const tc_timing_row *)first)->timing->self;
    const tc_sum b = ((const tc_timing_row *)second)->timing->self;
    return a != b ? TC_LARGER_FIRST(a, b) : compare_totals(first, second);
}

static int compare_amounts(const void *first, const void *second)
{
    const double a = tc_amount_value(((const tc_timing_row *)first)->amount);
    const double b = tc_amount_value(((const tc_timing_row *)second)->amount);
    return a != b ? TC_LARGER_FIRST(a, b) : compare_totals(first, second);
}

static bool is_ranked(const tc_timing_row *row, tc_ranking ranking)
{
    if (ranking == TC_RANK_BY_AMOUNT)
        return row->amount && row->amount->is_present;
    return row->timing->is_async == (ranking == TC_RANK_ASYNC);
}

static tc_status rank(const tc_timings *timings, tc_ranking ranking, size_t top, tc_buffer *rows)
{
    static tc_row_order *const comparisons[TC_RANKING_COUNT] = {
        [TC_RANK_BY_SELF] = compare_self_times,
        [TC_RANK_BY_TOTAL] = compare_totals,
        [TC_RANK_ASYNC] = compare_totals,
        [TC_RANK_BY_AMOUNT] = compare_amounts,
    };
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing, &timings->timings); i++) {
        const tc_timing *timing = &TC_ITEMS(tc_timing, &timings->timings)[i];
        const tc_timing_row row = {
            .name = tc_names_text(&timings->names, timing->name),
            .timing = timing,
            .amount =
                timings->options.amount_name ? &TC_ITEMS(tc_amount, &timings->amounts)[i] : NULL,
            .mean = (uint64_t)tc_divide_rounding(timing->durations, timing->count)};
        if (is_ranked(&row, ranking))
            TC_TRY(tc_buffer_append(rows, &row, sizeof row));
        /* Dropping the losers as it goes keeps a short list small. */
        if (TC_ITEM_COUNT(tc_timing_row, rows) / 2 > top)
            tc_keep_top(rows, sizeof row, comparisons[ranking], top);
    }
    tc_keep_top(rows, sizeof(tc_timing_row), comparisons[ranking], top);
    return TC_OK;
}

static tc_status add_percentiles(tc_timings *timings, tc_buffer *ranked)
{
    tc_timing_row *rows = TC_ITEMS(tc_timing_row, ranked);
    const size_t count = TC_ITEM_COUNT(tc_timing_row, ranked);
    tc_percentiles *wanted = calloc(count + 1, sizeof *wanted);
    if (!wanted)
        return TC_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        wanted[i].series = (uint32_t)(rows[i].timing - TC_ITEMS(tc_timing, &timings->timings));
    const tc_status status = tc_find_timing_percentiles(timings, wanted, count);
    for (size_t i = 0; i < count; i++) {
        rows[i].p50 = wanted[i].p50;
        rows[i].p99 = wanted[i].p99;
    }
    free(wanted);
    return status;
}

static tc_status describe_time(tc_stats *stats, size_t top)
{
    tc_timings *timings = &stats->timings;
    stats->totals = timings->totals;
    for (tc_ranking ranking = 0; ranking < TC_RANKING_COUNT; ranking++) {
        TC_TRY(rank(timings, ranking, top, &stats->rankings[ranking]));
        if (ranking == TC_RANK_ASYNC ||
            (ranking != TC_RANK_BY_AMOUNT && stats->totals.sample_count == 0))
            TC_TRY(add_percentiles(timings, &stats->rankings[ranking]));
    }
    return TC_OK;
}

static tc_status add_stages(tc_conversion *c, tc_stats *stats)
{
    const tc_properties properties = c->format->properties;
    const bool is_mixed = stats->format && strcmp(stats->format, c->format->name) != 0;
    stats->format = is_mixed ? "mixed" : c->format->name;
    tc_subject subject;
    const bool is_full = !stats->options.has_only_timings;
    if (is_full)
        TC_TRY(tc_add_census(&c->pipeline, c->input, properties.is_fxt, &stats->census));
    TC_TRY(tc_add_subject(&c->pipeline, stats->options.selection, properties,
                          is_full ? TC_STACK_KINDS : TC_SLICE_KINDS, stats->options.rate != NULL,
                          &subject));
    TC_TRY(tc_add_timings(&c->pipeline, subject, &stats->timings));
    return is_full ? tc_add_thread_lists(&c->pipeline, subject, stats) : TC_OK;
}

void tc_stats_init(tc_stats *stats, tc_context *context, const tc_stats_options *options)
{
    const tc_timing_options timing = {.amount_name = options->rate, .only = options->only};
    *stats = (tc_stats){.options = *options,
                        .labels = tc_names_new(context),
                        .census = tc_census_new(context),
                        .timings = tc_timings_new(context, &timing)};
}

tc_status tc_stats_add(tc_stats *stats, tc_byte_source source, const tc_read_options *reading)
{
    tc_conversion c;
    tc_status status = tc_start(&c, stats->labels.context, source, reading);
    if (status == TC_OK)
        status = add_stages(&c, stats);
    TC_TRY(tc_finish(&c, status));
    if (stats->timings.totals.slice_count > 0 && stats->timings.totals.sample_count > 0)
        return tc_fail(stats->labels.context, TC_ERR_FORMAT,
                       "some inputs have slices and others only samples, which do not add up; "
                       "--samples counts the samples of all");
    stats->size += stats->census.size;
    stats->input_count++;
    return TC_OK;
}

tc_status tc_stats_finish(tc_stats *stats)
{
    const size_t top = stats->options.top;
    const tc_status status = describe_input(stats, top);
    return tc_conclude(stats->labels.context, status == TC_OK ? describe_time(stats, top) : status);
}

void tc_stats_free(tc_stats *stats)
{
    tc_buffer_free(&stats->kinds);
    tc_buffer_free(&stats->threads);
    tc_buffer_free(&stats->names);
    tc_buffer_free(&stats->categories);
    for (tc_ranking ranking = 0; ranking < TC_RANKING_COUNT; ranking++)
        tc_buffer_free(&stats->rankings[ranking]);
    tc_buffer_free(&stats->busy);
    tc_names_free(&stats->labels);
    tc_census_free(&stats->census);
    tc_timings_free(&stats->timings);
}
