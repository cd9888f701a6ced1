#include "passes/select/slices.h"

#include "core/slots.h"

static select_slice *slice_at(const select_slices *slices, uint32_t slot)
{
    return &TC_ITEMS(select_slice, &slices->by_slot)[slot];
}

void select_slices_free(select_slices *slices)
{
    for (uint32_t slot = 0; slot < TC_ITEM_COUNT(select_slice, &slices->by_slot); slot++)
        tc_held_free(&slice_at(slices, slot)->begin);
    tc_buffer_free(&slices->by_slot);
}

static uint64_t kept_depth_around(const select_slices *slices, const tc_record *begin)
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

tc_status select_begin_slice(select_slices *slices, const tc_record *begin, bool is_kept)
{
    const uint32_t slot = begin->as.slice.slot;
    select_slice *slice = tc_beside_slot(&slices->by_slot, sizeof *slice, slot);
    if (!slice)
        return TC_ERR_MEMORY;
    slice->start = begin->time;
    slice->kept_depth = kept_depth_around(slices, begin) + is_kept;
    slice->is_kept = is_kept;
    if (!is_kept)
        return TC_OK;
    slice->older = slices->newest;
    slice->newer = 0;
    *(slice->older ? &slice_at(slices, slice->older)->newer : &slices->oldest) = slot;
    slices->newest = slot;
    return select_hold(slices->threads->window, &slice->begin, begin);
}

static bool is_shown(const select_window *window, const select_slice *slice, int64_t end)
{
    return slice->is_kept && window->is_open &&
           (end > window->begin || slice->start >= window->begin);
}

bool select_shows_slice(const select_slices *slices, uint32_t slot)
{
    const select_slice *slice = slice_at(slices, slot);
    return is_shown(slices->threads->window, slice, known_end(&slice->begin.record));
}

/* Writes a slice in the form that its input had, for another timeline to take. */
static tc_status write_slice(select_window *window, const select_slice *slice, tc_record *end)
{
    tc_record begin = slice->begin.record;
    const bool is_complete =
        begin.kind == TC_BEGIN && begin.as.slice.is_complete && end->time != TC_NEVER;
    window->has_events = true;
    begin.kind = is_complete ? TC_COMPLETE : begin.kind;
    begin.as.slice =
        (tc_slice_fields){.id = begin.as.id, .end = end->time, .is_local = begin.as.slice.is_local};
    TC_TRY(tc_batch_add(window->batch, &begin));
    return is_complete || end->time == TC_NEVER ? TC_OK : select_write_at(window, end, end->time);
}

/* An end follows its begin, whatever its own thread. */
tc_status select_end_slice(select_slices *slices, select_thread *thread, tc_record *end)
{
    select_window *window = slices->threads->window;
    select_slice *slice = slice_at(slices, end->as.slice.slot);
    if (!slice->is_kept)
        return TC_OK;
    if (is_shown(window, slice, end->time)) {
        if (thread->is_kept)
            TC_TRY(select_use_thread(slices->threads, thread));
        else
            end->thread = slice->begin.record.thread;
        TC_TRY(write_slice(window, slice, end));
    } else if (window->number > 1 && end->time == window->begin && end->arg_count > 0) {
        /* An end on the edge between two pieces has come once the first was written. */
        tc_found(window->context, TC_FOUND_LOST_ARGUMENT, end->offset);
    }
    *(slice->older ? &slice_at(slices, slice->older)->newer : &slices->oldest) = slice->newer;
    *(slice->newer ? &slice_at(slices, slice->newer)->older : &slices->newest) = slice->older;
    return select_release(window, &slice->begin);
}

tc_status select_clip_slices(select_slices *slices, int64_t edge, size_t *open_count)
{
    select_window *window = slices->threads->window;
    for (uint32_t slot = slices->newest; slot; slot = slice_at(slices, slot)->older) {
        const select_slice *slice = slice_at(slices, slot);
        tc_record end = slice->begin.record;
        *open_count += known_end(&end) > edge;
        end.kind = end.kind == TC_BEGIN ? TC_END_SLICE : TC_ASYNC_END;
        end.time = edge;
        end.arg_count = 0;
        if (is_shown(window, slice, edge))
            TC_TRY(write_slice(window, slice, &end));
        if (window->is_only_counted && *open_count > 0)
            break;
    }
    return TC_OK;
}

tc_status select_carry_slices(select_slices *slices)
{
    select_window *window = slices->threads->window;
    if (window->is_only_counted)
        return TC_OK;
    for (uint32_t slot = slices->oldest; slot; slot = slice_at(slices, slot)->newer) {
        tc_record *begin = &slice_at(slices, slot)->begin.record;
        if (!select_shows_slice(slices, slot))
            continue;
        window->carried_size += tc_guess_size(begin);
        begin->time = window->begin;
        select_keep_in_order(window, begin);
        TC_TRY(select_use_thread_of(slices->threads, begin->thread, begin->offset));
        TC_TRY(select_use_track(slices->threads, begin->track));
    }
    return TC_OK;
}
