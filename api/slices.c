#include "api/inputs.h"
#include "convert/job.h"
#include "core/ticks.h"

typedef struct giver {
    api_inputs inputs;
    traceconv_slice_function *take;
    void *user;
    size_t index;
    api_input input;
    const tc_timeline *whole;
} giver;

/* TC_PAUSED stops a pipeline, where TC_END would only end its present stage. */
static tc_status give_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    const giver *g = state;
    traceconv_record event = {.record = *slice->begin, .input = &g->input, .batch = &job->batch};
    if (end)
        TC_TRY(tc_merge_args(&job->batch, &event.record, end->args, end->arg_count));
    const traceconv_slice given = {.event = &event,
                                   .input = g->index,
                                   .start =
                                       tc_time_after(slice->start, g->whole->facts.time_offset),
                                   .duration = slice->duration,
                                   .self = tc_self_time(slice),
                                   .depth = slice->depth,
                                   .is_async = slice->is_async,
                                   .is_finished = end != NULL};
    return g->take(g->user, &given) ? TC_OK : TC_PAUSED;
}

static tc_status walk(giver *g, tc_conversion *c)
{
    tc_subject subject;
    TC_TRY(tc_add_subject(&c->pipeline, g->inputs.selection, c->format->properties, TC_SLICE_KINDS,
                          true, &subject));
    g->whole = subject.whole;
    const tc_slice_visitor visitor = {.state = g, .holds_begins = true, .end = give_slice};
    TC_TRY(tc_add_slice_walk(&c->pipeline, subject, visitor));
    return tc_pipeline_run(&c->pipeline);
}

static tc_status give_slices(void *state, size_t index, tc_byte_source source)
{
    giver *g = state;
    tc_conversion c;
    g->index = index;
    tc_status status = tc_start(&c, &g->inputs.report->context, source, &g->inputs.reading);
    if (status == TC_OK)
        status = walk(g, &c);
    tc_pipeline_free(&c.pipeline);
    tc_input_close(c.input);
    return status == TC_PAUSED ? TC_END : status;
}

traceconv_status traceconv_each_slice(const traceconv_inputs *inputs,
                                      traceconv_slice_function *take, void *user,
                                      traceconv_report **report)
{
    giver g = {.take = take, .user = user};
    traceconv_status status = api_open_inputs(&g.inputs, inputs);
    if (status == TRACECONV_OK)
        status = take ? api_settle(g.inputs.report, api_read_inputs(&g.inputs, give_slices, &g))
                      : api_refuse(g.inputs.report, "there is no function to take the slices");
    return api_close_inputs(&g.inputs, status, report);
}
