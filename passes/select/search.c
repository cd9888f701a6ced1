#include "passes/select/search.h"

#include "passes/select/threads.h"

#include <stdlib.h>

#define STARTING_KINDS (TC_KIND(TC_BEGIN) | TC_KIND(TC_COMPLETE) | TC_KIND(TC_COMPLETE_SPAN))

typedef struct searcher {
    tc_trace_facts *facts;
    select_window window;
    select_threads threads;
    tc_sought_slice best;
    uint64_t best_length;
} searcher;

static bool beats_best(const searcher *s, const tc_record *slice, uint64_t length)
{
    if (!s->best.is_found || length != s->best_length)
        return !s->best.is_found || length > s->best_length;
    return slice->time != s->best.start ? slice->time < s->best.start
                                        : slice->offset < s->best.offset;
}

static tc_status test_candidate(searcher *s, const tc_record *slice, bool *passes)
{
    select_thread *thread;
    TC_TRY(select_test_symbol(&s->window.filter, TC_BY_SLOWEST, slice->name, passes));
    if (!*passes)
        return TC_OK;
    TC_TRY(select_get_thread(&s->threads, slice->thread, slice->offset, &thread));
    *passes = thread->is_kept;
    return select_test_symbol(&s->window.filter, TC_BY_CATEGORY, slice->category, passes);
}

/* A slice counts with the part of it that lies in the window. */
static tc_status consider(searcher *s, const tc_record *slice)
{
    const int64_t begin = s->window.begin;
    const int64_t end = slice->as.slice.end;
    const int64_t last = end == TC_NEVER ? tc_time_after(s->facts->latest, s->facts->shift) : end;
    if (slice->time >= s->window.end || (last <= begin && slice->time < begin))
        return TC_OK;
    const uint64_t length = (uint64_t)(last < s->window.end ? last : s->window.end) -
                            (uint64_t)(slice->time > begin ? slice->time : begin);
    bool passes = beats_best(s, slice, length);
    if (passes)
        TC_TRY(test_candidate(s, slice, &passes));
    if (!passes)
        return TC_OK;
    const bool is_span = slice->kind == TC_COMPLETE_SPAN;
    s->best_length = length;
    s->best =
        (tc_sought_slice){.is_found = true,
                          .is_span = is_span,
                          .stack = is_span ? tc_span_key(slice) : tc_thread_key(slice->thread),
                          .offset = slice->offset,
                          .start = slice->time,
                          .end = end};
    return TC_OK;
}

static void place_window(searcher *s)
{
    tc_trace_facts shifted = *s->facts;
    shifted.earliest = tc_time_after(shifted.earliest, shifted.shift);
    shifted.time_offset = tc_time_after(shifted.time_offset, -shifted.shift);
    tc_selected_range(s->window.filter.selection, &shifted, &s->window.begin, &s->window.end);
    s->window.is_open = true;
}

static tc_status search_job(void *state, tc_job *job)
{
    searcher *s = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        if (!tc_is_one_of(record, STARTING_KINDS))
            continue;
        if (TC_UNLIKELY(!s->window.is_open))
            place_window(s);
        TC_TRY(consider(s, record));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    const searcher *s = state;
    (void)job;
    s->facts->sought = s->best;
    return TC_END;
}

static void destroy(void *state)
{
    searcher *s = state;
    select_threads_free(&s->threads);
    select_filter_free(&s->window.filter);
    free(s);
}

tc_status select_add_search(tc_pipeline *pipeline, tc_timeline *timeline,
                            const tc_selection *selection)
{
    const searcher initial = {
        .facts = &timeline->facts,
        .window = {.context = pipeline->context, .filter = select_filter_new(selection)}};
    const tc_stage stage = {.run = search_job,
                            .ordered = true,
                            .drain = drain,
                            .destroy = destroy,
                            .is_transient = true};
    searcher *s = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!s)
        return TC_ERR_MEMORY;
    s->threads = select_threads_new(&s->window, &timeline->tracks);
    return TC_OK;
}
