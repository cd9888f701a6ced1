#include "passes/timeline/end_names.h"

#include "passes/timeline/open.h"

#include <stdlib.h>

typedef struct namer {
    bool ends_pair_by_name;
    bool only_on_tracks;
    tc_open_slices open;
    tc_table threads; /* of tc_open_stack, for those that have any open */
    tc_table spans;   /* likewise */
} namer;

static tc_status name_end(namer *n, tc_batch *batch, tc_table *stacks, tc_key key, tc_record *end)
{
    if (end->kind == TC_END_SLICE && !n->ends_pair_by_name)
        end->name = &tc_empty_string;
    tc_open_stack *stack = tc_table_find(stacks, key);
    uint32_t slot = 0;
    if (stack)
        TC_TRY(tc_close_slice_in(&n->open, stack, end, &slot));
    if (!slot)
        return TC_OK;
    if (!stack->innermost)
        tc_table_remove(stacks, stack);

    tc_record begin;
    TC_TRY(tc_release_slice(&n->open, slot, batch, &begin));
    end->as.slice.has_lent_names = end->name->size == 0;
    end->category = begin.category;
    end->name = begin.name;
    return TC_OK;
}

static tc_status take_edge(namer *n, tc_batch *batch, tc_record *edge)
{
    const bool is_span = tc_is_one_of(edge, TC_SPAN_KINDS);
    tc_table *stacks = is_span ? &n->spans : &n->threads;
    const tc_key key = is_span ? tc_span_key(edge) : tc_thread_key(edge->thread);
    if (edge->kind == TC_END_SLICE || edge->kind == TC_ASYNC_END)
        return name_end(n, batch, stacks, key, edge);

    tc_record names = *edge;
    names.arg_count = 0;
    tc_open_stack *stack = tc_table_get(stacks, key);
    return stack ? tc_open_slice_in(&n->open, stack, &names) : TC_ERR_MEMORY;
}

static tc_status name_job(void *state, tc_job *job)
{
    namer *n = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        tc_record *record = &tc_batch_records(&job->batch)[i];
        if (tc_is_one_of(record, TC_SLICE_KINDS) && !tc_is_complete(record) &&
            (record->track || !n->only_on_tracks))
            TC_TRY(take_edge(n, &job->batch, record));
    }
    return TC_OK;
}

static void destroy(void *state)
{
    namer *n = state;
    tc_open_slices_free(&n->open);
    tc_table_free(&n->threads);
    tc_table_free(&n->spans);
    free(n);
}

tc_status tc_add_end_names(tc_pipeline *pipeline, tc_properties properties, bool only_on_tracks)
{
    const namer initial = {properties.ends_pair_by_name, only_on_tracks,
                           tc_open_slices_new(pipeline->context), TC_TABLE_OF(tc_open_stack),
                           TC_TABLE_OF(tc_open_stack)};
    const tc_stage stage = {.run = name_job, .ordered = true, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
