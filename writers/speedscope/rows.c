#include "writers/speedscope/rows.h"

#include "core/limits.h"
#include "core/sample.h"
#include "core/slots.h"
#include "core/ticks.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

#define ASYNC_LANES (UINT64_C(1) << 32)
#define SAMPLED_LANE (UINT64_C(2) << 32)

typedef struct process {
    tc_key pid;
    uint32_t lane_count;
    uint32_t first_free;
} process;

static speedscope_row *row_at(const speedscope_rows *rows, uint32_t index)
{
    return tc_table_at(&rows->rows, index);
}

static tc_status find_row(speedscope_rows *rows, tc_thread thread, uint64_t lane, uint64_t offset,
                          uint32_t *index)
{
    const tc_key key = {tc_hash_word(tc_hash_word(1, thread.pid), lane), thread.tid};
    speedscope_row *row = tc_table_find(&rows->rows, key);
    if (!row) {
        if (rows->rows.count == TC_MAX_TRACKS)
            return tc_fail_limit(rows->subject.whole->context, offset, TC_MAX_TRACKS,
                                 "rows of slices");
        if (!(row = tc_table_add(&rows->rows, key)))
            return TC_ERR_MEMORY;
        *row = (speedscope_row){key, thread, (uint32_t)lane, .is_async = lane & ASYNC_LANES,
                                .is_sampled = lane & SAMPLED_LANE};
    }
    *index = (uint32_t)tc_table_index_of(&rows->rows, row);
    return TC_OK;
}

/* An outermost span takes an idle row of its process, and those within it follow. */
static tc_status place_span(speedscope_rows *rows, const tc_record *begin, uint32_t *index)
{
    if (begin->as.slice.parent) {
        *index = TC_ITEMS(uint32_t, &rows->span_rows)[begin->as.slice.parent];
        return TC_OK;
    }
    process *owner = tc_table_get(&rows->processes, tc_word_key(begin->thread.pid));
    if (!owner)
        return TC_ERR_MEMORY;
    if (!owner->first_free)
        return find_row(rows, (tc_thread){begin->thread.pid, 0}, ASYNC_LANES | owner->lane_count++,
                        begin->offset, index);
    *index = owner->first_free - 1;
    owner->first_free = row_at(rows, *index)->next_free;
    return TC_OK;
}

static tc_status find_span_row(speedscope_rows *rows, const tc_record *edge, uint32_t *index)
{
    uint32_t *noted = tc_beside_slot(&rows->span_rows, sizeof *noted, edge->as.slice.slot);
    if (!noted)
        return TC_ERR_MEMORY;
    if (edge->kind == TC_ASYNC_BEGIN)
        TC_TRY(place_span(rows, edge, noted));
    *index = *noted;
    if (edge->kind == TC_ASYNC_END && !edge->as.slice.parent) {
        speedscope_row *row = row_at(rows, *index);
        process *owner = tc_table_find(&rows->processes, tc_word_key(row->thread.pid));
        row->next_free = owner->first_free;
        owner->first_free = *index + 1;
    }
    return TC_OK;
}

static tc_status place_record(speedscope_rows *rows, tc_record *record)
{
    const tc_timeline *whole = rows->subject.whole;
    uint32_t index = 0;
    if (record->kind == TC_BACKTRACE && !tc_goes_by_samples(rows->subject)) {
        tc_found(whole->context, TC_FOUND_UNUSED_SAMPLES, record->offset);
        record->kind = TC_REMOVED;
        return TC_OK;
    }
    if (tc_is_one_of(record, TC_SPAN_KINDS)) {
        TC_TRY(find_span_row(rows, record, &index));
        record->kind = record->kind == TC_ASYNC_BEGIN ? TC_BEGIN : TC_END_SLICE;
    } else {
        TC_TRY(find_row(rows, record->thread,
                        record->kind == TC_BACKTRACE ? SAMPLED_LANE : record->lane, record->offset,
                        &index));
    }
    if (record->time == TC_NEVER) {
        tc_found(whole->context, TC_FOUND_UNFINISHED, record->offset);
        record->time = whole->facts.latest;
    }
    record->thread = (tc_thread){0, index};
    return TC_OK;
}

static tc_status place_job(void *state, tc_job *job)
{
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        if (tc_is_one_of(record, TC_SLICE_KINDS | TC_KIND(TC_BACKTRACE)))
            TC_TRY(place_record(state, record));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    speedscope_rows *rows = state;
    tc_table_free(&rows->rows);
    tc_table_free(&rows->processes);
    tc_buffer_free(&rows->span_rows);
    free(rows);
}

tc_status speedscope_add_rows(tc_pipeline *pipeline, tc_subject subject, speedscope_rows **rows)
{
    const speedscope_rows initial = {
        .subject = subject, .rows = TC_TABLE_OF(speedscope_row), .processes = TC_TABLE_OF(process)};
    const tc_stage stage = {.run = place_job, .ordered = true, .destroy = destroy};
    *rows = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!*rows)
        return TC_ERR_MEMORY;
    return tc_add_sort_by(pipeline, TC_BY_THREAD_ID, TC_THREAD_SLICE_KINDS | TC_KIND(TC_BACKTRACE),
                          NULL);
}
