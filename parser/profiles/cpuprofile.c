/* A file that is one of V8's profiles. */
#include "parser/profiles/readers.h"
#include "parser/profiles/v8.h"

#include <stdlib.h>

typedef struct reader {
    profile_builder builder;
    tc_text_source source;
    v8_profiles v8;
    bool has_ended;
} reader;

static tc_status read_text(reader *r)
{
    const tc_status status = profile_walk_source(&r->v8.walker, &r->source);
    if (status != TC_END)
        return status;
    r->has_ended = true;
    if (r->v8.nodes.count == 0)
        return tc_fail(r->builder.context, TC_ERR_FORMAT,
                       "not a V8 profile: no node can be found in it");
    return v8_end_part(&r->v8);
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    profile_start_batch(&r->builder, &job->batch);
    while (!r->has_ended)
        TC_TRY(read_text(r));
    TC_TRY(v8_release_samples(&r->v8));
    tc_count_progress(&r->builder.context->progress, &job->batch);
    return TC_OK;
}

static void destroy(void *state)
{
    reader *r = state;
    v8_free(&r->v8);
    tc_text_source_free(&r->source);
    profile_builder_free(&r->builder);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    (void)options;
    const reader initial = {.builder.context = pipeline->context, .source.input = input};
    const tc_stage stage = {.drain = read_batch, .destroy = destroy};
    reader *r = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!r)
        return TC_ERR_MEMORY;
    v8_init(&r->v8, &r->builder);
    return v8_start_part(&r->v8, (tc_key){0}, PROFILE_ONLY_THREAD, 0);
}

const tc_input_format tc_input_cpuprofile = {.name = "cpuprofile",
                                             .properties.may_lack_times = true,
                                             .probe = v8_probe,
                                             .add_reader = add_reader};
