/* Moves the window along the parts. Of those that lie on an edge, the ends of earlier slices belong
 * before it. The others wait, since the piece before cannot end until all have come. */
#include "convert/packets/cutter.h"

#include "convert/packets/lasting.h"
#include "convert/packets/threads.h"
#include "passes/select/pieces.h"

#include <stdlib.h>

typedef struct cutter {
    pcut_window window;
    pcut_lasting lasting;
    pcut_threads threads;

    bool has_range;
    int64_t origin; /* which --every counts from */
    int64_t until;
    int64_t edge; /* where the window next begins or ends */
    size_t next_cut;

    bool is_inside; /* the window is placed, and has not ended */
    bool is_open;   /* what carries in has been written too */
    bool is_over;
    bool has_pieces;
    bool has_events;

    pcut_queue on_edge;
    tc_spool waiting;
    bool has_waiting;
    bool last_event_waits;
} cutter;

static bool is_single(const cutter *c)
{
    return c->window.pieces->every == 0 && c->window.pieces->cut_count == 0;
}

/* Makes the window the piece that `time` lies in. */
static void place_window(cutter *c, int64_t time)
{
    pcut_window *window = &c->window;
    window->begin = c->edge;
    window->end = tc_find_piece(window->pieces, c->origin, time, &c->next_cut, &window->begin);
    if (window->end > c->until)
        window->end = c->until;
    c->edge = window->end;
    c->is_inside = true;
}

static void set_range(cutter *c)
{
    c->has_range = true;
    /* It goes on from what thinning has followed. */
    c->threads.schedule = c->window.trace->schedule;
    c->threads.schedule.is_in_order = true;
    c->window.trace->schedule = pcut_schedule_new(c->window.trace->context);
    pcut_range(c->window.trace, &c->edge, &c->until);
    c->origin = c->edge;
    if (c->edge != -TC_NEVER)
        return;
    /* The first piece also gets what lies before the first event that the reader knows. */
    c->origin = pcut_facts(c->window.trace).earliest;
    place_window(c, c->window.pieces->every > 0 ? c->origin : c->edge);
    c->window.begin = -TC_NEVER;
}

static bool is_busy(const cutter *c)
{
    return c->lasting.open_count > 0 || c->threads.schedule.busy_count > 0;
}

static tc_status open_window(cutter *c)
{
    c->is_open = c->has_pieces = true;
    c->has_events |= is_busy(c);
    c->window.number++;
    if (c->window.pieces->are_only_counted)
        return TC_OK;
    TC_TRY(pcut_carry_lasting(&c->lasting));
    return pcut_carry_threads(&c->threads);
}

static tc_status leave_window(cutter *c, bool clips)
{
    const bool was_open = c->is_open;
    c->is_inside = c->is_open = false;
    if (!was_open)
        return TC_OK;
    if (clips && !c->window.pieces->are_only_counted) {
        TC_TRY(pcut_clip_slices(&c->lasting));
        TC_TRY(pcut_clip_threads(&c->threads));
    }
    return pcut_end_piece(&c->window);
}

static bool is_event(const pcut_part *part)
{
    return !(part->flags & PCUT_IS_IMPLIED);
}

static tc_status keep(cutter *c, pcut_part *part)
{
    if (!c->is_open || !is_event(part))
        return TC_OK;
    c->has_events = true;
    if ((part->flags & PCUT_IS_COMPLETE) &&
        tc_time_after(part->time, (int64_t)part->duration) > c->window.end)
        part->flags |= PCUT_IS_OPENED;
    return pcut_write(&c->window, part);
}

static bool is_of_threads(const pcut_part *part)
{
    return part->role >= PCUT_SWITCH;
}

static tc_status release_batch(cutter *c, const tc_batch *batch)
{
    for (size_t i = 0; i < tc_batch_count(batch); i++) {
        pcut_part part = pcut_part_of(&tc_batch_records(batch)[i]);
        if (is_of_threads(&part))
            TC_TRY(pcut_follow_schedule(&c->threads.schedule, &part));
        pcut_place_behind_carried(&c->lasting, &part);
        TC_TRY(keep(c, &part));
    }
    return TC_OK;
}

static tc_status release_waiting(cutter *c)
{
    c->has_waiting = false;
    TC_TRY(pcut_spool_queue(&c->on_edge, &c->waiting));
    tc_status status;
    while ((status = tc_spool_read(&c->waiting, &c->on_edge.job.batch)) == TC_OK) {
        TC_TRY(release_batch(c, &c->on_edge.job.batch));
        pcut_empty_queue(&c->on_edge);
    }
    tc_spool_free(&c->waiting);
    c->waiting = tc_spool_new(c->window.trace->context);
    return status == TC_END ? TC_OK : status;
}

/* With nothing at the edge, the next window is the one that has `now`, and it opens only once
 * something is kept. */
static TC_COLD tc_status cross_edge(cutter *c, int64_t now)
{
    TC_TRY(leave_window(c, true));
    const bool opens_at_once = is_busy(c) || c->has_waiting || is_single(c);
    const int64_t time = opens_at_once ? c->edge : now;
    c->is_over = time >= c->until;
    if (c->is_over)
        return TC_OK;
    place_window(c, time);
    if (!opens_at_once)
        return TC_OK;
    TC_TRY(open_window(c));
    return c->has_waiting ? release_waiting(c) : TC_OK;
}

static tc_status wait_on_edge(cutter *c, const pcut_part *part)
{
    if (!is_event(part))
        return TC_OK;
    c->has_waiting = c->last_event_waits = true;
    TC_TRY(pcut_add_record(&c->on_edge.job, part, &c->on_edge.size));
    return pcut_is_full(&c->on_edge) ? pcut_spool_queue(&c->on_edge, &c->waiting) : TC_OK;
}

static tc_status take_end(cutter *c, pcut_part *end)
{
    pcut_part begin;
    TC_TRY(pcut_pop(&c->lasting, end, &begin));
    if ((begin.flags & PCUT_IS_COMPLETE) && c->is_open && begin.time < c->window.begin)
        return pcut_write_closing(&c->window, &begin, end->time, end->position);
    return end->time == c->edge && begin.time >= c->edge ? wait_on_edge(c, end) : keep(c, end);
}

static tc_status take_part(cutter *c, pcut_part *part)
{
    while (TC_UNLIKELY(part->time > c->edge) && !c->is_over)
        TC_TRY(cross_edge(c, part->time));
    if (c->is_over)
        return TC_OK;
    const bool is_on_edge = part->time == c->edge;
    if (TC_UNLIKELY(c->is_inside && !c->is_open) && !is_on_edge && is_event(part))
        TC_TRY(open_window(c));
    /* The values that an end implies follow it at once, and are on its side of the edge. */
    if (is_event(part))
        c->last_event_waits = false;
    else if (is_on_edge && part->role == PCUT_VALUE && !c->last_event_waits)
        part->time--;
    if (part->role == PCUT_END)
        return take_end(c, part);
    if (part->role == PCUT_BEGIN)
        TC_TRY(pcut_push(&c->lasting, part));
    else if (part->role == PCUT_VALUE)
        TC_TRY(pcut_set_value(&c->lasting, part));
    else if (is_of_threads(part) && !is_on_edge)
        TC_TRY(pcut_follow_schedule(&c->threads.schedule, part));
    return is_on_edge ? wait_on_edge(c, part) : keep(c, part);
}

static tc_status cut_job(void *state, tc_job *job)
{
    cutter *c = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch) && !c->is_over; i++) {
        if (TC_UNLIKELY(!c->has_range))
            set_range(c);
        pcut_part part = pcut_part_of(&tc_batch_records(&job->batch)[i]);
        TC_TRY(take_part(c, &part));
    }
    job->batch.records.size = 0;
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    (void)job;
    cutter *c = state;
    if (!c->has_range)
        set_range(c);
    /* What lies past the end has not come. */
    const int64_t latest = c->window.trace->latest_part;
    while (!c->is_over && (latest > c->edge || c->has_waiting))
        TC_TRY(cross_edge(c, latest));
    TC_TRY(leave_window(c, false));
    if (!c->has_events)
        tc_found(c->window.trace->context, TC_FOUND_NOTHING_LEFT, TC_NOWHERE);
    if (!c->has_pieces)
        TC_TRY(pcut_end_piece(&c->window));
    return TC_END;
}

static void destroy(void *state)
{
    cutter *c = state;
    tc_job_free(&c->window.queue.job);
    tc_buffer_free(&c->window.used_tracks.bits);
    pcut_lasting_free(&c->lasting);
    pcut_threads_free(&c->threads);
    tc_job_free(&c->on_edge.job);
    tc_spool_free(&c->waiting);
    free(c);
}

tc_status pcut_add_cutter(tc_pipeline *pipeline, pcut_trace *trace, const tc_pieces *pieces)
{
    cutter *c = calloc(1, sizeof *c);
    if (!c)
        return TC_ERR_MEMORY;
    c->window = (pcut_window){.trace = trace, .pieces = pieces};
    c->lasting = pcut_lasting_new(&c->window);
    c->threads.window = &c->window;
    c->waiting = tc_spool_new(pipeline->context);
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = c, .run = cut_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
