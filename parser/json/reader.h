/* The reader of Chrome's JSON trace format. */
#ifndef TC_PARSER_JSON_READER_H
#define TC_PARSER_JSON_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_json;

/* Whether an input that starts so is JSON but no trace, and the message for one that is. */
tc_status tc_is_other_json(tc_bytes start, bool *matches);

/* Whether the first object has a key that only a trace has, whatever its other keys suggest. */
tc_status tc_is_json_document(tc_bytes start, bool *matches);
extern const char tc_json_is_no_trace[];

#endif
