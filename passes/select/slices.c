#include "passes/select/slices.h"

#include "core/limits.h"

enum {
    FIRST_SWEEP = 64
};

static size_t depth_of(const select_thread *thread)
{
    return TC_ITEM_COUNT(select_frame, &thread->frames);
}

static select_frame *top_of(const select_thread *thread)
{
    return thread->frames.size ? &TC_ITEMS(select_frame, &thread->frames)[depth_of(thread) - 1]
                               : NULL;
}

/* Writes what the window has of a frame, up to `edge`. */
static tc_status write_clipped(select_window *window, const select_frame *frame, int64_t edge)
{
    const int64_t end = frame->end < edge ? frame->end : edge;
    if (!select_is_shown(window, frame, end))
        return TC_OK;
    window->has_events = true;
    tc_record first = frame->held.record;
    if (end == TC_NEVER)
        first.kind = TC_BEGIN;
    else if (first.kind == TC_COMPLETE)
        first.as.slice.end = end;
    TC_TRY(tc_batch_add(window->batch, &first));
    if (first.kind == TC_COMPLETE || end == TC_NEVER)
        return TC_OK;
    tc_record last = tc_record_of(TC_END_SLICE);
    last.thread = first.thread;
    last.offset = first.offset;
    return select_write_at(window, &last, end);
}

static tc_status forget(select_slices *slices, select_thread *thread, select_frame *frame)
{
    slices->open_count--;
    thread->kept_depth -= frame->is_kept;
    return select_release(slices->threads->window, &frame->held);
}

static tc_status pop_ended_before(select_slices *slices, select_thread *thread, int64_t time)
{
    select_window *window = slices->threads->window;
    for (select_frame *top; (top = top_of(thread)) && top->end < time;) {
        TC_TRY(write_clipped(window, top, window->end));
        TC_TRY(forget(slices, thread, top));
        thread->frames.size -= sizeof *top;
    }
    return TC_OK;
}

/* Forgets the frames that end before `time`, wherever they lie in the stack. */
static tc_status remove_ended(select_slices *slices, select_thread *thread, int64_t time)
{
    select_frame *frames = TC_ITEMS(select_frame, &thread->frames);
    for (size_t i = 0; i < depth_of(thread); i++) {
        if (frames[i].end < time)
            TC_TRY(forget(slices, thread, &frames[i]));
    }
    size_t kept = 0;
    for (size_t i = 0; i < depth_of(thread); i++) {
        if (frames[i].end >= time)
            frames[kept++] = frames[i];
    }
    thread->frames.size = kept * sizeof *frames;
    thread->sweep_at = 2 * kept;
    return TC_OK;
}

/* Where slices overlap partly, ended ones lie buried under open ones. */
static tc_status sweep(select_slices *slices, select_thread *thread, int64_t time)
{
    select_window *window = slices->threads->window;
    const select_frame *frames = TC_ITEMS(select_frame, &thread->frames);
    for (size_t i = 0; i < depth_of(thread); i++) {
        if (frames[i].end < time)
            TC_TRY(write_clipped(window, &frames[i], window->end));
    }
    return remove_ended(slices, thread, time);
}

tc_status select_test_slice(select_slices *slices, select_thread *thread, const tc_record *event,
                            bool *passes)
{
    const tc_selection *selection = slices->threads->window->filter.selection;
    if (event->kind == TC_COMPLETE) {
        const int64_t end = event->as.slice.end;
        TC_TRY(pop_ended_before(slices, thread, event->time + 1));
        if (depth_of(thread) >= FIRST_SWEEP && depth_of(thread) >= thread->sweep_at)
            TC_TRY(sweep(slices, thread, event->time));
        *passes &= end == TC_NEVER ||
                   (uint64_t)end - (uint64_t)event->time >= (uint64_t)selection->min_duration;
    }
    *passes &= selection->max_depth == 0 || thread->kept_depth < selection->max_depth;
    return TC_OK;
}

tc_status select_begin_slice(select_slices *slices, select_thread *thread, const tc_record *event,
                             bool is_kept)
{
    select_window *window = slices->threads->window;
    if (++slices->open_count > TC_MAX_OPEN_SLICES)
        return tc_fail_limit(window->context, event->offset, TC_MAX_OPEN_SLICES, "open slices");
    thread->kept_depth += is_kept;
    select_frame *frame = tc_buffer_push(&thread->frames, sizeof *frame);
    return frame ? select_start_frame(window, frame, event, is_kept) : TC_ERR_MEMORY;
}

tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end)
{
    select_window *window = slices->threads->window;
    select_frame *top = top_of(thread);
    if (!top || top->held.record.kind != TC_BEGIN) {
        tc_found(window->context, TC_FOUND_LOST_END, end->offset);
        return TC_OK;
    }
    if (select_is_shown(window, top, end->time)) {
        window->has_events = true;
        select_keep_in_order(window, end);
        TC_TRY(tc_batch_add(window->batch, &top->held.record));
        TC_TRY(tc_batch_add(window->batch, end));
    } else {
        select_drop_end(window, top, end);
    }
    TC_TRY(forget(slices, thread, top));
    thread->frames.size -= sizeof *top;
    return TC_OK;
}

tc_status select_enclosing_slice(select_slices *slices, select_thread *thread, int64_t time,
                                 const select_frame **frame)
{
    TC_TRY(pop_ended_before(slices, thread, time));
    *frame = top_of(thread);
    return TC_OK;
}

tc_status select_clip_slices(select_slices *slices, int64_t edge, size_t *open_count)
{
    const tc_table *threads = &slices->threads->threads;
    for (size_t i = 0; i < threads->count && slices->open_count > 0; i++) {
        select_thread *thread = tc_table_at(threads, i);
        for (size_t level = 0; level < depth_of(thread); level++) {
            const select_frame *frame = &TC_ITEMS(select_frame, &thread->frames)[level];
            TC_TRY(write_clipped(slices->threads->window, frame, edge));
            *open_count += frame->is_kept && frame->end > edge;
        }
        TC_TRY(remove_ended(slices, thread, edge));
    }
    return TC_OK;
}

tc_status select_carry_slices(select_slices *slices)
{
    select_window *window = slices->threads->window;
    const tc_table *threads = &slices->threads->threads;
    for (size_t i = 0; i < threads->count && slices->open_count > 0; i++) {
        select_thread *thread = tc_table_at(threads, i);
        for (size_t level = 0; level < depth_of(thread); level++) {
            select_frame *frame = &TC_ITEMS(select_frame, &thread->frames)[level];
            if (!select_is_shown(window, frame, frame->end))
                continue;
            select_carry_frame(window, frame);
            TC_TRY(select_use_thread(slices->threads, thread));
        }
    }
    return TC_OK;
}
