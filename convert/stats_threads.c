#include "convert/stats_threads.h"

#include "core/ticks.h"

typedef struct lister {
    tc_stats *stats;
    const tc_timeline *whole;
    const tc_activity *activity;
} lister;

/* Both kinds of row start with their label. */
static int compare_labels(const void *first, const void *second)
{
    const tc_thread_label *a = first;
    const tc_thread_label *b = second;
    if (a->input != b->input)
        return TC_LARGER_FIRST(b->input, a->input);
    return a->id.pid != b->id.pid ? TC_LARGER_FIRST(b->id.pid, a->id.pid)
                                  : TC_LARGER_FIRST(b->id.tid, a->id.tid);
}

static int compare_sizes(const void *first, const void *second)
{
    const int order = tc_compare_usage(((const tc_thread_row *)first)->usage,
                                       ((const tc_thread_row *)second)->usage);
    return order ? order : compare_labels(first, second);
}

static int compare_busy_times(const void *first, const void *second)
{
    const tc_busy_row *a = first;
    const tc_busy_row *b = second;
    const int order = a->busy != b->busy ? TC_LARGER_FIRST(a->busy, b->busy) : compare_labels(a, b);
    return order ? order : tc_compare_names(a->label.thread, b->label.thread);
}

static tc_thread_label label_of(const lister *l, tc_thread id, uint32_t track)
{
    const tc_tracks *tracks = &l->whole->tracks;
    tc_record room;
    const tc_record *described =
        track ? tc_description_of(tracks, TC_DESCRIBED_TRACKS, tc_word_key(track), &room) : NULL;
    if (described)
        id = described->thread;
    return (tc_thread_label){l->stats->input_count, id, tc_process_name(tracks, id.pid),
                             described ? described->name : tc_thread_name(tracks, id)};
}

/* Only the rows that stay get names that outlast the input. */
static tc_status keep_names(tc_stats *stats, tc_thread_label *label)
{
    TC_TRY(tc_names_keep(&stats->labels, label->process, &label->process));
    return tc_names_keep(&stats->labels, label->thread, &label->thread);
}

static size_t count_processes(tc_thread_row *rows, size_t count)
{
    size_t processes = 0;
    qsort(rows, count, sizeof *rows, compare_labels);
    for (size_t i = 0; i < count; i++)
        processes += i == 0 || rows[i].label.id.pid != rows[i - 1].label.id.pid;
    return processes;
}

static tc_status list_largest(const lister *l)
{
    tc_stats *stats = l->stats;
    const tc_table *threads = &stats->census.threads;
    tc_thread_row *rows = tc_buffer_push(&stats->threads, threads->count * sizeof *rows);
    if (!rows)
        return TC_ERR_MEMORY;
    for (size_t i = 0; i < threads->count; i++) {
        const tc_thread_usage *thread = tc_table_at(threads, i);
        const tc_thread id = {thread->thread.first, thread->thread.second};
        rows[i] = (tc_thread_row){label_of(l, id, 0), thread->usage};
    }
    stats->thread_count += threads->count;
    stats->process_count += count_processes(rows, threads->count);
    tc_keep_top(&stats->threads, sizeof *rows, compare_sizes, stats->options.top);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_thread_row, &stats->threads); i++)
        TC_TRY(keep_names(stats, &TC_ITEMS(tc_thread_row, &stats->threads)[i].label));
    return TC_OK;
}

static uint64_t window_length(const lister *l)
{
    const tc_trace_facts *facts = &l->whole->facts;
    int64_t begin = facts->earliest;
    int64_t end = facts->latest;
    if (l->stats->options.selection)
        tc_selected_range(l->stats->options.selection, facts, &begin, &end);
    begin = begin > facts->earliest ? begin : facts->earliest;
    end = end < facts->latest ? end : facts->latest;
    return begin < end ? (uint64_t)end - (uint64_t)begin : 0;
}

static tc_busy_row busy_row_of(const lister *l, const tc_thread_activity *thread)
{
    tc_busy_row row = {.label = label_of(l, thread->thread, thread->track),
                       .busy = thread->busy,
                       .window = window_length(l)};
    for (const tc_gap *gap = thread->gaps; gap < thread->gaps + TC_KEPT_GAPS && gap->duration > 0;
         gap++)
        row.gaps[row.gap_count++] =
            (tc_gap_row){tc_time_after(gap->start, l->whole->facts.time_offset), gap->duration,
                         tc_names_text(&l->activity->names, gap->next)};
    return row;
}

static tc_status list_busiest(const lister *l)
{
    tc_stats *stats = l->stats;
    for (size_t i = 0; i < l->activity->threads.count; i++) {
        const tc_busy_row row = busy_row_of(l, tc_table_at(&l->activity->threads, i));
        TC_TRY(tc_buffer_append(&stats->busy, &row, sizeof row));
    }
    tc_keep_top(&stats->busy, sizeof(tc_busy_row), compare_busy_times, stats->options.top);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_busy_row, &stats->busy); i++) {
        tc_busy_row *row = &TC_ITEMS(tc_busy_row, &stats->busy)[i];
        TC_TRY(keep_names(stats, &row->label));
        for (tc_gap_row *gap = row->gaps; gap < row->gaps + row->gap_count; gap++)
            TC_TRY(tc_names_keep(&stats->labels, gap->next, &gap->next));
    }
    return TC_OK;
}

static void add_extent(tc_stats *stats, const tc_trace_facts *facts)
{
    if (facts->earliest > facts->latest)
        return;
    const int64_t start = tc_time_after(facts->earliest, facts->time_offset);
    if (!stats->has_start || start < stats->start)
        stats->start = start;
    stats->has_start = true;
    stats->duration += (uint64_t)facts->latest - (uint64_t)facts->earliest;
}

/* A stage, since the timeline does not outlast its pipeline. */
static tc_status drain(void *state, tc_job *job)
{
    const lister *l = state;
    (void)job;
    add_extent(l->stats, &l->whole->facts);
    TC_TRY(list_largest(l));
    TC_TRY(list_busiest(l));
    return TC_END;
}

tc_status tc_add_thread_lists(tc_pipeline *pipeline, tc_subject subject, tc_stats *stats)
{
    lister initial = {.stats = stats, .whole = subject.whole};
    TC_TRY(tc_add_activity(pipeline, subject, &initial.activity));
    const tc_stage stage = {.drain = drain, .destroy = free};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
