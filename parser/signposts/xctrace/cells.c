#include "parser/signposts/xctrace/cells.h"

#include "core/number.h"
#include "parser/text/numbers.h"

#include <inttypes.h>
#include <stdio.h>

void xctrace_cells_free(xctrace_cells *cells)
{
    xctrace_values_free(&cells->values);
    for (size_t i = 0; i < XCTRACE_MAX_DEPTH; i++) {
        tc_buffer_free(&cells->open[i].display);
        tc_buffer_free(&cells->open[i].text);
    }
}

void xctrace_start_row(xctrace_cells *cells)
{
    cells->depth = cells->count = cells->taken_size = 0;
    cells->is_unsound = cells->is_shortened = cells->has_unresolved_part = false;
}

static xctrace_value_type type_of(const char *tag)
{
    static const struct {
        const char *tag;
        xctrace_value_type type;
    } types[] = {{"sentinel", XCTRACE_ABSENT},
                 {"process", XCTRACE_PROCESS},
                 {"thread", XCTRACE_THREAD},
                 {"pid", XCTRACE_PID},
                 {"tid", XCTRACE_TID},
                 {"narrative-text", XCTRACE_LITERAL},
                 {"uint64", XCTRACE_INTEGER},
                 {"os-log-metadata", XCTRACE_MESSAGE},
                 {"return-location", XCTRACE_LOCATION},
                 {"backtrace", XCTRACE_STACK},
                 {"text-backtrace", XCTRACE_STACK},
                 {"tagged-backtrace", XCTRACE_STACK}};
    for (size_t i = 0; i < TC_COUNT_OF(types); i++) {
        if (tag[0] == types[i].tag[0] && strcmp(tag, types[i].tag) == 0)
            return types[i].type;
    }
    return XCTRACE_PLAIN;
}

/* Appends what fits of `text` in whole characters, and leaves `spare` bytes of room. */
static tc_status append_within_limit(xctrace_cells *cells, tc_buffer *buffer, tc_bytes text,
                                     size_t spare)
{
    const size_t used = buffer->size + spare;
    const size_t room = used < TC_MAX_CELL_TEXT ? TC_MAX_CELL_TEXT - used : 0;
    if (text.size > room) {
        cells->is_shortened = true;
        for (text.size = room; text.size > 0 && text.data[text.size] >> 6 == 2;)
            text.size--;
    }
    return tc_append_text(buffer, text);
}

tc_status xctrace_start_element(xctrace_cells *cells, const char *tag, const char **attributes)
{
    if (cells->depth++ >= XCTRACE_MAX_DEPTH) {
        cells->is_unsound = true;
        return TC_OK;
    }
    xctrace_element *e = &cells->open[cells->depth - 1];
    e->value =
        (xctrace_value){.type = type_of(tag), .thread = {SIGNPOST_UNKNOWN, SIGNPOST_UNKNOWN}};
    e->has_id = e->is_ref = e->has_children = false;
    e->display.size = e->text.size = 0;
    for (; *attributes; attributes += 2) {
        const tc_bytes name = tc_text_of(attributes[0]);
        const tc_bytes text = tc_text_of(attributes[1]);
        if (tc_text_is(name, "fmt")) {
            TC_TRY(append_within_limit(cells, &e->display, text, 0));
        } else if (tc_text_is(name, "id") || tc_text_is(name, "ref")) {
            const bool is_number = tc_parse_uint(text, &e->id);
            e->has_id = is_number && tc_text_is(name, "id");
            e->is_ref = is_number && !e->has_id;
            cells->is_unsound |= !is_number;
        }
    }
    return TC_OK;
}

tc_status xctrace_add_text(xctrace_cells *cells, tc_bytes text)
{
    if (cells->depth == 0 || cells->depth > XCTRACE_MAX_DEPTH) {
        cells->is_unsound |= tc_trim(text).size > 0;
        return TC_OK;
    }
    xctrace_element *e = &cells->open[cells->depth - 1];
    return e->has_children ? TC_OK : append_within_limit(cells, &e->text, text, 0);
}

/* An element's own text. Some tools that indent XML put that on a line of its own; then only
 * "fmt" still knows what white space it had. */
static tc_bytes text_of(const xctrace_element *e)
{
    const tc_bytes text = tc_buffer_bytes(&e->text);
    const tc_bytes display = tc_buffer_bytes(&e->display);
    if (e->has_children || text.size == 0)
        return display;
    const tc_bytes last_line = tc_text_from(text, tc_find_last(text, "\n"));
    if (text.data[0] != '\n' || last_line.size < 2 || tc_trim(last_line).size > 0 ||
        text.size == display.size)
        return text;
    return tc_texts_equal(tc_trim(text), tc_trim(display)) ? display : tc_trim(text);
}

/* "NAME (PID)" */
static tc_bytes process_name_of(const xctrace_element *e)
{
    char suffix[TC_NUMBER_ROOM];
    (void)snprintf(suffix, sizeof suffix, "(%" PRIu64 ")", e->value.thread.pid);
    tc_bytes name = tc_buffer_bytes(&e->display);
    (void)tc_drop_end(&name, suffix);
    return tc_trim_end(name);
}

/* "NAME (0xTID) (PROCESS, pid: PID)", or in older releases "NAME  0xTID (PROCESS, pid: PID)" */
static tc_bytes thread_name_of(const xctrace_element *e)
{
    const tc_bytes display = tc_buffer_bytes(&e->display);
    char newer[TC_NUMBER_ROOM];
    char older[TC_NUMBER_ROOM];
    (void)snprintf(newer, sizeof newer, "(0x%" PRIx64 ") (", e->value.thread.tid);
    (void)snprintf(older, sizeof older, "0x%" PRIx64 " (", e->value.thread.tid);
    const size_t end = tc_find_last(display, newer);
    return tc_trim_end(
        tc_text_before(display, end < display.size ? end : tc_find_last(display, older)));
}

static void settle_text(xctrace_element *e)
{
    xctrace_value *value = &e->value;
    if (value->type == XCTRACE_PROCESS)
        value->text = process_name_of(e);
    else if (value->type == XCTRACE_THREAD)
        value->text = thread_name_of(e);
    else if (value->type == XCTRACE_MESSAGE && e->has_children)
        value->text = tc_buffer_bytes(&e->text);
    else if (value->type != XCTRACE_STACK && value->type != XCTRACE_ABSENT)
        value->text = text_of(e);

    if (value->type == XCTRACE_MESSAGE && !e->has_children)
        value->type = XCTRACE_PLAIN;
    /* A location that was not resolved has only an offset. */
    if (value->type == XCTRACE_LOCATION)
        value->text = tc_starts_with(value->text, "+ 0x") ? (tc_bytes){0} : tc_trim(value->text);
}

static tc_status resolve(xctrace_cells *cells, xctrace_element *e)
{
    bool is_found = false;
    TC_TRY(xctrace_look_up(&cells->values, e->id, &e->value, &is_found));
    if (is_found)
        return TC_OK;
    char placeholder[TC_NUMBER_ROOM];
    (void)snprintf(placeholder, sizeof placeholder, "<ref %" PRIu64 ">", e->id);
    e->value.type = XCTRACE_UNRESOLVED;
    e->value.text = tc_text_of(placeholder);
    return xctrace_keep_texts(&cells->values, &e->value);
}

static uint64_t id_in(const xctrace_value *value)
{
    uint64_t id = 0;
    return tc_parse_uint(tc_trim(value->text), &id) && id <= INT64_MAX ? id : SIGNPOST_UNKNOWN;
}

static tc_status add_piece(xctrace_cells *cells, tc_buffer *message, const xctrace_value *piece)
{
    if (message->size + 2 > TC_MAX_CELL_TEXT) {
        cells->is_shortened = true;
        return TC_OK;
    }
    if (piece->type == XCTRACE_MESSAGE) {
        const bool fits = message->size + piece->text.size <= TC_MAX_CELL_TEXT;
        cells->is_shortened |= !fits;
        return fits ? append_within_limit(cells, message, piece->text, 0) : TC_OK;
    }
    const uint8_t type = (uint8_t)piece->type;
    TC_TRY(tc_buffer_append(message, &type, 1));
    TC_TRY(append_within_limit(cells, message, piece->text, 1));
    return tc_buffer_append(message, "", 1);
}

static tc_status add_child(xctrace_cells *cells, xctrace_element *parent,
                           const xctrace_value *child)
{
    xctrace_value *value = &parent->value;
    if (!parent->has_children)
        parent->text.size = 0;
    parent->has_children = true;
    cells->has_unresolved_part |= child->type == XCTRACE_UNRESOLVED;
    if (value->type == XCTRACE_MESSAGE)
        return add_piece(cells, &parent->text, child);
    if (value->type == XCTRACE_PROCESS && child->type == XCTRACE_PID)
        value->thread.pid = id_in(child);
    if (value->type == XCTRACE_THREAD && child->type == XCTRACE_TID)
        value->thread.tid = id_in(child);
    if (value->type == XCTRACE_THREAD && child->type == XCTRACE_PROCESS) {
        value->thread.pid = child->thread.pid;
        value->process_name = child->text;
    }
    return TC_OK;
}

static bool is_needed(const xctrace_element *parent)
{
    const xctrace_value_type type = parent ? parent->value.type : XCTRACE_MESSAGE;
    return type == XCTRACE_MESSAGE || type == XCTRACE_PROCESS || type == XCTRACE_THREAD;
}

tc_status xctrace_end_element(xctrace_cells *cells)
{
    if (--cells->depth >= XCTRACE_MAX_DEPTH)
        return TC_OK;
    xctrace_element *e = &cells->open[cells->depth];
    xctrace_element *parent = cells->depth > 0 ? &cells->open[cells->depth - 1] : NULL;
    if (cells->taken_size > 2 * TC_MAX_ENTRY_SIZE) {
        cells->is_unsound = true;
        return TC_OK;
    }
    if (!e->is_ref) {
        settle_text(e);
        TC_TRY(xctrace_keep_texts(&cells->values, &e->value));
    } else if (is_needed(parent)) {
        TC_TRY(resolve(cells, e));
    }
    cells->taken_size += sizeof e->value + e->value.text.size + e->value.process_name.size;
    if (e->has_id)
        TC_TRY(xctrace_define(&cells->values, e->id, &e->value));
    if (parent)
        return add_child(cells, parent, &e->value);
    if (cells->count++ < TC_MAX_COLUMNS)
        cells->row[cells->count - 1] = e->value;
    return TC_OK;
}

/* Takes a format up to its next conversion, and returns that one's letter, or 0. */
static uint8_t take_conversion(tc_bytes *format)
{
    tc_bytes skipped;
    while (tc_split_at(format, "%", &skipped)) {
        if (tc_drop_start(format, "%"))
            continue;
        while (format->size > 0) {
            const uint8_t letter = format->data[0];
            *format = tc_text_from(*format, 1);
            if (letter == '{' && !tc_split_at(format, "}", &skipped))
                *format = (tc_bytes){0};
            else if (letter != '{' && !strchr("0123456789.*#+-' hlqLjzt", letter))
                return letter;
        }
    }
    *format = (tc_bytes){0};
    return 0;
}

/* Every integer is exported unsigned, so only the format knows its sign and base. */
static tc_status print_argument(tc_bytes piece, uint8_t conversion, tc_buffer *text)
{
    uint64_t number = 0;
    char printed[TC_NUMBER_ROOM];
    if (!conversion || !strchr("dixXp", conversion) || !tc_parse_uint(piece, &number))
        return tc_append_text(text, piece);
    if (conversion == 'd' || conversion == 'i')
        (void)snprintf(printed, sizeof printed, "%" PRId64, (int64_t)number);
    else if (conversion == 'X')
        (void)snprintf(printed, sizeof printed, "%" PRIX64, number);
    else
        (void)snprintf(printed, sizeof printed, "%s%" PRIx64, conversion == 'p' ? "0x" : "",
                       number);
    return tc_buffer_append(text, printed, strlen(printed));
}

tc_status xctrace_print_message(const xctrace_value *message, tc_bytes format, tc_buffer *text)
{
    tc_bytes pieces = message->text;
    if (message->type != XCTRACE_MESSAGE)
        return tc_append_text(text, pieces);
    while (pieces.size > 0) {
        const xctrace_value_type type = pieces.data[0];
        const tc_bytes piece = tc_text_of((const char *)pieces.data + 1);
        const uint8_t conversion = type == XCTRACE_LITERAL ? 0 : take_conversion(&format);
        TC_TRY(print_argument(piece, type == XCTRACE_INTEGER ? conversion : 0, text));
        pieces = tc_text_from(pieces, piece.size + 2);
    }
    return TC_OK;
}
