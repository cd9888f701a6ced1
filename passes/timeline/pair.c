#include "passes/timeline/pair.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/ticks.h"
#include "passes/timeline/flow_aliases.h"

#include <stdlib.h>

enum {
    FIRST_SWEEP = 64,
    MAX_IDLE_STACK_SIZE = 8 << 10
};

typedef struct open_slice {
    tc_held held;
    tc_buffer arrows; /* of tc_arg */
} open_slice;

/* Innermost last. Entries past `count` keep their buffers for the next slice. */
typedef struct slice_stack {
    tc_buffer slices;
    size_t count;
} slice_stack;

typedef struct thread_state {
    tc_key thread;
    bool needs_pairing;
    bool binds_flows;
    slice_stack begun;    /* waiting for their end events */
    slice_stack complete; /* waiting for flow events that they may enclose */
    slice_stack flows;    /* where they are not bound: waiting to see if they are on an edge */
    slice_stack awaiting; /* flow ends that bind to the next slice */
    int64_t latest_start;
    bool has_started;
    size_t sweep_at;
} thread_state;

typedef struct open_flow {
    tc_key id;
    uint64_t arrow;       /* the one that leaves its latest slice */
    int64_t source_start; /* of that slice */
} open_flow;

typedef struct pairer {
    tc_context *context;
    tc_survey *survey;
    tc_table threads;
    tc_table flows;
    tc_flow_aliases aliases;
    uint64_t arrow_count;
    size_t open_count;
    size_t held_size;
    size_t drained_threads;
    tc_batch *batch;
} pairer;

static open_slice *slice_at(const slice_stack *stack, size_t index)
{
    return &TC_ITEMS(open_slice, &stack->slices)[index];
}

static open_slice *top_of(const slice_stack *stack)
{
    return stack->count ? slice_at(stack, stack->count - 1) : NULL;
}

static tc_status check_held_size(const pairer *p, uint64_t offset)
{
    if (p->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(p->context, offset, TC_MAX_HELD_BYTES, "bytes in open slices");
}

static tc_status push_slice(pairer *p, slice_stack *stack, const tc_record *record)
{
    if (++p->open_count > TC_MAX_OPEN_SLICES)
        return tc_fail_limit(p->context, record->offset, TC_MAX_OPEN_SLICES, "open slices");
    if (stack->count == TC_ITEM_COUNT(open_slice, &stack->slices)) {
        open_slice *added = tc_buffer_push(&stack->slices, sizeof *added);
        if (!added)
            return TC_ERR_MEMORY;
        *added = (open_slice){0};
    }
    open_slice *slice = slice_at(stack, stack->count++);
    TC_TRY(tc_hold(&slice->held, record));
    p->held_size += slice->held.size;
    return check_held_size(p, record->offset);
}

/* Adds a slice to the batch, with its arrows and with the arguments of `end` unless that is NULL.
 */
static tc_status emit_slice(pairer *p, open_slice *slice, const tc_record *end)
{
    tc_record *record = &slice->held.record;
    p->open_count--;
    p->held_size -= slice->held.size + slice->arrows.size;
    TC_TRY(tc_held_release(&slice->held, p->batch));
    if (record->kind == TC_BEGIN) {
        record->kind = TC_COMPLETE;
        record->as.slice.end = end ? end->time : TC_NEVER;
    }
    if (end)
        TC_TRY(tc_merge_args(p->batch, record, end->args, end->arg_count));
    TC_TRY(tc_merge_args(p->batch, record, TC_ITEMS(tc_arg, &slice->arrows),
                         (uint32_t)TC_ITEM_COUNT(tc_arg, &slice->arrows)));
    tc_buffer_empty(&slice->arrows);
    return tc_batch_add(p->batch, record);
}

static void free_stack(slice_stack *stack)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(open_slice, &stack->slices); i++) {
        tc_held_free(&slice_at(stack, i)->held);
        tc_buffer_free(&slice_at(stack, i)->arrows);
    }
    tc_buffer_free(&stack->slices);
}

static tc_status pop_slice(pairer *p, slice_stack *stack, const tc_record *end)
{
    TC_TRY(emit_slice(p, slice_at(stack, --stack->count), end));
    if (stack->count == 0 && stack->slices.capacity > MAX_IDLE_STACK_SIZE)
        free_stack(stack);
    return TC_OK;
}

static tc_status pop_ended_before(pairer *p, slice_stack *stack, int64_t time)
{
    while (stack->count > 0 && top_of(stack)->held.record.as.slice.end < time)
        TC_TRY(pop_slice(p, stack, NULL));
    return TC_OK;
}

/* Where slices overlap partly, ended ones lie buried under open ones. */
static tc_status sweep_ended(pairer *p, thread_state *thread, int64_t time)
{
    slice_stack *stack = &thread->complete;
    size_t kept = 0;
    for (size_t i = 0; i < stack->count; i++) {
        if (slice_at(stack, i)->held.record.as.slice.end < time) {
            TC_TRY(emit_slice(p, slice_at(stack, i), NULL));
            continue;
        }
        const open_slice still_open = *slice_at(stack, i);
        *slice_at(stack, i) = *slice_at(stack, kept);
        *slice_at(stack, kept++) = still_open;
    }
    stack->count = kept;
    thread->sweep_at = 2 * kept;
    return TC_OK;
}

static tc_status hold_complete(pairer *p, thread_state *thread, const tc_record *record)
{
    TC_TRY(pop_ended_before(p, &thread->complete, record->time));
    if (thread->complete.count >= FIRST_SWEEP && thread->complete.count >= thread->sweep_at)
        TC_TRY(sweep_ended(p, thread, record->time));
    return push_slice(p, &thread->complete, record);
}

static tc_status add_arrow(pairer *p, open_slice *slice, tc_arg_type type, uint64_t arrow)
{
    tc_arg *arg = tc_buffer_push(&slice->arrows, sizeof *arg);
    if (!arg)
        return TC_ERR_MEMORY;
    *arg = (tc_arg){.name = &tc_empty_string, .value.u = arrow, .type = type};
    p->held_size += sizeof *arg;
    return check_held_size(p, slice->held.record.offset);
}

static tc_status link_flow(pairer *p, const tc_record *event, open_slice *slice)
{
    const int64_t start = slice->held.record.time;
    open_flow *flow = tc_table_find(&p->flows, tc_word_key(event->as.id));
    if (flow && event->kind != TC_FLOW_BEGIN)
        TC_TRY(add_arrow(p, slice,
                         flow->source_start < start ? TC_ARG_FLOW_IN : TC_ARG_FLOW_IN_LATE,
                         flow->arrow));
    if (event->kind == TC_FLOW_END) {
        if (flow)
            tc_table_remove(&p->flows, flow);
        else
            tc_found(p->context, TC_FOUND_LOST_FLOW_END, event->offset);
        return TC_OK;
    }
    if (!flow && p->flows.count == TC_MAX_OPEN_IDS)
        return tc_fail_limit(p->context, event->offset, TC_MAX_OPEN_IDS, "open flows");
    if (!flow && !(flow = tc_table_add(&p->flows, tc_word_key(event->as.id))))
        return TC_ERR_MEMORY;
    flow->arrow = ++p->arrow_count;
    flow->source_start = start;
    return add_arrow(p, slice, TC_ARG_FLOW_OUT, flow->arrow);
}

/* A flow event in no slice becomes an instant that carries its arrows. */
static tc_status link_unbound_flow(pairer *p, thread_state *thread, const tc_record *event)
{
    tc_record instant = *event;
    instant.kind = TC_INSTANT;
    memset(&instant.as, 0, sizeof instant.as);
    tc_found(p->context, TC_FOUND_UNBOUND_FLOW, event->offset);
    TC_TRY(push_slice(p, &thread->complete, &instant));
    TC_TRY(link_flow(p, event, top_of(&thread->complete)));
    return pop_slice(p, &thread->complete, NULL);
}

static tc_status bind_flow(pairer *p, thread_state *thread, const tc_record *event)
{
    TC_TRY(pop_ended_before(p, &thread->complete, event->time));
    open_slice *begun = top_of(&thread->begun);
    open_slice *innermost = top_of(&thread->complete);
    if (!innermost || (begun && begun->held.record.time > innermost->held.record.time))
        innermost = begun;
    if (!innermost)
        return link_unbound_flow(p, thread, event);
    if (event->arg_count > 0)
        tc_found(p->context, TC_FOUND_LOST_ARGUMENT, event->offset);
    return link_flow(p, event, innermost);
}

/* The shortest slice that starts at `start` and goes on past `end`, or NULL. */
static open_slice *find_longer_twin(const slice_stack *stack, int64_t start, int64_t end)
{
    size_t low = 0;
    for (size_t high = stack->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const tc_record *slice = &slice_at(stack, middle)->held.record;
        if (slice->time < start || (slice->time == start && slice->as.slice.end > end))
            low = middle + 1;
        else
            high = middle;
    }
    open_slice *found = low > 0 ? slice_at(stack, low - 1) : NULL;
    return found && found->held.record.time == start ? found : NULL;
}

/* Of a begin and a complete event with one start, flows go to the complete one until the begin
 * turns out to be the shorter. */
static tc_status end_slice(pairer *p, thread_state *thread, const tc_record *end)
{
    open_slice *begun = top_of(&thread->begun);
    open_slice *complete = find_longer_twin(&thread->complete, begun->held.record.time, end->time);
    if (complete) {
        TC_TRY(tc_buffer_append(&begun->arrows, complete->arrows.data, complete->arrows.size));
        tc_buffer_empty(&complete->arrows);
    }
    return pop_slice(p, &thread->begun, end);
}

/* Once slices are complete events, only its time says which one a flow event is in. So one that
 * came before a begin or end of the same time moves 1 ns earlier. */
static tc_status release_flows(pairer *p, thread_state *thread, const tc_record *next)
{
    const open_slice *enclosing = top_of(&thread->begun);
    const bool is_at_same_time = top_of(&thread->flows)->held.record.time == next->time;
    if (is_at_same_time && tc_is_flow(next))
        return TC_OK;
    const bool should_move = is_at_same_time && next->kind != TC_COMPLETE && enclosing &&
                             enclosing->held.record.time < next->time;
    while (thread->flows.count > 0) {
        tc_record *flow = &top_of(&thread->flows)->held.record;
        if (should_move) {
            tc_found(p->context, TC_FOUND_MOVED_FLOW, flow->offset);
            flow->time--;
        }
        TC_TRY(pop_slice(p, &thread->flows, NULL));
    }
    return TC_OK;
}

static thread_state *get_thread(pairer *p, tc_thread id)
{
    thread_state *thread = tc_table_find(&p->threads, tc_thread_key(id));
    if (thread)
        return thread;
    thread = tc_table_add(&p->threads, tc_thread_key(id));
    if (thread) {
        thread->needs_pairing = tc_thread_needs_pairing(p->survey, id);
        thread->binds_flows = tc_thread_binds_flows(p->survey, id);
    }
    return thread;
}

static tc_status pair_event(pairer *p, thread_state *thread, const tc_record *record)
{
    if (thread->binds_flows && tc_is_flow(record))
        return bind_flow(p, thread, record);
    if (thread->flows.count > 0)
        TC_TRY(release_flows(p, thread, record));
    if (thread->begun.count > 0 && tc_is_flow(record))
        return push_slice(p, &thread->flows, record);
    if (thread->binds_flows && record->kind == TC_COMPLETE)
        return hold_complete(p, thread, record);
    if (thread->needs_pairing && record->kind == TC_BEGIN)
        return push_slice(p, &thread->begun, record);
    if (record->kind == TC_END_SLICE && thread->begun.count > 0)
        return end_slice(p, thread, record);
    return tc_batch_add(p->batch, record);
}

/* Makes the flow ends that wait for a slice ordinary ones, at the start of the latest. */
static tc_status release_awaiting(pairer *p, thread_state *thread)
{
    while (thread->awaiting.count > 0) {
        TC_TRY(pop_slice(p, &thread->awaiting, NULL));
        p->batch->records.size -= sizeof(tc_record);
        tc_record flow = tc_batch_records(p->batch)[tc_batch_count(p->batch)];
        flow.time = thread->latest_start;
        tc_end_flow_wait(&p->aliases, flow.as.id);
        TC_TRY(tc_remove_args(p->batch, &flow, TC_ARG_BINDS_NEXT));
        TC_TRY(pair_event(p, thread, &flow));
    }
    return TC_OK;
}

static tc_status pair_record(pairer *p, tc_record *record)
{
    if (!tc_is_flow(record) && (record->kind < TC_BEGIN || record->kind > TC_COMPLETE))
        return tc_batch_add(p->batch, record);
    thread_state *thread = get_thread(p, record->thread);
    if (!thread)
        return TC_ERR_MEMORY;
    const bool waits =
        record->kind == TC_FLOW_END && tc_find_arg_of_type(record, TC_ARG_BINDS_NEXT);
    if (tc_is_flow(record))
        TC_TRY(tc_alias_flow(&p->aliases, p->context, record, waits));
    if (waits)
        TC_TRY(push_slice(p, &thread->awaiting, record));
    else
        TC_TRY(pair_event(p, thread, record));
    if (record->kind == TC_BEGIN || record->kind == TC_COMPLETE) {
        thread->latest_start = record->time;
        thread->has_started = true;
    }
    /* The sort puts a complete event ahead of a flow event of the same time. */
    const bool is_at_start = thread->has_started && thread->latest_start == record->time;
    return thread->awaiting.count > 0 && is_at_start ? release_awaiting(p, thread) : TC_OK;
}

static tc_status pair_job(void *state, tc_job *job)
{
    pairer *p = state;
    if (tc_batch_count(&job->batch) == 0 || !p->survey->needs_pairing)
        return TC_OK;
    p->batch = &job->batch;
    tc_batch_take_records(p->batch, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++)
        TC_TRY(pair_record(p, &TC_ITEMS(tc_record, &job->scratch)[i]));
    return TC_OK;
}

static void finish_thread(pairer *p, const thread_state *thread)
{
    for (size_t i = 0; i < thread->awaiting.count; i++)
        tc_found(p->context, TC_FOUND_LOST_FLOW_END,
                 slice_at(&thread->awaiting, i)->held.record.offset);
    p->drained_threads++;
}

static tc_status drain(void *state, tc_job *job)
{
    pairer *p = state;
    p->batch = &job->batch;
    while (p->drained_threads < p->threads.count && tc_batch_has_room(p->batch, 0)) {
        thread_state *thread = tc_table_at(&p->threads, p->drained_threads);
        slice_stack *stack = thread->begun.count > 0 ? &thread->begun : &thread->complete;
        if (stack->count == 0)
            stack = &thread->flows;
        if (stack->count > 0)
            TC_TRY(pop_slice(p, stack, NULL));
        else
            finish_thread(p, thread);
    }
    return tc_batch_count(p->batch) > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    pairer *p = state;
    for (size_t i = 0; i < p->threads.count; i++) {
        thread_state *thread = tc_table_at(&p->threads, i);
        free_stack(&thread->begun);
        free_stack(&thread->complete);
        free_stack(&thread->flows);
        free_stack(&thread->awaiting);
    }
    tc_table_free(&p->threads);
    tc_table_free(&p->flows);
    tc_flow_aliases_free(&p->aliases);
    free(p);
}

tc_status tc_add_pairing(tc_pipeline *pipeline, tc_survey *survey)
{
    pairer *p = malloc(sizeof *p);
    if (!p)
        return TC_ERR_MEMORY;
    *p = (pairer){.context = pipeline->context,
                  .survey = survey,
                  .threads = TC_TABLE_OF(thread_state),
                  .flows = TC_TABLE_OF(open_flow),
                  .aliases = tc_flow_aliases_new()};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = p, .run = pair_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
