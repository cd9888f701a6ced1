/* What `atrace -z` writes: "TRACE:", a line end, and the text as a zlib stream. On its way through
 * `adb shell`, each LF may have gained one or two CRs, in the compressed bytes too. */
#ifndef TC_PARSER_FTRACE_PACKED_H
#define TC_PARSER_FTRACE_PACKED_H

#include "core/input.h"

typedef struct ftrace_packed {
    tc_input *outer;
    tc_input *text;
    tc_buffer raw;
    size_t position;  /* of what is unread in `raw` */
    size_t added_crs; /* before each LF */
    bool has_ended;   /* `raw` holds all that is left */
} ftrace_packed;

bool ftrace_is_packed(tc_bytes start);

/* Sets packed->text to the text of an input whose `start` is packed. `packed` is zeroed, and then
 * stays where it is. */
tc_status ftrace_open_packed(ftrace_packed *packed, tc_context *context, tc_input *outer,
                             tc_bytes start);

void ftrace_packed_free(ftrace_packed *packed);

#endif
