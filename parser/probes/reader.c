#include "parser/probes/reader.h"

#include "parser/probes/dtrace_json.h"
#include "parser/probes/marks.h"
#include "parser/probes/text.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

typedef struct reader {
    tc_context *context;
    probes_columns columns;
    probes_survey survey;
    bool is_surveyed;
    bool has_ended;
    tc_line_reader lines; /* JSON uses just its source */
    tc_json_decoder decoder;
    probes_builder builder;
    probes_text_reader text;
    probes_json_reader json;
} reader;

const char *tc_fault_in_columns(const char *columns)
{
    probes_columns parsed;
    return probes_parse_columns(columns, &parsed);
}

const char *tc_fault_in_pair(const char *pair)
{
    probes_pair parsed;
    return probes_parse_pair(pair, &parsed);
}

/* Waits for a whole sample, so that the layout does not depend on how the input arrives. */
static tc_status survey_input(reader *r)
{
    tc_input *input = r->lines.source.input;
    tc_bytes start;
    TC_TRY(tc_input_peek(input, TC_PROBE_SIZE, &start));
    if (start.size < TC_PROBE_SIZE && !tc_input_has_ended(input))
        return TC_PAUSED;
    TC_TRY(probes_survey_start(start, &r->columns, &r->survey));
    r->builder.latest_time = r->survey.first_time;
    r->builder.has_real_times = r->survey.first_time != 0;
    r->is_surveyed = true;
    return TC_OK;
}

static tc_status read_next(reader *r)
{
    if (r->survey.is_dtrace_json)
        return probes_read_json(&r->json, &r->lines.source);
    tc_line line;
    TC_TRY(tc_next_line(&r->lines, &line));
    return probes_read_text_line(&r->text, &line);
}

static tc_status refuse(const reader *r)
{
    if (r->columns.count > 0)
        return tc_fail(r->context, TC_ERR_FORMAT, "no line fits --columns%s",
                       r->columns.has_probe ? ""
                                            : "; without a column named probe, it describes the "
                                              "values that follow dtrace's own columns");
    return tc_fail(r->context, TC_ERR_FORMAT,
                   "no probe fired, or none is in a known layout; print \"TIME PID TID PROBE\" "
                   "for each, or describe the lines with --columns");
}

static tc_status finish(reader *r)
{
    r->has_ended = true;
    TC_TRY(probes_finish_text(&r->text));
    if (r->builder.firing_count == 0)
        return refuse(r);
    if (probes_has_unused_pair(&r->builder.pairs))
        tc_found(r->context, TC_FOUND_UNUSED_PAIR, TC_NOWHERE);
    return TC_OK;
}

static tc_status fill_batch(reader *r)
{
    tc_text_source *source = &r->lines.source;
    const uint64_t end = tc_text_offset(source) + tc_batch_input_size(r->context);
    while (tc_text_offset(source) < end && tc_batch_has_room(r->builder.batch, 0)) {
        const tc_status status = read_next(r);
        if (status != TC_OK)
            return status == TC_END ? finish(r) : status;
        if (r->decoder.replaced)
            probes_report(&r->builder, TC_FOUND_INVALID_UTF8, tc_text_offset(source),
                          tc_text_line(source));
        r->decoder.replaced = false;
    }
    return TC_OK;
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    if (r->has_ended)
        return TC_END;
    if (!r->is_surveyed)
        TC_TRY(survey_input(r));
    r->builder.batch = r->decoder.batch = &job->batch;
    r->builder.event_count = 0;
    const tc_status status = fill_batch(r);
    r->context->progress.records += tc_batch_count(&job->batch);
    r->context->progress.events += r->builder.event_count;
    return status == TC_PAUSED && tc_batch_count(&job->batch) > 0 ? TC_OK : status;
}

static void destroy(void *state)
{
    reader *r = state;
    probes_json_reader_free(&r->json);
    probes_text_reader_free(&r->text);
    tc_json_decoder_free(&r->decoder);
    tc_text_source_free(&r->lines.source);
    free(r);
}

static tc_status take_options(reader *r, const tc_read_options *options)
{
    probes_pairs *pairs = &r->builder.pairs;
    const char *fault =
        options->columns ? probes_parse_columns(options->columns, &r->columns) : NULL;
    for (; pairs->count < options->pair_count && !fault; pairs->count++)
        fault = probes_parse_pair(options->pairs[pairs->count], &pairs->pairs[pairs->count]);
    return fault ? tc_fail(r->context, TC_ERR_FORMAT, "wrong columns or pairs: %s", fault) : TC_OK;
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    r->context = r->builder.context = pipeline->context;
    r->lines = (tc_line_reader){
        .source.input = input, .max_size = TC_MAX_PROBE_SIZE, .report = &r->context->report};
    r->decoder.symbols = &r->context->symbols;
    r->text.builder = r->json.builder = &r->builder;
    r->text.decoder = r->json.decoder = &r->decoder;
    r->text.columns = r->json.columns = &r->columns;
    r->text.survey = &r->survey;
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    TC_TRY(take_options(r, options));
    /* Tracers print each CPU's buffer in turn, so an end can come before its start. */
    TC_TRY(tc_add_sort(pipeline, TC_TIMED_KINDS, NULL));
    return probes_add_mark_pairing(pipeline);
}

static tc_status probe(tc_bytes start, bool *matches)
{
    static const probes_columns none = {0};
    probes_survey survey;
    TC_TRY(probes_survey_start(start, &none, &survey));
    *matches = survey.is_probes;
    return TC_OK;
}

const tc_input_format tc_input_probes = {
    .name = "probes", .probe = probe, .add_reader = add_reader};
