/* Scripts rely on these words, and on the names of these fields. */
#include "cli/diff_report.h"
#include "cli/json_fields.h"

#include <math.h>

const char *verdict_word(tc_verdict verdict)
{
    static const char *const words[] = {
        [TC_SAME] = "same",     [TC_UNSURE] = "unsure", [TC_WORSE] = "worse",
        [TC_BETTER] = "better", [TC_NEW] = "new",       [TC_VANISHED] = "vanished",
    };
    return words[verdict];
}

static bool add_change(cJSON *object, const void *item)
{
    const tc_change *change = item;
    const uint64_t before = change->values[TC_BEFORE];
    const tc_int128 growth = (tc_int128)change->values[TC_AFTER] - before;
    return add_string(object, "name", change->name) && add_integer(object, "before", before) &&
           add_integer(object, "after", change->values[TC_AFTER]) &&
           add_signed(object, "change", growth) &&
           add_real(object, "percent", before ? 100 * (double)growth / (double)before : NAN) &&
           add_real(object, "p_value", change->p_value) &&
           add_text(object, "verdict", verdict_word(change->verdict)) &&
           add_bool(object, "fails", change->fails_gate) &&
           add_integer(object, "before_count", change->calls[TC_BEFORE]) &&
           add_integer(object, "after_count", change->calls[TC_AFTER]);
}

bool print_diff_as_json(FILE *to, const tc_diff *diff, const options *given)
{
    const size_t *counts = diff->runs.counts;
    cJSON *report = cJSON_CreateObject();
    const bool is_built =
        report && add_paths(report, "before_files", given->operands, counts[TC_BEFORE]) &&
        add_paths(report, "after_files", given->operands + counts[TC_BEFORE], counts[TC_AFTER]) &&
        add_text(report, "metric", tc_metric_names[diff->options.metric]) &&
        add_text(report, "unit", tc_unit_name(diff->runs.unit)) &&
        (!diff->runs.are_sampled || add_text(report, "weight", diff->dimension.name)) &&
        add_integer(report, "min_change", diff->comparison.floor) &&
        add_bool(report, "enough_runs", diff->comparison.has_enough_runs) &&
        add_integer(report, "failure_count", diff->comparison.failure_count);
    row_list rows = ROWS_IN(tc_change, &diff->comparison.changes, add_change);
    if (given->top > 0 && given->top < rows.count)
        rows.count = given->top;
    return print_report_with_rows(to, report, is_built, rows);
}
