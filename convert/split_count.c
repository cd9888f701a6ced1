/* A stretch in which nothing happens gets no piece, so only a selection can tell their number. */
#include "convert/split_count.h"

#include "convert/packets/cutter.h"
#include "core/limits.h"
#include "core/ticks.h"
#include "passes/sort/spool.h"

#include <stdlib.h>

typedef struct counter {
    tc_context *context;
    const tc_timeline *timeline;
    pcut_trace *packets;
    const tc_selection *selection;
    int64_t every;
    int64_t time_offset; /* see TC_TIME_OFFSET; of the records that have gone on */
    tc_spool waiting;
    bool has_counted;
    bool is_in_piece;
    size_t piece_count;
} counter;

tc_status tc_count_piece(tc_context *context, size_t *count)
{
    if (++*count <= TC_MAX_PIECES)
        return TC_OK;
    return tc_fail_limit(context, TC_NOWHERE, TC_MAX_PIECES,
                         "pieces; ask for larger ones, or use --begin and --end");
}

static bool may_be_too_many(const counter *c)
{
    const tc_trace_facts of_packets = c->packets ? pcut_facts(c->packets) : (tc_trace_facts){0};
    const tc_trace_facts *facts = c->packets ? &of_packets : &c->timeline->facts;
    int64_t begin = 0;
    int64_t end = 0;
    tc_selected_range(c->selection, facts, &begin, &end);
    begin = begin > facts->earliest ? begin : facts->earliest;
    end = end < facts->latest ? end : facts->latest;
    /* Either end may lie in a piece of its own. */
    return begin < end &&
           ((uint64_t)end - (uint64_t)begin) / (uint64_t)c->every > TC_MAX_PIECES - 2;
}

static tc_status hold_back(void *state, tc_job *job)
{
    counter *c = state;
    const tc_record *records = tc_batch_records(&job->batch);
    const size_t count = tc_batch_count(&job->batch);
    /* The records that were put in order come in batches of their own, once the facts are known. */
    if (count > 0 && (c->packets || tc_is_one_of(records, c->timeline->options.kinds))) {
        if (!may_be_too_many(c))
            return TC_OK;
        job->batch.records.size = 0;
        return tc_spool_append(&c->waiting, records, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (records[i].kind == TC_TIME_OFFSET)
            c->time_offset = tc_time_after(c->time_offset, (int64_t)records[i].as.id);
    }
    return TC_OK;
}

static tc_status replay_for_count(void *state, tc_job *job)
{
    counter *c = state;
    if (c->time_offset == 0)
        return tc_spool_read(&c->waiting, &job->batch);
    tc_record offset = tc_record_of(TC_TIME_OFFSET);
    offset.as.id = (uint64_t)c->time_offset;
    c->time_offset = 0;
    return tc_batch_add(&job->batch, &offset);
}

static tc_status take(void *state, tc_job *job)
{
    (void)job;
    counter *c = state;
    const bool is_new = !c->is_in_piece;
    c->is_in_piece = true;
    return is_new ? tc_count_piece(c->context, &c->piece_count) : TC_OK;
}

static tc_status end_piece(void *state, int64_t begin, int64_t end)
{
    (void)begin;
    (void)end;
    ((counter *)state)->is_in_piece = false;
    return TC_OK;
}

static tc_status count_pieces(counter *c)
{
    tc_context *context = c->context;
    const tc_report report_before = context->report;
    const tc_pieces pieces = {.every = c->every,
                              .are_only_counted = true,
                              .state = c,
                              .take = take,
                              .end_piece = end_piece};
    tc_pipeline trial = {.context = context};
    tc_pipeline_add(&trial, (tc_stage){.state = c, .drain = replay_for_count});
    tc_status status = c->packets ? pcut_add_cutter(&trial, c->packets, &pieces)
                                  : tc_add_nesting(&trial, c->timeline);
    if (status == TC_OK && !c->packets)
        status = tc_add_selector(&trial, c->timeline, c->selection, &pieces);
    if (status == TC_OK)
        status = tc_pipeline_run(&trial);
    tc_pipeline_free(&trial);
    context->report = report_before;
    tc_spool_rewind(&c->waiting);
    return status;
}

static tc_status drain(void *state, tc_job *job)
{
    counter *c = state;
    if (!c->has_counted && may_be_too_many(c))
        TC_TRY(count_pieces(c));
    c->has_counted = true;
    return tc_spool_drain(&c->waiting, &job->batch);
}

static void destroy(void *state)
{
    tc_spool_free(&((counter *)state)->waiting);
    free(state);
}

tc_status tc_add_piece_count(tc_pipeline *pipeline, const tc_timeline *timeline,
                             pcut_trace *packets, const tc_selection *selection, int64_t every)
{
    const counter initial = {
        pipeline->context, timeline, packets,
        selection,         every,    .waiting = tc_spool_new(pipeline->context)};
    const tc_stage stage = {.run = hold_back, .ordered = true, .drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
