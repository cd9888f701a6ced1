#include "parser/profiles/line_reader.h"

#include "parser/format.h"

#include <stdlib.h>

static tc_status start(profile_line_reader *r)
{
    tc_input *input = r->lines.source.input;
    tc_bytes first;
    TC_TRY(tc_input_peek(input, TC_PROBE_SIZE, &first));
    if (first.size < TC_PROBE_SIZE && !tc_input_has_ended(input))
        return TC_PAUSED;
    r->has_started = true;
    return r->format->start(r, first);
}

static tc_status fill_batch(profile_line_reader *r)
{
    profile_builder *b = &r->builder;
    const uint64_t end = tc_text_offset(&r->lines.source) + tc_batch_input_size(b->context);
    tc_line line = {0};
    while (line.offset < end && profile_has_room(b)) {
        const tc_status status = tc_next_line(&r->lines, &line);
        if (TC_UNLIKELY(status != TC_OK)) {
            r->has_ended = status == TC_END;
            return r->has_ended ? r->format->finish(r) : status;
        }
        b->offset = line.offset;
        b->line = line.number;
        TC_TRY(r->format->take(r, &line));
    }
    return TC_OK;
}

static tc_status read_batch(void *state, tc_job *job)
{
    profile_line_reader *r = state;
    if (r->has_ended)
        return TC_END;
    profile_start_batch(&r->builder, &job->batch);
    if (!r->has_started)
        TC_TRY(start(r));
    const tc_status status = fill_batch(r);
    tc_count_progress(&r->builder.context->progress, &job->batch);
    return status == TC_PAUSED && tc_batch_count(&job->batch) > 0 ? TC_OK : status;
}

static void destroy(void *state)
{
    profile_line_reader *r = state;
    if (r->format->release)
        r->format->release(r);
    tc_text_source_free(&r->lines.source);
    profile_builder_free(&r->builder);
    free(r);
}

tc_status profile_add_line_reader(tc_pipeline *pipeline, tc_input *input,
                                  const profile_line_format *format)
{
    profile_line_reader *r = calloc(1, format->size);
    if (!r)
        return TC_ERR_MEMORY;
    *r = (profile_line_reader){.format = format,
                               .builder.context = pipeline->context,
                               .lines = {.source.input = input,
                                         .max_size = TC_MAX_PROFILE_LINE_SIZE,
                                         .report = &pipeline->context->report}};
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    return TC_OK;
}
