#include "parser/json/reader.h"

#include "parser/ftrace/owners.h"
#include "parser/json/probe.h"
#include "parser/json/transcript.h"

#include <stdlib.h>

enum {
    BLOCK_SIZE = 64 << 10,
    /* A live source's unfinished value is tried again only once it has grown by a part of itself,
     * if it is as large as this, since each try starts from its beginning. */
    LARGE_VALUE_SIZE = 256 << 10,
    LARGE_VALUE_PARTS = 16,
};

typedef struct reader {
    json_walker walker;
    size_t block_size;
    size_t too_little; /* so much unread text was not enough for the next step */
    bool has_finished;
} reader;

static size_t unread_size(const tc_text_source *source)
{
    return source->window.size - source->position;
}

/* Makes the unread text longer than what was too little, unless it ends first. */
static tc_status read_more(reader *r)
{
    json_builder *b = &r->walker.builder;
    const size_t had = r->too_little;
    const size_t wanted = had + (had > r->block_size ? had : r->block_size);
    const tc_status status =
        tc_text_fill(&b->source, wanted < TC_MAX_VALUE_SIZE ? wanted : TC_MAX_VALUE_SIZE);
    const size_t worth_trying = had + (had < LARGE_VALUE_SIZE ? 0 : had / LARGE_VALUE_PARTS);
    if (status != TC_OK && !(status == TC_PAUSED && unread_size(&b->source) > worth_trying))
        return status;
    r->too_little = 0;
    return TC_OK;
}

/* Reads a block's worth of steps. The last of them may be of any size. */
static tc_status take_steps(reader *r)
{
    tc_text_source *source = &r->walker.builder.source;
    for (size_t taken = 0; taken < r->block_size;) {
        if (TC_UNLIKELY(unread_size(source) <= r->too_little)) {
            if (source->has_ended)
                return TC_END;
            TC_TRY(read_more(r));
            continue;
        }
        const size_t start = source->position;
        bool needs_more = false;
        TC_TRY(json_step(&r->walker, &needs_more));
        taken += source->position - start;
        if (TC_UNLIKELY(needs_more))
            r->too_little = unread_size(source);
    }
    return TC_OK;
}

static tc_status release_samples(json_walker *w)
{
    json_builder *b = &w->builder;
    const tc_status status = json_release_samples(b, &w->samples);
    profile_start_batch(&b->profile, b->decoder.batch);
    b->profile.line = 0;
    return status == TC_END ? v8_release_samples(&b->v8) : status;
}

static tc_status fill_batch(reader *r)
{
    json_walker *w = &r->walker;
    if (r->has_finished)
        return release_samples(w);
    const tc_status status = r->too_little > 0 ? read_more(r) : TC_OK;
    const tc_status stepped = status == TC_OK ? take_steps(r) : status;
    r->has_finished = stepped == TC_END;
    if (r->has_finished)
        return json_finish_steps(w);
    if (stepped != TC_OK && stepped != TC_PAUSED)
        return stepped;
    TC_TRY(json_flush_copy(&w->builder, &w->copier));
    TC_TRY(json_flush_transcript(w));
    return tc_batch_count(w->builder.decoder.batch) > 0 ? TC_OK : stepped;
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    json_builder *b = &r->walker.builder;
    b->decoder.batch = &job->batch;
    TC_TRY(fill_batch(r));
    const size_t count = tc_batch_count(&job->batch);
    size_t timed = 0;
    size_t texts = 0;
    for (size_t i = 0; i < count; i++) {
        timed += tc_has_time(&tc_batch_records(&job->batch)[i]);
        texts += tc_batch_records(&job->batch)[i].kind == TC_JSON_TEXT;
    }
    b->context->progress.records += count - texts;
    b->context->progress.events += timed;
    return TC_OK;
}

static void destroy(void *state)
{
    json_walker_free(&((reader *)state)->walker);
    free(state);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    tc_context *context = pipeline->context;
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    json_walker_init(&r->walker, context, input, options->tick_rate);
    r->walker.transcript.is_wanted = options->keeps_json_text;
    r->walker.builder.ignores_losses = options->ignores_json_losses;
    r->block_size = context->batch_size ? context->batch_size : BLOCK_SIZE;
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    return ftrace_add_owners(pipeline);
}

const tc_input_format tc_input_json = {
    .name = "json",
    .properties = {.ends_pair_by_name = true, .has_adjacent_spans = true},
    .probe = json_probe,
    .add_reader = add_reader};
