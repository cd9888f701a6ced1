/* Puts the JSON text of a nested argument together in sink->text. */
#ifndef TC_PARSER_PERFETTO_JSON_TEXT_H
#define TC_PARSER_PERFETTO_JSON_TEXT_H

#include "parser/perfetto/sink.h"

/* Each of these three writes the comma that a value needs before it. `text` has TC_SLACK readable
 * bytes after it. */
tc_status pfr_put_json_string(pfr_sink *sink, tc_bytes text);
tc_status pfr_put_json_scalar(pfr_sink *sink, const tc_arg *value);
tc_status pfr_open_json(pfr_sink *sink, const char *bracket);

tc_status pfr_put_json_key(pfr_sink *sink, tc_bytes key);

/* Puts a producer's JSON without its white space, or as a string if it is not strictly valid
 * within `max_depth`. */
tc_status pfr_put_json(pfr_sink *sink, tc_bytes json, unsigned max_depth, bool *is_valid);

/* Makes the text so far the value of `arg`. */
tc_status pfr_take_json(pfr_sink *sink, tc_arg *arg);

#endif
