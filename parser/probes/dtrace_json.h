/* Reads what FreeBSD's `dtrace -x oformat=json` prints, one probe's object at a time. */
#ifndef TC_PARSER_PROBES_DTRACE_JSON_H
#define TC_PARSER_PROBES_DTRACE_JSON_H

#include "parser/probes/columns.h"
#include "parser/probes/records.h"
#include "parser/text/source.h"

/* Zeroed but for its first three fields, a reader is ready. */
typedef struct probes_json_reader {
    probes_builder *builder;
    tc_json_decoder *decoder;
    const probes_columns *columns;

    bool is_in_document;
    bool is_lost; /* it is among the remains of a broken object */
    tc_buffer stack;
    tc_buffer output;
} probes_json_reader;

/* Reads one object, or some of what lies between two. TC_OK, TC_END, TC_PAUSED or a failure. */
tc_status probes_read_json(probes_json_reader *reader, tc_text_source *source);

void probes_json_reader_free(probes_json_reader *reader);

#endif
