/* Each piece is written by a pipeline of its own, which the selection feeds. */
#include "convert/split.h"

#include "convert/job.h"
#include "convert/split_plan.h"
#include "core/limits.h"
#include "passes/sort/spool.h"
#include "passes/timeline/shift.h"

enum {
    FIRST_ROUND_PIECES = 64, /* it only measures, so it need not make many */
    /* If finer pieces come to this many times those of the first round, they are mostly repeats. */
    MAX_GROWTH = 4,
};

typedef struct splitter {
    tc_context *context;
    const tc_split_options *options;
    const tc_selection *selection;
    tc_write_options writing;
    tc_pieces pieces;

    tc_pipeline piece; /* has stages while a piece is open */
    size_t piece_count;
    uint64_t written_before; /* the open piece */
    int64_t offset_to_add;
    int64_t offset_to_record;

    /* For splitting by size. */
    tc_spool spool;
    tc_split_plan plan;
    bool can_improve;
    uint64_t first_total; /* of the first round's pieces, once that is over */
} splitter;

/* Puts an offset of *state, if any, ahead of the first job's records. */
static tc_status insert_offset(void *state, tc_job *job)
{
    int64_t *offset = state;
    if (*offset == 0)
        return TC_OK;
    tc_record *record = tc_batch_insert(&job->batch, 0);
    if (!record)
        return TC_ERR_MEMORY;
    *record = tc_record_of(TC_TIME_OFFSET);
    record->as.id = (uint64_t)*offset;
    *offset = 0;
    return tc_batch_apply_insertions(&job->batch);
}

/* An output moves times that it cannot hold. So that the pieces stay on one clock, each is first
 * moved as far as those before it were. */
static tc_status add_earlier_move(splitter *s, tc_write_options *writing)
{
    const tc_report *report = &s->context->report;
    const uint64_t move = tc_report_tally(report, TC_FOUND_SHIFTED).amount -
                          tc_report_tally(report, TC_FOUND_REBASED).amount;
    if (move == 0)
        return TC_OK;
    s->offset_to_add = (int64_t)move;
    tc_pipeline_add(&s->piece,
                    (tc_stage){.state = &s->offset_to_add, .run = insert_offset, .ordered = true});
    /* The binary formats add the offset themselves, and do not record it. */
    if (writing->format->binary)
        return TC_OK;
    TC_TRY(tc_add_time_shift(&s->piece));
    s->offset_to_record = (int64_t)(0 - move);
    tc_pipeline_add(
        &s->piece,
        (tc_stage){.state = &s->offset_to_record, .run = insert_offset, .ordered = true});
    writing->is_foreign = false; /* or JSON would add the recorded offset back */
    return TC_OK;
}

static tc_status open_piece(splitter *s)
{
    if (++s->piece_count > TC_MAX_PIECES)
        return tc_fail_limit(s->context, TC_NOWHERE, TC_MAX_PIECES,
                             "pieces; ask for larger ones, or use --begin and --end");
    tc_byte_sink sink;
    TC_TRY(s->options->store.open_next(s->options->store.state, &sink));
    s->written_before = s->context->progress.bytes_written;
    tc_write_options writing = s->writing;
    TC_TRY(add_earlier_move(s, &writing));
    return tc_add_writing(&s->piece, sink, &writing);
}

static tc_status take(void *state, tc_job *job)
{
    splitter *s = state;
    if (s->piece.stage_count == 0)
        TC_TRY(open_piece(s));
    return tc_pipeline_push(&s->piece, job);
}

static tc_status judge_size(splitter *s, int64_t begin, int64_t end)
{
    const uint64_t size = s->context->progress.bytes_written - s->written_before;
    const bool can_be_cut = tc_plan_correct(&s->plan, begin, end, size);
    if (size > s->options->size) {
        tc_found(s->context, TC_FOUND_OVERSIZE_PIECE, TC_NOWHERE);
        s->can_improve |= can_be_cut;
    }
    if (s->first_total == 0 || s->context->progress.bytes_written / MAX_GROWTH <= s->first_total)
        return TC_OK;
    return tc_fail_at(s->context, TC_ERR_LIMIT, TC_NOWHERE,
                      "pieces this small would be mostly the names and open slices that each one "
                      "repeats; ask for a larger --size");
}

static tc_status end_piece(void *state, int64_t begin, int64_t end)
{
    splitter *s = state;
    if (s->piece.stage_count == 0)
        return TC_OK;
    TC_TRY(tc_pipeline_run(&s->piece));
    tc_pipeline_free(&s->piece);
    if (s->options->size > 0)
        TC_TRY(judge_size(s, begin, end));
    return s->options->store.close(s->options->store.state);
}

static tc_status put_aside(void *state, tc_job *job)
{
    splitter *s = state;
    TC_TRY(tc_plan_weigh(&s->plan, &job->batch));
    return tc_spool_append(&s->spool, tc_batch_records(&job->batch), tc_batch_count(&job->batch));
}

static tc_status replay(void *state, tc_job *job)
{
    return tc_spool_read(&((splitter *)state)->spool, &job->batch);
}

static tc_status write_round(splitter *s, double size, tc_pipeline *pipeline)
{
    TC_TRY(tc_plan_cut(&s->plan, size));
    s->pieces.cuts = TC_ITEMS(int64_t, &s->plan.cuts);
    s->pieces.cut_count = TC_ITEM_COUNT(int64_t, &s->plan.cuts);
    s->piece_count = 0;
    s->can_improve = false;
    tc_spool_rewind(&s->spool);
    tc_pipeline_add(pipeline, (tc_stage){.state = s, .drain = replay});
    return tc_add_selector(pipeline, s->selection, &s->pieces);
}

/* Writes all pieces again, aiming lower each time, until none is too large. */
static tc_status split_by_size(splitter *s)
{
    static const double aims[] = {1, 0.97, 0.94, 0.9, 0.8, 0.65, 0.5};
    tc_context *context = s->context;
    const tc_report report_of_reading = context->report;
    const double coarse = tc_plan_total(&s->plan) / FIRST_ROUND_PIECES;
    for (size_t round = 0;; round++) {
        const double aim = aims[round] * (double)s->options->size;
        tc_conversion c = {.pipeline.context = context};
        TC_TRY(
            tc_finish(&c, write_round(s, round == 0 && aim < coarse ? coarse : aim, &c.pipeline)));
        const bool could_be_fewer = round == 0 && s->piece_count > 1;
        if ((!s->can_improve && !could_be_fewer) || round + 1 == TC_COUNT_OF(aims))
            return TC_OK;
        if (round == 0)
            s->first_total = context->progress.bytes_written;
        s->options->store.discard_all(s->options->store.state);
        context->report = report_of_reading;
        context->progress.bytes_written = 0;
    }
}

static tc_status add_stages(splitter *s, tc_pipeline *pipeline)
{
    TC_TRY(tc_add_selection_order(pipeline, s->selection));
    if (s->options->every > 0)
        return tc_add_selector(pipeline, s->selection, &s->pieces);
    tc_pipeline_add(pipeline, (tc_stage){.state = s, .run = put_aside, .ordered = true});
    return TC_OK;
}

tc_status tc_split(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                   const tc_write_options *writing, const tc_split_options *splitting)
{
    static const tc_selection everything;
    tc_conversion c;
    tc_status status = tc_start(&c, context, source, reading);
    splitter s = {
        .context = context,
        .options = splitting,
        .selection = writing->selection ? writing->selection : &everything,
        .writing = tc_writing_for(&c, reading, writing),
        .pieces = {.every = splitting->every, .state = &s, .take = take, .end_piece = end_piece},
        .piece.context = context,
        .spool = tc_spool_new(context),
    };
    s.writing.selection = NULL;
    s.writing.sort = true;
    status = tc_finish(&c, status == TC_OK ? add_stages(&s, &c.pipeline) : status);
    if (status == TC_OK && splitting->size > 0)
        status = split_by_size(&s);
    tc_pipeline_free(&s.piece);
    tc_plan_free(&s.plan);
    tc_spool_free(&s.spool);
    return status;
}
