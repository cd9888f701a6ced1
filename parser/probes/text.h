/* Reads firings from lines of text, with whatever else a terminal showed among them. */
#ifndef TC_PARSER_PROBES_TEXT_H
#define TC_PARSER_PROBES_TEXT_H

#include "parser/probes/records.h"
#include "parser/probes/survey.h"
#include "parser/text/lines.h"

typedef struct probes_held_line {
    tc_buffer text;
    probes_firing firing; /* it points into `text` */
} probes_held_line;

/* What the lines since the latest firing or blank line may still belong to. */
typedef enum probes_owner {
    PROBES_NO_OWNER,
    PROBES_HELD_FIRING,
    PROBES_SKIPPED_EVENT,
} probes_owner;

/* Zeroed but for its first four fields, a reader is ready. */
typedef struct probes_text_reader {
    probes_builder *builder;
    tc_json_decoder *decoder;
    const probes_columns *columns;
    const probes_survey *survey;

    probes_held_line lines[2]; /* the held one and the one being tried */
    unsigned held;
    probes_owner owner;
    tc_buffer stack;
    tc_buffer output;
    bool is_in_run;      /* there has been a firing, and no banner or Ctrl-C since */
    bool has_started;    /* there has been a banner, and no firing or Ctrl-C since */
    bool is_interrupted; /* there has been a Ctrl-C, and no firing since */
    bool follows_blank;
    /* Lines that are damage if a firing follows, and otherwise what was printed at exit. */
    tc_tally doubtful;
} probes_text_reader;

tc_status probes_read_text_line(probes_text_reader *reader, const tc_line *line);
tc_status probes_finish_text(probes_text_reader *reader);
void probes_text_reader_free(probes_text_reader *reader);

#endif
