#include "passes/select/window.h"

#include "core/limits.h"

tc_status select_write_at(select_window *window, const tc_record *record, int64_t time)
{
    tc_record moved = *record;
    moved.time = time;
    select_keep_in_order(window, &moved);
    return tc_batch_add(window->batch, &moved);
}

tc_status select_hold(select_window *window, tc_held *held, const tc_record *record)
{
    TC_TRY(tc_hold(held, record));
    window->held_size += held->size;
    if (window->held_size <= TC_MAX_HELD_BYTES)
        return TC_OK;
    return tc_fail_limit(window->context, record->offset, TC_MAX_HELD_BYTES,
                         "bytes in open slices, flows and names");
}

tc_status select_release(select_window *window, tc_held *held)
{
    if (!held->memory)
        return TC_OK;
    window->held_size -= held->size;
    return tc_held_release(held, window->batch);
}

tc_status select_start_frame(select_window *window, select_frame *frame, const tc_record *event,
                             bool is_kept)
{
    frame->start = event->time;
    frame->end = event->kind == TC_COMPLETE ? event->as.slice.end : TC_NEVER;
    frame->is_kept = is_kept;
    if (is_kept)
        return select_hold(window, &frame->held, event);
    /* Only its kind is looked at. */
    frame->held.record.kind = event->kind;
    frame->held.memory = NULL;
    return TC_OK;
}

void select_drop_end(const select_window *window, const select_frame *frame, const tc_record *end)
{
    if (frame->is_kept && window->number > 1 && end->time == window->begin && end->arg_count > 0)
        tc_found(window->context, TC_FOUND_LOST_ARGUMENT, end->offset);
}

void select_carry_frame(select_window *window, select_frame *frame)
{
    frame->held.record.time = window->begin;
    select_keep_in_order(window, &frame->held.record);
}

void select_free_frames(tc_buffer *frames)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(select_frame, frames); i++)
        tc_held_free(&TC_ITEMS(select_frame, frames)[i].held);
    tc_buffer_free(frames);
}
