#include "passes/analysis/calls.h"

#include "core/slots.h"
#include "passes/analysis/ranking.h"

#include <math.h>

/* In place of a name. */
#define OWN_TIME (UINT32_MAX - 1)
#define WHOLE_CALL UINT32_MAX

typedef struct entry {
    uint32_t call;
    uint32_t name;
    uint64_t time;
} entry;

enum {
    SPILL_MEMORY = 1 << 20,
    BLOCK_SIZE = 4096 * sizeof(entry),
    WIDE_SPREAD = 8, /* the ratio of durations past which the bars widen geometrically */
};

tc_call_log tc_call_log_new(tc_context *context)
{
    return (tc_call_log){.names = tc_names_new(context),
                         .durations = tc_durations_new(context),
                         .entries = {.context = context, .memory_limit = SPILL_MEMORY},
                         .min = UINT64_MAX};
}

void tc_call_log_free(tc_call_log *log)
{
    tc_names_free(&log->names);
    tc_durations_free(&log->durations);
    tc_spill_free(&log->entries);
    tc_buffer_free(&log->block);
}

TC_INLINE tc_status add_entry(tc_call_log *log, entry added)
{
    if (TC_UNLIKELY(log->block.size == BLOCK_SIZE)) {
        TC_TRY(tc_spill_append(&log->entries, log->block.data, BLOCK_SIZE));
        log->block.size = 0;
    }
    entry *room = tc_buffer_push(&log->block, sizeof added);
    if (!room)
        return TC_ERR_MEMORY;
    *room = added;
    return TC_OK;
}

tc_status tc_log_inner_slice(tc_call_log *log, uint32_t call, const tc_record *begin, uint64_t self)
{
    uint32_t name = 0;
    TC_TRY(tc_names_number(&log->names, begin->name, begin->offset, &name));
    return add_entry(log, (entry){call, name, self});
}

tc_status tc_log_call(tc_call_log *log, uint32_t call, uint64_t self, uint64_t duration)
{
    log->count++;
    log->min = duration < log->min ? duration : log->min;
    log->max = duration > log->max ? duration : log->max;
    TC_TRY(add_entry(log, (entry){call, OWN_TIME, self}));
    TC_TRY(add_entry(log, (entry){call, WHOLE_CALL, duration}));
    return tc_durations_add(&log->durations, 0, duration);
}

static void place_bars(const tc_call_log *log, tc_explanation *result)
{
    const double low = log->min > 0 ? (double)log->min : 1;
    const double ratio = (double)log->max / low;
    result->bars[result->bar_count++].from = log->min;
    for (unsigned i = 1; i < TC_MAX_BARS; i++) {
        const uint64_t from =
            ratio > WIDE_SPREAD
                ? (uint64_t)(low * pow(ratio, (double)i / TC_MAX_BARS))
                : log->min + (uint64_t)((tc_sum)(log->max - log->min) * i / TC_MAX_BARS);
        if (from > result->bars[result->bar_count - 1].from)
            result->bars[result->bar_count++].from = from;
    }
}

static uint64_t lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Percentiles that are not exact may lie just beside the values that they stand for. */
static void bound_groups(const tc_call_log *log, tc_explanation *result)
{
    const tc_percentiles *found = &result->percentiles;
    const uint64_t doubt = log->count > TC_MAX_EXACT_VALUES ? 128 : UINT64_MAX;
    const uint64_t twice_median = tc_saturate(2 * (tc_sum)found->p50);
    uint64_t slow = found->p99 - found->p99 / doubt;
    if (slow < twice_median && twice_median <= log->max)
        slow = twice_median;
    const uint64_t median_end =
        lesser(tc_saturate((tc_sum)found->p50 + found->p50 / doubt), log->max);
    if (slow <= median_end)
        slow = median_end < log->max ? median_end + 1 : log->max;
    const uint64_t half_again = tc_saturate((tc_sum)found->p50 + found->p50 / 2);
    const uint64_t nearer = found->p50 + (slow - found->p50) / 2;
    const uint64_t typical_end = lesser(
        lesser(found->p75, lesser(half_again, nearer)) + (median_end - found->p50), log->max);
    result->groups[TC_SLOW] = (tc_call_group){.shortest = slow, .longest = log->max};
    result->groups[TC_TYPICAL] =
        (tc_call_group){.shortest = found->p25 - found->p25 / doubt, .longest = typical_end};
}

/* Returns the call's class, or TC_CALL_CLASSES. */
static uint8_t count_call(tc_explanation *result, uint64_t duration)
{
    size_t bar = 0;
    while (bar + 1 < result->bar_count && result->bars[bar + 1].from <= duration)
        bar++;
    result->bars[bar].count++;
    for (uint8_t which = TC_CALL_CLASSES; which-- > 0;) {
        tc_call_group *group = &result->groups[which];
        if (duration >= group->shortest && duration <= group->longest) {
            group->count++;
            group->time += duration;
            return which;
        }
    }
    return TC_CALL_CLASSES;
}

static tc_status take_block(const tc_call_log *log, tc_buffer *classes, tc_explanation *result)
{
    for (size_t i = TC_ITEM_COUNT(entry, &log->block); i-- > 0;) {
        const entry *e = &TC_ITEMS(entry, &log->block)[i];
        uint8_t *which = tc_beside_slot(classes, sizeof *which, e->call);
        if (!which)
            return TC_ERR_MEMORY;
        if (e->name == WHOLE_CALL) {
            *which = count_call(result, e->time);
        } else if (*which < TC_CALL_CLASSES) {
            tc_cause *cause =
                &TC_ITEMS(tc_cause, &result->causes)[e->name == OWN_TIME ? 0 : e->name + 1];
            cause->self[*which] += e->time;
            cause->count[*which]++;
        }
    }
    return TC_OK;
}

static tc_status read_backwards(tc_call_log *log, tc_buffer *classes, tc_explanation *result)
{
    TC_TRY(take_block(log, classes, result));
    for (uint64_t end = log->entries.size; end > 0; end -= BLOCK_SIZE) {
        log->block.size = BLOCK_SIZE;
        TC_TRY(tc_spill_read(&log->entries, end - BLOCK_SIZE, log->block.data, BLOCK_SIZE));
        TC_TRY(take_block(log, classes, result));
    }
    return TC_OK;
}

static int compare_causes(const void *first, const void *second)
{
    const tc_cause *a = first;
    const tc_cause *b = second;
    if (a->excess != b->excess)
        return TC_LARGER_FIRST(a->excess, b->excess);
    return a->name && b->name ? tc_compare_names(a->name, b->name) : !b->name - !a->name;
}

static void rank_causes(const tc_call_log *log, tc_explanation *result)
{
    const tc_call_group *groups = result->groups;
    const bool has_both = groups[TC_SLOW].count > 0 && groups[TC_TYPICAL].count > 0;
    tc_cause *causes = TC_ITEMS(tc_cause, &result->causes);
    size_t kept = 0;
    for (uint32_t i = 0; has_both && i < TC_ITEM_COUNT(tc_cause, &result->causes); i++) {
        tc_cause cause = causes[i];
        cause.name = i > 0 ? tc_names_text(&log->names, i - 1) : NULL;
        cause.excess =
            (tc_int128)tc_divide_rounding(cause.self[TC_SLOW], groups[TC_SLOW].count) -
            (tc_int128)tc_divide_rounding(cause.self[TC_TYPICAL], groups[TC_TYPICAL].count);
        if (cause.count[TC_SLOW] + cause.count[TC_TYPICAL] > 0)
            causes[kept++] = cause;
    }
    result->causes.size = kept * sizeof *causes;
    tc_keep_top(&result->causes, sizeof *causes, compare_causes, SIZE_MAX);
}

tc_status tc_explain_calls(tc_call_log *log, tc_explanation *explanation)
{
    *explanation = (tc_explanation){.percentiles = {.count = log->count, .max = log->max}};
    TC_TRY(tc_find_percentiles(&log->durations, 1, &explanation->percentiles, 1));
    place_bars(log, explanation);
    bound_groups(log, explanation);
    TC_TRY(tc_extend_zeroed(&explanation->causes, (size_t)tc_names_count(&log->names) + 1,
                            sizeof(tc_cause)));
    tc_buffer classes = {0};
    const tc_status status = read_backwards(log, &classes, explanation);
    tc_buffer_free(&classes);
    rank_causes(log, explanation);
    return status;
}
