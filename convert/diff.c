#include "convert/diff.h"

#include "convert/job.h"
#include "core/output.h"
#include "core/text.h"
#include "passes/analysis/timings.h"
#include "writers/svg/flame_graph.h"

#include <stdlib.h>

const char *const tc_metric_names[TC_METRICS] = {"self", "total", "count", "p50", "p99"};

typedef struct stack_taker {
    tc_stack_changes *changes;
    tc_stacks *run;
    tc_side side;
} stack_taker;

static tc_value_kind kind_of(tc_metric metric)
{
    if (metric == TC_METRIC_P50 || metric == TC_METRIC_P99)
        return TC_OF_ONE_CALL;
    return metric == TC_METRIC_TOTAL ? TC_SUM_IN_RUN : TC_PART_OF_RUN;
}

static tc_context *context_of(const tc_diff *diff)
{
    return diff->runs.names.context;
}

void tc_diff_init(tc_diff *diff, tc_context *context, const tc_diff_options *options)
{
    const tc_value_unit unit = options->metric == TC_METRIC_CALLS ? TC_IN_CALLS : TC_IN_NANOSECONDS;
    *diff = (tc_diff){.options = *options,
                      .runs = tc_runs_new(context, unit, kind_of(options->metric)),
                      .stacks = tc_stack_changes_new(context)};
}

void tc_diff_free(tc_diff *diff)
{
    tc_runs_free(&diff->runs);
    tc_stack_changes_free(&diff->stacks);
    tc_buffer_free(&diff->comparison.changes);
}

static tc_status take_stacks(void *state, tc_job *job)
{
    const stack_taker *taker = state;
    (void)job;
    TC_TRY(tc_add_run_stacks(taker->changes, taker->run, taker->side));
    return TC_END;
}

static tc_status add_stages(tc_conversion *c, tc_diff *diff, tc_side side, tc_timings *timings)
{
    tc_subject subject;
    TC_TRY(tc_add_subject(&c->pipeline, diff->options.selection, c->format->properties,
                          TC_STACK_KINDS, false, &subject));
    TC_TRY(tc_add_timings(&c->pipeline, subject, timings));
    if (!diff->options.keeps_stacks)
        return TC_OK;
    stack_taker taker = {.changes = &diff->stacks, .side = side};
    TC_TRY(tc_add_stacks(&c->pipeline, subject, &taker.run));
    const tc_stage stage = {.drain = take_stacks, .destroy = free};
    return tc_pipeline_add_copy(&c->pipeline, stage, &taker, sizeof taker) ? TC_OK : TC_ERR_MEMORY;
}

static uint64_t value_of(tc_metric metric, const tc_timing *timing, const tc_percentiles *found)
{
    if (metric == TC_METRIC_CALLS)
        return timing->count;
    if (kind_of(metric) == TC_OF_ONE_CALL)
        return metric == TC_METRIC_P50 ? found->p50 : found->p99;
    return tc_saturate(metric == TC_METRIC_SELF ? timing->self : timing->total);
}

/* `percentiles` has room for those of each timing. */
static tc_status enter_timings(tc_diff *diff, tc_side side, tc_timings *timings,
                               tc_percentiles *percentiles)
{
    const tc_metric metric = diff->options.metric;
    const uint32_t count = (uint32_t)TC_ITEM_COUNT(tc_timing, &timings->timings);
    if (!timings->options.skips_percentiles) {
        for (uint32_t i = 0; i < count; i++)
            percentiles[i].series = i;
        TC_TRY(tc_find_timing_percentiles(timings, percentiles, count));
    }
    tc_sum whole = 0;
    for (uint32_t i = 0; i < count; i++) {
        const tc_timing *timing = &TC_ITEMS(tc_timing, &timings->timings)[i];
        whole += metric == TC_METRIC_CALLS ? timing->count : timing->self;
        TC_TRY(tc_runs_add(&diff->runs, tc_names_text(&timings->names, timing->name),
                           value_of(metric, timing, &percentiles[i]), timing->count));
    }
    return tc_runs_end(&diff->runs, side, whole);
}

static const char *describe(const tc_dimension *dimension, bool is_sampled)
{
    return is_sampled ? dimension->name : "the time of slices";
}

static tc_status settle_dimension(tc_diff *diff, const tc_timings *timings)
{
    tc_context *context = context_of(diff);
    const tc_dimension *own = &timings->weigher.dimension;
    const bool is_sampled = timings->totals.sample_count > 0;
    const tc_criteria *criteria = &diff->options.criteria;
    if (diff->has_dimension &&
        (is_sampled != diff->runs.are_sampled || own->unit != diff->dimension.unit ||
         strcmp(own->name, diff->dimension.name) != 0))
        return tc_fail(context, TC_ERR_FORMAT,
                       "measures %s, and the inputs before it %s; --samples or --weight may pick "
                       "something that all have",
                       describe(own, is_sampled),
                       describe(&diff->dimension, diff->runs.are_sampled));
    if (is_sampled && diff->options.metric > TC_METRIC_TOTAL)
        return tc_fail(context, TC_ERR_FORMAT,
                       "has samples, which do not tell calls apart; use --metric self or total");
    diff->has_dimension = true;
    diff->dimension = *own;
    diff->runs.are_sampled = is_sampled;
    if (is_sampled)
        diff->runs.unit = own->unit;
    const bool is_bare_size = criteria->floor_unit == TC_IN_COUNTS && own->unit == TC_IN_BYTES;
    if (criteria->floor == 0 || criteria->floor_unit == diff->runs.unit || is_bare_size)
        return TC_OK;
    return tc_fail(context, TC_ERR_FORMAT, "measures %s, so --min-change needs %s",
                   describe(own, is_sampled),
                   own->unit == TC_IN_NANOSECONDS ? "a time, such as 1ms"
                   : own->unit == TC_IN_BYTES     ? "a size, such as 1M"
                                                  : "a plain number");
}

static tc_status enter_run(tc_diff *diff, tc_side side, tc_timings *timings)
{
    const size_t count = TC_ITEM_COUNT(tc_timing, &timings->timings);
    const tc_slice_totals *totals = &timings->totals;
    if (totals->slice_count + totals->span_count + totals->sample_count > 0)
        TC_TRY(settle_dimension(diff, timings));
    else if (diff->options.criteria.has_gate)
        return tc_fail(context_of(diff), TC_ERR_FORMAT,
                       "has no slices to compare, and so cannot pass a gate");
    tc_percentiles *percentiles = calloc(count + 1, sizeof *percentiles);
    const tc_status status =
        percentiles ? enter_timings(diff, side, timings, percentiles) : TC_ERR_MEMORY;
    free(percentiles);
    return tc_conclude(context_of(diff), status);
}

tc_status tc_diff_add(tc_diff *diff, tc_side side, tc_byte_source source,
                      const tc_read_options *reading)
{
    /* A producer may write as a span what its last version wrote as a slice, as clang has. */
    const tc_timing_options options = {.only = diff->options.only,
                                       .pools_spans = true,
                                       .skips_percentiles = diff->runs.kind != TC_OF_ONE_CALL,
                                       .is_second_walk = diff->options.keeps_stacks};
    tc_timings timings = tc_timings_new(context_of(diff), &options);
    tc_conversion c;
    tc_status status = tc_start(&c, context_of(diff), source, reading);
    if (status == TC_OK)
        status = add_stages(&c, diff, side, &timings);
    status = tc_finish(&c, status);
    if (status == TC_OK)
        status = enter_run(diff, side, &timings);
    tc_timings_free(&timings);
    return status;
}

/* Sets a bit for each side that has a name which the filter passes. */
static tc_status find_sides(const tc_diff *diff, select_filter *filter, unsigned *sides)
{
    const tc_buffer *changes = &diff->comparison.changes;
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_change, changes); i++) {
        const tc_change *change = &TC_ITEMS(tc_change, changes)[i];
        bool passes = true;
        TC_TRY(select_test_text(filter, TC_BY_NAME, change->name, &passes));
        *sides |= (unsigned)(passes && change->verdict != TC_NEW) << TC_BEFORE |
                  (unsigned)(passes && change->verdict != TC_VANISHED) << TC_AFTER;
    }
    return TC_OK;
}

static tc_status check_glob(const tc_diff *diff, const tc_glob *glob)
{
    enum {
        MAX_SHOWN = 100
    };
    static const char *const places[] = {"in any run", "in the runs after the change",
                                         "in the runs before the change"};
    /* The filter keeps the fields of all the globs, since one changes how names match. */
    select_filter filter = select_filter_new(diff->options.only);
    const tc_selection alone = {.globs = glob, .glob_count = 1};
    filter.selection = &alone;
    unsigned sides = 0;
    const tc_status status = find_sides(diff, &filter, &sides);
    select_filter_free(&filter);
    if (status != TC_OK || sides == TC_COUNT_OF(places) ||
        (sides != 0 && !diff->options.criteria.has_gate))
        return status;
    uint8_t shown[TC_TEXT_GROWTH * MAX_SHOWN + TC_SLACK];
    const tc_bytes pattern = {(const uint8_t *)glob->pattern, strlen(glob->pattern)};
    *tc_put_printable(shown, tc_shorten(pattern, MAX_SHOWN)) = '\0';
    return tc_fail(context_of(diff), TC_ERR_FORMAT, "--only '%s' matches no name %s",
                   (const char *)shown, places[sides]);
}

tc_status tc_diff_finish(tc_diff *diff)
{
    const tc_selection *only = diff->options.only;
    tc_status status = tc_compare_runs(&diff->runs, &diff->options.criteria, &diff->comparison);
    for (size_t i = 0; only && i < only->glob_count && status == TC_OK; i++) {
        if (only->globs[i].field == TC_BY_NAME)
            status = check_glob(diff, &only->globs[i]);
    }
    tc_settle_stack_changes(&diff->stacks, diff->runs.counts);
    return tc_conclude(context_of(diff), status);
}

tc_status tc_diff_draw(tc_diff *diff, tc_byte_sink sink, tc_compression compression)
{
    tc_conversion c = {.pipeline.context = context_of(diff)};
    tc_status status = tc_add_differential_flame_graph(&c.pipeline, &diff->stacks);
    if (status == TC_OK)
        status = tc_add_output(&c.pipeline, sink, compression);
    return tc_finish(&c, status);
}
