/* Puts the JSON text of a nested argument together in sink->text. */
#ifndef TC_PARSER_PERFETTO_JSON_TEXT_H
#define TC_PARSER_PERFETTO_JSON_TEXT_H

#include "parser/perfetto/sink.h"

/* Each of these three writes the comma that a value needs before it. `text` has TC_SLACK readable
 * bytes after it. */
tc_status pftrace_put_json_string(pftrace_sink *sink, tc_bytes text);
tc_status pftrace_put_json_scalar(pftrace_sink *sink, const tc_arg *value);
tc_status pftrace_open_json(pftrace_sink *sink, const char *bracket);

tc_status pftrace_put_json_key(pftrace_sink *sink, tc_bytes key);

/* These two take a producer's JSON, or a string if that is what it turns out to be. The first puts
 * it `depth` levels deep, and the second makes it the value of `arg`. */
tc_status pftrace_put_json(pftrace_sink *sink, tc_bytes json, unsigned depth);
tc_status pftrace_read_json(pftrace_sink *sink, tc_bytes json, tc_arg *arg);

/* Makes the text so far the value of `arg`. */
tc_status pftrace_take_json(pftrace_sink *sink, tc_arg *arg);

#endif
