/* Tables for people. Names come last, so that none can upset the columns. */
#include "cli/messages.h"
#include "cli/stats_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    MAX_NAME_SIZE = 200
};

typedef struct cell {
    char text[TC_SUM_ROOM + 8];
} cell;

typedef struct name_cell {
    char text[TC_TEXT_GROWTH * MAX_NAME_SIZE + TC_SLACK];
} name_cell;

static cell duration(tc_sum nanoseconds)
{
    cell shown;
    *tc_put_duration((uint8_t *)shown.text, nanoseconds) = '\0';
    return shown;
}

static cell share(tc_sum part, tc_sum whole)
{
    cell shown;
    *tc_put_share((uint8_t *)shown.text, part, whole) = '\0';
    return shown;
}

/* As in "512", "1.25 k" and "3.50 G". */
static cell quantity(double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    cell shown = {"-"};
    const double size = value < 0 ? -value : value;
    if (!isfinite(value))
        return shown;
    if (size < 999.995 || size >= 1e21) {
        (void)snprintf(shown.text, sizeof shown.text, "%.5g", value);
        return shown;
    }
    size_t prefix = 0;
    for (; (value >= 999.995 || value <= -999.995) && prefix + 1 < TC_COUNT_OF(prefixes); prefix++)
        value /= 1000;
    (void)snprintf(shown.text, sizeof shown.text, "%.2f%s", value, prefixes[prefix]);
    return shown;
}

static name_cell name_or(const tc_string *name, const char *otherwise)
{
    name_cell shown;
    const tc_bytes kept = tc_shorten(tc_string_bytes(name), MAX_NAME_SIZE);
    uint8_t *end = tc_put_printable((uint8_t *)shown.text, kept);
    const char *ending = kept.size < name->size ? "..." : "";
    (void)snprintf((char *)end, TC_SLACK, "%s", name->size == 0 ? otherwise : ending);
    return shown;
}

static void print_overview(const tc_stats *stats, const options *given)
{
    printf("%s: %s, %s, %" PRIu64 " event%s\n", input_name(given->operands[0]).text, stats->format,
           readable_size(stats->size).text, stats->events, plural(stats->events));
    if (stats->events == 0)
        return;
    cell start;
    const uint64_t magnitude =
        stats->start < 0 ? 0 - (uint64_t)stats->start : (uint64_t)stats->start;
    *tc_put_seconds((uint8_t *)start.text, magnitude) = '\0';
    printf("%s from @%s%ss, %zu process%s, %zu thread%s\n", duration(stats->duration).text,
           stats->start < 0 ? "-" : "", start.text, stats->process_count,
           stats->process_count == 1 ? "" : "es", stats->thread_count, plural(stats->thread_count));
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

static void print_threads(const tc_stats *stats)
{
    if (stats->threads.size > 0)
        print_usage_heading("Largest threads", "     pid      tid  process / thread");
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_thread_row, &stats->threads); i++) {
        const tc_thread_row *row = &TC_ITEMS(tc_thread_row, &stats->threads)[i];
        print_usage(stats, row->usage);
        printf("%8" PRId64 " %8" PRId64 "  %s / %s\n", tc_stated_pid(row->id),
               tc_stated_tid(row->id), name_or(row->process, "-").text,
               name_or(row->thread, "-").text);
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

void print_stats(const tc_stats *stats, const options *given)
{
    print_overview(stats, given);
    print_kinds(stats);
    print_threads(stats);
    print_names(stats, &stats->categories, "Largest categories", "category");
    print_names(stats, &stats->names, "Largest names", "name");
    printf("\n%" PRIu64 " slice%s taking %s, and %" PRIu64 " async span%s\n", stats->slice_count,
           plural(stats->slice_count), duration(stats->slice_time).text, stats->span_count,
           plural(stats->span_count));
    print_timings(&stats->rankings[TC_RANK_BY_SELF], "Most self time", &stats->slice_time);
    print_timings(&stats->rankings[TC_RANK_BY_TOTAL], "Most total time", &stats->slice_time);
    print_timings(&stats->rankings[TC_RANK_ASYNC], "Async spans", NULL);
    print_rates(&stats->rankings[TC_RANK_BY_AMOUNT], given->rate);
}
