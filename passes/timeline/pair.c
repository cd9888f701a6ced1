#include "passes/timeline/pair.h"

#include "core/ticks.h"

#include <stdlib.h>

/* A span with flows may be drawn as a slice. And where a copy of JSON clips the span of two atrace
 * markers, it moves the end's own line. */
static bool span_needs_end_args(const tc_record *begin, const tc_record *end)
{
    return begin->as.slice.has_flows || (end->track && tc_find_arg_of_type(end, TC_ARG_END_SOURCE));
}

/* Takes the end of a slice that has left its stack. */
static tc_status add_slice(pairer *p, uint32_t slot, tc_record *end, tc_pairing_style style)
{
    tc_open_slice *open = tc_open_slice_at(&p->open, slot);
    tc_slice_fields *slice = &open->held.record.as.slice;
    slice->ends_after_flow = slice->has_flows && open->latest_flow == end->time;
    slice->end = end->time;
    slice->has_end = true;
    tc_record begin;
    TC_TRY(tc_release_slice(&p->open, slot, p->batch, &begin));

    const bool is_span = begin.kind == TC_ASYNC_BEGIN;
    if (is_span ? span_needs_end_args(&begin, end)
                : style == TC_AS_WHOLES || p->survey->needs_ends) {
        TC_TRY(tc_merge_args(p->batch, &begin, end->args, end->arg_count));
        end->arg_count = 0;
    }
    if (is_span)
        TC_TRY(tc_complete_span(p->batch, &begin, end));
    else if (style == TC_AS_WHOLES)
        begin.kind = TC_COMPLETE;
    TC_TRY(tc_batch_add(p->batch, &begin));
    return style == TC_AS_WHOLES || end->time == TC_NEVER ? TC_OK : tc_batch_add(p->batch, end);
}

static tc_status start_slice(pairer *p, pair_thread *thread, const tc_record *event)
{
    const bool is_twin = thread->latest_start == event->time;
    thread->latest_start = event->time;
    if (event->kind == TC_COMPLETE)
        return thread->habits.has_flows ? bind_complete(p, thread, event)
                                        : tc_batch_add(p->batch, event);

    const uint32_t outer = thread->begun.innermost;
    if (outer && pair_held(p, outer)->time == event->time)
        tc_open_slice_at(&p->open, outer)->has_twin = true;
    TC_TRY(tc_open_slice_in(&p->open, &thread->begun, event));
    tc_open_slice_at(&p->open, thread->begun.innermost)->has_twin = is_twin;
    return thread->habits.has_flows ? bind_begin(p, thread, thread->begun.innermost) : TC_OK;
}

static tc_status end_slice(pairer *p, pair_thread *thread, tc_record *end)
{
    uint32_t slot = 0;
    TC_TRY(tc_close_slice_in(&p->open, &thread->begun, end, &slot));
    if (!slot) {
        tc_found(p->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    if (thread->habits.has_flows)
        TC_TRY(bind_end(p, thread, slot, end->time));
    return add_slice(p, slot, end, thread->habits.style);
}

static tc_status end_span(pairer *p, tc_open_stack *stack, tc_record *end)
{
    uint32_t slot = 0;
    if (stack)
        TC_TRY(tc_close_slice_in(&p->open, stack, end, &slot));
    if (!slot) {
        tc_found(p->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    if (!stack->innermost)
        tc_table_remove(&p->spans, stack);
    return add_slice(p, slot, end, TC_AS_WHOLES);
}

static tc_status pair_span(pairer *p, tc_record *event)
{
    const tc_key key = tc_span_key(event);
    if (event->kind == TC_ASYNC_END)
        return end_span(p, tc_table_find(&p->spans, key), event);
    tc_open_stack *stack = tc_table_get(&p->spans, key);
    if (!stack)
        return TC_ERR_MEMORY;
    if (!(stack->innermost && event->as.slice.never_nests))
        return tc_open_slice_in(&p->open, stack, event);
    tc_found(p->context, TC_FOUND_REPEATED_BEGIN, event->offset);
    return TC_OK;
}

static pair_thread *get_thread(pairer *p, tc_thread id)
{
    pair_thread *thread = tc_table_find(&p->threads, tc_thread_key(id));
    if (TC_UNLIKELY(!thread) && (thread = tc_table_add(&p->threads, tc_thread_key(id)))) {
        thread->habits = tc_habits_of(p->survey, id);
        thread->latest_start = thread->latest_empty = thread->latest_flow = TC_NEVER;
    }
    return thread;
}

static tc_status pair_record(pairer *p, tc_record *record)
{
    if (record->kind == TC_ASYNC_BEGIN || record->kind == TC_ASYNC_END)
        return pair_span(p, record);
    if (!tc_is_one_of(record, TC_THREAD_SLICE_KINDS | TC_FLOW_KINDS))
        return record->kind == TC_REMOVED ? TC_OK : tc_batch_add(p->batch, record);

    pair_thread *thread = get_thread(p, record->thread);
    if (!thread)
        return TC_ERR_MEMORY;
    if (thread->habits.style == TC_UNPAIRED)
        return tc_batch_add(p->batch, record);
    if (record->kind == TC_END_SLICE)
        return end_slice(p, thread, record);
    return tc_is_flow(record) ? bind_flow(p, thread, record) : start_slice(p, thread, record);
}

TC_FLATTEN static tc_status pair_job(void *state, tc_job *job)
{
    pairer *p = state;
    if (tc_batch_count(&job->batch) == 0 ||
        !(p->is_early ? p->survey->pairs_spans_early : p->survey->needs_pairing))
        return TC_OK;
    p->batch = &job->batch;
    tc_batch_take_records(p->batch, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++)
        TC_TRY(pair_record(p, &TC_ITEMS(tc_record, &job->scratch)[i]));
    return TC_OK;
}

/* What stands for the end of a stack's innermost slice, where that has none. */
static tc_record missing_end(const pairer *p, const tc_open_stack *stack)
{
    tc_record end = tc_record_of(TC_END_SLICE);
    end.time = TC_NEVER;
    end.thread = pair_held(p, stack->innermost)->thread;
    return end;
}

static tc_status drain_one(pairer *p)
{
    if (p->spans.count > 0) {
        tc_open_stack *stack = tc_table_at(&p->spans, p->spans.count - 1);
        tc_record end = missing_end(p, stack);
        return end_span(p, stack, &end);
    }
    pair_thread *thread = tc_table_at(&p->threads, p->drained_threads);
    if (thread->begun.innermost) {
        p->survey->timeline.facts.ties_with_unfinished |=
            tc_open_slice_at(&p->open, thread->begun.innermost)->has_twin;
        tc_record end = missing_end(p, &thread->begun);
        return end_slice(p, thread, &end);
    }
    const tc_status status = bind_drain(p, thread);
    p->drained_threads += status == TC_END;
    return status == TC_END ? TC_OK : status;
}

static tc_status drain(void *state, tc_job *job)
{
    pairer *p = state;
    p->batch = &job->batch;
    while ((p->spans.count > 0 || p->drained_threads < p->threads.count) &&
           tc_batch_has_room(p->batch, 0))
        TC_TRY(drain_one(p));
    return tc_batch_count(p->batch) > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    pairer *p = state;
    for (size_t i = 0; i < p->threads.count; i++) {
        pair_thread *thread = tc_table_at(&p->threads, i);
        tc_buffer_free(&thread->completes);
        tc_buffer_free(&thread->awaiting);
    }
    tc_table_free(&p->threads);
    tc_table_free(&p->spans);
    tc_flows_free(&p->flows);
    tc_open_slices_free(&p->open);
    if (!p->is_early)
        tc_forget_habits(p->survey);
    free(p);
}

tc_status tc_add_pairing(tc_pipeline *pipeline, tc_survey *survey, bool is_early)
{
    const pairer initial = {.survey = survey,
                            .is_early = is_early,
                            .context = pipeline->context,
                            .open = tc_open_slices_new(pipeline->context),
                            .flows =
                                tc_flows_new(pipeline->context, survey->timeline.options.flows),
                            .threads = TC_TABLE_OF(pair_thread),
                            .spans = TC_TABLE_OF(tc_open_stack)};
    const tc_stage stage = {
        .run = pair_job, .ordered = true, .drain = drain, .destroy = destroy, .is_transient = true};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
