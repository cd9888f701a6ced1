#include "cli/diff_report.h"
#include "cli/messages.h"
#include "cli/table.h"
#include "passes/analysis/ranking.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_FAILURES_SAID = 10
};

typedef enum section {
    CHANGED,
    NEW,
    VANISHED
} section;

typedef struct page {
    FILE *to;
    bool is_markdown;
    const tc_diff *diff;
    size_t top;
} page;

static cell difference(tc_value_unit unit, const uint64_t values[TC_SIDES])
{
    cell shown;
    (void)snprintf(shown.text, sizeof shown.text, "%c%.40s",
                   values[TC_AFTER] < values[TC_BEFORE] ? '-' : '+',
                   amount(unit, tc_distance(values)).text);
    return shown;
}

static cell growth(const uint64_t values[TC_SIDES])
{
    cell shown = {"-"};
    if (values[TC_BEFORE] > 0)
        *tc_put_growth((uint8_t *)shown.text, values[TC_BEFORE], values[TC_AFTER]) = '\0';
    return shown;
}

static cell verdict_cell(const tc_change *change)
{
    cell shown;
    (void)snprintf(shown.text, sizeof shown.text, "%s%s", verdict_word(change->verdict),
                   change->fails_gate ? "!" : "");
    return shown;
}

static cell chance(double p_value)
{
    cell shown = {"-"};
    if (!isnan(p_value))
        (void)snprintf(shown.text, sizeof shown.text, "%s%.3f", p_value < 0.001 ? "<" : "",
                       fmax(p_value, 0.001));
    return shown;
}

static cell title_of(const tc_diff *diff)
{
    static const char *const titles[TC_METRICS] = {
        "Self time", "Total time", "Calls", "Median duration", "99th percentile of duration"};
    cell title;
    if (diff->runs.are_sampled)
        (void)snprintf(title.text, sizeof title.text, "%s %s",
                       diff->options.metric == TC_METRIC_SELF ? "Self" : "Total",
                       diff->dimension.name);
    else
        (void)snprintf(title.text, sizeof title.text, "%s", titles[diff->options.metric]);
    return title;
}

static void print_overview(const page *p)
{
    const tc_runs *runs = &p->diff->runs;
    const tc_comparison *result = &p->diff->comparison;
    const tc_criteria *criteria = &p->diff->options.criteria;
    const size_t *counts = runs->counts;
    const char *bullet = p->is_markdown ? "- " : "";
    (void)fprintf(p->to,
                  p->is_markdown ? "## %s: %zu run%s before, %zu after\n\n"
                                 : "%s: %zu run%s before, %zu after\n",
                  title_of(p->diff).text, counts[TC_BEFORE], plural(counts[TC_BEFORE]),
                  counts[TC_AFTER]);
    if (runs->kind == TC_PART_OF_RUN)
        (void)fprintf(p->to, "%sAll together: %s before, %s after (%s).\n", bullet,
                      amount(runs->unit, result->wholes[TC_BEFORE]).text,
                      amount(runs->unit, result->wholes[TC_AFTER]).text,
                      growth(result->wholes).text);
    if (result->floor > 1)
        (void)fprintf(p->to, "%sA change of under %s%s counts as none.\n", bullet,
                      amount(runs->unit, result->floor).text,
                      runs->kind == TC_OF_ONE_CALL && !criteria->has_floor ? " over all calls"
                                                                           : "");
    (void)fprintf(
        p->to, "%s%s\n", bullet,
        result->has_enough_runs
            ? "Figures are medians of the runs, and p is from a rank test on them."
            : "Too few runs to tell a change from noise; that takes 4 a side, and 10 are better.");
    if (criteria->has_gate && result->failure_count == 0)
        (void)fprintf(p->to, "%sPassed: no name is shown to be over %g%% worse.\n", bullet,
                      100 * criteria->gate);
    else if (criteria->has_gate)
        (void)fprintf(p->to, "%sFailed: %zu name%s over %g%% worse, and marked with \"!\".\n",
                      bullet, result->failure_count, result->failure_count == 1 ? " is" : "s are",
                      100 * criteria->gate);
}

static section section_of(const tc_change *change)
{
    return change->verdict == TC_NEW ? NEW : change->verdict == TC_VANISHED ? VANISHED : CHANGED;
}

static void print_change(const table *t, tc_value_unit unit, const tc_change *change)
{
    const uint64_t *values = change->values;
    const tc_side side = change->verdict == TC_NEW ? TC_AFTER : TC_BEFORE;
    const cell of_both[] = {amount(unit, values[TC_BEFORE]),
                            amount(unit, values[TC_AFTER]),
                            difference(unit, values),
                            growth(values),
                            verdict_cell(change),
                            chance(change->p_value)};
    const cell of_one[] = {amount(unit, values[side]), amount(TC_IN_CALLS, change->calls[side]),
                           verdict_cell(change)};
    print_row(t, section_of(change) == CHANGED ? of_both : of_one, change->name);
}

/* Returns how many names belong in it. */
static size_t print_section(const page *p, section which)
{
    static const char *const titles[] = {"Changes", "New names", "Vanished names"};
    const char *counted = p->diff->runs.are_sampled ? "samples" : "calls";
    const char *const headings[][6] = {{"before", "after", "change", "percent", "verdict", "p"},
                                       {"after", counted, "verdict"},
                                       {"before", counted, "verdict"}};
    const tc_comparison *result = &p->diff->comparison;
    const table t = {p->to, p->is_markdown, headings[which],
                     which != CHANGED          ? 3
                     : result->has_enough_runs ? 6
                                               : 5};
    size_t count = 0;
    size_t shown = 0;
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_change, &result->changes); i++) {
        const tc_change *change = &TC_ITEMS(tc_change, &result->changes)[i];
        const bool is_dull = which == CHANGED && change->is_small && !p->diff->options.only;
        if (section_of(change) != which || is_dull)
            continue;
        if (count++ == 0)
            start_table(&t, titles[which]);
        if (shown < p->top || change->fails_gate) {
            print_change(&t, p->diff->runs.unit, change);
            shown++;
        }
    }
    end_table(&t, count - shown);
    return count;
}

static int compare_calls(const void *first, const void *second)
{
    const tc_change *a = *(const tc_change *const *)first;
    const tc_change *b = *(const tc_change *const *)second;
    const int order = TC_LARGER_FIRST(tc_distance(a->calls), tc_distance(b->calls));
    return order ? order : tc_compare_names(a->name, b->name);
}

static bool list_call_changes(const tc_buffer *changes, tc_buffer *listed)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_change, changes); i++) {
        const tc_change *change = &TC_ITEMS(tc_change, changes)[i];
        if (section_of(change) == CHANGED && tc_distance(change->calls) > 0 &&
            tc_buffer_append(listed, (const void *)&change, sizeof(const tc_change *)) != TC_OK)
            return false;
    }
    return true;
}

static bool print_call_changes(const page *p)
{
    static const char *const headings[] = {"before", "after", "change", "percent"};
    const table t = {p->to, p->is_markdown, headings, TC_COUNT_OF(headings)};
    tc_buffer listed = {0};
    const bool is_listed = list_call_changes(&p->diff->comparison.changes, &listed);
    const size_t count = TC_ITEM_COUNT(const tc_change *, &listed);
    tc_keep_top(&listed, sizeof(const tc_change *), compare_calls, p->top);
    const size_t shown = TC_ITEM_COUNT(const tc_change *, &listed);
    if (count > 0)
        start_table(&t, "Changes in the number of calls");
    for (size_t i = 0; i < shown; i++) {
        const tc_change *change = TC_ITEMS(const tc_change *, &listed)[i];
        const cell cells[] = {amount(TC_IN_CALLS, change->calls[TC_BEFORE]),
                              amount(TC_IN_CALLS, change->calls[TC_AFTER]),
                              difference(TC_IN_CALLS, change->calls), growth(change->calls)};
        print_row(&t, cells, change->name);
    }
    end_table(&t, count - shown);
    tc_buffer_free(&listed);
    return is_listed;
}

bool print_diff(FILE *to, const tc_diff *diff, const options *given, bool as_markdown)
{
    const page p = {to, as_markdown, diff, top_of(given)};
    print_overview(&p);
    if (print_section(&p, CHANGED) == 0)
        (void)fputs("\nNo name that both sides have has changed.\n", to);
    print_section(&p, NEW);
    print_section(&p, VANISHED);
    return diff->options.metric == TC_METRIC_CALLS || diff->runs.are_sampled ||
           print_call_changes(&p);
}

void say_failures(const tc_diff *diff)
{
    const size_t count = diff->comparison.failure_count;
    for (size_t i = 0; i < count && i < MAX_FAILURES_SAID; i++) {
        const tc_change *change = &TC_ITEMS(tc_change, &diff->comparison.changes)[i];
        say("over the threshold: %s: %s before, %s after (%s)",
            name_or(change->name, "(none)").text,
            amount(diff->runs.unit, change->values[TC_BEFORE]).text,
            amount(diff->runs.unit, change->values[TC_AFTER]).text,
            change->verdict == TC_NEW ? "new" : growth(change->values).text);
    }
    if (count > MAX_FAILURES_SAID)
        say("over the threshold: %zu more", count - MAX_FAILURES_SAID);
}
