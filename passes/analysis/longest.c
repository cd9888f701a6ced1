#include "passes/analysis/longest.h"

#include "core/limits.h"
#include "core/ticks.h"
#include "passes/analysis/ranking.h"

/* A slice's tally has the slot of the call that it is or lies in, or 0, above this bit. */
enum {
    IS_PICKED = 1
};

tc_longest tc_longest_new(tc_context *context, size_t top, const tc_selection *only)
{
    return (tc_longest){.top = top,
                        .only = select_filter_new(only),
                        .owners = tc_names_new(context),
                        .has_several_names = only == NULL,
                        .calls = tc_call_log_new(context)};
}

static tc_long_slice *slice_at(const tc_longest *l, size_t index)
{
    return &TC_ITEMS(tc_long_slice, &l->slices)[index];
}

static size_t slice_count(const tc_longest *l)
{
    return TC_ITEM_COUNT(tc_long_slice, &l->slices);
}

static void drop_after(tc_longest *l, size_t count)
{
    for (; slice_count(l) > count; l->slices.size -= sizeof(tc_long_slice)) {
        tc_held *event = &slice_at(l, slice_count(l) - 1)->event;
        l->held_size -= sizeof(tc_long_slice) + event->size;
        tc_held_free(event);
    }
}

void tc_longest_free(tc_longest *longest)
{
    drop_after(longest, 0);
    tc_buffer_free(&longest->slices);
    select_filter_free(&longest->only);
    tc_names_free(&longest->owners);
    free(longest->name);
    tc_call_log_free(&longest->calls);
}

static tc_status note_name(tc_longest *l, const tc_string *name)
{
    const tc_bytes steady = {(const uint8_t *)name->bytes, tc_size_without_serial(name)};
    if (!l->name)
        return (l->name = tc_string_new(steady)) ? TC_OK : TC_ERR_MEMORY;
    if (l->name->size == steady.size && memcmp(l->name->bytes, steady.data, steady.size) == 0)
        return TC_OK;
    l->has_several_names = true;
    free(l->name);
    l->name = NULL;
    return TC_OK;
}

static tc_status begin_slice(void *state, tc_slice *slice, const tc_slice *parent,
                             const tc_record *begin)
{
    tc_longest *l = state;
    bool is_picked = true;
    TC_TRY(select_test_symbol(&l->only, TC_BY_NAME, begin->name, &is_picked));
    const uint32_t outer_call = parent ? parent->tally >> 1 : 0;
    const uint32_t call = outer_call || !is_picked ? outer_call : begin->as.slice.slot;
    slice->tally = call << 1 | is_picked;
    return is_picked && !l->has_several_names ? note_name(l, begin->name) : TC_OK;
}

static int compare_slices(const void *first, const void *second)
{
    const tc_long_slice *a = first;
    const tc_long_slice *b = second;
    if (a->duration != b->duration)
        return TC_LARGER_FIRST(a->duration, b->duration);
    if (a->start != b->start)
        return TC_LARGER_FIRST(b->start, a->start);
    return a->depth != b->depth ? TC_LARGER_FIRST(b->depth, a->depth)
                                : TC_LARGER_FIRST(b->event.record.offset, a->event.record.offset);
}

static void drop_losers(tc_longest *l)
{
    tc_keep_top(&l->slices, sizeof(tc_long_slice), compare_slices, SIZE_MAX);
    drop_after(l, l->top);
    if (slice_count(l) == l->top)
        l->shortest_wanted = slice_at(l, l->top - 1)->duration;
}

static tc_status consider(tc_longest *l, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    tc_record event = *slice->begin;
    tc_long_slice row = {.event.record.offset = event.offset,
                         .start = tc_time_after(slice->start, l->whole->facts.time_offset),
                         .duration = slice->duration,
                         .self = tc_self_time(slice),
                         .depth = slice->depth,
                         .is_async = slice->is_async,
                         .is_finished = end != NULL};
    /* The first `top` are in order by then, and any number may tie with the last of them. */
    if (l->shortest_wanted > 0 && compare_slices(&row, slice_at(l, l->top - 1)) > 0)
        return TC_OK;
    if (end)
        TC_TRY(tc_merge_args(&job->batch, &event, end->args, end->arg_count));
    TC_TRY(tc_buffer_reserve(&l->slices, sizeof row));
    TC_TRY(tc_hold(&row.event, &event));
    TC_TRY(tc_buffer_append(&l->slices, &row, sizeof row));
    l->held_size += sizeof row + row.event.size;
    if (slice_count(l) / 2 >= l->top)
        drop_losers(l);
    if (l->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(l->whole->context, event.offset, TC_MAX_HELD_BYTES,
                         "bytes in the longest slices; ask for fewer");
}

static tc_status end_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    tc_longest *l = state;
    const uint32_t call = slice->tally >> 1;
    if (call && !l->has_several_names)
        TC_TRY(call == slice->begin->as.slice.slot
                   ? tc_log_call(&l->calls, call, tc_self_time(slice), slice->duration)
                   : tc_log_inner_slice(&l->calls, call, slice->begin, tc_self_time(slice)));
    if (l->only.fields && !(slice->tally & IS_PICKED))
        return TC_OK;
    l->picked_count++;
    return slice->duration >= l->shortest_wanted ? consider(l, job, slice, end) : TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    tc_longest *l = state;
    (void)job;
    drop_losers(l);
    for (size_t i = 0; i < slice_count(l); i++) {
        tc_long_slice *row = slice_at(l, i);
        const tc_tracks *tracks = &l->whole->tracks;
        const tc_thread id = row->event.record.thread;
        TC_TRY(tc_names_keep(&l->owners, tc_process_name(tracks, id.pid), &row->process));
        TC_TRY(tc_names_keep(&l->owners, tc_thread_name(tracks, id), &row->thread));
    }
    return TC_END;
}

tc_status tc_add_longest(tc_pipeline *pipeline, tc_subject subject, tc_longest *longest)
{
    longest->whole = subject.whole;
    const tc_slice_visitor visitor = {.state = longest,
                                      .holds_begins = true,
                                      .begin = longest->only.fields ? begin_slice : NULL,
                                      .end = end_slice};
    TC_TRY(tc_add_slice_walk(pipeline, subject, visitor));
    tc_pipeline_add(pipeline, (tc_stage){.state = longest, .drain = drain});
    return TC_OK;
}
