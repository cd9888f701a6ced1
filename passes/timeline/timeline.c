/* Survey, sort and nest. Where something must be known of a slice at its start that only its end
 * tells, the slices are paired after the sort, and sorted again. Where that goes for async spans
 * alone, only they are sorted twice. */
#include "passes/timeline/timeline.h"

#include "core/ticks.h"
#include "passes/sort/sort.h"
#include "passes/timeline/pair.h"

static int64_t shifted(const tc_survey *survey, int64_t time, uint64_t offset)
{
    bool overflowed = false;
    const int64_t sum = tc_add_times(time, survey->timeline.facts.shift, &overflowed);
    if (overflowed)
        tc_found(survey->timeline.context, TC_FOUND_TIME_OVERFLOW, offset);
    return sum;
}

static tc_status shift_job(void *state, tc_job *job)
{
    const tc_survey *survey = state;
    tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &records[i];
        /* Only what was sorted comes after the shift is known. */
        if (!tc_is_one_of(record, survey->timeline.options.kinds))
            continue;
        if (survey->timeline.facts.shift == 0)
            break;
        record->time = shifted(survey, record->time, record->offset);
        if (tc_is_complete(record))
            record->as.slice.end = shifted(survey, record->as.slice.end, record->offset);
    }
    return TC_OK;
}

static tc_status add_time_order(tc_pipeline *pipeline, const tc_timeline_options *options,
                                tc_timeline **timeline)
{
    tc_survey *survey;
    TC_TRY(tc_add_survey(pipeline, options, &survey));
    *timeline = &survey->timeline;
    if (tc_sorts_spans_early(options)) {
        TC_TRY(tc_add_sort(pipeline, options->kinds & TC_SPAN_KINDS, NULL));
        TC_TRY(tc_add_pairing(pipeline, survey, true));
    }
    TC_TRY(tc_add_sort(pipeline, options->kinds, NULL));
    if (options->shifts)
        tc_pipeline_add(pipeline, (tc_stage){.state = survey, .run = shift_job});
    TC_TRY(tc_add_pairing(pipeline, survey, false));
    if (options->review.add_stages)
        TC_TRY(options->review.add_stages(pipeline, *timeline, options->review.task));
    return tc_add_sort(pipeline, options->kinds, &survey->needs_pairing);
}

tc_status tc_add_time_order(tc_pipeline *pipeline, const tc_timeline_options *options,
                            const tc_timeline **timeline)
{
    tc_timeline *made = NULL;
    const tc_status status = add_time_order(pipeline, options, &made);
    *timeline = made;
    return status;
}

static void forget_tracks(void *state)
{
    tc_tracks_free(state);
}

tc_status tc_add_timeline(tc_pipeline *pipeline, const tc_timeline_options *options,
                          const tc_timeline **timeline)
{
    tc_timeline *made;
    TC_TRY(add_time_order(pipeline, options, &made));
    *timeline = made;
    TC_TRY(tc_add_nesting(pipeline, made));
    if (options->forgets_tracks)
        tc_pipeline_add(
            pipeline,
            (tc_stage){.state = &made->tracks, .destroy = forget_tracks, .is_transient = true});
    return TC_OK;
}
