/* Scripts rely on the names of these fields. */
#include "cli/json_fields.h"
#include "cli/stats_report.h"

static bool add_usage(cJSON *object, tc_usage usage)
{
    return add_integer(object, "count", usage.count) && add_integer(object, "bytes", usage.bytes);
}

static bool add_kind(cJSON *object, const void *item)
{
    const tc_kind_row *row = item;
    return add_text(object, "name", row->kind) && add_usage(object, row->usage);
}

static bool add_name(cJSON *object, const void *item)
{
    const tc_usage_row *row = item;
    return add_string(object, "name", row->name) && add_usage(object, row->usage);
}

static bool add_label(cJSON *object, const tc_thread_label *label)
{
    return add_thread(object, label->id, label->process, label->thread) &&
           add_integer(object, "input", label->input);
}

static bool add_large_thread(cJSON *object, const void *item)
{
    const tc_thread_row *row = item;
    return add_label(object, &row->label) && add_usage(object, row->usage);
}

static bool add_gap(cJSON *object, const void *item)
{
    const tc_gap_row *gap = item;
    return add_signed(object, "start_ns", gap->start) &&
           add_integer(object, "duration_ns", gap->duration) &&
           add_string(object, "next", gap->next);
}

static bool add_busy_thread(cJSON *object, const void *item)
{
    const tc_busy_row *row = item;
    return add_label(object, &row->label) && add_integer(object, "busy_ns", row->busy) &&
           add_real(object, "busy_share",
                    row->window ? (double)row->busy / (double)row->window : 0) &&
           add_rows(object, "gaps", ROWS(row->gaps, row->gap_count, add_gap));
}

static bool add_total(cJSON *object, const tc_timing_row *row)
{
    return add_string(object, "name", row->name) &&
           add_integer(object, "count", row->timing->count) &&
           add_integer(object, "total_ns", row->timing->total);
}

static bool add_timing(cJSON *object, const void *item)
{
    const tc_timing_row *row = item;
    return add_total(object, row) && add_integer(object, "self_ns", row->timing->self) &&
           add_integer(object, "mean_ns", row->mean) && add_integer(object, "p50_ns", row->p50) &&
           add_integer(object, "p99_ns", row->p99) &&
           add_integer(object, "max_ns", row->timing->max);
}

static bool add_weights(cJSON *object, const void *item)
{
    const tc_timing_row *row = item;
    return add_string(object, "name", row->name) &&
           add_integer(object, "count", row->timing->count) &&
           add_integer(object, "total", row->timing->total) &&
           add_integer(object, "self", row->timing->self);
}

/* So that a script for slices works on samples of time too. */
static bool add_sampled_times(cJSON *object, const void *item)
{
    const tc_timing *timing = ((const tc_timing_row *)item)->timing;
    return add_weights(object, item) && add_integer(object, "total_ns", timing->total) &&
           add_integer(object, "self_ns", timing->self);
}

static bool add_samples(cJSON *report, const tc_stats *stats)
{
    const tc_dimension *dimension = &stats->timings.weigher.dimension;
    return stats->totals.sample_count == 0 ||
           (add_integer(report, "sample_count", stats->totals.sample_count) &&
            add_text(report, "weight", dimension->name) &&
            add_text(report, "unit", tc_unit_name(dimension->unit)) &&
            add_integer(report, "total_weight", stats->totals.sample_weight));
}

static bool add_rate(cJSON *object, const void *item)
{
    const tc_timing_row *row = item;
    const tc_amount *amount = row->amount;
    return add_total(object, row) &&
           (amount->has_reals ? add_real(object, "sum", tc_amount_value(amount))
                              : add_signed(object, "sum", amount->integers)) &&
           add_real(object, "per_second", tc_rate_of(row));
}

static bool add_input(cJSON *report, const tc_stats *stats, const options *given)
{
    return add_text(report, "file", given->operands[0]) &&
           add_paths(report, "files", given->operands, given->operand_count) &&
           add_text(report, "format", stats->format) && add_integer(report, "bytes", stats->size) &&
           add_integer(report, "events", stats->events) &&
           add_signed(report, "start_ns", stats->start) &&
           add_integer(report, "duration_ns", stats->duration) &&
           add_integer(report, "process_count", stats->process_count) &&
           add_integer(report, "thread_count", stats->thread_count) &&
           add_rows(report, "kinds", ROWS_IN(tc_kind_row, &stats->kinds, add_kind)) &&
           add_rows(report, "threads", ROWS_IN(tc_thread_row, &stats->threads, add_large_thread)) &&
           add_rows(report, "categories", ROWS_IN(tc_usage_row, &stats->categories, add_name)) &&
           add_rows(report, "names", ROWS_IN(tc_usage_row, &stats->names, add_name));
}

static bool add_time(cJSON *report, const tc_stats *stats, const options *given)
{
    const tc_buffer *rankings = stats->rankings;
    const bool is_in_time = stats->timings.weigher.dimension.unit == TC_IN_NANOSECONDS;
    bool (*const add_row)(cJSON *, const void *) = stats->totals.sample_count == 0 ? add_timing
                                                   : is_in_time ? add_sampled_times
                                                                : add_weights;
    return add_samples(report, stats) &&
           add_integer(report, "slice_count", stats->totals.slice_count) &&
           add_integer(report, "slice_ns", stats->totals.slice_time) &&
           add_integer(report, "async_count", stats->totals.span_count) &&
           add_rows(report, "by_self",
                    ROWS_IN(tc_timing_row, &rankings[TC_RANK_BY_SELF], add_row)) &&
           add_rows(report, "by_total",
                    ROWS_IN(tc_timing_row, &rankings[TC_RANK_BY_TOTAL], add_row)) &&
           add_rows(report, "async",
                    ROWS_IN(tc_timing_row, &rankings[TC_RANK_ASYNC], add_timing)) &&
           add_rows(report, "busy", ROWS_IN(tc_busy_row, &stats->busy, add_busy_thread)) &&
           (!given->rate ||
            add_rows(report, "rates",
                     ROWS_IN(tc_timing_row, &rankings[TC_RANK_BY_AMOUNT], add_rate)));
}

bool print_stats_as_json(const tc_stats *stats, const options *given)
{
    cJSON *report = cJSON_CreateObject();
    const bool is_built =
        report && add_input(report, stats, given) && add_time(report, stats, given);
    return print_report(report, is_built);
}
