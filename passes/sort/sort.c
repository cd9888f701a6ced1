/* Each batch is sorted and packed by itself, in parallel and while it is in the cache, and is
 * spilled as one run. Draining merges the runs. */
#include "passes/sort/sort.h"

#include "passes/sort/merge.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_MEMORY = 16 << 20,
    MEMORY_SHARES = 4, /* two sorts may be at work, each with a spill and a merge */
    MIN_FAN_IN = 4,
    MAX_NEW_RUNS = 1 << 16, /* more are merged early, so that their list stays small */
    SMALL_SORT = 12,
};

typedef struct packed_run {
    tc_buffer bytes;
    sort_key first;
    sort_key last;
    size_t record_count;
    size_t largest_block;
} packed_run;

typedef struct sorter {
    uint64_t kinds;
    tc_sort_order order;
    const _Atomic bool *is_needed;
    size_t merge_memory;
    packed_run packed[TC_MAX_JOBS];

    /* Runs that are merged go to another spill, so that the one they came from can be freed. */
    tc_spill fresh;
    tc_spill merged[2];
    size_t merged_index; /* of the one that is in use */
    tc_buffer runs;      /* of sort_run, in input order */
    size_t old_runs;     /* those at the start that came of merging early */
    size_t largest_block;
    sort_merge merge;
    bool is_merging;
} sorter;

static void insertion_sort(sort_entry *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (!sort_key_precedes(&entries[i].key, &entries[i - 1].key))
            continue;
        const sort_entry moving = entries[i];
        size_t at = i;
        for (; at > 0 && sort_key_precedes(&moving.key, &entries[at - 1].key); at--)
            entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

/* Touches only the part where the halves overlap, which in most traces is little or nothing. */
static void merge_halves(sort_entry *entries, size_t middle, size_t count, sort_entry *spare)
{
    size_t to = middle;
    while (to > 0 && sort_key_precedes(&entries[middle].key, &entries[to - 1].key))
        to--;
    const size_t left_count = middle - to;
    memcpy(spare, entries + to, left_count * sizeof *entries);
    for (size_t left = 0, right = middle; left < left_count; to++) {
        if (right < count && sort_key_precedes(&entries[right].key, &spare[left].key))
            entries[to] = entries[right++];
        else
            entries[to] = spare[left++];
    }
}

static void merge_sort(sort_entry *entries, size_t count, sort_entry *spare)
{
    for (size_t at = 0; at < count; at += SMALL_SORT)
        insertion_sort(entries + at, count - at < SMALL_SORT ? count - at : SMALL_SORT);
    for (size_t half = SMALL_SORT; half < count; half *= 2) {
        for (size_t at = 0; at + half < count; at += 2 * half)
            merge_halves(entries + at, half, count - at < 2 * half ? count - at : 2 * half, spare);
    }
}

static tc_status pack_records(const sorter *s, const tc_batch *batch, tc_buffer *scratch,
                              packed_run *run)
{
    const tc_record *records = tc_batch_records(batch);
    const size_t record_count = tc_batch_count(batch);
    TC_TRY(tc_buffer_reserve(scratch, 2 * record_count * sizeof(sort_entry)));
    sort_entry *entries = TC_ITEMS(sort_entry, scratch);
    size_t count = 0;
    bool is_sorted = true;
    sort_key previous = {INT64_MIN, 0, 0};
    const uint64_t kinds = s->kinds; /* locals, which stores to entries cannot alias */
    const tc_sort_order order = s->order;
    for (size_t i = 0; i < record_count; i++) {
        if (!tc_is_one_of(&records[i], kinds))
            continue;
        const sort_key key = sort_key_of(sort_head_of(&records[i]), order);
        is_sorted &= !sort_key_precedes(&key, &previous);
        entries[count++] = (sort_entry){key, &records[i]};
        previous = key;
    }
    run->record_count = count;
    if (count == 0)
        return TC_OK;
    if (!is_sorted)
        merge_sort(entries, count, entries + count);
    run->first = entries[0].key;
    run->last = entries[count - 1].key;
    return sort_pack(entries, count, &run->bytes, &run->largest_block);
}

static void remove_kinds(tc_batch *batch, uint64_t kinds)
{
    tc_record *records = tc_batch_records(batch);
    const size_t count = tc_batch_count(batch);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(kinds & TC_KIND(records[i].kind)))
            records[kept++] = records[i];
    }
    batch->records.size = kept * sizeof *records;
}

static tc_status pack_job(void *state, tc_job *job)
{
    sorter *s = state;
    packed_run *run = &s->packed[job->slot];
    if (tc_batch_count(&job->batch) == 0 || (s->is_needed && !*s->is_needed))
        return TC_OK;
    TC_TRY(pack_records(s, &job->batch, &job->scratch, run));
    if (run->record_count == tc_batch_count(&job->batch))
        job->batch.records.size = 0;
    else if (run->record_count > 0)
        remove_kinds(&job->batch, s->kinds);
    return TC_OK;
}

/* Writes a run out and lists it in `runs`, as part of the last one if it follows on from that. */
static tc_status spill_run(sorter *s, tc_spill *spill, packed_run *packed, tc_buffer *runs)
{
    const sort_run run = {spill, spill->size, spill->size + packed->bytes.size, packed->first,
                          packed->last};
    TC_TRY(tc_spill_append(spill, packed->bytes.data, packed->bytes.size));
    packed->bytes.size = 0;
    if (s->largest_block < packed->largest_block)
        s->largest_block = packed->largest_block;

    const size_t count = TC_ITEM_COUNT(sort_run, runs);
    sort_run *previous = count ? &TC_ITEMS(sort_run, runs)[count - 1] : NULL;
    if (!previous || previous->spill != spill || sort_key_precedes(&run.first, &previous->last))
        return tc_buffer_append(runs, &run, sizeof run);
    previous->end = run.end;
    previous->last = run.last;
    return TC_OK;
}

static size_t fan_in(const sorter *s)
{
    const size_t fitting = s->merge_memory / (s->largest_block + 1);
    return fitting < MIN_FAN_IN ? MIN_FAN_IN : fitting;
}

/* Merges some runs into one, which is listed in `merged`. */
static tc_status merge_group(sorter *s, const sort_run *runs, size_t count, tc_buffer *merged)
{
    sort_merge merge;
    tc_batch batch = {0};
    tc_buffer scratch = {0};
    packed_run packed = {0};
    tc_status status = sort_merge_start(&merge, runs, count, s->order);
    while (status == TC_OK && (status = sort_merge_next(&merge, &batch)) == TC_OK) {
        status = pack_records(s, &batch, &scratch, &packed);
        if (status == TC_OK)
            status = spill_run(s, &s->merged[s->merged_index], &packed, merged);
        tc_batch_reset(&batch);
    }
    tc_buffer_free(&packed.bytes);
    tc_buffer_free(&scratch);
    tc_batch_free(&batch);
    sort_merge_free(&merge);
    return status == TC_END ? TC_OK : status;
}

/* Merges neighbouring runs from number `first` on, which keeps the sort stable. */
static tc_status reduce_runs(sorter *s, size_t first)
{
    const sort_run *runs = TC_ITEMS(sort_run, &s->runs);
    const size_t count = TC_ITEM_COUNT(sort_run, &s->runs);
    const size_t group = fan_in(s);
    const bool takes_all = first == 0;
    s->merged_index ^= takes_all;
    tc_buffer merged = {0};
    tc_status status = tc_buffer_append(&merged, runs, first * sizeof *runs);
    for (size_t at = first; at < count && status == TC_OK; at += group)
        status = merge_group(s, runs + at, count - at < group ? count - at : group, &merged);
    tc_buffer_swap(&s->runs, &merged);
    tc_buffer_free(&merged);
    tc_spill_free(&s->fresh);
    tc_spill_free(&s->merged[s->merged_index ^ 1]);
    s->old_runs = TC_ITEM_COUNT(sort_run, &s->runs);
    return status;
}

static tc_status spill_job(void *state, tc_job *job)
{
    sorter *s = state;
    if (s->packed[job->slot].bytes.size == 0)
        return TC_OK;
    TC_TRY(spill_run(s, &s->fresh, &s->packed[job->slot], &s->runs));
    if (TC_ITEM_COUNT(sort_run, &s->runs) - s->old_runs < MAX_NEW_RUNS)
        return TC_OK;
    return reduce_runs(s, s->old_runs);
}

static tc_status start_final_merge(sorter *s)
{
    for (;;) {
        size_t width = 0;
        TC_TRY(sort_merge_start(&s->merge, TC_ITEMS(sort_run, &s->runs),
                                TC_ITEM_COUNT(sort_run, &s->runs), s->order));
        TC_TRY(sort_merge_width(&s->merge, &width));
        if (width <= fan_in(s))
            return TC_OK;
        sort_merge_free(&s->merge);
        TC_TRY(reduce_runs(s, 0));
    }
}

static void release(sorter *s)
{
    for (size_t i = 0; i < TC_MAX_JOBS; i++)
        tc_buffer_free(&s->packed[i].bytes);
    sort_merge_free(&s->merge);
    tc_buffer_free(&s->runs);
    tc_spill_free(&s->fresh);
    tc_spill_free(&s->merged[0]);
    tc_spill_free(&s->merged[1]);
}

static tc_status drain(void *state, tc_job *job)
{
    sorter *s = state;
    if (!s->is_merging)
        TC_TRY(start_final_merge(s));
    s->is_merging = true;
    const tc_status status = sort_merge_next(&s->merge, &job->batch);
    if (status == TC_END)
        release(s);
    return status;
}

static void destroy(void *state)
{
    release(state);
    free(state);
}

tc_status tc_add_sort_by(tc_pipeline *pipeline, tc_sort_order order, uint64_t kinds,
                         const _Atomic bool *is_needed)
{
    tc_context *context = pipeline->context;
    const size_t memory = context->sort_memory ? context->sort_memory : DEFAULT_MEMORY;
    sorter *s = malloc(sizeof *s);
    if (!s)
        return TC_ERR_MEMORY;
    const tc_spill empty = {.context = context, .memory_limit = memory / MEMORY_SHARES};
    context->spills_records = true;
    *s = (sorter){.kinds = kinds,
                  .order = order,
                  .is_needed = is_needed,
                  .merge_memory = memory / MEMORY_SHARES,
                  .fresh = empty,
                  .merged = {empty, empty}};
    tc_pipeline_add(pipeline, (tc_stage){.state = s, .run = pack_job});
    tc_pipeline_add(
        pipeline,
        (tc_stage){
            .state = s, .run = spill_job, .ordered = true, .drain = drain, .destroy = destroy});
    return TC_OK;
}
