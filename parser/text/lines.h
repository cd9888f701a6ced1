/* The lines of a text, ended by LF, CRLF or CR. */
#ifndef TC_PARSER_TEXT_LINES_H
#define TC_PARSER_TEXT_LINES_H

#include "parser/text/garbling.h"
#include "parser/text/source.h"

typedef struct tc_line {
    /* Without its line end. A zero byte follows, and TC_SLACK readable ones. */
    tc_bytes text;
    uint64_t offset;  /* in the input */
    uint64_t number;  /* from 1 */
    bool is_too_long; /* `text` is its first `max_size` bytes, and the rest is passed over */
    bool is_zeroed;   /* in part, so it may be what is left of several */
    bool has_no_end;  /* the input ends in this line, so it may be cut */
} tc_line;

TC_INLINE bool tc_is_whole_line(const tc_line *line)
{
    return !line->is_too_long && !line->is_zeroed;
}

/* Zeroed but for source.input and max_size, a reader is ready. Free its source afterwards.
 * Between lines, a caller may take over the source after tc_finish_line(). */
typedef struct tc_line_reader {
    tc_text_source source;
    size_t max_size;
    tc_report *report; /* hears of lines with binary bytes, or NULL */
    size_t searched;   /* so much of the unread text has no line end */
    bool is_skipping;
    uint8_t *terminator; /* the zero after the latest line, and the byte that belongs there */
    uint8_t covered;
} tc_line_reader;

/* TC_OK with a line that is valid until the next call, TC_END, TC_PAUSED or a failure. */
tc_status tc_next_line(tc_line_reader *reader, tc_line *line);

/* Ends the life of the latest line. */
void tc_finish_line(tc_line_reader *reader);

#endif
