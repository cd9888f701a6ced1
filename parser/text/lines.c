#include "parser/text/lines.h"

#include <string.h>

enum {
    READ_SIZE = 64 << 10,
    MAX_END_SIZE = 2,
};

void tc_finish_line(tc_line_reader *reader)
{
    if (reader->terminator)
        *reader->terminator = reader->covered;
    reader->terminator = NULL;
}

/* Sets *size to that of the next line with its LF, or to what there is of a last or overlong one.
 */
static tc_status find_line(tc_line_reader *reader, size_t *size)
{
    tc_text_source *source = &reader->source;
    for (bool is_paused = false;;) {
        const size_t unread = source->window.size - source->position;
        if (unread > reader->searched) {
            const uint8_t *text = tc_text_unread(source).data;
            const uint8_t *end = memchr(text + reader->searched, '\n', unread - reader->searched);
            reader->searched = end ? (size_t)(end - text) : unread;
        }
        const bool has_end = reader->searched < unread;
        if (has_end || source->has_ended || unread >= reader->max_size + MAX_END_SIZE) {
            *size = reader->searched + has_end;
            reader->searched = 0;
            return *size > 0 ? TC_OK : TC_END;
        }
        if (is_paused)
            return TC_PAUSED;
        const tc_status status = tc_text_fill(source, unread + READ_SIZE);
        is_paused = status == TC_PAUSED;
        if (!is_paused)
            TC_TRY(status);
    }
}

tc_status tc_next_line(tc_line_reader *reader, tc_line *line)
{
    tc_text_source *source = &reader->source;
    size_t size = 0;
    tc_finish_line(reader);
    while (reader->is_skipping) {
        TC_TRY(find_line(reader, &size));
        source->position += size;
        reader->is_skipping = source->window.data[source->position - 1] != '\n';
    }
    TC_TRY(find_line(reader, &size));
    uint8_t *text = source->window.data + source->position;
    *line = (tc_line){.offset = tc_text_offset(source), .number = tc_text_line(source)};
    source->position += size;

    reader->is_skipping = text[size - 1] != '\n';
    size -= !reader->is_skipping;
    size -= size > 0 && text[size - 1] == '\r';
    line->is_too_long = size > reader->max_size;
    line->has_no_end = reader->is_skipping && !line->is_too_long;
    line->text = (tc_bytes){text, line->is_too_long ? reader->max_size : size};
    const tc_garbling garbling = tc_find_garbling(line->text);
    line->is_zeroed = garbling == TC_ZEROED;
    if (garbling == TC_BINARY && reader->report)
        tc_report_add_on_line(reader->report, TC_FOUND_BINARY_TEXT, line->offset, line->number);
    reader->terminator = text + line->text.size;
    reader->covered = *reader->terminator;
    *reader->terminator = 0;
    return TC_OK;
}
