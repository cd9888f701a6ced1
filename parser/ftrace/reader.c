#include "parser/ftrace/reader.h"

#include "parser/ftrace/html.h"
#include "parser/ftrace/owners.h"
#include "parser/ftrace/packed.h"
#include "parser/ftrace/survey.h"
#include "parser/ftrace/text.h"
#include "parser/text/lines.h"
#include "parser/text/scan.h"

#include <stdlib.h>

typedef struct reader {
    tc_context *context;
    bool has_tick_rate;
    bool is_surveyed;
    ftrace_form form;
    ftrace_packed packed;
    ftrace_section section;
    tc_line_reader lines;
    ftrace_text text;
    bool has_header;
    bool has_events;
    bool has_bad_lines;
    bool has_ended;
} reader;

/* Waits for a whole sample, so that the form does not depend on how the input arrives. */
static tc_status survey_input(reader *r)
{
    tc_input *input = r->lines.source.input;
    tc_bytes start;
    TC_TRY(tc_input_peek(input, TC_PROBE_SIZE, &start));
    if (start.size < TC_PROBE_SIZE && !tc_input_has_ended(input))
        return TC_PAUSED;
    TC_TRY(ftrace_survey(start, &r->form));
    r->is_surveyed = true;
    if (r->form != FTRACE_PACKED)
        return TC_OK;
    TC_TRY(ftrace_open_packed(&r->packed, r->context, input, start));
    r->lines.source.input = r->packed.text;
    return TC_OK;
}

/* Whether it has a time between a digit and a colon, as in "538.738762: ". */
static bool resembles_event(tc_bytes text)
{
    for (tc_bytes before; tc_split_at(&text, ": ", &before);) {
        tc_bytes word = tc_take_last_word(&before);
        if (tc_is_digits(tc_split_off_last(&word, ".")) && tc_is_digits(word))
            return true;
    }
    return false;
}

/* A prompt, with or without a command, or what Ctrl-C leaves. */
static bool is_from_shell(tc_bytes text)
{
    if (tc_count_blanks(text) > 0)
        return false;
    for (tc_bytes word; (word = tc_take_word(&text)).size > 0;) {
        if (tc_starts_with(word, "^C") || strchr("$#%>", word.data[word.size - 1]))
            return true;
    }
    return false;
}

/* Anything may stand above the trace, such as a title or the commands that took it. */
static bool is_harmless(const reader *r, tc_bytes text)
{
    return !tc_is_binary(text) && !resembles_event(text) &&
           (!(r->has_header || r->has_events) || is_from_shell(text));
}

static void report_damage(reader *r, const tc_line *line)
{
    r->has_bad_lines = true;
    ftrace_found(&r->text.builder, line->has_no_end ? TC_FOUND_CUT_RECORD : TC_FOUND_BAD_LINE);
    if (line->has_no_end)
        tc_report_add_amount(&r->context->report, TC_FOUND_CUT_RECORD, line->text.size);
}

static tc_status read_line(reader *r, const tc_line *line)
{
    ftrace_builder *b = &r->text.builder;
    tc_bytes text = line->text;
    b->offset = line->offset;
    b->line = line->number;
    if (r->form == FTRACE_HTML)
        TC_TRY(ftrace_unwrap_html(b, &r->section, &text));
    ftrace_verdict verdict = FTRACE_BROKEN;
    if (tc_is_whole_line(line) || text.size == 0)
        TC_TRY(ftrace_read_line(&r->text, text, &verdict));
    r->has_header |= verdict == FTRACE_HEADER;
    r->has_events |= verdict == FTRACE_EVENT;
    if (verdict == FTRACE_BROKEN || (verdict == FTRACE_FOREIGN && !is_harmless(r, text)))
        report_damage(r, line);
    if (verdict == FTRACE_EVENT && line->has_no_end)
        ftrace_found(b, TC_FOUND_UNENDED_LINE);
    return TC_OK;
}

static tc_status refuse(const reader *r)
{
    if (r->form == FTRACE_HTML && !r->has_bad_lines)
        return tc_fail(r->context, TC_ERR_FORMAT,
                       "an HTML page with no ftrace text in it; if it was downloaded, the download "
                       "failed or needs a login");
    if (r->form == FTRACE_PACKED && !r->has_bad_lines)
        return tc_fail(r->context, TC_ERR_FORMAT,
                       "the compressed data is cut short or corrupt before any trace is in it");
    return tc_fail(r->context, TC_ERR_FORMAT,
                   "no line is an ftrace event of the form \"NAME-TID [CPU] SECONDS: EVENT: ...\"; "
                   "the function_graph tracer and the latency format are not read");
}

static tc_status finish(reader *r)
{
    r->has_ended = true;
    if (!r->has_events && (!r->has_header || r->has_bad_lines))
        return refuse(r);
    const bool is_in_trace =
        r->section != FTRACE_IN_VIEWER && r->section != FTRACE_IN_OTHER_SECTION;
    if (is_in_trace && tc_report_tally(&r->context->report, TC_FOUND_CUT_RECORD).count == 0)
        ftrace_found(&r->text.builder, TC_FOUND_CUT_RECORD);
    if (r->has_tick_rate && !r->text.has_ticks)
        tc_found(r->context, TC_FOUND_TICK_RATE_UNUSED, TC_NOWHERE);
    return TC_OK;
}

static tc_status fill_batch(reader *r)
{
    tc_text_source *source = &r->lines.source;
    const uint64_t end = tc_text_offset(source) + tc_batch_input_size(r->context);
    while (tc_text_offset(source) < end && tc_batch_has_room(r->text.builder.batch, 0)) {
        tc_line line;
        const tc_status status = tc_next_line(&r->lines, &line);
        if (status != TC_OK)
            return status == TC_END ? finish(r) : status;
        TC_TRY(read_line(r, &line));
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
    r->text.builder.batch = &job->batch;
    const tc_status status = fill_batch(r);
    tc_count_progress(&r->context->progress, &job->batch);
    return status == TC_PAUSED && tc_batch_count(&job->batch) > 0 ? TC_OK : status;
}

static void destroy(void *state)
{
    reader *r = state;
    ftrace_text_free(&r->text);
    tc_text_source_free(&r->lines.source);
    ftrace_packed_free(&r->packed);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    r->context = pipeline->context;
    r->has_tick_rate = options->tick_rate != 0;
    r->lines = (tc_line_reader){
        .source.input = input, .max_size = TC_MAX_FTRACE_LINE_SIZE, .report = &r->context->report};
    ftrace_text_init(&r->text, r->context, options->tick_rate);
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    return ftrace_add_owners(pipeline);
}

static tc_status probe(tc_bytes start, bool *matches)
{
    ftrace_form form = FTRACE_OTHER_INPUT;
    const tc_status status = ftrace_survey(start, &form);
    *matches = form != FTRACE_OTHER_INPUT;
    return status;
}

const tc_input_format tc_input_ftrace = {
    .name = "ftrace", .probe = probe, .add_reader = add_reader};
