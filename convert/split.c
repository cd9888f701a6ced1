/* Each piece is written by a pipeline of its own, which the selection feeds. */
#include "convert/split.h"

#include "convert/job.h"
#include "convert/json_copy.h"
#include "convert/packets/cutter.h"
#include "convert/packets/writer.h"
#include "convert/perfetto_copy.h"
#include "convert/split_count.h"
#include "convert/split_plan.h"
#include "convert/split_queue.h"
#include "parser/json/reader.h"
#include "passes/sort/spool.h"
#include "passes/sort/whole_blobs.h"

enum {
    FIRST_ROUND_PIECES = 64, /* it only measures, so it need not make many */
    /* Pieces that come to this many times the input, or the first round, are mostly repeats. */
    MAX_GROWTH = 4,
    SMALL_GROWTH = 1 << 20, /* bytes that are not worth a word */
};

typedef struct splitter {
    tc_context *context;
    const tc_split_options *options;
    const tc_selection *selection;
    tc_write_options writing;
    tc_pieces pieces;
    const tc_input *input;
    tc_split_load load;

    tc_pipeline piece; /* has stages while a piece is open */
    size_t piece_count;
    uint64_t written_before; /* the open piece */
    const tc_timeline *timeline;
    tc_json_base base;
    tc_json_excerpt *excerpt; /* NULL unless the pieces are copies of JSON */
    pcut_trace *packets; /* NULL unless they are copies of packets; then there is no timeline */

    /* For splitting by size. */
    tc_spool spool;
    tc_split_plan plan;
    bool can_improve;
    uint64_t first_total; /* of the first round's pieces, once that is over */
} splitter;

static tc_status open_piece(splitter *s)
{
    TC_TRY(tc_count_piece(s->context, &s->piece_count));
    tc_byte_sink sink;
    TC_TRY(s->options->store.open_next(s->options->store.state, &sink));
    s->written_before = s->context->progress.bytes_written;
    if (s->packets)
        return pcut_add_writer(&s->piece, s->packets, sink, s->writing.compression);
    const tc_origin origin = {tc_properties_of_selection(s->timeline->options.properties), &s->base,
                              s->excerpt != NULL, s->excerpt};
    return tc_add_writing(&s->piece, sink, &s->writing, origin);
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
    if (s->excerpt) {
        s->excerpt->begin = begin;
        s->excerpt->end = end;
    }
    TC_TRY(tc_pipeline_run(&s->piece));
    tc_pipeline_free(&s->piece);
    if (s->options->size > 0)
        TC_TRY(judge_size(s, begin, end));
    return s->options->store.close(s->options->store.state);
}

static tc_status put_aside(void *state, tc_job *job)
{
    splitter *s = state;
    TC_TRY(tc_plan_weigh(&s->plan, &job->batch, s->packets != NULL));
    return tc_spool_append(&s->spool, tc_batch_records(&job->batch), tc_batch_count(&job->batch));
}

static tc_status replay(void *state, tc_job *job)
{
    return tc_spool_read(&((splitter *)state)->spool, &job->batch);
}

static tc_status add_cutting(splitter *s, tc_pipeline *pipeline)
{
    if (s->packets)
        return pcut_add_cutter(pipeline, s->packets, &s->pieces);
    TC_TRY(tc_add_nesting(pipeline, s->timeline));
    /* To write a copy takes no memory for the slices that are open. */
    return s->excerpt ? tc_add_selector(pipeline, s->timeline, s->selection, &s->pieces)
                      : tc_add_queued_selector(pipeline, s->timeline, s->selection, &s->pieces);
}

static tc_status write_round(splitter *s, double size, tc_pipeline *pipeline)
{
    TC_TRY(tc_plan_cut(&s->plan, size));
    s->pieces.cuts = TC_ITEMS(int64_t, &s->plan.cuts);
    s->pieces.cut_count = TC_ITEM_COUNT(int64_t, &s->plan.cuts);
    s->piece_count = 0;
    s->can_improve = false;
    s->base = (tc_json_base){0};
    tc_spool_rewind(&s->spool);
    tc_pipeline_add(pipeline, (tc_stage){.state = s, .drain = replay});
    return add_cutting(s, pipeline);
}

/* Writes all pieces again, aiming lower each time, until none is too large. */
static tc_status split_by_size(void *state, tc_job *job)
{
    (void)job;
    splitter *s = state;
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
            return TC_END;
        if (round == 0)
            s->first_total = context->progress.bytes_written;
        s->options->store.discard_all(s->options->store.state);
        context->report = report_of_reading;
        context->progress.bytes_written = 0;
    }
}

/* Another format may be larger by itself, so there the repeats must account for it. */
static tc_status judge_growth(void *state, tc_job *job)
{
    (void)job;
    const splitter *s = state;
    const uint64_t far_larger = MAX_GROWTH * tc_input_offset(s->input) + SMALL_GROWTH;
    const uint64_t written = s->context->progress.bytes_written;
    if (written > far_larger &&
        (s->excerpt || s->packets || s->load.carried_size > tc_input_offset(s->input)))
        tc_found(s->context, TC_FOUND_REPEATS_IN_PIECES, TC_NOWHERE);
    return TC_END;
}

static tc_status add_time_order(splitter *s, tc_pipeline *pipeline, tc_properties properties)
{
    /* The whole trace is shifted at once, so that the pieces stay on one clock. */
    tc_timeline_options order = tc_timeline_for(s->selection, properties);
    order.shifts = !properties.is_fxt;
    if (s->excerpt)
        order = tc_timeline_for_excerpt(s->excerpt, properties);
    TC_TRY(tc_add_whole_blobs(pipeline));
    return tc_add_time_order(pipeline, &order, &s->timeline);
}

static tc_status add_stages(splitter *s, tc_pipeline *pipeline, tc_properties properties,
                            bool copies_packets)
{
    TC_TRY(copies_packets ? tc_add_packet_parts(pipeline, s->selection, NULL, &s->packets)
                          : add_time_order(s, pipeline, properties));
    if (s->options->size > 0) {
        tc_pipeline_add(
            pipeline,
            (tc_stage){.state = s, .run = put_aside, .ordered = true, .drain = split_by_size});
        return TC_OK;
    }
    TC_TRY(tc_add_piece_count(pipeline, s->timeline, s->packets, s->selection, s->options->every));
    TC_TRY(add_cutting(s, pipeline));
    tc_pipeline_add(pipeline, (tc_stage){.state = s, .drain = judge_growth});
    return TC_OK;
}

tc_status tc_split(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                   const tc_write_options *writing, const tc_split_options *splitting)
{
    static const tc_selection everything;
    tc_conversion c;
    const tc_read_options from = tc_reading_for(reading, writing);
    tc_status status = tc_start(&c, context, source, &from);
    splitter s = {
        .context = context,
        .options = splitting,
        .selection = writing->selection ? writing->selection : &everything,
        .writing = tc_writing_for(reading, writing),
        .pieces = {.every = splitting->every,
                   .load = &s.load,
                   .state = &s,
                   .take = take,
                   .end_piece = end_piece},
        .input = c.input,
        .piece.context = context,
        .spool = tc_spool_new(context),
    };
    s.writing.selection = NULL;
    s.writing.sort = true;
    if (status == TC_OK && from.keeps_json_text && c.format == &tc_input_json)
        status = tc_add_json_shelving(&c.pipeline, s.selection, &s.excerpt);
    if (s.excerpt)
        s.selection = &s.excerpt->passed;
    if (status == TC_OK)
        status =
            add_stages(&s, &c.pipeline, c.format->properties, tc_copies_packets(c.format, writing));
    status = tc_finish(&c, status);

    tc_pipeline_free(&s.piece);
    tc_plan_free(&s.plan);
    tc_spool_free(&s.spool);
    return status;
}
