/* The timeline's last stage, which yields the finished slices. A thread has either begins and ends,
 * which pair by stack, or complete events, whose ends are made here when they are due. Where a flow
 * event shares its time with those, they wait for it as long as they must. */
#include "core/limits.h"
#include "core/ticks.h"
#include "passes/timeline/due.h"
#include "passes/timeline/lanes.h"

#include <stdlib.h>

enum {
    LANE_DEPTH = 254, /* Perfetto v47 nests 255 deep, and an instant needs a level too */
    /* The bytes of the ends that one batch gains. Any more wait, and keep their lanes busy. */
    MAX_ENDS_SIZE = 16 << 20,
    STARTS_TO_TRY = 64, /* of those that wait, so that a flow event takes constant time */
};

typedef struct stack_name {
    tc_table *table;
    tc_key key;
} stack_name;

typedef struct nester {
    const tc_timeline *timeline;
    nest_lanes lanes;
    tc_table threads;  /* of nest_stack */
    tc_table spans;    /* likewise, for the ids that have any open */
    tc_buffer heap;    /* see passes/timeline/due.h */
    tc_buffer waiting; /* of stack_name: those that may hold anything back */
    int64_t now;       /* of the latest record */
    uint64_t complete_count;
    size_t open_counts[2]; /* of slices and of spans */
    size_t held_size;
    size_t drained_threads;
    tc_batch *batch;
    size_t ends_size;
} nester;

static tc_status check_held_size(const nester *n, uint64_t offset)
{
    if (n->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(n->lanes.context, offset, TC_MAX_HELD_BYTES, "bytes in open slices");
}

static tc_status hold_ending(nester *n, nest_slice *slice, const tc_arg *args, uint32_t count)
{
    tc_record ending = tc_record_of(TC_END_SLICE);
    ending.args = args;
    ending.arg_count = count;
    slice->ending = malloc(sizeof *slice->ending);
    if (!slice->ending)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(slice->ending, &ending));
    n->held_size += slice->ending->size;
    return check_held_size(n, slice->offset);
}

static bool belongs_on_end(const tc_arg *arg)
{
    return arg->type == TC_ARG_FLOW_IN_LATE || arg->type == TC_ARG_THREAD_END_TIME;
}

/* Copies for the end what pairing has put on the begin. */
static tc_status take_ending(nester *n, nest_slice *slice, tc_record *begin)
{
    uint32_t own = 0;
    uint32_t count = 0;
    for (; own < begin->arg_count && begin->args[own].type != TC_ARG_END_PID; own++)
        count += belongs_on_end(&begin->args[own]);
    if (count == 0 && own == begin->arg_count)
        return TC_OK;

    tc_arg *args = tc_arena_alloc(&n->batch->arena, begin->arg_count * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    count = 0;
    for (uint32_t i = 0; i < begin->arg_count; i++) {
        if (i >= own + 2 || (i < own && belongs_on_end(&begin->args[i])))
            args[count++] = begin->args[i];
    }
    if (own < begin->arg_count)
        slice->thread = (tc_thread){begin->args[own].value.u, begin->args[own + 1].value.u};
    begin->arg_count = own;
    return hold_ending(n, slice, args, count);
}

TC_INLINE tc_status choose_lane(nester *n, nest_stack *stack, tc_record *begin, bool is_edge)
{
    if (!is_edge)
        return nest_choose_lane(&n->lanes, stack, begin, &begin->lane);
    const nest_slice *outer = stack->newest ? nest_slice_at(&n->lanes, stack->newest) : NULL;
    begin->lane = outer ? outer->lane : 0;
    if (TC_LIKELY(!outer || outer->fields.depth + 1 < n->lanes.max_depth))
        return TC_OK;
    return nest_spare_lane(&n->lanes, stack, begin->offset, &begin->lane);
}

/* Each lane of an id has an id of its own. */
TC_INLINE uint64_t id_of(const nest_slice *slice)
{
    const uint64_t seed = UINT64_C(0xa4093822299f31d0);
    return TC_LIKELY(slice->lane == 0)
               ? slice->fields.id
               : tc_hash_word(tc_hash_word(seed, slice->fields.id), slice->lane);
}

TC_INLINE tc_status begin_slice(nester *n, nest_stack *stack, tc_record *begin, bool is_span,
                                bool is_edge)
{
    const size_t limit = is_span ? TC_MAX_OPEN_IDS : TC_MAX_OPEN_SLICES;
    if (TC_UNLIKELY(++n->open_counts[is_span] > limit))
        return tc_fail_limit(n->lanes.context, begin->offset, limit,
                             is_span ? "open async spans" : "open slices");
    uint32_t slot = 0;
    TC_TRY(choose_lane(n, stack, begin, is_edge));
    TC_TRY(tc_take_slot(&n->lanes.slices, sizeof(nest_slice), &slot));
    nest_slice *slice = nest_slice_at(&n->lanes, slot);
    slice->lane = begin->lane;
    slice->track = begin->track;

    slice->is_span = is_span;
    slice->fields = begin->as.slice;
    slice->offset = begin->offset;
    slice->is_empty = !is_edge && begin->as.slice.end == begin->time;
    slice->thread = begin->thread;
    slice->names = (tc_kept_names){begin->category, begin->name};
    slice->has_copies = !tc_string_lasts(begin->category) || !tc_string_lasts(begin->name);
    if (TC_UNLIKELY(slice->has_copies)) {
        TC_TRY(tc_keep_names(&slice->names, begin, &n->held_size));
        TC_TRY(check_held_size(n, begin->offset));
    }
    nest_enter(&n->lanes, stack, slot);
    if (TC_UNLIKELY(slice->lane > 0) && !n->timeline->options.is_preliminary)
        tc_found(n->lanes.context, TC_FOUND_OVERLAP, begin->offset);

    if (!is_edge) {
        slice->fields.has_end = slice->fields.is_complete = true;
        begin->as.slice.has_end = begin->as.slice.is_complete = true;
        TC_TRY(nest_push_due(&n->heap, nest_due_of(slice->fields.end, n->complete_count++, slot)));
    }
    begin->kind = is_span ? TC_ASYNC_BEGIN : TC_BEGIN;
    begin->lane = is_span ? 0 : slice->lane;
    begin->as.slice.slot = slot;
    begin->as.slice.parent = slice->fields.parent;
    begin->as.slice.depth = slice->fields.depth;
    begin->as.id = id_of(slice);
    return slice->fields.has_end && begin->arg_count > 0 ? take_ending(n, slice, begin) : TC_OK;
}

static TC_COLD tc_status release_ending(nester *n, nest_slice *slice, tc_record *end)
{
    const tc_record *ending = &slice->ending->record;
    TC_TRY(tc_merge_args(n->batch, end, ending->args, ending->arg_count));
    TC_TRY(tc_held_release(slice->ending, n->batch));
    n->held_size -= slice->ending->size;
    n->ends_size += slice->ending->size;
    free(slice->ending);
    slice->ending = NULL;
    return TC_OK;
}

/* Completes `end`, which has its time. */
TC_INLINE tc_status end_slice(nester *n, nest_stack *stack, uint32_t slot, tc_record *end)
{
    nest_slice *slice = nest_slice_at(&n->lanes, slot);
    end->category = slice->names.category;
    end->name = slice->names.name;
    end->lane = slice->is_span ? 0 : slice->lane;
    end->track = slice->track;
    end->as.slice = slice->fields;
    end->as.slice.end = end->time;
    end->as.id = id_of(slice);
    if (TC_UNLIKELY(slice->has_copies))
        TC_TRY(tc_release_names(&slice->names, n->batch, &n->held_size));
    if (TC_UNLIKELY(slice->ending))
        TC_TRY(release_ending(n, slice, end));

    n->open_counts[slice->is_span]--;

    nest_leave(&n->lanes, stack, slice);
    if (slice->is_span && !stack->newest &&
        (!stack->extras || stack->extras->due_starts.size == 0)) {
        nest_free_stack(&n->lanes, stack);
        tc_table_remove(&n->spans, stack);
    }
    tc_give_slot_back(&n->lanes.slices, sizeof *slice, slot);
    return TC_OK;
}

static stack_name stack_of(nester *n, const nest_slice *slice)
{
    if (!slice->is_span)
        return (stack_name){&n->threads, tc_thread_key(slice->thread)};
    return (stack_name){&n->spans,
                        tc_span_key_of(slice->track, slice->names.category, slice->fields.id)};
}

static nest_stack *find_stack(stack_name name)
{
    return tc_table_find(name.table, name.key);
}

static tc_status add_end(nester *n, uint32_t slot, int64_t time)
{
    const nest_slice *slice = nest_slice_at(&n->lanes, slot);
    tc_record *end = tc_batch_push(n->batch);
    if (!end)
        return TC_ERR_MEMORY;
    tc_record_init(end, slice->is_span ? TC_ASYNC_END : TC_END_SLICE);
    end->time = time;
    end->offset = slice->offset;
    end->thread = slice->thread;
    n->ends_size += sizeof *end + slice->names.category->size + slice->names.name->size;
    return end_slice(n, find_stack(stack_of(n, slice)), slot, end);
}

static bool is_waiting(const nest_stack *stack)
{
    const nest_extras *extras = stack->extras;
    return extras && extras->due_ends.size + extras->due_starts.size > 0;
}

static tc_status start_waiting(nester *n, stack_name name, nest_stack *stack)
{
    if (!is_waiting(stack))
        TC_TRY(tc_buffer_append(&n->waiting, &name, sizeof name));
    return nest_need_extras(stack);
}

static void move_last_to_front(const tc_buffer *slots, size_t front)
{
    uint32_t *all = TC_ITEMS(uint32_t, slots);
    const size_t last = TC_ITEM_COUNT(uint32_t, slots) - 1;
    const uint32_t moved = all[last];
    memmove(all + front + 1, all + front, (last - front) * sizeof *all);
    all[front] = moved;
}

static tc_status end_or_wait(nester *n, uint32_t slot)
{
    const nest_slice *slice = nest_slice_at(&n->lanes, slot);
    const stack_name name = stack_of(n, slice);
    nest_stack *stack = find_stack(name);
    const bool has_due_ends = stack->extras && stack->extras->due_ends.size > 0;
    if (!slice->fields.ends_after_flow && (!has_due_ends || slot == stack->newest))
        return add_end(n, slot, n->now);
    TC_TRY(start_waiting(n, name, stack));
    TC_TRY(tc_buffer_append(&stack->extras->due_ends, &slot, sizeof slot));
    /* One of no length has only just started, inside those that wait to end. */
    if (slot == stack->newest)
        move_last_to_front(&stack->extras->due_ends, stack->extras->ends_taken);
    return TC_OK;
}

TC_INLINE tc_status add_due_ends(nester *n)
{
    while (n->heap.size > 0 && TC_ITEMS(nest_due, &n->heap)->time <= n->now &&
           n->ends_size < MAX_ENDS_SIZE) {
        const nest_due due = nest_pop_due(&n->heap);
        const uint32_t slot = nest_due_slot(due);
        TC_TRY(due.time == n->now ? end_or_wait(n, slot) : add_end(n, slot, due.time));
    }
    return TC_OK;
}

/* Adds one of the complete events that a stack has held back. */
static tc_status start_held(nester *n, nest_stack *stack, tc_held *held)
{
    nest_extras *extras = stack->extras;
    tc_held *first = &TC_ITEMS(tc_held, &extras->due_starts)[extras->starts_taken];
    tc_record begin = held->record;
    TC_TRY(tc_held_release(held, n->batch));
    n->held_size -= sizeof *held + held->size;
    memmove(first + 1, first, (size_t)(held - first) * sizeof *held);
    first->memory = NULL;
    if (++extras->starts_taken == TC_ITEM_COUNT(tc_held, &extras->due_starts))
        extras->due_starts.size = extras->starts_taken = 0;
    TC_TRY(begin_slice(n, stack, &begin, begin.kind == TC_COMPLETE_SPAN, false));
    TC_TRY(tc_batch_add(n->batch, &begin));
    return add_due_ends(n);
}

static TC_COLD tc_status stop_waiting_for_one(nester *n, nest_stack *stack)
{
    nest_extras *extras = stack->extras;
    if (extras->due_ends.size == 0)
        return start_held(n, stack, &TC_ITEMS(tc_held, &extras->due_starts)[extras->starts_taken]);
    const uint32_t slot = TC_ITEMS(uint32_t, &extras->due_ends)[extras->ends_taken++];
    if (extras->ends_taken == TC_ITEM_COUNT(uint32_t, &extras->due_ends))
        extras->due_ends.size = extras->ends_taken = 0;
    return add_end(n, slot, n->now);
}

static tc_status stop_waiting(nester *n)
{
    while (n->waiting.size > 0) {
        nest_stack *stack = find_stack(
            TC_ITEMS(stack_name, &n->waiting)[TC_ITEM_COUNT(stack_name, &n->waiting) - 1]);
        if (stack && is_waiting(stack))
            TC_TRY(stop_waiting_for_one(n, stack));
        else
            n->waiting.size -= sizeof(stack_name);
    }
    return TC_OK;
}

static TC_COLD tc_status hold_start(nester *n, stack_name name, nest_stack *stack,
                                    tc_record *complete)
{
    TC_TRY(start_waiting(n, name, stack));
    tc_held *held = tc_buffer_push(&stack->extras->due_starts, sizeof *held);
    if (!held)
        return TC_ERR_MEMORY;
    TC_TRY(tc_hold(held, complete));
    complete->kind = TC_REMOVED;
    n->held_size += sizeof *held + held->size;
    return check_held_size(n, complete->offset);
}

static tc_status take_complete(nester *n, tc_record *complete)
{
    const bool is_span = complete->kind == TC_COMPLETE_SPAN;
    tc_table *table = is_span ? &n->spans : &n->threads;
    const tc_key key = is_span ? tc_span_key(complete) : tc_thread_key(complete->thread);
    nest_stack *stack = tc_table_get(table, key);
    if (!stack)
        return TC_ERR_MEMORY;
    if (TC_LIKELY(!complete->as.slice.starts_after_flow && !is_waiting(stack)))
        return begin_slice(n, stack, complete, is_span, false);
    return hold_start(n, (stack_name){table, key}, stack, complete);
}

static bool is_target(const tc_record *event, uint64_t offset)
{
    return event->as.flow.has_target &&
           (offset == event->as.flow.targets[0] || offset == event->as.flow.targets[1]);
}

/* The last target among the complete events that a stack holds back, or NULL. */
static tc_held *waiting_target(const nest_extras *extras, const tc_record *event)
{
    tc_held *found = NULL;
    const size_t count = TC_ITEM_COUNT(tc_held, &extras->due_starts);
    for (size_t i = extras->starts_taken; i < count && i < extras->starts_taken + STARTS_TO_TRY;
         i++) {
        if (is_target(event, TC_ITEMS(tc_held, &extras->due_starts)[i].record.offset))
            found = &TC_ITEMS(tc_held, &extras->due_starts)[i];
    }
    return found;
}

static bool is_in_target(const nester *n, const nest_stack *stack, const tc_record *event)
{
    return stack && stack->newest &&
           is_target(event, nest_slice_at(&n->lanes, stack->newest)->offset);
}

/* A slice of no length may come ahead of its turn, since no other depends on it. */
static TC_COLD tc_status reach_target(nester *n, stack_name name, const tc_record *event)
{
    for (nest_stack *stack; (stack = find_stack(name)) && is_waiting(stack);) {
        tc_held *target = waiting_target(stack->extras, event);
        const bool is_in_empty = stack->newest && nest_slice_at(&n->lanes, stack->newest)->is_empty;
        if (target && target->record.as.slice.end == n->now && !is_in_empty)
            return start_held(n, stack, target);
        if (is_in_target(n, stack, event) && (!target || is_in_empty))
            break;
        TC_TRY(stop_waiting_for_one(n, stack));
    }
    return TC_OK;
}

static tc_status take_flow(nester *n, tc_record *event)
{
    const tc_arg *binding = tc_find_arg_of_type(event, TC_ARG_BINDS_SPAN);
    const stack_name name = binding ? (stack_name){&n->spans, tc_bound_span_key(binding)}
                                    : (stack_name){&n->threads, tc_thread_key(event->thread)};
    if (n->waiting.size > 0)
        TC_TRY(reach_target(n, name, event));
    const nest_stack *stack = find_stack(name);
    if (event->as.flow.has_target && !is_in_target(n, stack, event))
        tc_found(n->lanes.context, TC_FOUND_AMBIGUOUS_FLOW, event->offset);

    event->as.flow = (tc_flow_fields){.id = event->as.id, .slot = stack ? stack->newest : 0};
    if (event->as.flow.slot && !binding)
        event->lane = nest_slice_at(&n->lanes, stack->newest)->lane;
    return TC_OK;
}

static void take_async_instant(nester *n, tc_record *instant)
{
    const nest_stack *stack = tc_table_find(&n->spans, tc_span_key(instant));
    instant->as.slice.parent = stack ? stack->newest : 0;
    if (instant->as.slice.parent)
        instant->as.id = id_of(nest_slice_at(&n->lanes, stack->newest));
}

TC_INLINE tc_status take_edge(nester *n, tc_record *edge)
{
    nest_stack *thread = tc_table_get(&n->threads, tc_thread_key(edge->thread));
    if (!thread)
        return TC_ERR_MEMORY;
    if (edge->kind == TC_BEGIN)
        return begin_slice(n, thread, edge, false, true);
    if (TC_LIKELY(thread->newest))
        return end_slice(n, thread, thread->newest, edge);
    tc_found(n->lanes.context, TC_FOUND_LOST_END, edge->offset);
    edge->kind = TC_REMOVED;
    return TC_OK;
}

TC_INLINE tc_status nest_record(nester *n, tc_record *record)
{
    if (record->kind == TC_BEGIN || record->kind == TC_END_SLICE)
        return take_edge(n, record);
    n->now = record->time;
    if (tc_is_complete(record))
        return take_complete(n, record);
    if (record->kind == TC_ASYNC_INSTANT)
        take_async_instant(n, record);
    return tc_is_flow(record) ? take_flow(n, record) : TC_OK;
}

TC_INLINE tc_status advance_to(nester *n, int64_t time)
{
    if (TC_UNLIKELY(n->waiting.size > 0) && time != n->now)
        TC_TRY(stop_waiting(n));
    n->now = time;
    return add_due_ends(n);
}

/* A record that has just changed is slow to copy, so it is copied first. But a flow event may add
 * others ahead of itself. */
TC_INLINE tc_status nest_into_batch(nester *n, tc_record *record)
{
    if (n->waiting.size > 0 && tc_is_flow(record)) {
        TC_TRY(nest_record(n, record));
        return tc_batch_add(n->batch, record);
    }
    TC_TRY(tc_batch_add(n->batch, record));
    return nest_record(n, (tc_record *)(void *)tc_buffer_end(&n->batch->records) - 1);
}

TC_FLATTEN static tc_status nest_job(void *state, tc_job *job)
{
    nester *n = state;
    n->batch = &job->batch;
    n->ends_size = 0;
    tc_record *records = tc_batch_records(n->batch);
    const size_t count = tc_batch_count(n->batch);

    /* Records stay where they are, up to the first before which anything may be due. */
    size_t done = 0;
    for (; done < count && n->heap.size + n->waiting.size == 0; done++)
        TC_TRY(nest_record(n, &records[done]));
    if (done == count)
        return TC_OK;

    tc_batch_take_records(n->batch, &job->scratch);
    TC_TRY(tc_buffer_append(&n->batch->records, records, done * sizeof *records));
    for (tc_record *record = records + done; record < records + count; record++) {
        TC_TRY(advance_to(n, record->time));
        TC_TRY(nest_into_batch(n, record));
    }
    return TC_OK;
}

/* Once the heap is empty: a begin that has had no end, and has nothing open inside it; or 0. */
static uint32_t next_unfinished(nester *n)
{

    for (; n->drained_threads < n->threads.count; n->drained_threads++) {
        const nest_stack *thread = tc_table_at(&n->threads, n->drained_threads);
        if (thread->newest)
            return thread->newest;
    }
    return 0;
}

static tc_status drain(void *state, tc_job *job)
{
    nester *n = state;
    const bool ends_all = n->timeline->options.ends_unfinished;
    n->batch = &job->batch;
    n->ends_size = MAX_ENDS_SIZE - TC_BATCH_TEXT;
    TC_TRY(advance_to(n, ends_all ? TC_NEVER : TC_LATEST_TIME));
    TC_TRY(stop_waiting(n));
    for (uint32_t slot; ends_all && n->ends_size < MAX_ENDS_SIZE && (slot = next_unfinished(n));)
        TC_TRY(add_end(n, slot, TC_NEVER));
    return tc_batch_count(n->batch) > 0 ? TC_OK : TC_END;
}

static void free_stacks(nest_lanes *lanes, tc_table *stacks)
{
    for (size_t i = 0; i < stacks->count; i++)
        nest_free_stack(lanes, tc_table_at(stacks, i));
    tc_table_free(stacks);
}

static void destroy(void *state)
{
    nester *n = state;
    for (uint32_t slot = 1; slot <= TC_ITEM_COUNT(nest_slice, &n->lanes.slices.items); slot++) {
        nest_slice *slice = nest_slice_at(&n->lanes, slot);
        if (slice->has_copies)
            tc_free_names(&slice->names);
        if (slice->ending)
            tc_held_free(slice->ending);
        free(slice->ending);
    }
    free_stacks(&n->lanes, &n->threads);
    free_stacks(&n->lanes, &n->spans);
    tc_buffer_free(&n->lanes.slices.items);
    tc_buffer_free(&n->heap);
    tc_buffer_free(&n->waiting);
    free(n);
}

tc_status tc_add_nesting(tc_pipeline *pipeline, const tc_timeline *timeline)
{
    const nester initial = {
        .timeline = timeline,
        .lanes = {.context = pipeline->context,
                  .max_depth = timeline->options.any_depth ? UINT32_MAX : LANE_DEPTH},
        .threads = TC_TABLE_OF(nest_stack),
        .spans = TC_TABLE_OF(nest_stack)};
    const tc_stage stage = {
        .run = nest_job, .ordered = true, .drain = drain, .destroy = destroy, .is_transient = true};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
