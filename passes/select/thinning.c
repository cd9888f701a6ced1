/* Only records of one batch cancel each other, so nothing is held. What is left of a batch outside
 * the window is a few dozen begins and ends, and its async spans. */
#include "passes/select/thinning.h"

#include "core/ticks.h"

#include <stdlib.h>

enum {
    RECENT_SERIES = 256,
    RECENT_BREAKS = 1024,
    MAX_THINNED_THREADS = 1 << 14,
    MAX_FOLLOWED_FLOWS = 1 << 16,
    MARGIN_SHARE = 32, /* of the time before the window, by which the trace may yet start earlier */
};

typedef struct thinned_thread {
    tc_key id;
    uint64_t kinds;
    uint64_t depth;
    bool is_in_break;
    int64_t resumed; /* when the last break ended; the pairs that begin then stay */
    int64_t latest_edge;
    int64_t thinned_from; /* all pairs that were left out lie between these */
    int64_t thinned_until;
    uint64_t batch; /* the one that `innermost` is in */
    tc_record *innermost;
} thinned_thread;

/* From the end of a long slice that leaves a thread's stack empty, to its next begin or end. That
 * is where magic-trace takes up a thread again, and where its late begins go. No pair across it is
 * left out. */
typedef struct thread_break {
    tc_key thread;
    int64_t from;
    int64_t until;
} thread_break;

/* The values of a counter, or the switches of a CPU, of which the first and the last carry in. */
typedef struct recent_series {
    uint64_t key;
    const tc_record *first;
    tc_record *last;
} recent_series;

typedef struct open_flow {
    tc_key id;
    int64_t since;
} open_flow;

typedef struct thinner {
    const tc_selection *selection;
    tc_spool *kept;
    tc_trace_facts facts;   /* of which it knows the earliest time so far */
    int64_t latest_thinned; /* before the window */
    tc_table threads;
    tc_table flows;
    thread_break breaks[RECENT_BREAKS]; /* a ring */
    size_t break_count;

    /* Of the batch at hand. */
    uint64_t batch;
    int64_t before; /* what ends before this, or starts after that, lies outside */
    int64_t after;
    const tc_record *earliest; /* these two stay, so that the trace keeps its extent */
    const tc_record *latest;
    tc_record *records;
    tc_record **outer; /* for each begin, the one that was innermost before it */
    recent_series series[RECENT_SERIES];
} thinner;

bool tc_allows_thinning(const tc_selection *selection)
{
    return selection && (selection->begin.is_set || selection->end.is_set) &&
           selection->max_depth == 0 && !tc_selects_by(selection, TC_BY_INSIDE) &&
           !tc_selects_by(selection, TC_BY_SLOWEST) && !tc_selects_by(selection, TC_BY_ARGUMENT);
}

int64_t tc_thinning_margin(const tc_selection *selection)
{
    const tc_moment begin = selection->begin;
    return begin.is_set && !begin.is_on_trace_clock && begin.time > 0 ? begin.time / MARGIN_SHARE
                                                                      : 0;
}

TC_INLINE int64_t end_of(const tc_record *record)
{
    return record->kind == TC_COMPLETE ? record->as.slice.end : record->time;
}

TC_INLINE bool is_spare(const thinner *t, const tc_record *first, const tc_record *last)
{
    return (end_of(last) < t->before || first->time > t->after) && first != t->earliest &&
           last != t->latest;
}

TC_INLINE void leave_out(thinner *t, tc_record *record)
{
    const int64_t end = end_of(record);
    if (end < t->before && end > t->latest_thinned)
        t->latest_thinned = end;
    record->kind = TC_REMOVED;
}

TC_INLINE void thin_pair(thinner *t, thinned_thread *thread, tc_record *end)
{
    tc_record *begin = thread->innermost;
    thread->depth -= thread->depth > 0;
    if (!begin) {
        thread->is_in_break = thread->depth == 0;
        return;
    }
    thread->innermost = t->outer[begin - t->records];
    if (!is_spare(t, begin, end) || begin == t->latest || end == t->earliest ||
        begin->time == thread->resumed)
        return;
    thread->thinned_from = begin->time < thread->thinned_from ? begin->time : thread->thinned_from;
    thread->thinned_until = end->time;
    begin->kind = TC_REMOVED;
    leave_out(t, end);
}

static TC_COLD bool may_be_in_thinned_pair(const thinner *t, const thinned_thread *thread,
                                           int64_t time)
{
    if (time < thread->thinned_from || time >= thread->thinned_until)
        return false;
    for (size_t age = 1; age <= t->break_count && age <= RECENT_BREAKS; age++) {
        const thread_break *b = &t->breaks[(t->break_count - age) % RECENT_BREAKS];
        if (time >= b->from && time <= b->until && b->thread.first == thread->id.first &&
            b->thread.second == thread->id.second)
            return false;
    }
    return true;
}

static TC_COLD void end_break(thinner *t, thinned_thread *thread, int64_t time)
{
    t->breaks[t->break_count++ % RECENT_BREAKS] =
        (thread_break){thread->id, thread->latest_edge, time};
    thread->is_in_break = false;
    thread->resumed = time;
}

TC_INLINE tc_status thin_edge(thinner *t, thinned_thread *thread, tc_record *edge)
{
    if (TC_UNLIKELY(thread->batch != t->batch)) {
        thread->batch = t->batch;
        thread->innermost = NULL;
    }
    if (TC_UNLIKELY(edge->time < thread->latest_edge)) {
        thread->innermost = NULL;
        return may_be_in_thinned_pair(t, thread, edge->time) ? TC_PAUSED : TC_OK;
    }
    if (TC_UNLIKELY(thread->is_in_break))
        end_break(t, thread, edge->time);
    thread->latest_edge = edge->time;
    if (edge->kind == TC_END_SLICE) {
        thin_pair(t, thread, edge);
    } else {
        t->outer[edge - t->records] = thread->innermost;
        thread->innermost = edge;
        thread->depth++;
    }
    return TC_OK;
}

static void thin_series(thinner *t, tc_record *record, uint64_t key)
{
    recent_series *series = &t->series[key % RECENT_SERIES];
    if (!is_spare(t, record, record))
        return;
    if (record->time > t->after) {
        leave_out(t, record);
    } else if (!series->first || series->key != key || record->time < series->last->time) {
        *series = (recent_series){key, record, record};
    } else {
        /* The one that takes its place must lie before the window too. */
        t->latest_thinned = record->time > t->latest_thinned ? record->time : t->latest_thinned;
        if (series->last != series->first)
            leave_out(t, series->last);
        series->last = record;
    }
}

/* Equal for events that have the same series, and that any filter takes alike. */
static uint64_t key_of_counter(const tc_record *counter)
{
    uint64_t key =
        tc_hash_word(tc_hash_word(1, counter->thread.tid), tc_name_key(counter->category));
    for (uint32_t i = 0; i < counter->arg_count; i++) {
        const tc_key series = tc_series_key(counter, &counter->args[i]);
        if (tc_is_counter_value(&counter->args[i]))
            key = tc_hash_word(tc_hash_word(key, series.first), series.second);
    }
    return key;
}

/* A step outside matters only if it opens its flow, which the end would otherwise lack. */
static tc_status thin_flow(thinner *t, tc_record *event, bool may_go)
{
    open_flow *flow = tc_table_find(&t->flows, tc_word_key(event->as.id));
    if (event->kind == TC_FLOW_END) {
        if (flow)
            tc_table_remove(&t->flows, flow);
    } else if (!flow) {
        if (t->flows.count == MAX_FOLLOWED_FLOWS)
            tc_table_free(&t->flows);
        if (!(flow = tc_table_add(&t->flows, tc_word_key(event->as.id))))
            return TC_ERR_MEMORY;
        flow->since = event->time;
    } else if (may_go && event->kind == TC_FLOW_STEP && event->time >= flow->since) {
        leave_out(t, event);
    }
    return TC_OK;
}

static TC_COLD tc_status add_thread(thinner *t, tc_thread id, thinned_thread **thread)
{
    if (!(*thread = tc_table_add(&t->threads, tc_thread_key(id))))
        return TC_ERR_MEMORY;
    (*thread)->is_in_break = true;
    (*thread)->latest_edge = INT64_MIN;
    (*thread)->thinned_from = TC_NEVER;
    return TC_OK;
}

/* A thread keeps its first record of each kind, since the timeline goes by which kinds it has. */
TC_INLINE tc_status thin_threaded(thinner *t, tc_record *record)
{
    thinned_thread *thread = tc_table_find(&t->threads, tc_thread_key(record->thread));
    if (TC_UNLIKELY(!thread) && t->threads.count == MAX_THINNED_THREADS)
        return TC_OK;
    if (TC_UNLIKELY(!thread))
        TC_TRY(add_thread(t, record->thread, &thread));
    if (record->kind == TC_BEGIN || record->kind == TC_END_SLICE)
        return thin_edge(t, thread, record);
    const bool may_go = (thread->kinds & TC_KIND(record->kind)) && is_spare(t, record, record);
    thread->kinds |= TC_KIND(record->kind);
    if (tc_is_flow(record))
        return thin_flow(t, record, may_go);
    if (may_go && record->kind == TC_COUNTER)
        thin_series(t, record, key_of_counter(record));
    else if (may_go)
        leave_out(t, record);
    return TC_OK;
}

TC_INLINE tc_status thin_record(thinner *t, tc_record *record)
{
    const uint64_t threaded = TC_THREAD_SLICE_KINDS | TC_FLOW_KINDS | TC_KIND(TC_INSTANT) |
                              TC_KIND(TC_ASYNC_INSTANT) | TC_KIND(TC_COUNTER) | TC_KIND(TC_LOG) |
                              TC_KIND(TC_BACKTRACE);
    if (TC_LIKELY(tc_is_one_of(record, threaded)))
        return thin_threaded(t, record);
    /* With a filter, the last switch that it keeps may be any. */
    if (record->kind == TC_CONTEXT_SWITCH &&
        (t->selection->glob_count == 0 || record->time > t->after))
        thin_series(t, record, record->as.sched.cpu);
    else if (record->kind == TC_WAKEUP && is_spare(t, record, record))
        leave_out(t, record);
    return TC_OK;
}

static void find_extent(thinner *t, size_t count)
{
    int64_t earliest = t->facts.earliest;
    int64_t latest = INT64_MIN;
    t->earliest = t->latest = NULL;
    for (const tc_record *record = t->records; record < t->records + count; record++) {
        if (!tc_is_dated(record))
            continue;
        if (TC_UNLIKELY(record->time < earliest)) {
            earliest = record->time;
            t->earliest = record;
        }
        if (end_of(record) >= latest) {
            latest = end_of(record);
            t->latest = record;
        }
    }
    t->facts.earliest = earliest;
}

/* False if the window has moved back over something that was left out. */
static bool place_window(thinner *t)
{
    tc_selected_range(t->selection, &t->facts, &t->before, &t->after);
    if (t->latest_thinned >= t->before)
        return false;
    t->before -= tc_thinning_margin(t->selection);
    return true;
}

static tc_status thin_job(void *state, tc_job *job)
{
    thinner *t = state;
    const size_t count = tc_batch_count(&job->batch);
    TC_TRY(tc_buffer_reserve(&job->scratch, count * sizeof(tc_record *)));
    t->outer = TC_ITEMS(tc_record *, &job->scratch);
    t->records = tc_batch_records(&job->batch);
    t->batch++;
    memset(t->series, 0, sizeof t->series);
    find_extent(t, count);
    if (!place_window(t))
        return TC_PAUSED;
    for (size_t i = 0; i < count; i++)
        TC_TRY(thin_record(t, &t->records[i]));
    return tc_spool_append(t->kept, t->records, count);
}

static void destroy(void *state)
{
    thinner *t = state;
    tc_table_free(&t->threads);
    tc_table_free(&t->flows);
    free(t);
}

tc_status tc_add_thinning(tc_pipeline *pipeline, const tc_selection *selection, tc_spool *kept)
{
    const thinner initial = {.selection = selection,
                             .kept = kept,
                             .facts.earliest = TC_NEVER,
                             .latest_thinned = INT64_MIN,
                             .threads = TC_TABLE_OF(thinned_thread),
                             .flows = TC_TABLE_OF(open_flow)};
    const tc_stage stage = {.run = thin_job, .ordered = true, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
