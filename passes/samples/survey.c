#include "passes/samples/survey.h"

#include "core/held.h"
#include "core/limits.h"
#include "passes/timeline/tracks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAGNITUDES = 63,
    DEFAULT_INTERVAL = 1000000,
    FIRST_CHART_THREAD = 1 << 24, /* far above the ids that readers make up */
};

typedef struct surveyed_thread {
    tc_key id;
    int64_t latest_sample;
    bool has_samples;
    bool has_slices;
} surveyed_thread;

struct chart_survey {
    tc_context *context;
    tc_tracks tracks;
    tc_table threads;
    struct {
        uint64_t count;
        tc_uint128 sum;
    } gaps[MAGNITUDES]; /* by their highest bit */
    int64_t interval;
};

static void note_sample(chart_survey *survey, surveyed_thread *thread, int64_t time)
{
    int64_t gap = 0;
    if (thread->has_samples && !__builtin_sub_overflow(time, thread->latest_sample, &gap) &&
        gap > 0) {
        const int magnitude = 63 - __builtin_clzll((uint64_t)gap);
        survey->gaps[magnitude].count++;
        survey->gaps[magnitude].sum += (uint64_t)gap;
    }
    thread->has_samples = true;
    thread->latest_sample = time;
}

static tc_status survey_job(void *state, tc_job *job)
{
    chart_survey *survey = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        if (tc_is_name(record))
            TC_TRY(tc_note_description(&survey->tracks, record));
        if (!tc_is_one_of(record, TC_THREAD_SLICE_KINDS | TC_KIND(TC_BACKTRACE)))
            continue;
        surveyed_thread *thread = tc_table_get(&survey->threads, tc_thread_key(record->thread));
        if (!thread)
            return TC_ERR_MEMORY;
        if (survey->threads.count > TC_MAX_THREADS)
            return tc_fail_limit(survey->context, record->offset, TC_MAX_THREADS, "threads");
        if (record->kind == TC_BACKTRACE)
            note_sample(survey, thread, record->time);
        else
            thread->has_slices = true;
    }
    return TC_OK;
}

/* The mean of the gaps that are about as long as their median. */
static tc_status settle(void *state, tc_job *job)
{
    chart_survey *survey = state;
    (void)job;
    uint64_t total = 0;
    for (size_t i = 0; i < MAGNITUDES; i++)
        total += survey->gaps[i].count;
    for (uint64_t i = 0, below = 0; 2 * below < total; below += survey->gaps[i++].count) {
        if (survey->gaps[i].count > 0)
            survey->interval = (int64_t)(survey->gaps[i].sum / survey->gaps[i].count);
    }
    return TC_END;
}

int64_t chart_usual_interval(const chart_survey *survey)
{
    return survey->interval;
}

tc_status chart_choose_thread(chart_survey *survey, tc_batch *batch, const tc_record *sample,
                              tc_thread *thread)
{
    static const tc_string process = TC_STRING("process");
    const surveyed_thread *own = tc_table_find(&survey->threads, tc_thread_key(sample->thread));
    if (!own->has_slices)
        return TC_OK;
    thread->tid = TC_MADE_UP_ID(FIRST_CHART_THREAD + tc_table_index_of(&survey->threads, own));
    const tc_string *name = tc_thread_name(&survey->tracks, sample->thread);
    char label[48] = " (samples)";
    if (name->size == 0)
        (void)snprintf(label, sizeof label, "thread %" PRId64 " (samples)",
                       tc_stated_tid(sample->thread));
    tc_string *joined = tc_arena_alloc(&batch->arena, sizeof *joined + name->size + sizeof label);
    if (!joined)
        return TC_ERR_MEMORY;
    char *bytes = memcpy(joined + 1, name->bytes, name->size);
    memcpy(bytes + name->size, label, sizeof label);
    *joined = (tc_string){.bytes = bytes, .size = name->size + (uint32_t)strlen(label)};

    tc_record object = tc_record_of(TC_KERNEL_OBJECT);
    object.offset = sample->offset;
    object.thread = *thread;
    object.name = joined;
    object.as.object.type = TC_OBJECT_THREAD;
    object.as.object.id = thread->tid;
    const tc_arg pid = {&process, .value.u = thread->pid, .type = TC_ARG_KOID};
    TC_TRY(tc_merge_args(batch, &object, &pid, 1));
    return tc_batch_add(batch, &object);
}

static void destroy(void *state)
{
    chart_survey *survey = state;
    tc_tracks_free(&survey->tracks);
    tc_table_free(&survey->threads);
    free(survey);
}

tc_status chart_add_survey(tc_pipeline *pipeline, chart_survey **survey)
{
    const chart_survey initial = {.context = pipeline->context,
                                  .tracks = tc_tracks_new(pipeline->context),
                                  .threads = TC_TABLE_OF(surveyed_thread),
                                  .interval = DEFAULT_INTERVAL};
    const tc_stage stage = {
        .run = survey_job, .ordered = true, .drain = settle, .destroy = destroy};
    *survey = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return *survey ? TC_OK : TC_ERR_MEMORY;
}
