/* Nothing orders the rows of an export, so all are read and sorted before any is paired. */
#include "parser/signposts/xctrace/reader.h"

#include "core/files/input_file.h"
#include "parser/signposts/events.h"
#include "parser/signposts/xctrace/document.h"
#include "parser/signposts/xctrace/repeats.h"
#include "parser/text/source.h"
#include "passes/sort/sort.h"

#include <stdlib.h>

enum {
    READ_SIZE = 64 << 10,
    LONGEST_TAG = sizeof "<trace-query-result",
    MAX_FOREIGN_LINES = 64, /* that the probe passes over */
};

typedef struct reader {
    tc_context *context;
    tc_text_source source;
    size_t searched; /* so much of the unread text starts no further piece */
    xctrace_document document;
    bool input_has_ended;

    /* For the stage after the sort. */
    xctrace_repeats repeats;
    signpost_events events;
} reader;

static xctrace_piece_type type_of_piece(tc_bytes text)
{
    static const char *const tags[] = {[XCTRACE_ROOT] = "<trace-query-result",
                                       [XCTRACE_NODE] = "<node",
                                       [XCTRACE_ROW] = "<row",
                                       [XCTRACE_CONTENTS] = "<trace-toc"};
    for (xctrace_piece_type type = 0; type < XCTRACE_OTHER; type++) {
        tc_bytes rest = text;
        if (text.size > 2 && text.data[2] == (uint8_t)tags[type][2] &&
            tc_drop_start(&rest, tags[type]) && rest.size > 0 &&
            (rest.data[0] == '>' || rest.data[0] == '/' || tc_is_space(rest.data[0])))
            return type;
    }
    return XCTRACE_OTHER;
}

/* Where the next piece starts, from `from` up to `end`, or else `end`. */
static size_t find_piece(tc_bytes text, size_t from, size_t end)
{
    for (size_t at = from; at < end; at++) {
        const uint8_t *tag = memchr(text.data + at, '<', end - at);
        if (!tag)
            break;
        at = (size_t)(tag - text.data);
        if (type_of_piece(tc_text_from(text, at)) != XCTRACE_OTHER)
            return at;
    }
    return end;
}

/* A piece that passes the limit ends there, and so is broken. */
static tc_status measure_piece(reader *r, size_t *size)
{
    tc_text_source *source = &r->source;
    for (tc_status status = TC_OK;;) {
        const size_t unread = source->window.size - source->position;
        size_t end =
            source->has_ended ? unread : unread - (unread < LONGEST_TAG ? unread : LONGEST_TAG);
        end = end < TC_MAX_ENTRY_SIZE ? end : TC_MAX_ENTRY_SIZE;
        *size = end ? find_piece(tc_text_unread(source), r->searched ? r->searched : 1, end) : 0;
        r->searched = 0;
        if (*size < end || end == TC_MAX_ENTRY_SIZE || source->has_ended)
            return TC_OK;
        r->searched = end;
        TC_TRY(status);
        status = tc_text_fill(source, unread + READ_SIZE);
        if (status != TC_PAUSED)
            TC_TRY(status);
    }
}

static tc_status explain_absence(reader *r)
{
    const xctrace_document *d = &r->document;
    if (d->has_signpost_schema && tc_report_has(&r->context->report, TC_DAMAGE))
        return TC_OK;
    if (d->has_signpost_schema)
        return tc_fail(r->context, TC_ERR_FORMAT,
                       "the table has no rows; record with `--instrument os_signpost`, then run %s",
                       TC_XCTRACE_COMMAND);
    if (d->schema.column_count > 0)
        return tc_fail(r->context, TC_ERR_FORMAT,
                       "the table \"%s\" holds no signposts; export them with %s", d->schema.name,
                       TC_XCTRACE_COMMAND);
    const char *what = "an xctrace export with no table";
    if (d->has_contents)
        what = "an xctrace table of contents, which has no events";
    else if (tc_report_has(&r->context->report, TC_DAMAGE))
        what = "an xctrace export whose schema is broken or missing";
    return tc_fail(r->context, TC_ERR_FORMAT, "%s; export the signposts with %s", what,
                   TC_XCTRACE_COMMAND);
}

static tc_status end_input(reader *r)
{
    r->input_has_ended = true;
    xctrace_document_free(&r->document);
    return r->document.has_signposts ? TC_OK : explain_absence(r);
}

static tc_status read_piece(reader *r)
{
    tc_text_source *source = &r->source;
    size_t size = 0;
    TC_TRY(measure_piece(r, &size));
    if (size == 0)
        return end_input(r);
    const tc_bytes text = tc_text_unread(source);
    const xctrace_piece piece = {.type = type_of_piece(text),
                                 .text = tc_text_before(text, size),
                                 .place = {tc_text_offset(source), tc_text_line(source)},
                                 .is_last = size == text.size};
    if (piece.type == XCTRACE_OTHER && !r->document.is_open && tc_contains(piece.text, "<!DOCTYPE"))
        return tc_fail(r->context, TC_ERR_FORMAT,
                       "the XML has a document type declaration, which xctrace never writes; "
                       "its entities are not read");
    source->position += size;
    return xctrace_read_piece(&r->document, &piece);
}

static tc_status read_batch(void *state, tc_job *job)
{
    reader *r = state;
    if (r->input_has_ended)
        return TC_END;
    signpost_queue *queue = &r->document.queue;
    *queue = (signpost_queue){.batch = &job->batch};
    const uint64_t end = tc_text_offset(&r->source) + tc_batch_input_size(r->context);
    tc_status status = TC_OK;
    while (status == TC_OK && !r->input_has_ended && tc_text_offset(&r->source) < end &&
           tc_batch_has_room(queue->batch, queue->packed_size))
        status = read_piece(r);
    return status == TC_PAUSED && tc_batch_count(&job->batch) > 0 ? TC_OK : status;
}

static tc_status add_sorted_signposts(void *state, tc_job *job)
{
    reader *r = state;
    tc_batch_take_records(&job->batch, &job->scratch);
    signpost_start_batch(&r->events, &job->batch);
    for (size_t i = 0; i < TC_ITEM_COUNT(tc_record, &job->scratch); i++) {
        const signpost post = signpost_unpack(&TC_ITEMS(tc_record, &job->scratch)[i]);
        bool is_repeat = false;
        if (r->document.has_several_tables)
            TC_TRY(xctrace_check_repeat(&r->repeats, &post, &is_repeat));
        if (is_repeat)
            signpost_found(r->context, TC_FOUND_REPEATED_ROW, post.place);
        else
            TC_TRY(signpost_add_records(&r->events, &post));
    }
    return TC_OK;
}

static tc_status report_open_intervals(void *state, tc_job *job)
{
    const reader *r = state;
    (void)job;
    signpost_report_open_intervals(&r->events.pairing);
    return TC_END;
}

/* The root starts a line, or follows other markup on one, within the first few. */
static bool starts_as_export(tc_bytes text)
{
    for (unsigned i = 0; i < MAX_FOREIGN_LINES && text.size > 0; i++) {
        const tc_bytes rest = tc_trim_start(text);
        text = rest;
        const tc_bytes line = tc_take_line(&text);
        const size_t start = find_piece(rest, 0, line.size);
        const xctrace_piece_type type = type_of_piece(tc_text_from(rest, start));
        if (tc_is_binary(tc_text_before(line, start)))
            return false;
        if (start < line.size && tc_starts_with(line, "<"))
            return type == XCTRACE_ROOT || type == XCTRACE_CONTENTS;
    }
    return false;
}

static tc_status probe(tc_bytes start, bool *matches)
{
    return tc_probe_text(start, starts_as_export, matches);
}

static void destroy(void *state)
{
    reader *r = state;
    tc_text_source_free(&r->source);
    xctrace_document_free(&r->document);
    xctrace_repeats_free(&r->repeats);
    signpost_events_free(&r->events);
    free(r);
}

static tc_status add_reader(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options)
{
    tc_context *context = pipeline->context;
    if (options->tick_rate)
        tc_found(context, TC_FOUND_TICK_RATE_UNUSED, 0);
    reader *r = malloc(sizeof *r);
    if (!r)
        return TC_ERR_MEMORY;
    *r = (reader){.context = context,
                  .source.input = input,
                  .repeats = xctrace_repeats_new(context),
                  .events = signpost_events_new(context)};
    tc_pipeline_add(pipeline, (tc_stage){.state = r, .drain = read_batch, .destroy = destroy});
    TC_TRY(xctrace_document_init(&r->document, context));
    TC_TRY(tc_add_sort(pipeline, TC_TIMED_KINDS, NULL));
    tc_pipeline_add(pipeline, (tc_stage){.state = r,
                                         .run = add_sorted_signposts,
                                         .ordered = true,
                                         .drain = report_open_intervals});
    return TC_OK;
}

const tc_input_format tc_input_xctrace = {.name = "xctrace",
                                          .properties = {.groups_spans = true},
                                          .probe = probe,
                                          .add_reader = add_reader};
