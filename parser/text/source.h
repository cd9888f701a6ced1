/* A sliding window on an input as UTF-8, without its byte-order mark, that knows where it is. */
#ifndef TC_PARSER_TEXT_SOURCE_H
#define TC_PARSER_TEXT_SOURCE_H

#include "core/input.h"
#include "parser/text/encoding.h"

/* Zeroed but for its input, a source is ready, and has nothing unread until it is filled. */
typedef struct tc_text_source {
    tc_input *input;
    tc_buffer window; /* TC_SLACK zero bytes follow */
    size_t position;  /* of the unread text in the window; the reader moves it forward */
    bool has_ended;   /* the window holds all that is left */

    tc_encoding encoding;
    bool knows_encoding;
    bool keeps_crs;    /* an LF has come, or the reader has set this; until then, CR ends a line */
    bool withholds_cr; /* the next character will tell what it is */
    tc_buffer units;   /* UTF-16 that is not yet decoded */
    /* Offsets and lines are worked out on demand, and are known up to these window positions. */
    size_t offset_position;
    uint64_t offset;
    size_t line_position;
    uint64_t line_ends;
} tc_text_source;

/* Reads until at least `size` bytes are unread or the input ends; TC_PAUSED if a live one has too
 * few for now. The unread text moves, and what came before it is gone. */
tc_status tc_text_fill(tc_text_source *source, size_t size);

/* Only after a fill. */
TC_INLINE tc_bytes tc_text_unread(const tc_text_source *source)
{
    return (tc_bytes){source->window.data + source->position,
                      source->window.size - source->position};
}

/* Where the unread text starts: its offset in the input, in the input's own encoding, and its line,
 * from 1. */
uint64_t tc_text_offset(tc_text_source *source);
uint64_t tc_text_line(tc_text_source *source);

void tc_text_source_free(tc_text_source *source);

#endif
