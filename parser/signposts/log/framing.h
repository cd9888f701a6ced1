/* Finds the entries in what `log` printed, among banners, prompts and damage. */
#ifndef TC_PARSER_SIGNPOSTS_LOG_FRAMING_H
#define TC_PARSER_SIGNPOSTS_LOG_FRAMING_H

#include "parser/signposts/log/entry.h"
#include "parser/text/lines.h"

typedef enum log_style {
    LOG_OUTSIDE, /* before a capture or after one, where a terminal shows anything */
    LOG_JSON,
    LOG_TEXT,
} log_style;

typedef struct log_framing {
    tc_context *context;
    tc_line_reader lines;
    log_style style;

    tc_json_decoder decoder;
    tc_arena texts;
    bool is_reading_line; /* the input paused in one */
    bool is_on_bad_line;  /* the next line is passed over */
    bool is_in_bad_entry; /* so are lines that are indented further than `bad_column` */
    size_t bad_column;

    /* A text entry is held until a line comes that does not continue its message. */
    tc_buffer held;
    signpost_place held_place;
    bool takes_more_lines;
    bool has_next_line;
    tc_line next_line;
} log_framing;

log_framing log_framing_new(tc_context *context, tc_input *input);
void log_framing_free(log_framing *framing);

/* Reads on by about a line. TC_OK with `*has_entry` set or not, TC_END, TC_PAUSED or a failure.
 * An entry is valid until the next call. */
tc_status log_read_on(log_framing *framing, log_entry *entry, bool *has_entry);

/* Whether decoded text starts as `log`'s output does. */
bool log_is_output(tc_bytes start);

#endif
