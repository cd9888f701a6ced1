#include "convert/perfetto_copy.h"

#include "convert/format_names.h"
#include "convert/packets/cutter.h"
#include "convert/packets/intake.h"
#include "convert/packets/thinning.h"
#include "convert/packets/writer.h"
#include "core/output.h"
#include "parser/perfetto/listener.h"
#include "parser/perfetto/reader.h"

#include <stdlib.h>

/* A cut is the one piece of a split. */
typedef struct single_piece {
    tc_pieces pieces;
    tc_pipeline pipeline;
} single_piece;

static bool selects_only_by_time(const tc_selection *selection)
{
    tc_selection filters = selection ? *selection : (tc_selection){0};
    filters.begin = filters.end = (tc_moment){0};
    return tc_selects_everything(&filters);
}

bool tc_copies_packets(const tc_input_format *format, const tc_write_options *writing)
{
    return format == &tc_input_perfetto && writing->format == tc_format_by_name("perfetto") &&
           !writing->sort && !writing->repair && selects_only_by_time(writing->selection);
}

/* What the reader's records lack or respell is not lost, since the packets are written. */
static tc_status forget_losses(void *state, tc_job *job)
{
    (void)job;
    tc_report *report = state;
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_severity severity = tc_finding_describe(finding)->severity;
        if ((severity == TC_LOSS || severity == TC_REMARK || finding == TC_FOUND_UNKNOWN_CLOCK) &&
            finding != TC_FOUND_TICK_RATE_UNUSED)
            tc_report_forget(report, finding);
    }
    return TC_END;
}

static void add_forgetting(tc_pipeline *pipeline)
{
    pipeline->context->keeps_unread = true;
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = &pipeline->context->report, .drain = forget_losses});
}

tc_status tc_add_packet_parts(tc_pipeline *pipeline, const tc_selection *selection,
                              pcut_thinner *thinner, pcut_trace **trace)
{
    add_forgetting(pipeline);
    return pcut_add_intake(pipeline, selection, thinner, trace);
}

static tc_status take(void *state, tc_job *job)
{
    return tc_pipeline_push(state, job);
}

static tc_status end_piece(void *state, int64_t begin, int64_t end)
{
    (void)begin;
    (void)end;
    return tc_pipeline_run(state);
}

static void destroy(void *state)
{
    tc_pipeline_free(&((single_piece *)state)->pipeline);
    free(state);
}

static tc_status run_cut(tc_pipeline *pipeline, pcut_thinner *thinner, tc_byte_sink sink,
                         const tc_write_options *writing)
{
    pcut_trace *trace;
    TC_TRY(tc_add_packet_parts(pipeline, writing->selection, thinner, &trace));
    single_piece *piece = calloc(1, sizeof *piece);
    if (!piece)
        return TC_ERR_MEMORY;
    tc_pipeline_add(pipeline, (tc_stage){.state = piece, .destroy = destroy});
    piece->pipeline.context = pipeline->context;
    piece->pieces = (tc_pieces){.state = &piece->pipeline, .take = take, .end_piece = end_piece};
    TC_TRY(pcut_add_writer(&piece->pipeline, trace, sink, writing->compression));
    TC_TRY(pcut_add_cutter(pipeline, trace, &piece->pieces));
    return tc_pipeline_run(pipeline);
}

static tc_status cut(tc_conversion *c, const tc_read_options *reading, tc_byte_sink sink,
                     const tc_write_options *writing)
{
    pcut_thinner thinner = pcut_thinner_new();
    tc_status status = run_cut(&c->pipeline, c->can_restart ? &thinner : NULL, sink, writing);
    /* The second reading cannot fail in that way, unless the file has changed. */
    for (int reading_count = 1; status == TC_PAUSED; reading_count++) {
        status = tc_restart(c, reading);
        if (status == TC_OK && c->format != &tc_input_perfetto)
            status = tc_fail(c->pipeline.context, TC_ERR_READ, "the input changed as it was read");
        if (status == TC_OK)
            status = run_cut(&c->pipeline, reading_count == 1 ? &thinner : NULL, sink, writing);
    }
    pcut_thinner_free(&thinner);
    return status;
}

static tc_status copy(tc_pipeline *pipeline, tc_byte_sink sink, tc_compression compression)
{
    add_forgetting(pipeline);
    pftrace_echo_packets(pipeline);
    TC_TRY(tc_add_output(pipeline, sink, compression));
    return tc_pipeline_run(pipeline);
}

tc_status tc_copy_packets(tc_conversion *c, const tc_read_options *reading, tc_byte_sink sink,
                          const tc_write_options *writing)
{
    const tc_status status = writing->selection ? cut(c, reading, sink, writing)
                                                : copy(&c->pipeline, sink, writing->compression);
    tc_pipeline_free(&c->pipeline);
    return tc_finish(c, status);
}
