#include "passes/timeline/survey.h"

#include "core/limits.h"
#include "core/ticks.h"

#include <stdlib.h>

enum {
    MAX_CHECKED_DEPTH = 1024 /* a deeper thread is simply paired */
};

#define EDGE_KINDS (TC_KIND(TC_BEGIN) | TC_KIND(TC_END_SLICE))

/* What a thread's begins and ends were, up to the latest, at the time of that. */
typedef enum edge_run {
    AFTER_END,
    AFTER_BEGIN,
    AFTER_EMPTY_PAIR
} edge_run;

typedef struct edge_history {
    int64_t latest;
    edge_run run;
    bool nests_empty_slices;
    bool has_touching_slices;
    bool has_bare_begins;
} edge_history;

typedef struct surveyed_thread {
    tc_key id;
    uint64_t kinds;
    edge_history edges;
    bool has_named_ends;
    bool is_unchecked;    /* it is not known that each named end closes the innermost slice */
    tc_buffer open_names; /* of uint64_t, until then */
} surveyed_thread;

static tc_thread_habits habits_of(const tc_survey *survey, const surveyed_thread *thread)
{
    tc_thread_habits habits = {.has_begins = thread->kinds & EDGE_KINDS,
                               .has_flows = thread->kinds & TC_FLOW_KINDS};
    const bool pairs_by_name = thread->has_named_ends && thread->is_unchecked;
    /* A review must not change which of two slices holds one of no length between them. */
    const bool keeps_edges = habits.has_flows || survey->timeline.options.review.add_stages;
    const bool is_whole = (thread->kinds & TC_KIND(TC_COMPLETE)) || pairs_by_name ||
                          (survey->needs_ends && !keeps_edges);
    if (habits.has_flows || (habits.has_begins && (is_whole || keeps_edges)))
        habits.style = is_whole ? TC_AS_WHOLES : TC_AS_EDGES;
    return habits;
}

tc_thread_habits tc_habits_of(const tc_survey *survey, tc_thread thread)
{
    const surveyed_thread *found = tc_table_peek(&survey->threads, tc_thread_key(thread));
    return found ? habits_of(survey, found) : (tc_thread_habits){0};
}

static tc_status check_name(surveyed_thread *thread, const tc_record *edge)
{
    tc_buffer *names = &thread->open_names;
    const size_t depth = TC_ITEM_COUNT(uint64_t, names);
    const uint64_t name = tc_name_key(edge->name);
    const bool is_named_end = edge->kind == TC_END_SLICE && edge->name->size > 0;
    thread->has_named_ends |= is_named_end;
    thread->is_unchecked |=
        edge->time < thread->edges.latest || depth == MAX_CHECKED_DEPTH ||
        (is_named_end && depth > 0 && TC_ITEMS(uint64_t, names)[depth - 1] != name);
    if (thread->is_unchecked)
        return TC_OK;
    if (edge->kind == TC_BEGIN)
        return tc_buffer_append(names, &name, sizeof name);
    names->size -= depth > 0 ? sizeof name : 0;
    return TC_OK;
}

TC_INLINE void note_edge(edge_history *history, const tc_record *edge)
{
    const bool is_end = edge->kind == TC_END_SLICE;
    const bool ties = edge->time == history->latest;
    const edge_run before = ties ? history->run : AFTER_END;
    history->has_touching_slices |= ties & (before != AFTER_BEGIN);
    history->nests_empty_slices |= is_end & (before == AFTER_EMPTY_PAIR);
    history->run = !is_end ? AFTER_BEGIN : before == AFTER_BEGIN ? AFTER_EMPTY_PAIR : AFTER_END;
    history->has_bare_begins |= !is_end & (edge->arg_count == 0);
    history->latest = edge->time;
}

TC_INLINE void drop_end_names(tc_record *edge)
{
    if (edge->kind == TC_END_SLICE)
        edge->category = edge->name = &tc_empty_string;
}

TC_INLINE tc_status survey_edge(const tc_survey *survey, surveyed_thread *thread, tc_record *edge)
{
    if (survey->timeline.options.properties.ends_pair_by_name)
        TC_TRY(check_name(thread, edge));
    else
        drop_end_names(edge);
    thread->edges.has_touching_slices |= edge->time < thread->edges.latest; /* for all we know */
    note_edge(&thread->edges, edge);
    return TC_OK;
}

static TC_COLD tc_status add_thread(tc_survey *survey, const tc_record *event,
                                    surveyed_thread **thread)
{
    if (survey->threads.count == TC_MAX_THREADS)
        return tc_fail_limit(survey->timeline.context, event->offset, TC_MAX_THREADS, "threads");
    *thread = tc_table_add(&survey->threads, tc_thread_key(event->thread));
    if (!*thread)
        return TC_ERR_MEMORY;
    (*thread)->edges.latest = INT64_MIN;
    return tc_note_thread(&survey->timeline.tracks, event->thread, event->offset);
}

static void survey_span_flow(tc_timeline *timeline, tc_record *event)
{
    const tc_flow_form form = timeline->options.flows;
    if ((form != TC_FLOWS_NUMBERED && form != TC_FLOWS_UNIFORM) ||
        !tc_string_equals(event->category, TC_FRAME_FLOW_CATEGORY)) {
        timeline->facts.has_span_flows = true;
        return;
    }
    if (event->kind == TC_FLOW_BEGIN)
        tc_found(timeline->context, TC_FOUND_LOST_FRAME_ARROW, event->offset);
    event->kind = TC_REMOVED;
}

/* For the events of a thread that has complete ones. */
TC_INLINE void note_touches(tc_survey *survey, const tc_record *event)
{
    if (tc_is_one_of(event, EDGE_KINDS)) {
        tc_note_touch(&survey->touching, event, event->time, event->kind == TC_END_SLICE);
    } else if (event->kind == TC_COMPLETE && event->as.slice.end > event->time) {
        tc_note_touch(&survey->touching, event, event->time, false);
        tc_note_touch(&survey->touching, event, event->as.slice.end, true);
        survey->timeline.facts.has_bare_slices |= event->arg_count == 0;
    }
}

TC_INLINE tc_status survey_event(tc_survey *survey, tc_record *event)
{
    const uint64_t kind = TC_KIND(event->kind);
    surveyed_thread *thread = tc_table_find(&survey->threads, tc_thread_key(event->thread));
    if (TC_UNLIKELY(!thread))
        TC_TRY(add_thread(survey, event, &thread));
    thread->kinds |= kind;
    if ((thread->kinds & TC_KIND(TC_COMPLETE)) && survey->timeline.options.needs_ends)
        note_touches(survey, event);
    if (kind & EDGE_KINDS)
        return survey_edge(survey, thread, event);
    if ((kind & (TC_KIND(TC_COMPLETE) | TC_KIND(TC_INSTANT))) &&
        tc_string_equals(event->category, "devtools.timeline"))
        survey->timeline.facts.has_devtools_events = true;
    if ((kind & TC_FLOW_KINDS) && tc_find_arg_of_type(event, TC_ARG_BINDS_SPAN))
        survey_span_flow(&survey->timeline, event);
    return TC_OK;
}

TC_INLINE void note_time(tc_survey *survey, const tc_record *record)
{
    tc_trace_facts *facts = &survey->timeline.facts;
    if (TC_UNLIKELY(record->time < survey->first_time)) {
        survey->first_time = record->time;
        survey->first_offset = record->offset;
    }
    if (!tc_is_dated(record))
        return;
    const int64_t end = record->kind == TC_COMPLETE ? record->as.slice.end : record->time;
    if (record->time < facts->earliest)
        facts->earliest = record->time;
    if (end > facts->latest)
        facts->latest = end;
}

static tc_status survey_untimed(tc_survey *survey, tc_record *record)
{
    tc_timeline *timeline = &survey->timeline;
    if (tc_is_name(record) || record->kind == TC_TRACK) {
        /* Only a selection writes an object again, and so needs more than its name. */
        tc_record description = *record;
        if (!timeline->options.is_preliminary && record->kind != TC_TRACK)
            description.arg_count = 0;
        return tc_note_description(&timeline->tracks, &description);
    }

    if (record->kind == TC_TIME_OFFSET)
        timeline->facts.time_offset =
            tc_time_after(timeline->facts.time_offset, (int64_t)record->as.id);
    const bool is_anchor = record->kind == TC_CLOCK && record->as.clock.has_anchor;
    if (!timeline->options.shifts || !(is_anchor || record->kind == TC_TIME_OFFSET))
        return TC_OK;
    if (is_anchor && survey->anchor.kind == TC_CLOCK)
        tc_found(timeline->context, TC_FOUND_LOST_ANCHOR, record->offset);
    else if (is_anchor)
        survey->anchor = *record;
    record->kind = TC_REMOVED;
    return TC_OK;
}

TC_INLINE tc_status survey_record(tc_survey *survey, tc_record *record)
{
    const tc_timeline_options *options = &survey->timeline.options;
    if (TC_LIKELY(tc_has_time(record)))
        note_time(survey, record);
    else
        TC_TRY(survey_untimed(survey, record));

    if ((options->drops_others && !tc_is_one_of(record, options->kinds)) ||
        (options->flows == TC_FLOWS_DROPPED && tc_is_flow(record))) {
        survey->timeline.facts.has_dropped_samples |= record->kind == TC_BACKTRACE;
        record->kind = TC_REMOVED;
    }
    if (options->drops_slice_args && tc_is_one_of(record, TC_SLICE_KINDS))
        record->arg_count = 0;
    survey->timeline.facts.kinds |= TC_KIND(record->kind);
    return tc_is_event(record) ? survey_event(survey, record) : TC_OK;
}

/* The hot case. Takes the begins and ends that follow `edge` in order on its thread, where they
 * pair by stack, and returns the last of them. */
static tc_record *survey_following_edges(tc_survey *survey, tc_record *edge, const tc_record *last)
{
    surveyed_thread *found = tc_table_find(&survey->threads, tc_thread_key(edge->thread));
    if (found->kinds & TC_KIND(TC_COMPLETE))
        return edge;
    const tc_thread id = edge->thread;
    const bool drops_args = survey->timeline.options.drops_slice_args;
    edge_history history = found->edges; /* a local, which stores to records cannot alias */
    uint64_t kinds = 0;
    while (edge < last && tc_is_one_of(&edge[1], EDGE_KINDS) && edge[1].time >= history.latest &&
           edge[1].thread.tid == id.tid && edge[1].thread.pid == id.pid) {
        kinds |= TC_KIND((++edge)->kind);
        note_edge(&history, edge);
        drop_end_names(edge);
        if (drops_args)
            edge->arg_count = 0;
    }
    found->edges = history;
    found->kinds |= kinds;
    survey->timeline.facts.kinds |= kinds;
    note_time(survey, edge);
    return edge;
}

tc_status tc_complete_span(tc_batch *batch, tc_record *begin, const tc_record *end)
{
    begin->kind = TC_COMPLETE_SPAN;
    begin->as.slice.end = end->time;
    if (end->arg_count == 0 && end->thread.pid == begin->thread.pid &&
        end->thread.tid == begin->thread.tid)
        return TC_OK;

    const uint32_t count = begin->arg_count + 2 + end->arg_count;
    tc_arg *args = tc_arena_alloc(&batch->arena, count * sizeof *args);
    if (!args)
        return TC_ERR_MEMORY;
    uint32_t at = 0;
    for (; at < begin->arg_count; at++)
        args[at] = begin->args[at];
    args[at++] = (tc_arg){&tc_empty_string, .value.u = end->thread.pid, .type = TC_ARG_END_PID};
    args[at++] = (tc_arg){&tc_empty_string, .value.u = end->thread.tid, .type = TC_ARG_END_TID};
    for (uint32_t i = 0; i < end->arg_count; i++)
        args[at++] = end->args[i];
    begin->args = args;
    begin->arg_count = count;
    return TC_OK;
}

static bool is_end_of(const tc_record *end, const tc_record *begin)
{
    return begin->kind == TC_ASYNC_BEGIN && end->kind == TC_ASYNC_END && !begin->track &&
           end->time >= begin->time && end->as.id == begin->as.id &&
           tc_name_key(end->category) == tc_name_key(begin->category) &&
           (end->name->size == 0 || tc_name_key(end->name) == tc_name_key(begin->name));
}

static tc_status release_span(tc_survey *survey, tc_batch *batch)
{
    if (!survey->holds_span)
        return TC_OK;
    survey->holds_span = false;
    TC_TRY(tc_held_release(&survey->span, batch));
    tc_record *begin = tc_batch_insert(batch, 0);
    if (!begin)
        return TC_ERR_MEMORY;
    *begin = survey->span.record;
    return tc_batch_apply_insertions(batch);
}

/* Sorting would part them, and mix them up with the other spans of their id and times. */
static tc_status join_adjacent_spans(tc_survey *survey, tc_batch *batch)
{
    TC_TRY(release_span(survey, batch));
    tc_record *records = tc_batch_records(batch);
    tc_record *last = &records[tc_batch_count(batch) - 1];
    for (tc_record *begin = records; begin < last; begin++) {
        if (!is_end_of(begin + 1, begin))
            continue;
        TC_TRY(tc_complete_span(batch, begin, begin + 1));
        begin[1].kind = TC_REMOVED;
    }
    if (last->kind != TC_ASYNC_BEGIN)
        return TC_OK;
    survey->holds_span = true;
    batch->records.size -= sizeof *last;
    return tc_hold(&survey->span, last);
}

static tc_status survey_job(void *state, tc_job *job)
{
    tc_survey *survey = state;
    tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    const tc_timeline *timeline = &survey->timeline;
    const bool pairs_by_stack = !timeline->options.properties.ends_pair_by_name &&
                                (timeline->options.kinds & EDGE_KINDS) == EDGE_KINDS;
    for (size_t i = 0; i < count; i++) {
        TC_TRY(survey_record(survey, &records[i]));
        if (pairs_by_stack && tc_is_one_of(&records[i], EDGE_KINDS))
            i = (size_t)(survey_following_edges(survey, &records[i], &records[count - 1]) -
                         records);
    }
    const bool may_join = timeline->options.properties.has_adjacent_spans && count > 0 &&
                          (timeline->facts.kinds & TC_SPAN_KINDS);
    return may_join ? join_adjacent_spans(survey, &job->batch) : TC_OK;
}

static tc_status settle_shift(tc_survey *survey, tc_batch *batch)
{
    tc_context *context = survey->timeline.context;
    survey->timeline.facts.shift = survey->timeline.facts.time_offset;
    const int64_t start = tc_time_after(survey->first_time, survey->timeline.facts.shift);
    if (start < 0 && survey->first_time != TC_NEVER) {
        tc_record moved = tc_record_of(TC_TIME_OFFSET);
        moved.as.id = (uint64_t)start;
        survey->timeline.facts.shift = -survey->first_time;
        tc_found(context, TC_FOUND_SHIFTED, survey->first_offset);
        tc_report_add_amount(&context->report, TC_FOUND_SHIFTED, (uint64_t)-start);
        TC_TRY(tc_batch_add(batch, &moved));
    }

    tc_record *anchor = &survey->anchor;
    if (anchor->kind != TC_CLOCK)
        return TC_OK;
    anchor->time = tc_time_after(anchor->time, survey->timeline.facts.shift);
    if (anchor->time < 0) {
        anchor->as.clock.wall_time -= (uint64_t)anchor->time;
        anchor->time = 0;
    }
    return tc_batch_add(batch, anchor);
}

static void settle_pairing(tc_survey *survey)
{
    tc_timeline *timeline = &survey->timeline;
    const surveyed_thread *threads = TC_ITEMS(surveyed_thread, &survey->threads.entries);
    for (size_t i = 0; i < survey->threads.count; i++) {
        timeline->facts.threads_with_slices += (threads[i].kinds & TC_THREAD_SLICE_KINDS) != 0;
        timeline->facts.nests_empty_slices |= threads[i].edges.nests_empty_slices;
        timeline->facts.has_touching_slices |= threads[i].edges.has_touching_slices;
        timeline->facts.has_bare_slices |= threads[i].edges.has_bare_begins;
    }
    timeline->facts.has_touching_slices |= tc_touches_closely(&survey->touching);
    survey->needs_ends =
        timeline->options.needs_ends && timeline->options.needs_ends(&timeline->facts);

    const bool has_spans = timeline->facts.kinds & TC_SPAN_KINDS;
    bool needs_pairing = (has_spans && !tc_sorts_spans_early(&timeline->options)) ||
                         timeline->options.review.add_stages;
    for (size_t i = 0; i < survey->threads.count; i++) {
        const tc_pairing_style style = habits_of(survey, &threads[i]).style;
        needs_pairing |= style != TC_UNPAIRED;
        timeline->facts.may_overlap |=
            style == TC_AS_WHOLES || (threads[i].kinds & TC_KIND(TC_COMPLETE));
    }
    survey->pairs_spans_early = has_spans && !needs_pairing;
    survey->needs_pairing = needs_pairing;
}

static tc_status drain(void *state, tc_job *job)
{
    tc_survey *survey = state;
    if (survey->has_drained)
        return TC_END;
    survey->has_drained = true;
    settle_pairing(survey);
    TC_TRY(release_span(survey, &job->batch));
    return survey->timeline.options.shifts ? settle_shift(survey, &job->batch) : TC_OK;
}

void tc_forget_habits(tc_survey *survey)
{
    for (size_t i = 0; i < survey->threads.count; i++)
        tc_buffer_free(&((surveyed_thread *)tc_table_at(&survey->threads, i))->open_names);
    tc_table_free(&survey->threads);
}

static void destroy(void *state)
{
    tc_survey *survey = state;
    tc_forget_habits(survey);
    tc_held_free(&survey->span);
    tc_tracks_free(&survey->timeline.tracks);
    free(survey);
}

tc_status tc_add_survey(tc_pipeline *pipeline, const tc_timeline_options *options,
                        tc_survey **survey)
{
    const tc_survey initial = {.timeline = {.context = pipeline->context,
                                            .options = *options,
                                            .tracks = tc_tracks_new(pipeline->context),
                                            .facts = {.earliest = INT64_MAX, .latest = INT64_MIN}},
                               .threads = TC_TABLE_OF(surveyed_thread),
                               .first_time = TC_NEVER};
    const tc_stage stage = {.run = survey_job, .ordered = true, .drain = drain, .destroy = destroy};
    *survey = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    return *survey ? TC_OK : TC_ERR_MEMORY;
}
