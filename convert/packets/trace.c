#include "convert/packets/trace.h"

#include "convert/packets/thinning.h"
#include "core/ticks.h"
#include "passes/select/thinning.h"

static size_t bit_of(const pcut_track_set *set, uint64_t uuid)
{
    return (size_t)(tc_hash_word(0, uuid) % (set->size * 8));
}

tc_status pcut_add_track(pcut_track_set *set, uint64_t uuid)
{
    if (set->bits.size == 0)
        TC_TRY(tc_extend_zeroed(&set->bits, set->size, 1));
    const size_t bit = bit_of(set, uuid);
    set->bits.data[bit / 8] |= (uint8_t)(1U << bit % 8);
    return TC_OK;
}

bool pcut_may_have_track(const pcut_track_set *set, uint64_t uuid)
{
    if (set->bits.size == 0)
        return false;
    const size_t bit = bit_of(set, uuid);
    return set->bits.data[bit / 8] >> bit % 8 & 1;
}

tc_status pcut_spool_queue(pcut_queue *queue, tc_spool *spool)
{
    const tc_batch *batch = &queue->job.batch;
    if (tc_batch_count(batch) > 0)
        TC_TRY(tc_spool_append(spool, tc_batch_records(batch), tc_batch_count(batch)));
    pcut_empty_queue(queue);
    return TC_OK;
}

static void find_range(const pcut_trace *trace, int64_t earliest, int64_t *begin, int64_t *end)
{
    tc_selected_range(trace->selection, &(tc_trace_facts){.earliest = earliest}, begin, end);
}

/* The window can only move earlier as reading goes on. */
TC_COLD void pcut_guess_window(pcut_trace *trace)
{
    const tc_selection *selection = trace->selection;
    const bool has_start = trace->earliest_record != TC_NEVER;
    int64_t begin = 0;
    int64_t end = 0;
    find_range(trace, trace->earliest_record, &begin, &end);
    trace->sorted_until = has_start || selection->end.is_on_trace_clock ? end : TC_NEVER;
    trace->thinned_before =
        trace->thinner
            ? pcut_aim_thinner(trace->thinner, tc_time_after(begin, -tc_thinning_margin(selection)))
            : INT64_MIN;
}

TC_COLD tc_status pcut_sort_part(pcut_trace *trace, const pcut_part *part)
{
    pcut_queue *queue = &trace->timed;
    TC_TRY(pcut_add_record(&queue->job, part, &queue->size));
    if (!pcut_is_full(queue))
        return TC_OK;
    TC_TRY(tc_pipeline_push(&trace->sorting, &queue->job));
    pcut_empty_queue(queue);
    return TC_OK;
}

tc_status pcut_add_timed(pcut_trace *trace, pcut_part *part)
{
    pcut_place_part(trace, part);
    if (part->time > trace->sorted_until)
        return TC_OK;
    return part->time < trace->thinned_before ? pcut_thin(trace, part)
                                              : pcut_sort_part(trace, part);
}

TC_COLD tc_status pcut_add_standing(pcut_trace *trace, pcut_part *part)
{
    part->position = trace->next_position++;
    pcut_queue *queue = &trace->untimed;
    TC_TRY(pcut_add_record(&queue->job, part, &queue->size));
    return pcut_is_full(queue) ? pcut_spool_queue(queue, &trace->standing) : TC_OK;
}

tc_trace_facts pcut_facts(const pcut_trace *trace)
{
    int64_t earliest = trace->earliest_record;
    if (earliest == TC_NEVER)
        earliest = trace->earliest_part != TC_NEVER ? trace->earliest_part : 0;
    return (tc_trace_facts){.earliest = earliest, .latest = trace->latest_part};
}

void pcut_range(const pcut_trace *trace, int64_t *begin, int64_t *end)
{
    find_range(trace, pcut_facts(trace).earliest, begin, end);
}
