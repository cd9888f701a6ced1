#include "passes/analysis/activity.h"

#include "core/limits.h"
#include "core/ticks.h"

#include <stdlib.h>

/* No reader gives a process this id. */
#define TRACKS_PID (TC_STAND_IN_PID + 1)

static bool is_span_edge(const tc_record *edge)
{
    return edge->kind == TC_ASYNC_BEGIN || edge->kind == TC_ASYNC_END;
}

static tc_key key_of(const tc_record *edge)
{
    return is_span_edge(edge) ? (tc_key){TRACKS_PID, edge->track} : tc_thread_key(edge->thread);
}

static tc_status note_gap(tc_activity *activity, tc_thread_activity *thread, const tc_record *next)
{
    const uint64_t duration = (uint64_t)next->time - (uint64_t)thread->since;
    size_t place = TC_KEPT_GAPS - 1;
    if (TC_LIKELY(duration <= thread->gaps[place].duration))
        return TC_OK;
    for (; place > 0 && duration > thread->gaps[place - 1].duration; place--)
        thread->gaps[place] = thread->gaps[place - 1];
    thread->gaps[place] = (tc_gap){.start = thread->since, .duration = duration};
    return tc_names_number(&activity->names, next->name, next->offset, &thread->gaps[place].next);
}

static tc_status begin_root(tc_activity *activity, const tc_record *begin)
{
    tc_thread_activity *thread = tc_table_find(&activity->threads, key_of(begin));
    if (TC_UNLIKELY(!thread)) {
        if (activity->threads.count == TC_MAX_BUSY_THREADS) {
            tc_found(activity->names.context, TC_FOUND_UNWATCHED_THREAD, begin->offset);
            return TC_OK;
        }
        if (!(thread = tc_table_add(&activity->threads, key_of(begin))))
            return TC_ERR_MEMORY;
        thread->thread = begin->thread;
        thread->track = is_span_edge(begin) ? begin->track : 0;
        thread->since = begin->time;
    }
    if (thread->open_roots++ > 0)
        return TC_OK;
    TC_TRY(note_gap(activity, thread, begin));
    thread->since = begin->time;
    return TC_OK;
}

static void end_root(tc_activity *activity, const tc_record *end)
{
    tc_thread_activity *thread = tc_table_find(&activity->threads, key_of(end));
    if (!thread || --thread->open_roots > 0)
        return;
    const int64_t time = end->time == TC_NEVER ? activity->whole->facts.latest : end->time;
    thread->busy += (uint64_t)time - (uint64_t)thread->since;
    thread->since = time;
}

static tc_status watch_job(void *state, tc_job *job)
{
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    for (size_t i = 0; i < count; i++) {
        const tc_record *edge = &records[i];
        if (!tc_is_one_of(edge, TC_SLICE_KINDS) || edge->as.slice.parent ||
            (is_span_edge(edge) && edge->track <= TC_PLAIN_TRACK))
            continue;
        if (edge->kind == TC_BEGIN || edge->kind == TC_ASYNC_BEGIN)
            TC_TRY(begin_root(state, edge));
        else
            end_root(state, edge);
    }
    return TC_OK;
}

static void destroy(void *state)
{
    tc_activity *activity = state;
    tc_names_free(&activity->names);
    tc_table_free(&activity->threads);
    free(activity);
}

tc_status tc_add_activity(tc_pipeline *pipeline, tc_subject subject, const tc_activity **activity)
{
    const tc_activity initial = {subject.whole, tc_names_new(pipeline->context),
                                 TC_TABLE_OF(tc_thread_activity)};
    const tc_stage stage = {.run = watch_job, .ordered = true, .destroy = destroy};
    *activity = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return *activity ? TC_OK : TC_ERR_MEMORY;
}
