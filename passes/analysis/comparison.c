#include "passes/analysis/comparison.h"

#include "passes/analysis/rank_test.h"
#include "passes/analysis/ranking.h"

#include <math.h>

#define SIGNIFICANCE 0.05

enum {
    FLOORS_IN_RUN = 1000,
    FLOORS_IN_SAMPLED_RUN = 100, /* less is a few samples, which differ by chance */
};

typedef struct judge {
    const tc_runs *runs;
    const tc_criteria *criteria;
    tc_comparison *result;
    uint64_t *values; /* room for one from each run */
    uint64_t *calls;
    tc_int128 growth_by_names; /* what new names take, less what vanished ones took */
} judge;

static int compare_values(const void *first, const void *second)
{
    return TC_LARGER_FIRST(*(const uint64_t *)second, *(const uint64_t *)first);
}

static uint64_t sort_for_median(uint64_t *values, size_t count)
{
    if (count == 0)
        return 0;
    qsort(values, count, sizeof *values, compare_values);
    return (uint64_t)tc_divide_rounding((tc_sum)values[(count - 1) / 2] + values[count / 2], 2);
}

/* Sets the medians of a side, and returns whether any of its runs has the name. */
static bool observe(const judge *j, const tc_measure *measures, tc_side side, tc_change *change,
                    tc_observations *observed)
{
    const size_t first = side == TC_AFTER ? j->runs->counts[TC_BEFORE] : 0;
    uint64_t *values = j->values + first;
    size_t count = 0;
    bool is_present = false;
    for (size_t i = 0; i < j->runs->counts[side]; i++) {
        const tc_measure *measure = &measures[first + i];
        is_present |= measure->is_present;
        j->calls[i] = measure->calls;
        if (measure->is_present || j->runs->kind != TC_OF_ONE_CALL)
            values[count++] = measure->value;
    }
    change->values[side] = sort_for_median(values, count);
    change->calls[side] = sort_for_median(j->calls, j->runs->counts[side]);
    *observed = (tc_observations){values, count};
    return is_present;
}

/* The default floor is a share of the run, so a change in one call counts for each call. */
static bool is_small(const judge *j, const tc_change *change)
{
    const bool is_per_call = j->runs->kind == TC_OF_ONE_CALL && !j->criteria->has_floor;
    const uint64_t *calls = change->calls;
    const uint64_t most = calls[TC_AFTER] > calls[TC_BEFORE] ? calls[TC_AFTER] : calls[TC_BEFORE];
    const tc_sum size = (tc_sum)tc_distance(change->values) * (is_per_call ? most : 1);
    return size == 0 || size < j->result->floor;
}

static bool lies_below(tc_observations low, tc_observations high)
{
    return low.values[low.count - 1] < high.values[0];
}

static void weigh_evidence(const judge *j, const tc_observations sides[TC_SIDES], tc_change *change)
{
    const tc_observations before = sides[TC_BEFORE];
    const tc_observations after = sides[TC_AFTER];
    if (before.count == 0 || after.count == 0)
        return;
    const double least = tc_least_p_value(before.count, after.count);
    if (least > SIGNIFICANCE) {
        change->is_steady = lies_below(before, after) || lies_below(after, before);
        return;
    }
    change->p_value = tc_rank_test(before, after);
    change->is_steady = change->p_value <= SIGNIFICANCE;
    change->stands_out = change->p_value <= least ||
                         change->p_value * tc_names_count(&j->runs->names) <= SIGNIFICANCE;
}

static tc_verdict verdict_on(const tc_change *change)
{
    if (change->is_small)
        return TC_SAME;
    if (isnan(change->p_value))
        return TC_UNSURE;
    if (!change->is_steady)
        return TC_SAME;
    return change->values[TC_AFTER] > change->values[TC_BEFORE] ? TC_WORSE : TC_BETTER;
}

static tc_status judge_name(void *state, const tc_string *name, const tc_measure *measures)
{
    judge *j = state;
    tc_change change = {.name = name, .p_value = NAN};
    tc_observations sides[TC_SIDES];
    const bool was_there = observe(j, measures, TC_BEFORE, &change, &sides[TC_BEFORE]);
    const bool is_there = observe(j, measures, TC_AFTER, &change, &sides[TC_AFTER]);
    change.is_small = is_small(j, &change);
    weigh_evidence(j, sides, &change);
    change.verdict = !was_there ? TC_NEW : !is_there ? TC_VANISHED : verdict_on(&change);
    if (!was_there || !is_there)
        j->growth_by_names += (tc_int128)change.values[TC_AFTER] - change.values[TC_BEFORE];
    return tc_buffer_append(&j->result->changes, &change, sizeof change);
}

/* A new name has no share to grow by, and may be an old one renamed. But where values are parts of
 * the run, work that moves into it is seen nowhere else, so the new names are held to the run. */
static bool fails_gate(const judge *j, const tc_change *change)
{
    if (!j->criteria->has_gate || change->is_small || !change->is_steady)
        return false;
    if (change->verdict == TC_NEW)
        return j->runs->kind == TC_PART_OF_RUN &&
               (double)j->growth_by_names >
                   j->criteria->gate * (double)j->result->wholes[TC_BEFORE];
    return change->values[TC_AFTER] > change->values[TC_BEFORE] &&
           (double)tc_distance(change->values) >
               j->criteria->gate * (double)change->values[TC_BEFORE];
}

/* Among many names a few large ones are significant by chance, and must not bury a real change. */
static int tier_of(const tc_change *change)
{
    if (change->fails_gate || change->is_small)
        return change->fails_gate ? 3 : -1;
    return isnan(change->p_value) ? 0 : change->stands_out + change->is_steady;
}

static int compare_changes(const void *first, const void *second)
{
    const tc_change *a = first;
    const tc_change *b = second;
    int order = TC_LARGER_FIRST(tier_of(a), tier_of(b));
    if (order == 0)
        order = TC_LARGER_FIRST(tc_distance(a->values), tc_distance(b->values));
    return order ? order : tc_compare_names(a->name, b->name);
}

tc_status tc_compare_runs(tc_runs *runs, const tc_criteria *criteria, tc_comparison *comparison)
{
    const size_t *counts = runs->counts;
    *comparison = (tc_comparison){
        .has_enough_runs = tc_least_p_value(counts[TC_BEFORE], counts[TC_AFTER]) <= SIGNIFICANCE};
    uint64_t *wholes = TC_ITEMS(uint64_t, &runs->wholes);
    comparison->wholes[TC_BEFORE] = sort_for_median(wholes, counts[TC_BEFORE]);
    comparison->wholes[TC_AFTER] = sort_for_median(wholes + counts[TC_BEFORE], counts[TC_AFTER]);
    comparison->floor = criteria->has_floor
                            ? criteria->floor
                            : comparison->wholes[TC_BEFORE] /
                                  (runs->are_sampled ? FLOORS_IN_SAMPLED_RUN : FLOORS_IN_RUN);

    const size_t run_count = counts[TC_BEFORE] + counts[TC_AFTER];
    uint64_t *room = calloc(run_count + 1, 2 * sizeof *room);
    if (!room)
        return TC_ERR_MEMORY;
    judge j = {runs, criteria, comparison, .values = room, .calls = room + run_count};
    const tc_status status = tc_visit_names(runs, judge_name, &j);
    free(room);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_change, &comparison->changes); i++) {
        tc_change *change = &TC_ITEMS(tc_change, &comparison->changes)[i];
        change->fails_gate = fails_gate(&j, change);
        comparison->failure_count += change->fails_gate;
    }
    tc_keep_top(&comparison->changes, sizeof(tc_change), compare_changes, SIZE_MAX);
    return status;
}
