/* Scripts rely on the names of these fields. */
#include "cli/json_fields.h"
#include "cli/slowest_report.h"

static bool add_slice(cJSON *object, const void *item)
{
    const tc_long_slice *slice = item;
    const tc_record *event = &slice->event.record;
    return add_string(object, "name", event->name) &&
           add_string(object, "category", event->category) &&
           add_signed(object, "start_ns", slice->start) &&
           add_integer(object, "duration_ns", slice->duration) &&
           add_integer(object, "self_ns", slice->self) &&
           add_thread(object, event->thread, slice->process, slice->thread) &&
           add_integer(object, "depth", slice->depth) &&
           add_bool(object, "async", slice->is_async) &&
           add_bool(object, "finished", slice->is_finished) &&
           add_arguments(object, "args", event) &&
           add_text(object, "cut", options_to_cut(slice).text);
}

static bool add_bar(cJSON *object, const void *item)
{
    const tc_bar *bar = item;
    return add_integer(object, "from_ns", bar->from) && add_integer(object, "count", bar->count);
}

static bool add_cause(cJSON *object, const void *item)
{
    const tc_cause *cause = item;
    return (cause->name ? add_string(object, "name", cause->name)
                        : add_text(object, "name", "(itself)")) &&
           add_signed(object, "extra_ns", cause->excess) &&
           add_integer(object, "slow_ns", cause->self[TC_SLOW]) &&
           add_integer(object, "slow_count", cause->count[TC_SLOW]) &&
           add_integer(object, "typical_ns", cause->self[TC_TYPICAL]) &&
           add_integer(object, "typical_count", cause->count[TC_TYPICAL]);
}

static bool add_group(cJSON *calls, const char *key, const tc_call_group *group)
{
    cJSON *object = cJSON_AddObjectToObject(calls, key);
    return object && add_integer(object, "count", group->count) &&
           add_integer(object, "total_ns", group->time);
}

static bool add_explanation(cJSON *report, const tc_slowest *slowest, size_t top)
{
    const tc_explanation *found = &slowest->explanation;
    row_list causes = ROWS_IN(tc_cause, &found->causes, add_cause);
    causes.count = causes.count < top ? causes.count : top;
    cJSON *calls = cJSON_AddObjectToObject(report, "calls");
    return calls && add_string(calls, "name", slowest->longest.name) &&
           add_integer(calls, "count", found->percentiles.count) &&
           add_integer(calls, "p50_ns", found->percentiles.p50) &&
           add_integer(calls, "p99_ns", found->percentiles.p99) &&
           add_integer(calls, "max_ns", found->percentiles.max) &&
           add_rows(calls, "histogram", ROWS(found->bars, found->bar_count, add_bar)) &&
           add_group(calls, "slow", &found->groups[TC_SLOW]) &&
           add_group(calls, "typical", &found->groups[TC_TYPICAL]) &&
           add_rows(calls, "why", causes);
}

bool print_slowest_as_json(const tc_slowest *slowest, const options *given)
{
    cJSON *report = cJSON_CreateObject();
    const bool is_built =
        report && add_text(report, "file", given->operands[0]) &&
        add_integer(report, "slice_count", slowest->longest.picked_count) &&
        (!slowest->is_explained || add_explanation(report, slowest, top_of(given)));
    return print_report_with_rows(stdout, report, is_built,
                                  ROWS_IN(tc_long_slice, &slowest->longest.slices, add_slice));
}
