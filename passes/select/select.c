/* Moves the window along a trace that is in time order. */
#include "passes/select/select.h"

#include "passes/select/naming.h"
#include "passes/select/pieces.h"
#include "passes/select/search.h"
#include "passes/select/selector.h"

#include <stdlib.h>

#define ENDING_KINDS (TC_KIND(TC_END_SLICE) | TC_KIND(TC_ASYNC_END))

typedef struct cutter {
    select_selector selector;
    const tc_trace_facts *facts;
    const tc_pieces *pieces; /* or NULL */
    tc_job piece;            /* what goes to `pieces` next */
    size_t next_cut;

    bool has_range;
    int64_t from;
    int64_t until;
    int64_t edge; /* where the window next begins or ends */

    bool is_over;
    bool is_draining;
    bool has_drained;
} cutter;

bool tc_selects_everything(const tc_selection *selection)
{
    return !selection->begin.is_set && !selection->end.is_set && selection->glob_count == 0 &&
           selection->min_duration == 0 && selection->max_depth == 0 && !selection->no_args;
}

bool tc_selects_by(const tc_selection *selection, tc_filter_field field)
{
    for (size_t i = 0; selection && i < selection->glob_count; i++) {
        if (selection->globs[i].field == field)
            return true;
    }
    return false;
}

static int64_t resolve(tc_moment moment, int64_t time_offset, int64_t earliest, int64_t otherwise)
{
    if (!moment.is_set)
        return otherwise;
    return tc_time_after(moment.time, moment.is_on_trace_clock ? -time_offset : earliest);
}

static void narrow_to(const tc_selection *selection, const tc_sought_slice *slice, int64_t *begin,
                      int64_t *end)
{
    if (!slice->is_found)
        return;
    const uint64_t length =
        slice->end == TC_NEVER ? 0 : (uint64_t)slice->end - (uint64_t)slice->start;
    const int64_t margin = selection->frames_slowest ? (int64_t)(length / 16) + 1 : 0;
    const int64_t first = tc_time_after(slice->start, -margin);
    const int64_t last = slice->end == TC_NEVER ? TC_NEVER : tc_time_after(slice->end, margin);
    *begin = first > *begin ? first : *begin;
    *end = last < *end ? last : *end;
}

void tc_selected_range(const tc_selection *selection, const tc_trace_facts *facts, int64_t *begin,
                       int64_t *end)
{
    *begin = resolve(selection->begin, facts->time_offset, facts->earliest, -TC_NEVER);
    *end = resolve(selection->end, facts->time_offset, facts->earliest, TC_NEVER);
    narrow_to(selection, &facts->sought, begin, end);
}

/* The first record to come may not be the earliest, which can be an end that closes nothing. */
static void set_range(cutter *c)
{
    const int64_t earliest = tc_time_after(c->facts->earliest, c->facts->shift);
    const tc_selection *selection = c->selector.window.filter.selection;
    c->has_range = true;
    c->from = resolve(selection->begin, c->selector.time_offset, earliest, earliest);
    c->until = resolve(selection->end, c->selector.time_offset, earliest, TC_NEVER);
    narrow_to(selection, c->selector.focus.slowest, &c->from, &c->until);
    c->edge = c->from;
}

/* The window of the slowest slice has all of it, even what takes no time at its very end. */
static bool awaits_slowest(const cutter *c)
{
    const select_focus *focus = &c->selector.focus;
    return focus->slowest->is_found && focus->slowest->end == c->edge && !focus->is_past_slowest;
}

/* Makes the window the piece that `time` lies in. */
static void place_window(cutter *c, int64_t time)
{
    select_window *window = &c->selector.window;
    window->begin = c->edge;
    window->end = tc_find_piece(c->pieces, c->from, time, &c->next_cut, &window->begin);
    if (window->end > c->until)
        window->end = c->until;
    c->edge = window->end;
}

static tc_status hand_over(void *state)
{
    cutter *c = state;
    if (c->pieces && tc_batch_count(&c->piece.batch) > 0)
        TC_TRY(c->pieces->take(c->pieces->state, &c->piece));
    tc_job_reset(&c->piece);
    return TC_OK;
}

static tc_status end_piece(cutter *c)
{
    TC_TRY(hand_over(c));
    const select_window *window = &c->selector.window;
    if (c->pieces && c->pieces->load)
        *c->pieces->load =
            (tc_split_load){window->carried_size, select_most_slices(&c->selector.slices)};
    return c->pieces ? c->pieces->end_piece(c->pieces->state, window->begin, window->end) : TC_OK;
}

/* Writes what ends with the open window while the batch has room, and closes the window once that
 * is all. `edge` is TC_NEVER where the trace ends first. */
static tc_status go_on_closing(select_selector *s, int64_t edge)
{
    TC_TRY(select_clip_slices(&s->slices, edge));
    TC_TRY(select_end_flows(&s->flows));
    if (!select_has_room(&s->window))
        return TC_OK;
    s->window.is_open = false;
    return edge == TC_NEVER ? TC_OK : select_clip_cpus(&s->carry, edge);
}

static tc_status close_piece(cutter *c, int64_t edge)
{
    select_start_clipping(&c->selector.slices);
    while (c->selector.window.is_open) {
        TC_TRY(select_make_room(&c->selector.window));
        TC_TRY(go_on_closing(&c->selector, edge));
    }
    return end_piece(c);
}

static bool has_any_open_at(const select_selector *s, int64_t edge)
{
    /* Else the window would be open; and to look at each edge takes quadratic time. */
    if (s->is_inside && !s->window.is_open)
        return false;
    return select_has_slice_past(&s->slices, edge) || select_count_busy_cpus(&s->carry) > 0;
}

/* With nothing open at the edge, the next window is the one that has `now`, and it opens only once
 * something is kept. The one window of a cut is left to be closed in draining. */
static TC_COLD tc_status cross_edge(cutter *c, int64_t now)
{
    const bool opens_at_once = !c->pieces || has_any_open_at(&c->selector, c->edge);
    if (c->pieces && c->selector.window.is_open)
        TC_TRY(close_piece(c, c->edge));
    const int64_t time = opens_at_once ? c->edge : now;
    c->is_over = time >= c->until && (c->selector.is_inside || !awaits_slowest(c));
    c->selector.is_inside = !c->is_over;
    if (c->is_over)
        return TC_OK;
    place_window(c, time);
    return opens_at_once ? select_open_window(&c->selector) : TC_OK;
}

/* An end that falls on the edge still belongs before it. */
TC_INLINE bool is_past_edge(const cutter *c, const tc_record *record)
{
    return record->time > c->edge ||
           (record->time == c->edge && !(TC_KIND(record->kind) & ENDING_KINDS) &&
            !(c->selector.is_inside && awaits_slowest(c)));
}

TC_INLINE tc_status advance_to(cutter *c, const tc_record *record)
{
    if (TC_UNLIKELY(!c->has_range))
        set_range(c);
    while (TC_UNLIKELY(is_past_edge(c, record)) && !c->is_over)
        TC_TRY(cross_edge(c, record->time));

    return TC_OK;
}

static tc_status select_job(void *state, tc_job *job)
{
    cutter *c = state;
    c->selector.window.batch = c->pieces ? &c->piece.batch : &job->batch;
    tc_batch_take_records(&job->batch, &job->scratch);
    tc_record *records = TC_ITEMS(tc_record, &job->scratch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch) && !c->is_over; i++) {

        if (tc_is_dated(&records[i]))
            TC_TRY(advance_to(c, &records[i]));
        if (!c->is_over)
            TC_TRY(select_take_record(&c->selector, &records[i]));
    }
    return hand_over(c);
}

static tc_status drain(void *state, tc_job *job)
{
    cutter *c = state;
    select_window *window = &c->selector.window;
    if (c->has_drained)
        return TC_END;
    if (c->pieces) {
        /* Even with no window open, since records without a time may have started a piece. */
        window->batch = &c->piece.batch;
        TC_TRY(close_piece(c, TC_NEVER));
    } else if (window->is_open) {
        window->batch = &job->batch;
        if (!c->is_draining)
            select_start_clipping(&c->selector.slices);
        c->is_draining = true;
        TC_TRY(go_on_closing(&c->selector, c->is_over ? c->edge : TC_NEVER));
    }
    c->has_drained = !window->is_open;
    if (c->has_drained && !window->has_events)
        tc_found(window->context, TC_FOUND_NOTHING_LEFT, TC_NOWHERE);
    return TC_OK;
}

static void destroy(void *state)
{
    cutter *c = state;
    select_carry_free(&c->selector.carry);
    select_flows_free(&c->selector.flows);
    select_focus_free(&c->selector.focus);
    select_slices_free(&c->selector.slices);
    select_threads_free(&c->selector.threads);
    select_filter_free(&c->selector.window.filter);
    tc_job_free(&c->piece);
    free(c);
}

tc_status tc_add_selector(tc_pipeline *pipeline, const tc_timeline *timeline,
                          const tc_selection *selection, const tc_pieces *pieces)
{
    cutter *c = calloc(1, sizeof *c);
    if (!c)
        return TC_ERR_MEMORY;
    c->facts = &timeline->facts;
    c->pieces = pieces;
    select_selector *s = &c->selector;
    s->window = (select_window){.context = pipeline->context,
                                .filter = select_filter_new(selection),
                                .last_time = INT64_MIN,
                                .hand_over = pieces ? hand_over : NULL,
                                .hand_over_state = c,
                                .is_only_counted = pieces && pieces->are_only_counted};
    s->threads = select_threads_new(&s->window, &timeline->tracks);
    s->slices = (select_slices){.threads = &s->threads};
    s->focus = select_focus_new(&s->window.filter, &timeline->facts.sought);
    s->flows = select_flows_new(&s->window);
    s->carry = select_carry_new(&s->threads);
    tc_pipeline_add(pipeline, (tc_stage){.state = c,
                                         .run = select_job,
                                         .ordered = true,
                                         .drain = drain,
                                         .destroy = destroy,
                                         .is_transient = true});
    return TC_OK;
}

static bool always(const tc_trace_facts *facts)
{
    (void)facts;
    return true;
}

static tc_status add_review(tc_pipeline *pipeline, tc_timeline *timeline, const void *selection)
{
    if (tc_selects_by(selection, TC_BY_ARGUMENT))
        TC_TRY(select_add_naming(pipeline, selection));
    return tc_selects_by(selection, TC_BY_SLOWEST)
               ? select_add_search(pipeline, timeline, selection)
               : TC_OK;
}

tc_timeline_options tc_timeline_for(const tc_selection *selection, tc_properties properties)
{
    const bool reviews =
        tc_selects_by(selection, TC_BY_ARGUMENT) || tc_selects_by(selection, TC_BY_SLOWEST);
    return (tc_timeline_options){.properties = properties,
                                 .kinds = TC_TIMED_KINDS | TC_LARGE_BLOB_KINDS,
                                 .flows = properties.is_fxt ? TC_FLOWS_AS_GIVEN : TC_FLOWS_NUMBERED,
                                 .needs_ends =
                                     selection->min_duration > 0 || reviews ? always : NULL,
                                 .review = {reviews ? add_review : NULL, selection},
                                 .any_depth = true,
                                 .is_preliminary = true};
}
