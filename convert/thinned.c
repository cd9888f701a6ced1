#include "convert/thinned.h"

#include "passes/select/thinning.h"

#include <stdlib.h>

static tc_status replay(void *spool, tc_job *job)
{
    return tc_spool_drain(spool, &job->batch);
}

static void destroy(void *spool)
{
    tc_spool_free(spool);
    free(spool);
}

/* Leaves `c` with no stage and no input. */
static tc_status read_thinned(tc_conversion *c, const tc_selection *selection, tc_spool *kept)
{
    tc_status status = tc_add_thinning(&c->pipeline, selection, kept);
    if (status == TC_OK)
        status = tc_pipeline_run(&c->pipeline);
    tc_pipeline_free(&c->pipeline);
    tc_input_close(c->input);
    c->input = NULL;
    return status;
}

tc_status tc_start_thinned(tc_conversion *c, tc_context *context, tc_byte_source source,
                           const tc_read_options *reading, const tc_selection *selection)
{
    tc_bookmark start;
    const bool may_thin = tc_allows_thinning(selection) && tc_mark_source(source, &start);
    TC_TRY(tc_start(c, context, source, reading));
    if (!may_thin || !c->format->properties.is_fxt)
        return TC_OK;

    tc_spool kept = tc_spool_new(context);
    tc_status status = read_thinned(c, selection, &kept);
    const tc_stage stage = {.drain = replay, .destroy = destroy};
    if (status == TC_OK && tc_pipeline_add_copy(&c->pipeline, stage, &kept, sizeof kept))
        return TC_OK;
    tc_spool_free(&kept);
    if (status != TC_PAUSED)
        return status == TC_OK ? TC_ERR_MEMORY : status;

    const int error = tc_return_to_mark(source, &start);
    if (error)
        return tc_fail_system(context, TC_ERR_READ, "cannot read again", error);
    memset(&context->report, 0, sizeof context->report);
    context->progress.bytes_read = context->progress.records = context->progress.events = 0;
    return tc_start(c, context, source, reading);
}
