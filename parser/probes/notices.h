/* What tracers and terminals put among the firings. */
#ifndef TC_PARSER_PROBES_NOTICES_H
#define TC_PARSER_PROBES_NOTICES_H

#include "parser/text/json_values.h"

typedef enum probes_notice {
    PROBES_NO_NOTICE,
    PROBES_BANNER,  /* a run starts */
    PROBES_COMMENT, /* it says nothing about the trace */
    PROBES_DROPS,   /* firings were lost */
    PROBES_TROUBLE, /* an error, or a loss of something else */
    PROBES_SKIPPED, /* data that is no firing, such as a map */
} probes_notice;

/* Sets *drops for PROBES_DROPS. */
probes_notice probes_read_notice(tc_bytes line, uint64_t *drops);

/* Takes a line up to LF or CR, and gives it without blanks at its end. */
tc_bytes probes_take_line(tc_bytes *rest);

/* A line without blanks at its end, or the echo of Ctrl-C at either end. */
tc_bytes probes_tidy_line(tc_bytes line, bool *is_interrupted);

/* If `line` is a message of `bpftrace -f json`, sets *text to the lines that it stands for in
 * bpftrace's text output, and otherwise to `line`. A zero byte follows `line`, and *text is valid
 * until the decoder's next use. */
tc_status probes_unwrap(tc_json_decoder *decoder, tc_bytes line, tc_bytes *text);

#endif
