/* Finds the slice that each flow event lies in. It gives that the arrows, or else tells the event
 * which it is. */
#include "core/ticks.h"
#include "passes/timeline/pair.h"

enum {
    FIRST_SWEEP = 64,
    NEARLY_FULL = TC_MAX_HELD_BYTES / 16 * 15,
    TWINS_TO_TRY = 64, /* slices of one start, so that binding does not take quadratic time */
};

typedef struct awaiting_end {
    uint32_t slot;
    tc_flow_link link;
} awaiting_end;

static bool draws_arrows(const pairer *p)
{
    return p->flows.form == TC_FLOWS_AS_ARROWS;
}

static size_t complete_count(const pair_thread *thread)
{
    return TC_ITEM_COUNT(uint32_t, &thread->completes);
}

static uint32_t *completes_of(const pair_thread *thread)
{
    return TC_ITEMS(uint32_t, &thread->completes);
}

static bool is_empty(const tc_record *complete)
{
    return complete->as.slice.end == complete->time;
}

static tc_status add_complete(pairer *p, pair_thread *thread, uint32_t slot)
{
    tc_record *complete = tc_batch_push(p->batch);
    if (!complete)
        return TC_ERR_MEMORY;
    if (thread->latest_slot == slot)
        thread->latest_slot = 0;
    return tc_release_slice(&p->open, slot, p->batch, complete);
}

static tc_status pop_ended_before(pairer *p, pair_thread *thread, int64_t time)
{
    for (size_t count; (count = complete_count(thread)) > 0;
         thread->completes.size -= sizeof(uint32_t)) {
        if (pair_held(p, completes_of(thread)[count - 1])->as.slice.end >= time)
            break;
        TC_TRY(add_complete(p, thread, completes_of(thread)[count - 1]));
    }
    return TC_OK;
}

/* Where slices overlap partly, ended ones lie buried under open ones. */
static TC_COLD tc_status sweep_ended(pairer *p, pair_thread *thread, int64_t time)
{
    uint32_t *slots = completes_of(thread);
    size_t kept = 0;
    for (size_t i = 0; i < complete_count(thread); i++) {
        if (pair_held(p, slots[i])->as.slice.end < time)
            TC_TRY(add_complete(p, thread, slots[i]));
        else
            slots[kept++] = slots[i];
    }
    thread->completes.size = kept * sizeof *slots;
    thread->sweep_at = 2 * kept;
    return TC_OK;
}

/* Of those that start at the event's time, one of no length has it only if it was the last written
 * before it, or if none has a length. Kineto's launch follows an empty call of the same time. */
static uint32_t innermost_complete(const pairer *p, const pair_thread *thread,
                                   const tc_record *event)
{
    uint32_t empty = 0;
    size_t at = complete_count(thread);
    for (size_t tried = 0; at > 0 && tried < TWINS_TO_TRY; at--, tried++) {
        const tc_record *slice = pair_held(p, completes_of(thread)[at - 1]);
        if (!is_empty(slice) || slice->time != event->time)
            break;
        if (!empty || pair_held(p, empty)->offset > event->offset)
            empty = completes_of(thread)[at - 1];
    }
    const uint32_t longer = at > 0 ? completes_of(thread)[at - 1] : 0;
    if (!empty || !longer || pair_held(p, longer)->time != event->time)
        return empty ? empty : longer;
    const uint64_t empty_offset = pair_held(p, empty)->offset;
    for (size_t tried = 0; at > 0 && tried < TWINS_TO_TRY; at--, tried++) {
        const tc_record *slice = pair_held(p, completes_of(thread)[at - 1]);
        if (slice->time == event->time && slice->offset > empty_offset &&
            slice->offset <= event->offset)
            return longer;
    }
    return empty_offset <= event->offset ? empty : longer;
}

static uint32_t enclosing_slice(const pairer *p, const pair_thread *thread, const tc_record *event)
{
    const uint32_t begun = thread->begun.innermost;
    const uint32_t complete = innermost_complete(p, thread, event);
    return !complete || (begun && pair_held(p, begun)->time > pair_held(p, complete)->time)
               ? begun
               : complete;
}

/* Of a begin and a complete event with one start, only their ends tell which is inside. This gives
 * that begin, or 0. */
static uint32_t rival_of(const pairer *p, const pair_thread *thread, uint32_t slot)
{
    const tc_record *slice = pair_held(p, slot);
    const uint32_t begun = thread->begun.innermost;
    return begun && slice->kind == TC_COMPLETE && pair_held(p, begun)->time == slice->time &&
                   !is_empty(slice)
               ? begun
               : 0;
}

static tc_status add_arrows(pairer *p, uint32_t slot, uint32_t rival, const tc_flow_link *link)
{

    if (link->arrow_in)
        TC_TRY(tc_add_arrow(&p->open, slot,
                            (tc_arrow){link->arrow_in, link->source_start, false, rival}));
    return link->arrow_out
               ? tc_add_arrow(&p->open, slot, (tc_arrow){link->arrow_out, 0, true, rival})
               : TC_OK;
}

/* A flow event that no slice takes becomes an instant that carries its arrows. */
static TC_COLD tc_status add_unbound(pairer *p, tc_record instant, const tc_flow_link *link,
                                     tc_finding reason)
{
    uint32_t slot = 0;
    instant.kind = TC_INSTANT;
    instant.as.slice = (tc_slice_fields){.end = instant.time};
    tc_found(p->context, reason, instant.offset);
    TC_TRY(tc_hold_slice(&p->open, &instant, &slot));
    TC_TRY(add_arrows(p, slot, 0, link));
    TC_TRY(tc_release_slice(&p->open, slot, p->batch, &instant));
    return tc_batch_add(p->batch, &instant);
}

static void note_need_of_ends(const pairer *p, const pair_thread *thread)
{
    tc_trace_facts *facts = &p->survey->timeline.facts;
    *(thread->habits.has_begins ? &facts->flows_need_ends : &facts->complete_flows_need_ends) =
        true;
}

/* The sort may put any other slice that starts at this time inside the one in `slot`. */
static void hold_back_twins(const pairer *p, const pair_thread *thread, uint32_t slot, int64_t time)
{
    size_t at = complete_count(thread);
    uint32_t begun = thread->begun.innermost;
    for (size_t tried = 0; tried < TWINS_TO_TRY; tried++) {
        uint32_t twin = at > 0 ? completes_of(thread)[at - 1] : 0;
        if (twin && pair_held(p, twin)->time == time) {
            at--;
        } else if (begun && pair_held(p, begun)->time == time) {
            twin = begun;
            begun = tc_open_slice_at(&p->open, begun)->outer;
        } else {
            return;
        }
        pair_held(p, twin)->as.slice.starts_after_flow |= twin != slot;
        if (twin != slot && thread->habits.style == TC_AS_WHOLES && thread->habits.has_begins)
            note_need_of_ends(p, thread);
    }
}

/* Says which slice nesting is to find the event in. */
static void set_target(pairer *p, pair_thread *thread, uint32_t slot, tc_record *event)
{
    tc_record *slice = pair_held(p, slot);
    tc_open_slice_at(&p->open, slot)->latest_flow = event->time;
    slice->as.slice.has_flows = true;
    slice->as.slice.ends_after_flow =
        slice->kind == TC_COMPLETE && slice->as.slice.end == event->time;
    event->as.flow.targets[0] = event->as.flow.targets[1] = slice->offset;
    event->as.flow.has_target = true;
    if (slice->kind == TC_ASYNC_BEGIN)
        return;

    if (slot != thread->latest_slot || thread->latest_empty == event->time)
        note_need_of_ends(p, thread);
    thread->latest_flow = event->time;
    const uint32_t rival = rival_of(p, thread, slot);
    if (rival) {
        event->as.flow.targets[1] = pair_held(p, rival)->offset;
        tc_open_slice_at(&p->open, rival)->latest_flow = event->time;
        pair_held(p, rival)->as.slice.has_flows = true;
    }
    hold_back_twins(p, thread, slot, event->time);
}

/* `slot` is 0 for an event in no slice. */
static tc_status bind_to(pairer *p, pair_thread *thread, uint32_t slot, tc_record *event,
                         const tc_flow_link *link)
{
    if (draws_arrows(p) && !slot)
        return add_unbound(p, *event, link, TC_FOUND_UNBOUND_FLOW);
    const bool is_in_span = slot && pair_held(p, slot)->kind == TC_ASYNC_BEGIN;
    if (draws_arrows(p)) {
        if (event->arg_count > is_in_span)
            tc_found(p->context, TC_FOUND_LOST_ARGUMENT, event->offset);
        return add_arrows(p, slot, rival_of(p, thread, slot), link);
    }
    tc_record *added = tc_batch_push(p->batch);
    if (!added)
        return TC_ERR_MEMORY;
    *added = *event;
    added->as.flow.has_target = false;
    if (slot)
        set_target(p, thread, slot, added);
    return TC_OK;
}

/* The ends that waited become ordinary ones, just after the start of the slice. */
static tc_status note_start(pairer *p, pair_thread *thread, uint32_t slot)
{
    thread->latest_slot = slot;

    for (size_t i = 0; i < TC_ITEM_COUNT(awaiting_end, &thread->awaiting); i++) {
        const awaiting_end *waiting = &TC_ITEMS(awaiting_end, &thread->awaiting)[i];
        tc_record event;
        TC_TRY(tc_release_slice(&p->open, waiting->slot, p->batch, &event));
        event.time = thread->latest_start;
        if (event.offset <= pair_held(p, slot)->offset || pair_held(p, slot)->kind == TC_BEGIN)
            event.offset = pair_held(p, slot)->offset + 1;
        TC_TRY(bind_to(p, thread, slot, &event, &waiting->link));
    }
    tc_buffer_empty(&thread->awaiting);
    return TC_OK;
}

tc_status bind_complete(pairer *p, pair_thread *thread, const tc_record *complete)
{
    TC_TRY(pop_ended_before(p, thread, complete->time));
    if (complete_count(thread) >= FIRST_SWEEP && complete_count(thread) >= thread->sweep_at)
        TC_TRY(sweep_ended(p, thread, complete->time));
    uint32_t slot = 0;
    TC_TRY(tc_hold_slice(&p->open, complete, &slot));
    TC_TRY(tc_buffer_append(&thread->completes, &slot, sizeof slot));
    return note_start(p, thread, slot);
}

tc_status bind_begin(pairer *p, pair_thread *thread, uint32_t slot)
{
    tc_record *begin = pair_held(p, slot);
    begin->as.slice.starts_after_flow = thread->latest_flow == begin->time;
    if (begin->as.slice.starts_after_flow)
        note_need_of_ends(p, thread);
    return note_start(p, thread, slot);
}

/* The shortest complete event that starts at `start` and goes on past `end`, or 0. */
static uint32_t find_longer_twin(const pairer *p, const pair_thread *thread, int64_t start,
                                 int64_t end)
{
    size_t low = 0;
    for (size_t high = complete_count(thread); low < high;) {
        const size_t middle = low + (high - low) / 2;
        const tc_record *slice = pair_held(p, completes_of(thread)[middle]);
        if (slice->time < start || (slice->time == start && slice->as.slice.end > end))
            low = middle + 1;
        else
            high = middle;
    }
    const uint32_t found = low > 0 ? completes_of(thread)[low - 1] : 0;
    return found && pair_held(p, found)->time == start ? found : 0;
}

tc_status bind_end(pairer *p, pair_thread *thread, uint32_t slot, int64_t time)
{
    const int64_t start = pair_held(p, slot)->time;

    if (start == time)
        thread->latest_empty = time;
    if (thread->latest_slot == slot)
        thread->latest_slot = 0;

    const uint32_t twin = find_longer_twin(p, thread, start, time);
    if (!twin)
        return TC_OK;
    tc_buffer *arrows = &tc_open_slice_at(&p->open, twin)->arrows;
    tc_arrow *all = TC_ITEMS(tc_arrow, arrows);
    size_t kept = TC_ITEM_COUNT(tc_arrow, arrows);
    while (kept > 0 && all[kept - 1].rival == slot)
        kept--;
    const size_t moved_size = arrows->size - kept * sizeof *all;
    arrows->size -= moved_size;
    return moved_size
               ? tc_buffer_append(&tc_open_slice_at(&p->open, slot)->arrows, all + kept, moved_size)
               : TC_OK;
}

static tc_status await_slice(pairer *p, pair_thread *thread, const tc_record *event,
                             const tc_flow_link *link)
{
    awaiting_end waiting = {.link = *link};
    TC_TRY(tc_hold_slice(&p->open, event, &waiting.slot));
    return tc_buffer_append(&thread->awaiting, &waiting, sizeof waiting);
}

/* Arrows are held until their slice ends, and one around the whole trace may get any number. */
static bool is_crowded(const pairer *p, uint32_t slot)
{
    const size_t count = TC_ITEM_COUNT(tc_arrow, &tc_open_slice_at(&p->open, slot)->arrows);
    return count + 2 > TC_MAX_EVENT_FLOWS || p->open.held_size > NEARLY_FULL;
}

static TC_COLD tc_status bind_beside(pairer *p, tc_record *event)
{
    tc_flow_link link;
    TC_TRY(tc_remove_args(p->batch, event, TC_ARG_BINDS_SPAN));
    TC_TRY(tc_follow_flow(&p->flows, p->batch, event, event->time, &link));
    return event->kind == TC_REMOVED ? TC_OK
                                     : add_unbound(p, *event, &link, TC_FOUND_CROWDED_SLICE);
}

tc_status bind_flow(pairer *p, pair_thread *thread, tc_record *event)
{
    TC_TRY(pop_ended_before(p, thread, event->time));
    const tc_arg *binding = tc_find_arg_of_type(event, TC_ARG_BINDS_SPAN);
    const tc_open_stack *spans =
        binding ? tc_table_find(&p->spans, tc_bound_span_key(binding)) : NULL;
    const uint32_t slot = spans ? spans->innermost : enclosing_slice(p, thread, event);
    if (binding && !spans)
        TC_TRY(tc_remove_args(p->batch, event, TC_ARG_BINDS_SPAN));
    const bool binds_next = tc_find_arg_of_type(event, TC_ARG_BINDS_NEXT) != NULL;
    if (slot && TC_UNLIKELY(is_crowded(p, slot)) && draws_arrows(p) && !binds_next)
        return bind_beside(p, event);

    tc_flow_link link;
    TC_TRY(tc_follow_flow(&p->flows, p->batch, event, slot ? pair_held(p, slot)->time : event->time,
                          &link));
    p->survey->timeline.facts.has_instant_arrows |= link.is_instant;
    if (event->kind == TC_REMOVED)
        return TC_OK;
    if (!binds_next)
        return bind_to(p, thread, slot, event, &link);
    TC_TRY(tc_remove_args(p->batch, event, TC_ARG_BINDS_NEXT));
    /* The sort puts a complete event ahead of a flow event of the same time. */
    const bool is_at_start = slot && pair_held(p, slot)->time == event->time;
    return is_at_start ? bind_to(p, thread, slot, event, &link)
                       : await_slice(p, thread, event, &link);
}

tc_status bind_drain(pairer *p, pair_thread *thread)
{
    if (complete_count(thread) > 0) {
        thread->completes.size -= sizeof(uint32_t);
        return add_complete(p, thread, completes_of(thread)[complete_count(thread)]);
    }
    for (size_t i = 0; i < TC_ITEM_COUNT(awaiting_end, &thread->awaiting); i++)
        tc_found(p->context, TC_FOUND_LOST_FLOW_END,
                 pair_held(p, TC_ITEMS(awaiting_end, &thread->awaiting)[i].slot)->offset);
    return TC_END;
}
