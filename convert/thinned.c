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
    TC_TRY(tc_start(c, context, source, reading));
    if (!c->can_restart || !tc_allows_thinning(selection) || !c->format->properties.is_fxt)
        return TC_OK;

    tc_spool kept = tc_spool_new(context);
    tc_status status = read_thinned(c, selection, &kept);
    const tc_stage stage = {.drain = replay, .destroy = destroy};
    if (status == TC_OK && tc_pipeline_add_copy(&c->pipeline, stage, &kept, sizeof kept))
        return TC_OK;
    tc_spool_free(&kept);
    if (status == TC_PAUSED)
        return tc_restart(c, reading);
    return status == TC_OK ? TC_ERR_MEMORY : status;
}
