/* Scripts rely on the names of these fields. */
#include "cli/json_fields.h"
#include "cli/stats_report.h"

#include <math.h>

typedef bool row_adder(cJSON *object, const void *row);

static bool add_real(cJSON *object, const char *key, double value)
{
    if (!isfinite(value))
        return cJSON_AddNullToObject(object, key) != NULL;
    uint8_t text[TC_NUMBER_ROOM + 1];
    *tc_put_double(text, value) = '\0';
    return cJSON_AddRawToObject(object, key, (const char *)text) != NULL;
}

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

static bool add_thread(cJSON *object, const void *item)
{
    const tc_thread_row *row = item;
    return add_signed(object, "pid", tc_stated_pid(row->id)) &&
           add_string(object, "process", row->process) &&
           add_signed(object, "tid", tc_stated_tid(row->id)) &&
           add_string(object, "thread", row->thread) && add_usage(object, row->usage);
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

static bool add_rate(cJSON *object, const void *item)
{
    const tc_timing_row *row = item;
    const tc_amount *amount = row->amount;
    return add_total(object, row) &&
           (amount->has_reals ? add_real(object, "sum", tc_amount_value(amount))
                              : add_signed(object, "sum", amount->integers)) &&
           add_real(object, "per_second", tc_rate_of(row));
}

static bool add_list(cJSON *report, const char *key, const tc_buffer *rows, size_t row_size,
                     row_adder *add_row)
{
    cJSON *list = cJSON_AddArrayToObject(report, key);
    for (size_t at = 0; list && at < rows->size; at += row_size) {
        cJSON *object = append_object(list);
        if (!object || !add_row(object, rows->data + at))
            return false;
    }
    return list != NULL;
}

static bool add_input(cJSON *report, const tc_stats *stats, const options *given)
{
    return add_text(report, "file", given->operands[0]) &&
           add_text(report, "format", stats->format) && add_integer(report, "bytes", stats->size) &&
           add_integer(report, "events", stats->events) &&
           add_signed(report, "start_ns", stats->start) &&
           add_integer(report, "duration_ns", stats->duration) &&
           add_integer(report, "process_count", stats->process_count) &&
           add_integer(report, "thread_count", stats->thread_count) &&
           add_list(report, "kinds", &stats->kinds, sizeof(tc_kind_row), add_kind) &&
           add_list(report, "threads", &stats->threads, sizeof(tc_thread_row), add_thread) &&
           add_list(report, "categories", &stats->categories, sizeof(tc_usage_row), add_name) &&
           add_list(report, "names", &stats->names, sizeof(tc_usage_row), add_name);
}

static bool add_time(cJSON *report, const tc_stats *stats, const options *given)
{
    const tc_buffer *rankings = stats->rankings;
    const size_t size = sizeof(tc_timing_row);
    return add_integer(report, "slice_count", stats->slice_count) &&
           add_integer(report, "slice_ns", stats->slice_time) &&
           add_integer(report, "async_count", stats->span_count) &&
           add_list(report, "by_self", &rankings[TC_RANK_BY_SELF], size, add_timing) &&
           add_list(report, "by_total", &rankings[TC_RANK_BY_TOTAL], size, add_timing) &&
           add_list(report, "async", &rankings[TC_RANK_ASYNC], size, add_timing) &&
           (!given->rate ||
            add_list(report, "rates", &rankings[TC_RANK_BY_AMOUNT], size, add_rate));
}

bool print_stats_as_json(const tc_stats *stats, const options *given)
{
    cJSON *report = cJSON_CreateObject();
    const bool is_built =
        report && add_input(report, stats, given) && add_time(report, stats, given);
    return print_report(report, is_built);
}
