/* Tables for people. Names come last, so that none can upset the columns. */
#include "cli/cells.h"
#include "cli/messages.h"
#include "cli/stats_report.h"

#include <inttypes.h>
#include <stdio.h>

static void print_overview(const tc_stats *stats, const options *given)
{
    printf("%s: %s, %s, %" PRIu64 " event%s\n",
           inputs_name(given->operands, given->operand_count).text, stats->format,
           readable_size(stats->size).text, stats->events, plural(stats->events));
    if (stats->events == 0)
        return;
    if (stats->timings.weigher.lacks_times)
        printf("No times");
    else if (stats->input_count == 1)
        printf("%s from %s", duration(stats->duration).text, moment(stats->start).text);
    else
        printf("%s in all", duration(stats->duration).text);
    printf(", %zu process%s, %zu thread%s\n", stats->process_count,
           stats->process_count == 1 ? "" : "es", stats->thread_count, plural(stats->thread_count));
}

#define THREAD_COLUMNS "     pid      tid  process / thread"

static void print_thread(const tc_thread_label *label, const options *given)
{
    printf("%8" PRId64 " %8" PRId64 "  %s / %s", tc_stated_pid(label->id), tc_stated_tid(label->id),
           name_or(label->process, "-").text, name_or(label->thread, "-").text);
    if (given->operand_count > 1)
        printf(" (%s)", input_name(given->operands[label->input]).text);
    printf("\n");
}

static void print_busy_threads(const tc_stats *stats, const options *given)
{
    if (stats->busy.size > 0)
        printf("\nBusiest threads, and their longest gaps\n%10s %8s  " THREAD_COLUMNS "\n", "busy",
               "share");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_busy_row, &stats->busy); i++) {
        const tc_busy_row *row = &TC_ITEMS(tc_busy_row, &stats->busy)[i];
        printf("%10s %8s  ", duration(row->busy).text, share(row->busy, row->window).text);
        print_thread(&row->label, given);
        for (const tc_gap_row *gap = row->gaps; gap < row->gaps + row->gap_count; gap++)
            printf("%19s  idle from %s until %s\n", duration(gap->duration).text,
                   moment(gap->start).text, name_or(gap->next, "(none)").text);
    }
}

static void print_usage_heading(const char *title, const char *last_columns)
{
    printf("\n%s\n%10s %8s %11s  %s\n", title, "bytes", "share", "count", last_columns);
}

static void print_usage(const tc_stats *stats, tc_usage usage)
{
    printf("%10s %8s %11" PRIu64 "  ", readable_size(usage.bytes).text,
           share(usage.bytes, stats->size).text, usage.count);
}

static void print_kinds(const tc_stats *stats)
{
    if (stats->kinds.size > 0)
        print_usage_heading("Records by kind", "kind");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_kind_row, &stats->kinds); i++) {
        const tc_kind_row *row = &TC_ITEMS(tc_kind_row, &stats->kinds)[i];
        print_usage(stats, row->usage);
        printf("%s\n", row->kind);
    }
}

static void print_threads(const tc_stats *stats, const options *given)
{
    if (stats->threads.size > 0)
        print_usage_heading("Largest threads", THREAD_COLUMNS);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_thread_row, &stats->threads); i++) {
        const tc_thread_row *row = &TC_ITEMS(tc_thread_row, &stats->threads)[i];
        print_usage(stats, row->usage);
        print_thread(&row->label, given);
    }
}

static void print_names(const tc_stats *stats, const tc_buffer *list, const char *title,
                        const char *column)
{
    const tc_usage_row *rows = TC_ITEMS(tc_usage_row, list);
    const size_t count = TC_ITEM_COUNT(tc_usage_row, list);
    if (count == 0 || (count == 1 && rows[0].name->size == 0))
        return;
    print_usage_heading(title, column);
    for (size_t i = 0; i < count; i++) {
        print_usage(stats, rows[i].usage);
        printf("%s\n", name_or(rows[i].name, "(none)").text);
    }
}

/* Self times are shown unless `slice_time` is NULL. */
static void print_timings(const tc_buffer *list, const char *title, const tc_sum *slice_time)
{
    if (list->size == 0)
        return;
    printf("\n%s\n", title);
    if (slice_time)
        printf("%10s %8s ", "self", "share");
    printf("%10s %9s %10s %10s %10s %10s  name\n", "total", "count", "mean", "p50", "p99", "max");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing_row, list); i++) {
        const tc_timing_row *row = &TC_ITEMS(tc_timing_row, list)[i];
        const tc_timing *timing = row->timing;
        if (slice_time)
            printf("%10s %8s ", duration(timing->self).text, share(timing->self, *slice_time).text);
        printf("%10s %9" PRIu64 " %10s %10s %10s %10s  %s\n", duration(timing->total).text,
               timing->count, duration(row->mean).text, duration(row->p50).text,
               duration(row->p99).text, duration(timing->max).text,
               name_or(row->name, "(none)").text);
    }
}

static void print_rates(const tc_buffer *list, const char *argument)
{
    if (list->size == 0)
        return;
    printf("\nRate of %s\n%10s %11s %10s %9s  name\n", printable(argument).text, "sum",
           "per second", "total", "count");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing_row, list); i++) {
        const tc_timing_row *row = &TC_ITEMS(tc_timing_row, list)[i];
        printf("%10s %11s %10s %9" PRIu64 "  %s\n", quantity(tc_amount_value(row->amount)).text,
               quantity(tc_rate_of(row)).text, duration(row->timing->total).text,
               row->timing->count, name_or(row->name, "(none)").text);
    }
}

static void print_weights(const tc_stats *stats, tc_ranking ranking, const char *which)
{
    const tc_buffer *list = &stats->rankings[ranking];
    const tc_dimension *dimension = &stats->timings.weigher.dimension;
    const tc_sum whole = stats->totals.sample_weight;
    if (list->size > 0)
        printf("\nMost %s %s\n%10s %8s %10s %8s  name\n", which, dimension->name, "self", "share",
               "total", "share");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_timing_row, list); i++) {
        const tc_timing_row *row = &TC_ITEMS(tc_timing_row, list)[i];
        printf("%10s %8s %10s %8s  %s\n", amount(dimension->unit, row->timing->self).text,
               share(row->timing->self, whole).text,
               amount(dimension->unit, row->timing->total).text,
               share(row->timing->total, whole).text, name_or(row->name, "(none)").text);
    }
}

static void print_samples(const tc_stats *stats)
{
    const tc_dimension *dimension = &stats->timings.weigher.dimension;
    const tc_slice_totals *totals = &stats->totals;
    printf("%" PRIu64 " sampled stack%s, weighed by %s: %s in all\n", totals->sample_count,
           plural(totals->sample_count), dimension->name,
           amount(dimension->unit, totals->sample_weight).text);
    print_weights(stats, TC_RANK_BY_SELF, "self");
    print_weights(stats, TC_RANK_BY_TOTAL, "total");
}

static void print_slices(const tc_stats *stats)
{
    const tc_slice_totals *totals = &stats->totals;
    printf("%" PRIu64 " slice%s taking %s, and %" PRIu64 " async span%s\n", totals->slice_count,
           plural(totals->slice_count), duration(totals->slice_time).text, totals->span_count,
           plural(totals->span_count));
    print_timings(&stats->rankings[TC_RANK_BY_SELF], "Most self time", &totals->slice_time);
    print_timings(&stats->rankings[TC_RANK_BY_TOTAL], "Most total time", &totals->slice_time);
}

void print_stats(const tc_stats *stats, const options *given)
{
    print_overview(stats, given);
    if (stats->totals.sample_count > 0)
        print_samples(stats);
    else
        print_slices(stats);
    print_timings(&stats->rankings[TC_RANK_ASYNC], "Async spans", NULL);
    print_rates(&stats->rankings[TC_RANK_BY_AMOUNT], given->rate);
    /* The other lists are not by name, and would bury the rows that were asked for. */
    if (stats->options.only)
        return;
    print_busy_threads(stats, given);
    print_kinds(stats);
    print_threads(stats, given);
    print_names(stats, &stats->categories, "Largest categories", "category");
    print_names(stats, &stats->names, "Largest names", "name");
}
