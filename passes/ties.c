#include "passes/ties.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/table.h"

#include <stdlib.h>

/* Past this, records go out as they are, and a finding says so. */
enum {
    MAX_HELD_SIZE = 8 << 20
};

enum {
    MAX_UNSETTLED = 1 << 16
};

/* A record that a later event of the same time may yet change, or that must not overtake one. */
typedef struct unsettled {
    enum {
        IN_BATCH, /* at `index` */
        INSERTED, /* the batch's insertion number `index` */
        HELD,     /* since its batch has gone on without it */
        GONE,     /* along with its batch, as were all before it */
    } place;
    uint32_t index;
} unsettled;

typedef struct waiting_list {
    tc_buffer entries; /* of unsettled */
    tc_buffer held;    /* of tc_held, latest first */
} waiting_list;

typedef struct open_begin {
    int64_t start;
    uint32_t unsettled_index; /* valid while `start` is the thread's latest time */
    uint32_t first_deferred;  /* the deferred begins from here on are its children */
    bool has_twin_child;      /* a begin of the same start has ended inside it */
} open_begin;

typedef struct thread_state {
    tc_key id;
    int64_t now; /* of the latest begin or end */
    int64_t latest_end_time;
    int64_t earliest_complete;
    bool has_complete;
    bool is_touched;
    int64_t flow_time;
    tc_buffer open;      /* of open_begin */
    waiting_list begins; /* at `now`, with the instants and slices of no length inside them */
    waiting_list flows;  /* at `flow_time`, since the latest begin or end */
    tc_buffer deferred;  /* of tc_held: complete events whose ends are out, but not their begins */
} thread_state;

typedef struct breaker {
    tc_context *context;
    const bool *has_completes;
    tc_table threads;
    tc_buffer touched; /* of size_t: the threads that this batch has events of */
    size_t held_size;
    size_t open_count;
    tc_batch *batch;
    size_t index; /* of the record at hand, before which held ones go */
} breaker;

static bool joins_pairs(const breaker *b)
{
    return !b->has_completes || *b->has_completes;
}

static size_t weight_of(const tc_record *record)
{
    return sizeof(tc_held) + record->arg_count * sizeof(tc_arg) + tc_text_size(record);
}

static unsettled *unsettled_at(const waiting_list *list, size_t index)
{
    return &TC_ITEMS(unsettled, &list->entries)[index];
}

static size_t unsettled_count(const waiting_list *list)
{
    return TC_ITEM_COUNT(unsettled, &list->entries);
}

static open_begin *innermost(const thread_state *thread)
{
    return thread->open.size
               ? TC_ITEMS(open_begin, &thread->open) + TC_ITEM_COUNT(open_begin, &thread->open) - 1
               : NULL;
}

/* NULL if it can no longer be changed. */
TC_INLINE tc_record *record_of(const breaker *b, const unsettled *entry)
{
    if (entry->place == IN_BATCH)
        return &tc_batch_records(b->batch)[entry->index];
    return entry->place == INSERTED ? tc_batch_insertion(b->batch, entry->index) : NULL;
}

static tc_status hold(breaker *b, tc_buffer *list, const tc_record *record)
{
    tc_held *held = tc_buffer_push(list, sizeof *held);
    if (!held)
        return TC_ERR_MEMORY;
    b->held_size += weight_of(record);
    return tc_hold(held, record);
}

/* Puts a held record back into the stream. */
static tc_status release(breaker *b, tc_held *held)
{
    b->held_size -= weight_of(&held->record);
    TC_TRY(tc_held_release(held, b->batch));
    tc_record *inserted = tc_batch_insert(b->batch, b->index);
    if (!inserted)
        return TC_ERR_MEMORY;
    *inserted = held->record;
    return TC_OK;
}

/* Keeps unsettled records back from their batch, as far as there is room. */
static tc_status hold_unsettled(breaker *b, waiting_list *list)
{
    bool has_room = true;
    for (size_t i = unsettled_count(list); i-- > 0 && unsettled_at(list, i)->place != GONE;) {
        unsettled *entry = unsettled_at(list, i);
        tc_record *record = record_of(b, entry);
        has_room = has_room && b->held_size + weight_of(record) <= MAX_HELD_SIZE;
        entry->place = has_room ? HELD : GONE;
        if (has_room) {
            TC_TRY(hold(b, &list->held, record));
            record->kind = TC_REMOVED;
        }
    }
    return TC_OK;
}

static tc_status release_unsettled(breaker *b, waiting_list *list)
{
    tc_held *held = TC_ITEMS(tc_held, &list->held);
    for (size_t left = TC_ITEM_COUNT(tc_held, &list->held); left > 0; left--) {
        *unsettled_at(list, unsettled_count(list) - left) =
            (unsettled){INSERTED, (uint32_t)tc_batch_insertion_count(b->batch)};
        TC_TRY(release(b, &held[left - 1]));
    }
    tc_buffer_empty(&list->held);
    return TC_OK;
}

TC_INLINE tc_status add_unsettled(const breaker *b, waiting_list *list)
{
    if (TC_UNLIKELY(unsettled_count(list) == MAX_UNSETTLED))
        return TC_OK;
    unsettled *entry = tc_buffer_push(&list->entries, sizeof *entry);
    if (!entry)
        return TC_ERR_MEMORY;
    *entry = (unsettled){IN_BATCH, (uint32_t)b->index};
    return TC_OK;
}

/* Flow events are settled by the next begin or end, or by a flow event of another time. */
static void settle_flows(breaker *b, thread_state *thread, bool is_on_edge)
{
    const open_begin *enclosing = innermost(thread);
    const bool has_room = enclosing && enclosing->start < thread->flow_time;
    /* If a child has just ended, then that is what a nanosecond earlier lies in. */
    const bool follows_child = thread->latest_end_time == thread->flow_time;
    for (size_t i = 0; is_on_edge && i < unsettled_count(&thread->flows); i++) {
        tc_record *flow = record_of(b, unsettled_at(&thread->flows, i));
        const bool binds_next = flow && tc_find_arg_of_type(flow, TC_ARG_BINDS_NEXT);
        if (!flow || !(has_room || (binds_next && flow->time > 0)))
            continue;
        tc_found(b->context,
                 follows_child && !binds_next ? TC_FOUND_AMBIGUOUS_NESTING : TC_FOUND_MOVED_FLOW,
                 flow->offset);
        flow->time--;
    }
    tc_buffer_empty(&thread->flows.entries);
}

static tc_status take_flow(breaker *b, thread_state *thread, const tc_record *flow)
{
    if (flow->time != thread->flow_time)
        settle_flows(b, thread, false);
    thread->flow_time = flow->time;
    return add_unsettled(b, &thread->flows);
}

TC_INLINE tc_status take_instant(const breaker *b, thread_state *thread, const tc_record *instant)
{
    const bool follows_begin = instant->time == thread->now && thread->begins.entries.size > 0;
    return follows_begin ? add_unsettled(b, &thread->begins) : TC_OK;
}

static int compare_longest_first(const void *left, const void *right)
{
    const tc_record *a = &((const tc_held *)left)->record;
    const tc_record *b = &((const tc_held *)right)->record;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    if (a->as.slice.end != b->as.slice.end)
        return a->as.slice.end > b->as.slice.end ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Writes the deferred begins from `first` on, now that none can come that encloses them. */
static TC_COLD tc_status release_deferred(breaker *b, thread_state *thread, size_t first,
                                          int64_t parent_end)
{
    const size_t count = TC_ITEM_COUNT(tc_held, &thread->deferred);
    if (first >= count)
        return TC_OK;
    tc_held *deferred = TC_ITEMS(tc_held, &thread->deferred);
    qsort(deferred + first, count - first, sizeof *deferred, compare_longest_first);
    for (size_t i = first; i < count; i++) {
        tc_record *begin = &deferred[i].record;
        begin->kind = TC_BEGIN;
        if (begin->as.slice.end > parent_end)
            tc_found(b->context, TC_FOUND_AMBIGUOUS_NESTING, begin->offset);
        TC_TRY(release(b, &deferred[i]));
    }
    thread->deferred.size = first * sizeof *deferred;
    return TC_OK;
}

TC_INLINE tc_status take_begin(breaker *b, thread_state *thread, const tc_record *begin,
                               bool is_late)
{
    if (TC_UNLIKELY(is_late && thread->has_complete && begin->time == thread->earliest_complete))
        tc_found(b->context, TC_FOUND_AMBIGUOUS_NESTING, begin->offset);
    /* Only ties need to know what is open, so begins that never end can be forgotten. */
    if (TC_UNLIKELY(++b->open_count > TC_MAX_OPEN_SLICES)) {
        b->open_count -= TC_ITEM_COUNT(open_begin, &thread->open);
        tc_buffer_empty(&thread->open);
    }
    open_begin *opened = tc_buffer_push(&thread->open, sizeof *opened);
    if (!opened)
        return TC_ERR_MEMORY;
    *opened = (open_begin){.start = begin->time,
                           .unsettled_index = (uint32_t)unsettled_count(&thread->begins),
                           .first_deferred = (uint32_t)TC_ITEM_COUNT(tc_held, &thread->deferred)};
    return joins_pairs(b) ? add_unsettled(b, &thread->begins) : TC_OK;
}

static tc_status join_pair(breaker *b, thread_state *thread, const open_begin *opened,
                           tc_record *end)
{
    const size_t index = opened->unsettled_index;
    tc_record *begin = index < unsettled_count(&thread->begins)
                           ? record_of(b, unsettled_at(&thread->begins, index))
                           : NULL;
    if (!begin || begin->kind != TC_BEGIN) {
        tc_found(b->context, TC_FOUND_AMBIGUOUS_NESTING, end->offset);
        return TC_OK;
    }
    if (index == 0)
        tc_buffer_empty(&thread->begins.entries);
    begin->kind = TC_COMPLETE;
    begin->as.slice.end = begin->time;
    end->kind = TC_REMOVED;
    return tc_merge_args(b->batch, begin, end->args, end->arg_count);
}

TC_INLINE tc_status take_end(breaker *b, thread_state *thread, tc_record *end)
{
    if (TC_UNLIKELY(thread->open.size == 0))
        return TC_OK;
    const open_begin opened = *innermost(thread);
    thread->open.size -= sizeof opened;
    b->open_count--;
    open_begin *parent = innermost(thread);
    const bool is_twin = parent && parent->start == opened.start;
    if (opened.start == end->time) {
        /* What starts here and has a length is no child of this pair, but may be its parent's. */
        if (TC_UNLIKELY(thread->deferred.size > 0) && !is_twin)
            TC_TRY(release_deferred(b, thread, opened.first_deferred, INT64_MAX));
        return joins_pairs(b) ? join_pair(b, thread, &opened, end) : TC_OK;
    }
    if (TC_UNLIKELY(thread->deferred.size > 0))
        TC_TRY(release_deferred(b, thread, opened.first_deferred, end->time));
    thread->latest_end_time = end->time;
    if (parent)
        parent->has_twin_child |= is_twin;
    return TC_OK;
}

static tc_status defer_begin(breaker *b, thread_state *thread, tc_record *complete)
{
    const bool is_too_much = b->held_size + weight_of(complete) > MAX_HELD_SIZE;
    if (is_too_much || innermost(thread)->has_twin_child)
        tc_found(b->context, TC_FOUND_AMBIGUOUS_NESTING, complete->offset);
    if (is_too_much)
        return TC_OK;
    TC_TRY(hold(b, &thread->deferred, complete));
    complete->kind = TC_END_SLICE;
    complete->time = complete->as.slice.end;
    complete->arg_count = 0;
    return TC_OK;
}

TC_INLINE tc_status take_complete(breaker *b, thread_state *thread, tc_record *complete)
{
    if (complete->as.slice.end == complete->time)
        return take_instant(b, thread, complete);
    if (!thread->has_complete || complete->time < thread->earliest_complete)
        thread->earliest_complete = complete->time;
    thread->has_complete = true;
    const open_begin *parent = innermost(thread);
    return parent && parent->start == complete->time ? defer_begin(b, thread, complete) : TC_OK;
}

TC_INLINE tc_status take_event(breaker *b, thread_state *thread, tc_record *event)
{
    /* Its place in the file says nothing about the thread's present. */
    if (event->kind == TC_COMPLETE)
        return take_complete(b, thread, event);
    if (tc_is_flow(event))
        return thread->open.size > 0 || tc_find_arg_of_type(event, TC_ARG_BINDS_NEXT)
                   ? take_flow(b, thread, event)
                   : TC_OK;
    if (event->kind != TC_BEGIN && event->kind != TC_END_SLICE)
        return take_instant(b, thread, event);
    if (TC_UNLIKELY(thread->flows.entries.size > 0))
        settle_flows(b, thread, event->time == thread->flow_time);
    const bool is_late = event->time < thread->now;
    if (event->time != thread->now) {
        thread->now = event->time;
        tc_buffer_empty(&thread->begins.entries);
    }
    return event->kind == TC_BEGIN ? take_begin(b, thread, event, is_late)
                                   : take_end(b, thread, event);
}

/* For a thread's first event in a batch. */
static TC_COLD tc_status touch(breaker *b, thread_state *thread)
{
    const size_t index = tc_table_index_of(&b->threads, thread);
    thread->is_touched = true;
    TC_TRY(tc_buffer_append(&b->touched, &index, sizeof index));
    TC_TRY(release_unsettled(b, &thread->begins));
    return release_unsettled(b, &thread->flows);
}

static void shrink_idle(tc_buffer *list)
{
    if (list->size == 0)
        tc_buffer_empty(list);
}

static tc_status break_ties(void *state, tc_job *job)
{
    const uint64_t kinds = TC_KIND(TC_INSTANT) | TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE) |
                           TC_KIND(TC_COMPLETE) | TC_FLOW_KINDS | TC_KIND(TC_LOG) |
                           TC_KIND(TC_BACKTRACE) | TC_KIND(TC_BLOB_EVENT);
    breaker *b = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    b->batch = &job->batch;
    for (size_t i = 0; i < count; i++) {
        if (!(kinds & TC_KIND(records[i].kind)))
            continue;
        thread_state *thread = tc_table_get(&b->threads, tc_thread_key(records[i].thread));
        if (!thread)
            return TC_ERR_MEMORY;
        b->index = i;
        if (TC_UNLIKELY(!thread->is_touched))
            TC_TRY(touch(b, thread));
        TC_TRY(take_event(b, thread, &records[i]));
    }
    for (size_t i = 0; i < TC_ITEM_COUNT(size_t, &b->touched); i++) {
        thread_state *thread = tc_table_at(&b->threads, TC_ITEMS(size_t, &b->touched)[i]);
        thread->is_touched = false;
        TC_TRY(hold_unsettled(b, &thread->begins));
        TC_TRY(hold_unsettled(b, &thread->flows));
        shrink_idle(&thread->open);
        shrink_idle(&thread->deferred);
    }
    b->touched.size = 0;
    return tc_batch_apply_insertions(b->batch);
}

/* All that is held fits in one batch. */
static tc_status drain(void *state, tc_job *job)
{
    breaker *b = state;
    b->batch = &job->batch;
    b->index = 0;
    for (size_t i = 0; i < b->threads.count; i++) {
        thread_state *thread = tc_table_at(&b->threads, i);
        TC_TRY(release_unsettled(b, &thread->begins));
        TC_TRY(release_unsettled(b, &thread->flows));
        TC_TRY(release_deferred(b, thread, 0, INT64_MAX));
    }
    TC_TRY(tc_batch_apply_insertions(b->batch));
    return tc_batch_count(b->batch) > 0 ? TC_OK : TC_END;
}

static void free_held(tc_buffer *list)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_held, list); i++)
        tc_held_free(&TC_ITEMS(tc_held, list)[i]);
    tc_buffer_free(list);
}

static void destroy(void *state)
{
    breaker *b = state;
    for (size_t i = 0; i < b->threads.count; i++) {
        thread_state *thread = tc_table_at(&b->threads, i);
        free_held(&thread->begins.held);
        free_held(&thread->flows.held);
        free_held(&thread->deferred);
        tc_buffer_free(&thread->begins.entries);
        tc_buffer_free(&thread->flows.entries);
        tc_buffer_free(&thread->open);
    }
    tc_table_free(&b->threads);
    tc_buffer_free(&b->touched);
    free(b);
}

tc_status tc_add_tie_breaking(tc_pipeline *pipeline, const bool *has_completes)
{
    breaker *b = malloc(sizeof *b);
    if (!b)
        return TC_ERR_MEMORY;
    *b = (breaker){.context = pipeline->context,
                   .has_completes = has_completes,
                   .threads = TC_TABLE_OF(thread_state)};
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = b, .run = break_ties, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
