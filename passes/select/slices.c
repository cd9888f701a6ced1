#include "passes/select/slices.h"

#include "core/slots.h"

#include <stdlib.h>

static select_slice *slice_at(const select_slices *slices, uint32_t slot)
{
    return &TC_ITEMS(select_slice, &slices->by_slot)[slot];
}

void select_slices_free(select_slices *slices)
{
    for (uint32_t slot = 0; slot < TC_ITEM_COUNT(select_slice, &slices->by_slot); slot++)
        free(tc_details_memory(slice_at(slices, slot)->details));
    tc_buffer_free(&slices->by_slot);
}

static uint32_t kept_depth_around(const select_slices *slices, const tc_record *begin)
{
    return begin->as.slice.parent ? slice_at(slices, begin->as.slice.parent)->kept_depth : 0;
}

static int64_t known_end(const tc_record *begin)
{
    return begin->as.slice.has_end ? begin->as.slice.end : TC_NEVER;
}

void select_test_slice(const select_slices *slices, const tc_record *begin, bool *passes)
{
    const tc_selection *selection = slices->threads->window->filter.selection;
    const int64_t end = known_end(begin);
    *passes &= end == TC_NEVER ||
               (uint64_t)end - (uint64_t)begin->time >= (uint64_t)selection->min_duration;
    *passes &= selection->max_depth == 0 || kept_depth_around(slices, begin) < selection->max_depth;
}

static select_form form_of(const tc_record *begin)
{
    if (begin->kind == TC_ASYNC_BEGIN)
        return begin->as.slice.is_local ? SELECT_AS_LOCAL_SPAN : SELECT_AS_SPAN;
    return begin->as.slice.is_complete ? SELECT_AS_COMPLETE : SELECT_AS_PAIR;
}

tc_status select_begin_slice(select_slices *slices, const select_thread *thread,
                             const tc_record *begin, bool is_kept)
{
    select_window *window = slices->threads->window;
    const uint32_t slot = begin->as.slice.slot;
    select_slice *slice = tc_beside_slot(&slices->by_slot, sizeof *slice, slot);
    if (!slice)
        return TC_ERR_MEMORY;
    const select_form form = is_kept ? form_of(begin) : SELECT_NOT_KEPT;
    slice->kept_depth = (kept_depth_around(slices, begin) + is_kept) & UINT32_MAX >> 3;
    slice->form = form & 7U;
    if (!is_kept)
        return TC_OK;
    slice->id = begin->as.id;
    slice->offset = begin->offset;
    slice->start = begin->time;
    slice->end = known_end(begin);
    slice->thread = select_thread_number(slices->threads, thread);
    slice->older = slices->newest;
    slice->newer = 0;
    *(slice->older ? &slice_at(slices, slice->older)->newer : &slices->oldest) = slot;
    slices->newest = slot;
    TC_TRY(select_hold(&slice->details, begin, &window->held_size));
    return select_check_held_size(window, begin->offset);
}

static bool is_shown(const select_window *window, const select_slice *slice, int64_t end)
{
    return slice->form != SELECT_NOT_KEPT && window->is_open &&
           (end > window->begin || slice->start >= window->begin);
}

bool select_shows_slice(const select_slices *slices, uint32_t slot)
{
    const select_slice *slice = slice_at(slices, slot);
    return is_shown(slices->threads->window, slice, slice->end);
}

/* Makes `begin` what starts a slice in this window. */
TC_INLINE void restore_begin(const select_slices *slices, const select_slice *slice,
                             tc_record *begin)
{
    const select_window *window = slices->threads->window;
    select_restore(window, slice->details,
                   slice->form >= SELECT_AS_SPAN ? TC_ASYNC_BEGIN : TC_BEGIN, begin);
    begin->offset = slice->offset;
    begin->time = slice->start > window->begin ? slice->start : window->begin;
    begin->thread = select_thread_id(slices->threads, slice->thread);
    begin->as.id = slice->id;
    begin->as.slice.is_local = slice->form == SELECT_AS_LOCAL_SPAN;
}

/* Writes a slice in the form that its input had, for another timeline to take. */
TC_INLINE tc_status write_slice(const select_slices *slices, const select_slice *slice,
                                tc_record *end)
{
    select_window *window = slices->threads->window;
    tc_record *begin = tc_batch_push(window->batch);
    if (!begin)
        return TC_ERR_MEMORY;
    window->has_events = true;
    restore_begin(slices, slice, begin);
    begin->as.slice.end = end->time;
    if (end->time == TC_NEVER)
        return TC_OK;
    if (slice->form != SELECT_AS_COMPLETE)
        return select_write_at(window, end, end->time);
    begin->kind = TC_COMPLETE;
    return TC_OK;
}

/* An end follows its begin, whatever its own thread. */
tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end)
{
    select_window *window = slices->threads->window;
    select_slice *slice = slice_at(slices, end->as.slice.slot);
    if (slice->form == SELECT_NOT_KEPT)
        return TC_OK;
    if (is_shown(window, slice, end->time)) {
        if (thread->is_kept)
            TC_TRY(select_use_thread(slices->threads, thread));
        else
            end->thread = select_thread_id(slices->threads, slice->thread);
        TC_TRY(write_slice(slices, slice, end));
    } else if (window->number > 1 && end->time == window->begin && end->arg_count > 0) {
        /* An end on the edge between two pieces has come once the first was written. */
        tc_found(window->context, TC_FOUND_LOST_ARGUMENT, end->offset);
    }
    *(slice->older ? &slice_at(slices, slice->older)->newer : &slices->oldest) = slice->newer;
    *(slice->newer ? &slice_at(slices, slice->newer)->older : &slices->newest) = slice->older;
    return select_release(window, &slice->details, &window->held_size);
}

bool select_has_slice_past(const select_slices *slices, int64_t edge)
{
    uint32_t slot = slices->newest;
    while (slot && slice_at(slices, slot)->end <= edge)
        slot = slice_at(slices, slot)->older;
    return slot != 0;
}

size_t select_most_slices(const select_slices *slices)
{
    return TC_ITEM_COUNT(select_slice, &slices->by_slot);
}

void select_start_clipping(select_slices *slices)
{
    slices->next_to_clip = slices->newest;
}

tc_status select_clip_slices(select_slices *slices, int64_t edge)
{
    const select_window *window = slices->threads->window;
    while (slices->next_to_clip && select_has_room(window)) {
        const select_slice *slice = slice_at(slices, slices->next_to_clip);
        slices->next_to_clip = slice->older;
        if (!is_shown(window, slice, edge))
            continue;
        tc_record end;
        restore_begin(slices, slice, &end);
        end.kind = end.kind == TC_ASYNC_BEGIN ? TC_ASYNC_END : TC_END_SLICE;
        end.time = edge;
        end.arg_count = 0;
        TC_TRY(write_slice(slices, slice, &end));
        if (window->is_only_counted)
            slices->next_to_clip = 0;
    }
    return TC_OK;
}

tc_status select_carry_slices(select_slices *slices)
{
    select_window *window = slices->threads->window;
    if (window->is_only_counted)
        return TC_OK;
    for (uint32_t slot = slices->oldest; slot; slot = slice_at(slices, slot)->newer) {
        select_slice *slice = slice_at(slices, slot);
        if (!select_shows_slice(slices, slot))
            continue;
        tc_record begin;
        restore_begin(slices, slice, &begin);
        select_keep_in_order(window, &begin);
        slice->offset = begin.offset;
        window->carried_size += tc_guess_size(&begin);
        TC_TRY(select_make_room(window));
        TC_TRY(
            select_use_thread(slices->threads, select_thread_at(slices->threads, slice->thread)));
        TC_TRY(select_use_track(slices->threads, begin.track));
    }
    return TC_OK;
}
