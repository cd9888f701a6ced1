/* Debug annotations and source locations as arguments. */
#ifndef TC_PARSER_PERFETTO_ANNOTATIONS_H
#define TC_PARSER_PERFETTO_ANNOTATIONS_H

#include "parser/perfetto/sequences.h"

tc_status pftrace_read_annotation(pftrace_sink *sink, pftrace_sequence *sequence, tc_bytes message,
                                  tc_arg *arg);

/* An object with the file, function and line: appended to sink->text, or as the value of `arg`. */
tc_status pftrace_put_location(pftrace_sink *sink, tc_bytes message);
tc_status pftrace_read_location(pftrace_sink *sink, tc_bytes message, tc_arg *arg);

#endif
