#include "passes/select/focus.h"

#include "core/slots.h"

/* Each is the number of a bit in a set of marks. */
enum {
    IN_NAMED,
    IN_SLOWEST,
    MARK_COUNT
};

typedef struct marked_slice {
    uint8_t marks;
    uint8_t own_marks; /* those that it did not get from a parent */
} marked_slice;

typedef struct marked_thread {
    uint32_t open[MARK_COUNT]; /* how many of its open slices have each as their own */
} marked_thread;

select_focus select_focus_new(select_filter *filter, const tc_sought_slice *slowest)
{
    const unsigned wanted = (unsigned)select_has_globs(filter, TC_BY_INSIDE) << IN_NAMED |
                            (unsigned)select_has_globs(filter, TC_BY_SLOWEST) << IN_SLOWEST;
    return (select_focus){.filter = filter, .slowest = slowest, .wanted = (uint8_t)wanted};
}

void select_focus_free(select_focus *focus)
{
    tc_buffer_free(&focus->slices);
    tc_buffer_free(&focus->threads);
}

static unsigned marks_of_thread(const marked_thread *thread)
{
    return (unsigned)(thread->open[IN_NAMED] > 0) << IN_NAMED |
           (unsigned)(thread->open[IN_SLOWEST] > 0) << IN_SLOWEST;
}

static unsigned marks_of_parent(const select_focus *focus, const tc_record *event)
{
    const uint32_t parent = event->as.slice.parent;
    return parent ? TC_ITEMS(marked_slice, &focus->slices)[parent].marks : 0;
}

static bool shares_stack(const tc_sought_slice *slowest, const tc_record *begin)
{
    const tc_key stack = slowest->is_span ? tc_span_key(begin) : tc_thread_key(begin->thread);
    return stack.first == slowest->stack.first && stack.second == slowest->stack.second;
}

/* Whether a begin is that of the slowest slice or of one around it. */
static bool covers_slowest(const select_focus *focus, const tc_record *begin)
{
    const tc_sought_slice *slowest = focus->slowest;
    return slowest->is_found && !focus->has_met_slowest &&
           slowest->is_span == (begin->kind == TC_ASYNC_BEGIN) &&
           begin->as.slice.end >= slowest->end &&
           (begin->offset == slowest->offset || shares_stack(slowest, begin));
}

static tc_status mark_slice(select_focus *focus, marked_thread *thread, const tc_record *begin,
                            unsigned *marks)
{
    marked_slice *slice = tc_beside_slot(&focus->slices, sizeof *slice, begin->as.slice.slot);
    if (!slice)
        return TC_ERR_MEMORY;
    const bool is_span = begin->kind == TC_ASYNC_BEGIN;
    const bool covers = covers_slowest(focus, begin);
    const bool is_slowest = covers && begin->offset == focus->slowest->offset &&
                            begin->time == focus->slowest->start &&
                            begin->as.slice.end == focus->slowest->end;
    bool is_named = focus->wanted >> IN_NAMED & 1;
    TC_TRY(select_test_symbol(focus->filter, TC_BY_INSIDE, begin->name, &is_named));
    focus->has_met_slowest |= is_slowest;

    const unsigned own = (unsigned)is_named << IN_NAMED | (unsigned)is_slowest << IN_SLOWEST;
    *marks = own | marks_of_parent(focus, begin) | (is_span ? marks_of_thread(thread) : 0);
    *slice = (marked_slice){(uint8_t)*marks, (uint8_t)own};
    *marks |= (unsigned)covers << IN_SLOWEST;
    for (unsigned mark = 0; mark < MARK_COUNT && !is_span; mark++)
        thread->open[mark] += own >> mark & 1;
    return TC_OK;
}

static void unmark_slice(select_focus *focus, marked_thread *thread, const tc_record *end)
{
    const unsigned own = TC_ITEMS(marked_slice, &focus->slices)[end->as.slice.slot].own_marks;
    focus->is_past_slowest |= own >> IN_SLOWEST & 1;
    for (unsigned mark = 0; mark < MARK_COUNT && end->kind == TC_END_SLICE; mark++)
        thread->open[mark] -= own >> mark & 1;
}

tc_status select_follow_focus(select_focus *focus, uint32_t thread, const tc_record *record,
                              bool *passes)
{
    marked_thread *own = tc_beside_slot(&focus->threads, sizeof *own, thread);
    if (!own)
        return TC_ERR_MEMORY;
    unsigned marks = marks_of_thread(own);
    if (record->kind == TC_BEGIN || record->kind == TC_ASYNC_BEGIN)
        TC_TRY(mark_slice(focus, own, record, &marks));
    else if (record->kind == TC_END_SLICE || record->kind == TC_ASYNC_END)
        unmark_slice(focus, own, record);
    else if (record->kind == TC_ASYNC_INSTANT)
        marks |= marks_of_parent(focus, record);
    /* A CPU's turns must follow on, which those of part of a thread's time would not. */
    *passes &= marks == focus->wanted && !tc_is_sched(record);
    return TC_OK;
}
