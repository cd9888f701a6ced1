#include "parser/signposts/xctrace/document.h"

#include "parser/text/numbers.h"

#include <expat.h>
#include <stdlib.h>

enum {
    /* The parser remembers each name that it meets, until it starts again. */
    RESTART_SIZE = 1 << 20,
    MAX_SALVAGE_TRIES = 16,
    IN_NODE = XCTRACE_ROW, /* the depth at which rows and schemas start */
};

static const char *find_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], name) == 0)
            return attributes[1];
    }
    return "";
}

static void keep_failure(xctrace_document *d, tc_status status)
{
    if (status == TC_OK || d->status != TC_OK)
        return;
    d->status = status;
    (void)XML_StopParser(d->parser, XML_FALSE);
}

static void start_node(xctrace_document *d, const char **attributes)
{
    tc_bytes xpath = tc_text_of(find_attribute(attributes, "xpath"));
    tc_bytes number;
    uint64_t run = 0;
    if (tc_split_at(&xpath, "/run[", &number) && tc_split_at(&xpath, "]", &number) &&
        tc_parse_uint(number, &run))
        d->origin.run = run;
}

static void start_outside_row(xctrace_document *d, const char *tag, const char **attributes)
{
    d->has_opened = true;
    if (d->depth == XCTRACE_NODE && strcmp(tag, "node") == 0) {
        start_node(d, attributes);
    } else if (d->depth == IN_NODE && strcmp(tag, "row") == 0) {
        d->is_in_row = true;
        xctrace_start_row(&d->cells);
        return;
    } else if (d->depth == IN_NODE && strcmp(tag, "schema") == 0) {
        d->is_in_schema = true;
        xctrace_start_schema(&d->schema, find_attribute(attributes, "name"));
    } else if (d->is_in_schema && strcmp(tag, "mnemonic") == 0) {
        d->is_in_mnemonic = true;
        d->scratch.size = 0;
    } else if (d->depth > XCTRACE_ROOT && !d->is_in_schema) {
        d->has_stray_content = true;
    }
    d->depth++;
}

static void XMLCALL on_start(void *state, const char *tag, const char **attributes)
{
    xctrace_document *d = state;
    if (d->status != TC_OK)
        return;
    if (d->is_in_row)
        keep_failure(d, xctrace_start_element(&d->cells, tag, attributes));
    else
        start_outside_row(d, tag, attributes);
}

static void XMLCALL on_text(void *state, const char *characters, int size)
{
    xctrace_document *d = state;
    const tc_bytes text = {(const uint8_t *)characters, (size_t)size};
    if (d->status != TC_OK)
        return;
    if (d->is_in_row)
        keep_failure(d, xctrace_add_text(&d->cells, text));
    else if (d->is_in_mnemonic)
        keep_failure(d, tc_append_text(&d->scratch, text));
    else if (!d->is_in_schema && tc_trim(text).size > 0 && !tc_text_is(tc_trim(text), "^C"))
        d->has_stray_content = true;
}

static void note_signposts(xctrace_document *d)
{
    if (!d->has_signposts)
        d->first = d->origin;
    d->has_signposts = true;
    d->has_several_tables |= d->origin.table != d->first.table;
    if (d->origin.run != d->first.run && !d->has_several_runs) {
        d->has_several_runs = true;
        signpost_found(d->context, TC_FOUND_SEVERAL_RUNS, d->origin.place);
    }
}

static tc_status end_row(xctrace_document *d)
{
    bool is_read = false;
    d->is_in_row = false;
    d->has_ended_row = true;
    TC_TRY(xctrace_read_row(&d->schema, &d->cells, &d->origin, &d->scratch, &d->queue, &is_read));
    if (is_read)
        note_signposts(d);
    return TC_OK;
}

static void end_outside_row(xctrace_document *d)
{
    if (d->is_in_mnemonic)
        xctrace_add_column(&d->schema, tc_trim(tc_buffer_bytes(&d->scratch)));
    d->is_in_mnemonic = false;
    if (--d->depth == IN_NODE && d->is_in_schema) {
        d->is_in_schema = false;
        d->has_signpost_schema |= xctrace_holds_signposts(&d->schema);
    }
    if (d->depth == XCTRACE_ROOT) {
        d->is_open = false;
        (void)XML_StopParser(d->parser, XML_FALSE); /* a terminal may show anything after it */
    }
}

static void XMLCALL on_end(void *state, const char *tag)
{
    xctrace_document *d = state;
    (void)tag;
    if (d->status != TC_OK)
        return;
    if (!d->is_in_row)
        end_outside_row(d);
    else if (d->cells.depth > 0)
        keep_failure(d, xctrace_end_element(&d->cells));
    else if (d->is_salvaging)
        (void)XML_StopParser(d->parser, XML_FALSE);
    else
        keep_failure(d, end_row(d));
}

tc_status xctrace_document_init(xctrace_document *document, tc_context *context)
{
    static const XML_Memory_Handling_Suite memory = {malloc, realloc, free};
    document->context = context;
    document->cells.values = xctrace_values_new(context);
    document->needs_restart = true;
    document->parser = XML_ParserCreate_MM(NULL, &memory, NULL);
    return document->parser ? TC_OK : TC_ERR_MEMORY;
}

void xctrace_document_free(xctrace_document *document)
{
    if (document->parser)
        XML_ParserFree(document->parser);
    document->parser = NULL;
    xctrace_cells_free(&document->cells);
    tc_buffer_free(&document->scratch);
}

/* Sets needs_restart if the parser stops. */
static tc_status feed(xctrace_document *d, tc_bytes text)
{
    d->fed_size += text.size;
    d->needs_restart =
        XML_Parse(d->parser, (const char *)text.data, (int)text.size, XML_FALSE) != XML_STATUS_OK;
    if (d->status == TC_OK && XML_GetErrorCode(d->parser) == XML_ERROR_NO_MEMORY)
        return TC_ERR_MEMORY;
    return d->status;
}

/* Starts the parser afresh, within the first `depth` of a root, a node and a row. */
static tc_status restart(xctrace_document *d, size_t depth)
{
    static const char *const openings[] = {"", "<trace-query-result>", "<trace-query-result><node>",
                                           "<trace-query-result><node><row>"};
    if (!XML_ParserReset(d->parser, NULL))
        return TC_ERR_MEMORY;
    XML_SetUserData(d->parser, d);
    XML_SetElementHandler(d->parser, on_start, on_end);
    XML_SetCharacterDataHandler(d->parser, on_text);
    d->fed_size = d->depth = 0;
    d->is_in_row = d->is_in_schema = d->is_in_mnemonic = d->needs_restart = false;
    return depth > 0 ? feed(d, tc_text_of(openings[depth])) : TC_OK;
}

/* What follows the fault in the text that was last fed, from the next tag on. */
static tc_bytes after_fault(const xctrace_document *d, tc_bytes text)
{
    const uint64_t start = d->fed_size - text.size;
    const XML_Index fault = XML_GetCurrentByteIndex(d->parser);
    const uint64_t passed = fault > 0 && (uint64_t)fault > start ? (uint64_t)fault - start : 1;
    const tc_bytes rest = tc_text_from(text, passed < text.size ? (size_t)passed : text.size);
    return tc_text_from(rest, tc_find_text(rest, "<"));
}

/* Later rows refer to what a broken one defines, so the rest of it is read for its ids. */
static tc_status salvage(xctrace_document *d, tc_bytes text)
{
    d->is_salvaging = true;
    for (unsigned i = 0; i < MAX_SALVAGE_TRIES && d->needs_restart; i++) {
        text = after_fault(d, text);
        if (text.size == 0 || tc_starts_with(text, "</row>") ||
            d->cells.taken_size > TC_MAX_ENTRY_SIZE)
            break;
        const size_t taken_size = d->cells.taken_size;
        TC_TRY(restart(d, XCTRACE_ROW + 1));
        d->cells.taken_size = taken_size;
        TC_TRY(feed(d, text));
    }
    d->is_salvaging = false;
    d->needs_restart = true;
    return TC_OK;
}

static tc_status parse_piece(xctrace_document *d, const xctrace_piece *piece)
{
    if (d->needs_restart || d->depth != piece->type || d->fed_size > RESTART_SIZE)
        TC_TRY(restart(d, piece->type));
    d->has_opened = d->has_ended_row = d->has_stray_content = false;
    d->is_open = true;
    return feed(d, piece->text);
}

static void report_cut(xctrace_document *d, const xctrace_piece *piece)
{
    signpost_found(d->context, TC_FOUND_CUT_RECORD, piece->place);
    if (!d->has_ended_row)
        tc_report_add_amount(&d->context->report, TC_FOUND_CUT_RECORD, piece->text.size);
}

/* The place of a piece, or the line of what follows its row if that was whole. */
static signpost_place place_of_fault(const xctrace_document *d, const xctrace_piece *piece)
{
    if (!d->has_ended_row)
        return piece->place;
    const tc_bytes text = tc_trim_end(piece->text);
    const size_t row_end = tc_find_text(text, "</row");
    const tc_bytes rest =
        tc_text_from(text, row_end + tc_find_text(tc_text_from(text, row_end), ">"));
    const size_t start = rest.size ? text.size - tc_trim_start(tc_text_from(rest, 1)).size : 0;
    signpost_place place = piece->place;
    for (size_t i = 0; i < start; i++)
        place.line += text.data[i] == '\n';
    return place;
}

static tc_status judge_piece(xctrace_document *d, const xctrace_piece *piece)
{
    /* A tag or comment that is not closed would swallow the next piece. */
    const bool is_unfinished =
        !d->needs_restart && (d->is_in_row || d->depth > IN_NODE || !d->has_opened ||
                              tc_find_last(piece->text, "<") > tc_find_last(piece->text, ">"));
    const bool is_broken = d->is_open && (d->needs_restart || is_unfinished);
    if (piece->is_last && d->is_open && !d->needs_restart)
        report_cut(d, piece);
    else if (is_broken || d->has_stray_content)
        signpost_found(d->context, TC_FOUND_BAD_LINE, place_of_fault(d, piece));
    if (d->is_in_schema)
        d->schema = (xctrace_schema){0};
    if (d->is_in_row)
        TC_TRY(salvage(d, piece->text));
    d->needs_restart |= is_unfinished;
    return TC_OK;
}

tc_status xctrace_read_piece(xctrace_document *d, const xctrace_piece *piece)
{
    if (piece->type == XCTRACE_CONTENTS)
        d->has_contents = true;
    if (piece->type > XCTRACE_ROW)
        return TC_OK;
    if (piece->type == XCTRACE_ROOT)
        xctrace_values_free(&d->cells.values); /* exports that were joined each count ids from 1 */
    d->origin.table += piece->type == XCTRACE_NODE;
    d->origin.place = piece->place;
    TC_TRY(parse_piece(d, piece));
    if (!d->has_opened && d->fed_size > piece->text.size) {
        /* Something that the piece before left open has swallowed this one. */
        d->needs_restart = true;
        TC_TRY(parse_piece(d, piece));
    }
    TC_TRY(judge_piece(d, piece));
    return xctrace_end_row(&d->cells.values, piece->place.offset);
}
