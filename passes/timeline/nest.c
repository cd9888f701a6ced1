#include "passes/timeline/nest.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/table.h"
#include "core/ticks.h"

#include <stdlib.h>

enum {
    LANE_DEPTH = 254,   /* Perfetto v47 nests 255 deep, and an instant needs a level too */
    LANES_TO_TRY = 8,   /* of those in use, so that placing a slice takes constant time */
    MAX_ENDS = 1 << 16, /* in one batch; any more wait for the next, and keep their lanes busy */
};

typedef struct lane {
    int64_t end; /* of its innermost open slice */
    uint32_t depth;
    uint32_t next_free; /* the number of another empty lane, or 0 */
} lane;

typedef struct thread_state {
    tc_key id;
    uint32_t open_begins;
    uint32_t recent_lane;
    uint32_t first_free;
    tc_buffer lanes;
} thread_state;

/* A complete event that has started. */
typedef struct open_slice {
    int64_t end;
    uint64_t number;
    int64_t outer_end; /* its lane's end before it */
    uint64_t offset;
    uint32_t thread_index;
    uint32_t lane;
    uint32_t arrow_count;
    tc_arg *arrows; /* those that belong on its end, or NULL */
} open_slice;

typedef struct nester {
    tc_context *context;
    bool split;
    bool any_depth;
    tc_table threads;
    tc_buffer heap; /* of open_slice, the next to end first */
    uint64_t slice_count;
    size_t open_begins;
    size_t extra_lanes;
    tc_batch *batch;
    size_t ends_left;
} nester;

static lane *lane_at(const thread_state *thread, uint32_t number)
{
    return &TC_ITEMS(lane, &thread->lanes)[number];
}

static bool ends_first(const open_slice *a, const open_slice *b)
{
    return a->end != b->end ? a->end < b->end : a->number > b->number;
}

static tc_status push_open(nester *n, const open_slice *slice)
{
    size_t at = TC_ITEM_COUNT(open_slice, &n->heap);
    if (!tc_buffer_push(&n->heap, sizeof *slice))
        return TC_ERR_MEMORY;
    open_slice *heap = TC_ITEMS(open_slice, &n->heap);
    for (; at > 0 && ends_first(slice, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *slice;
    return TC_OK;
}

static void pop_open(nester *n)
{
    n->heap.size -= sizeof(open_slice);
    open_slice *heap = TC_ITEMS(open_slice, &n->heap);
    const size_t count = TC_ITEM_COUNT(open_slice, &n->heap);
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && ends_first(&heap[child + 1], &heap[child]);
        if (ends_first(&heap[count], &heap[child]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
}

static tc_status emit_end(nester *n, open_slice *slice, const thread_state *thread)
{
    tc_record *end = tc_batch_push(n->batch);
    if (!end)
        return TC_ERR_MEMORY;
    tc_record_init(end, TC_END_SLICE);
    end->time = slice->end;
    end->offset = slice->offset;
    end->thread = (tc_thread){thread->id.first, thread->id.second};
    end->lane = slice->lane;
    end->args = slice->arrows;
    end->arg_count = slice->arrow_count;
    TC_TRY(tc_batch_adopt(n->batch, slice->arrows));
    slice->arrows = NULL;
    return TC_OK;
}

static tc_status close_first(nester *n)
{
    open_slice *slice = TC_ITEMS(open_slice, &n->heap);
    thread_state *thread = tc_table_at(&n->threads, slice->thread_index);
    lane *own = lane_at(thread, slice->lane);
    own->end = slice->outer_end;
    if (--own->depth == 0 && slice->lane > 0) {
        own->next_free = thread->first_free;
        thread->first_free = slice->lane;
    }
    if (n->split) {
        TC_TRY(emit_end(n, slice, thread));
        n->ends_left--;
    }
    pop_open(n);
    return TC_OK;
}

TC_INLINE tc_status close_until(nester *n, int64_t time)
{
    while (n->heap.size > 0 && TC_ITEMS(open_slice, &n->heap)->end <= time && n->ends_left > 0)
        TC_TRY(close_first(n));
    return TC_OK;
}

/* Whether the innermost slice of a lane in use can take `slice` as its child. */
static bool encloses(const nester *n, const lane *candidate, const tc_record *slice)
{
    return candidate->depth > 0 && (candidate->depth < LANE_DEPTH || n->any_depth) &&
           candidate->end >= slice->as.slice.end && candidate->end > slice->time;
}

static tc_status add_lane(nester *n, thread_state *thread, uint64_t offset, uint32_t *number)
{
    *number = (uint32_t)TC_ITEM_COUNT(lane, &thread->lanes);
    if (*number > 0 && ++n->extra_lanes > TC_MAX_TRACKS)
        return tc_fail_limit(n->context, offset, TC_MAX_TRACKS, "rows for overlapping slices");
    const lane empty = {0};
    return tc_buffer_append(&thread->lanes, &empty, sizeof empty);
}

static tc_status choose_lane(nester *n, thread_state *thread, const tc_record *slice,
                             uint32_t *number)
{
    const size_t count = TC_ITEM_COUNT(lane, &thread->lanes);
    if (count == 0)
        return add_lane(n, thread, slice->offset, number);
    *number = thread->recent_lane;
    if (encloses(n, lane_at(thread, *number), slice))
        return TC_OK;
    *number = 0;
    if (lane_at(thread, 0)->depth == 0)
        return TC_OK;
    for (; *number < count && *number < LANES_TO_TRY; ++*number) {
        if (encloses(n, lane_at(thread, *number), slice))
            return TC_OK;
    }
    if (thread->first_free == 0)
        return add_lane(n, thread, slice->offset, number);
    *number = thread->first_free;
    thread->first_free = lane_at(thread, *number)->next_free;
    return TC_OK;
}

/* Perfetto v47 draws an arrow from whichever end it meets first, so one that comes from a later
 * slice is carried by this slice's end. */
static tc_status take_late_arrows(const tc_record *record, open_slice *slice)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < record->arg_count; i++)
        count += record->args[i].type == TC_ARG_FLOW_IN_LATE;
    if (count == 0)
        return TC_OK;
    slice->arrows = malloc(count * sizeof *slice->arrows);
    if (!slice->arrows)
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        if (record->args[i].type == TC_ARG_FLOW_IN_LATE)
            slice->arrows[slice->arrow_count++] = record->args[i];
    }
    return TC_OK;
}

static tc_status check_open_count(const nester *n, uint64_t offset)
{
    if (n->open_begins + TC_ITEM_COUNT(open_slice, &n->heap) < TC_MAX_OPEN_SLICES)
        return TC_OK;
    return tc_fail_limit(n->context, offset, TC_MAX_OPEN_SLICES, "open slices");
}

/* A slice that never ends has no end to carry its late arrows. */
static tc_status keep_arrows_on_begin(nester *n, tc_record *record)
{
    tc_arg *args = tc_arena_alloc(&n->batch->arena, record->arg_count * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    for (uint32_t i = 0; i < record->arg_count; i++) {
        args[i] = record->args[i];
        if (args[i].type == TC_ARG_FLOW_IN_LATE)
            args[i].type = TC_ARG_FLOW_IN;
    }
    record->args = args;
    return TC_OK;
}

static tc_status nest_complete(nester *n, thread_state *thread, tc_record *record)
{
    TC_TRY(check_open_count(n, record->offset));
    TC_TRY(choose_lane(n, thread, record, &record->lane));
    lane *own = lane_at(thread, record->lane);
    open_slice slice = {.end = record->as.slice.end,
                        .number = n->slice_count++,
                        .outer_end = own->end,
                        .offset = record->offset,
                        .thread_index =
                            (uint32_t)(thread - TC_ITEMS(thread_state, &n->threads.entries)),
                        .lane = record->lane};
    own->end = slice.end;
    own->depth++;
    thread->recent_lane = record->lane;
    if (n->split || slice.end == TC_NEVER)
        record->kind = TC_BEGIN;
    TC_TRY(slice.end == TC_NEVER ? keep_arrows_on_begin(n, record)
                                 : take_late_arrows(record, &slice));
    const tc_status status = push_open(n, &slice);
    if (status != TC_OK)
        free(slice.arrows);
    return status;
}

/* The lane of a begin event that lies inside `depth` others. */
static uint32_t lane_for_depth(const nester *n, uint32_t depth)
{
    return n->any_depth ? 0 : depth / LANE_DEPTH;
}

static tc_status nest_begin(nester *n, thread_state *thread, tc_record *record)
{
    TC_TRY(check_open_count(n, record->offset));
    n->open_begins++;
    record->lane = lane_for_depth(n, thread->open_begins++);
    return TC_OK;
}

static void nest_end(nester *n, thread_state *thread, tc_record *record)
{
    if (TC_UNLIKELY(thread->open_begins == 0)) {
        tc_found(n->context, TC_FOUND_LOST_END, record->offset);
        record->kind = TC_REMOVED;
        return;
    }
    n->open_begins--;
    record->lane = lane_for_depth(n, --thread->open_begins);
}

/* A flow event follows the slice that encloses it. */
static uint32_t innermost_lane(const nester *n, const thread_state *thread)
{
    if (thread->open_begins > 0)
        return lane_for_depth(n, thread->open_begins - 1);
    const bool is_in_use =
        thread->lanes.size > 0 && lane_at(thread, thread->recent_lane)->depth > 0;
    return is_in_use ? thread->recent_lane : 0;
}

TC_INLINE tc_status nest_record(nester *n, tc_record *record)
{
    if (!tc_is_flow(record) && (record->kind < TC_BEGIN || record->kind > TC_COMPLETE))
        return TC_OK;
    thread_state *thread = tc_table_get(&n->threads, tc_thread_key(record->thread));
    if (!thread)
        return TC_ERR_MEMORY;
    if (record->kind == TC_BEGIN) {
        TC_TRY(nest_begin(n, thread, record));
    } else if (record->kind == TC_COMPLETE) {
        TC_TRY(nest_complete(n, thread, record));
    } else {
        if (record->kind == TC_END_SLICE)
            nest_end(n, thread, record);
        else
            record->lane = innermost_lane(n, thread);
        return TC_OK;
    }
    if (TC_UNLIKELY(record->lane > 0))
        tc_found(n->context, TC_FOUND_OVERLAP, record->offset);
    return TC_OK;
}

/* Nests records in place up to the first before which an end is due, and says how many. */
static tc_status nest_in_place(nester *n, size_t *done)
{
    tc_record *records = tc_batch_records(n->batch);
    const size_t count = tc_batch_count(n->batch);
    size_t i = 0;
    for (; i < count && n->heap.size == 0; i++)
        TC_TRY(nest_record(n, &records[i]));
    *done = i;
    return TC_OK;
}

static tc_status nest_job(void *state, tc_job *job)
{
    nester *n = state;
    size_t done = 0;
    n->batch = &job->batch;
    n->ends_left = MAX_ENDS;
    TC_TRY(nest_in_place(n, &done));
    if (done == tc_batch_count(n->batch))
        return TC_OK;

    tc_batch_take_records(n->batch, &job->scratch);
    tc_record *records = TC_ITEMS(tc_record, &job->scratch);
    TC_TRY(tc_buffer_append(&n->batch->records, records, done * sizeof *records));
    for (size_t i = done; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++) {
        TC_TRY(close_until(n, records[i].time));
        TC_TRY(nest_record(n, &records[i]));
        TC_TRY(tc_batch_add(n->batch, &records[i]));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    nester *n = state;
    n->batch = &job->batch;
    n->ends_left = TC_BATCH_RECORDS;
    TC_TRY(close_until(n, TC_LATEST_TIME));
    return tc_batch_count(n->batch) > 0 ? TC_OK : TC_END;
}

static void destroy(void *state)
{
    nester *n = state;
    for (size_t i = 0; i < TC_ITEM_COUNT(open_slice, &n->heap); i++)
        free(TC_ITEMS(open_slice, &n->heap)[i].arrows);
    for (size_t i = 0; i < n->threads.count; i++)
        tc_buffer_free(&((thread_state *)tc_table_at(&n->threads, i))->lanes);
    tc_table_free(&n->threads);
    tc_buffer_free(&n->heap);
    free(n);
}

tc_status tc_add_nesting(tc_pipeline *pipeline, bool split, bool any_depth)
{
    nester *n = malloc(sizeof *n);
    if (!n)
        return TC_ERR_MEMORY;
    *n = (nester){.context = pipeline->context,
                  .split = split,
                  .any_depth = any_depth,
                  .threads = TC_TABLE_OF(thread_state)};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = n, .run = nest_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
