#include "convert/stats.h"

#include "convert/job.h"

#include "core/ticks.h"

#include "writers/dump/writer.h"

#include <math.h>
#include <stdlib.h>

#define LARGER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))

typedef struct describer {
    tc_stats *stats;
    const tc_timeline *whole;
    size_t top;
} describer;

typedef int comparison(const void *first, const void *second);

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

static void keep_top(tc_buffer *rows, size_t row_size, comparison *compare, size_t top)
{
    const size_t count = rows->size / row_size;
    if (count > 0)
        qsort(rows->data, count, row_size, compare);
    if (count > top)
        rows->size = top * row_size;
}

static int compare_usage(tc_usage a, tc_usage b)
{
    return a.bytes != b.bytes ? LARGER_FIRST(a.bytes, b.bytes) : LARGER_FIRST(a.count, b.count);
}

static int compare_kinds(const void *first, const void *second)
{
    const tc_kind_row *a = first;
    const tc_kind_row *b = second;
    const int order = compare_usage(a->usage, b->usage);
    return order ? order : strcmp(a->kind, b->kind);
}

static int compare_name_usage(const void *first, const void *second)
{
    const tc_usage_row *a = first;
    const tc_usage_row *b = second;
    const int order = compare_usage(a->usage, b->usage);
    return order ? order : tc_compare_names(a->name, b->name);
}

static int compare_ids(const void *first, const void *second)
{
    const tc_thread a = ((const tc_thread_row *)first)->id;
    const tc_thread b = ((const tc_thread_row *)second)->id;
    return a.pid != b.pid ? LARGER_FIRST(b.pid, a.pid) : LARGER_FIRST(b.tid, a.tid);
}

static int compare_threads(const void *first, const void *second)
{
    const int order = compare_usage(((const tc_thread_row *)first)->usage,
                                    ((const tc_thread_row *)second)->usage);
    return order ? order : compare_ids(first, second);
}

static tc_status list_kinds(tc_stats *stats)
{
    for (tc_record_kind kind = 0; kind < TC_REMOVED; kind++) {
        const tc_kind_row row = {tc_kind_name(kind), stats->census.kinds[kind]};
        if (row.usage.count > 0)
            TC_TRY(tc_buffer_append(&stats->kinds, &row, sizeof row));
        stats->events += TC_TIMED_KINDS & TC_KIND(kind) ? row.usage.count : 0;
    }
    keep_top(&stats->kinds, sizeof(tc_kind_row), compare_kinds, SIZE_MAX);
    return TC_OK;
}

static tc_status list_threads(tc_stats *stats, size_t top)
{
    tc_census *census = &stats->census;
    stats->thread_count = census->threads.count;
    for (size_t i = 0; i < stats->thread_count; i++) {
        const tc_thread_usage *thread = tc_table_at(&census->threads, i);
        const tc_thread id = {thread->thread.first, thread->thread.second};
        const tc_thread_row row = {.id = id, .usage = thread->usage};
        TC_TRY(tc_buffer_append(&stats->threads, &row, sizeof row));
    }
    keep_top(&stats->threads, sizeof(tc_thread_row), compare_ids, SIZE_MAX);
    const tc_thread_row *rows = TC_ITEMS(tc_thread_row, &stats->threads);
    for (size_t i = 0; i < stats->thread_count; i++)
        stats->process_count += i == 0 || rows[i].id.pid != rows[i - 1].id.pid;
    keep_top(&stats->threads, sizeof(tc_thread_row), compare_threads, top);
    return TC_OK;
}

static tc_status name_threads(tc_stats *stats, const tc_tracks *tracks)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_thread_row, &stats->threads); i++) {
        tc_thread_row *row = &TC_ITEMS(tc_thread_row, &stats->threads)[i];
        const tc_string *process = tc_process_name(tracks, row->id.pid);
        const tc_string *thread = tc_thread_name(tracks, row->id);
        row->process = tc_batch_string(&stats->thread_names, process->bytes, process->size);
        row->thread = tc_batch_string(&stats->thread_names, thread->bytes, thread->size);
        if (!row->process || !row->thread)
            return TC_ERR_MEMORY;
    }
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
    keep_top(rows, sizeof(tc_usage_row), compare_name_usage, top);
    return TC_OK;
}

static tc_status describe_input(tc_stats *stats, size_t top)
{
    stats->size = stats->census.size;
    TC_TRY(list_kinds(stats));

    TC_TRY(list_names(&stats->census, false, top, &stats->names));
    return list_names(&stats->census, true, top, &stats->categories);
}

static int compare_totals(const void *first, const void *second)
{
    const tc_timing_row *a = first;
    const tc_timing_row *b = second;
    if (a->timing->total != b->timing->total)
        return LARGER_FIRST(a->timing->total, b->timing->total);
    const int order = tc_compare_names(a->name, b->name);
    return order ? order : LARGER_FIRST(b->timing, a->timing);
}

static int compare_self_times(const void *first, const void *second)
{
    const tc_sum a = ((const tc_timing_row *)first)->timing->self;
    const tc_sum b = ((const tc_timing_row *)second)->timing->self;
    return a != b ? LARGER_FIRST(a, b) : compare_totals(first, second);
}

static int compare_amounts(const void *first, const void *second)
{
    const double a = tc_amount_value(((const tc_timing_row *)first)->amount);
    const double b = tc_amount_value(((const tc_timing_row *)second)->amount);
    return a != b ? LARGER_FIRST(a, b) : compare_totals(first, second);
}

static bool is_ranked(const tc_timing_row *row, tc_ranking ranking)
{
    if (ranking == TC_RANK_BY_AMOUNT)
        return row->amount && row->amount->is_present;
    return row->timing->is_async == (ranking == TC_RANK_ASYNC);
}

static tc_status rank(const tc_timings *timings, tc_ranking ranking, size_t top, tc_buffer *rows)
{
    static comparison *const comparisons[TC_RANKING_COUNT] = {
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
            .amount = timings->amount_name ? &TC_ITEMS(tc_amount, &timings->amounts)[i] : NULL,
            .mean = (uint64_t)tc_divide_rounding(timing->durations, timing->count)};
        if (is_ranked(&row, ranking))
            TC_TRY(tc_buffer_append(rows, &row, sizeof row));
        /* Dropping the losers as it goes keeps a short list small. */
        if (TC_ITEM_COUNT(tc_timing_row, rows) / 2 > top)
            keep_top(rows, sizeof row, comparisons[ranking], top);
    }
    keep_top(rows, sizeof(tc_timing_row), comparisons[ranking], top);
    return TC_OK;
}

static tc_status add_percentiles(tc_timings *timings, tc_buffer *ranked)
{
    tc_timing_row *rows = TC_ITEMS(tc_timing_row, ranked);
    const size_t count = TC_ITEM_COUNT(tc_timing_row, ranked);
    tc_percentiles *wanted = calloc(count + 1, sizeof *wanted);
    if (!wanted)
        return TC_ERR_MEMORY;
    for (size_t i = 0; i < count; i++) {
        wanted[i].series = (uint32_t)(rows[i].timing - TC_ITEMS(tc_timing, &timings->timings));
        wanted[i].count = rows[i].timing->count;
    }
    const tc_status status = tc_find_percentiles(
        &timings->durations, (uint32_t)TC_ITEM_COUNT(tc_timing, &timings->timings), wanted, count);
    for (size_t i = 0; i < count; i++) {
        const uint64_t max = rows[i].timing->max;
        rows[i].p50 = wanted[i].p50 < max ? wanted[i].p50 : max;
        rows[i].p99 = wanted[i].p99 < max ? wanted[i].p99 : max;
    }
    free(wanted);
    return status;
}

static tc_status describe_time(tc_stats *stats, size_t top)
{
    tc_timings *timings = &stats->timings;
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing, &timings->timings); i++) {
        const tc_timing *timing = &TC_ITEMS(tc_timing, &timings->timings)[i];
        *(timing->is_async ? &stats->span_count : &stats->slice_count) += timing->count;
        stats->slice_time += timing->is_async ? 0 : timing->self;
    }
    for (tc_ranking ranking = 0; ranking < TC_RANKING_COUNT; ranking++) {
        TC_TRY(rank(timings, ranking, top, &stats->rankings[ranking]));
        if (ranking != TC_RANK_BY_AMOUNT)
            TC_TRY(add_percentiles(timings, &stats->rankings[ranking]));
    }
    return TC_OK;
}

/* A stage, since the timeline does not outlast its pipeline. */
static tc_status describe_trace(void *state, tc_job *job)
{
    (void)job;
    const describer *d = state;
    const tc_trace_facts *facts = &d->whole->facts;
    if (facts->earliest <= facts->latest) {
        d->stats->start = tc_time_after(facts->earliest, facts->time_offset);
        d->stats->duration = (uint64_t)facts->latest - (uint64_t)facts->earliest;
    }
    TC_TRY(list_threads(d->stats, d->top));
    TC_TRY(name_threads(d->stats, &d->whole->tracks));
    return TC_END;
}

static tc_status add_stages(tc_conversion *c, const tc_stats_options *options, tc_stats *stats)
{
    const tc_properties properties = c->format->properties;
    tc_subject subject;
    stats->format = c->format->name;
    TC_TRY(tc_add_census(&c->pipeline, c->input, properties.is_fxt, &stats->census));
    TC_TRY(tc_add_subject(&c->pipeline, options->selection, properties, TC_SLICE_KINDS,
                          options->rate != NULL, &subject));
    TC_TRY(tc_add_timings(&c->pipeline, subject, options->rate, &stats->timings));
    const describer d = {stats, subject.whole, options->top};
    const tc_stage stage = {.drain = describe_trace, .destroy = free};
    return tc_pipeline_add_copy(&c->pipeline, stage, &d, sizeof d) ? TC_OK : TC_ERR_MEMORY;
}

tc_status tc_gather_stats(tc_context *context, tc_byte_source source,
                          const tc_read_options *reading, const tc_stats_options *options,
                          tc_stats *stats)
{
    *stats = (tc_stats){0};
    tc_conversion c;
    tc_status status = tc_start(&c, context, source, reading);
    if (status == TC_OK)
        status = add_stages(&c, options, stats);
    TC_TRY(tc_finish(&c, status));
    if (describe_input(stats, options->top) == TC_OK && describe_time(stats, options->top) == TC_OK)
        return TC_OK;
    /* Every other failure has described itself, and keeps its place. */
    tc_fail(context, TC_ERR_MEMORY, "out of memory");
    return context->error.status;
}

void tc_stats_free(tc_stats *stats)
{
    tc_buffer_free(&stats->kinds);
    tc_buffer_free(&stats->threads);
    tc_buffer_free(&stats->names);
    tc_buffer_free(&stats->categories);
    for (tc_ranking ranking = 0; ranking < TC_RANKING_COUNT; ranking++)
        tc_buffer_free(&stats->rankings[ranking]);
    tc_batch_free(&stats->thread_names);
    tc_census_free(&stats->census);
    tc_timings_free(&stats->timings);
}
