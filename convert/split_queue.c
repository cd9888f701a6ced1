#include "convert/split_queue.h"

#include "core/limits.h"
#include "passes/sort/spool.h"

#include <stdlib.h>

enum {
    MANY_OPEN = 1 << 16,
    MAX_SPOOLED = 1 << 30, /* bytes; past these, the pieces that wait are written after all */
};

typedef struct waiting_piece {
    uint64_t spool_end; /* of its records; the first has been given them already */
    int64_t begin;
    int64_t end;
} waiting_piece;

typedef struct queue {
    const tc_pieces *taker;
    tc_pieces intake;
    tc_spool spool;
    tc_buffer waiting;
    tc_job job;
} queue;

static tc_status write_piece(queue *q, const waiting_piece *piece)
{
    tc_status status;
    while ((status = tc_spool_read_until(&q->spool, piece->spool_end, &q->job.batch)) == TC_OK) {
        TC_TRY(q->taker->take(q->taker->state, &q->job));
        tc_job_reset(&q->job);
    }
    return status == TC_END ? q->taker->end_piece(q->taker->state, piece->begin, piece->end)
                            : status;
}

static tc_status write_waiting(queue *q)
{
    for (size_t i = 0; i < TC_ITEM_COUNT(waiting_piece, &q->waiting); i++)
        TC_TRY(write_piece(q, &TC_ITEMS(waiting_piece, &q->waiting)[i]));
    q->waiting.size = 0;
    tc_spool_free(&q->spool);
    return TC_OK;
}

static tc_status take(void *state, tc_job *job)
{
    queue *q = state;
    if (q->waiting.size == 0)
        return q->taker->take(q->taker->state, job);
    return tc_spool_append(&q->spool, tc_batch_records(&job->batch), tc_batch_count(&job->batch));
}

static tc_status end_piece(void *state, int64_t begin, int64_t end)
{
    queue *q = state;
    const waiting_piece piece = {q->spool.spill.size, begin, end};
    TC_TRY(tc_buffer_append(&q->waiting, &piece, sizeof piece));
    const bool may_wait = q->taker->load->most_open >= MANY_OPEN && piece.spool_end < MAX_SPOOLED &&
                          TC_ITEM_COUNT(waiting_piece, &q->waiting) <= TC_MAX_PIECES;
    return may_wait ? TC_OK : write_waiting(q);
}

static tc_status drain(void *state, tc_job *job)
{
    (void)job;
    TC_TRY(write_waiting(state));
    return TC_END;
}

static void destroy(void *state)
{
    queue *q = state;
    tc_spool_free(&q->spool);
    tc_buffer_free(&q->waiting);
    tc_job_free(&q->job);
    free(q);
}

tc_status tc_add_queued_selector(tc_pipeline *pipeline, const tc_timeline *timeline,
                                 const tc_selection *selection, const tc_pieces *pieces)
{
    queue *q = malloc(sizeof *q);
    if (!q)
        return TC_ERR_MEMORY;
    *q = (queue){.taker = pieces, .intake = *pieces, .spool = tc_spool_new(pipeline->context)};
    q->intake.state = q;
    q->intake.take = take;
    q->intake.end_piece = end_piece;
    const tc_status status = tc_add_selector(pipeline, timeline, selection, &q->intake);
    tc_pipeline_add(pipeline, (tc_stage){.state = q, .drain = drain, .destroy = destroy});
    return status;
}
