/* Chrome's typed event fields as arguments, nested as its own JSON has them. */
#ifndef TC_PARSER_PERFETTO_TYPED_ARGS_H
#define TC_PARSER_PERFETTO_TYPED_ARGS_H

#include "parser/perfetto/sequences.h"

/* Makes an argument of a field of a TrackEvent. Leaves arg->name NULL if the field is not known. */
tc_status pftrace_read_typed_arg(pftrace_sink *sink, pftrace_sequence *sequence, pb_field field,
                                 tc_arg *arg);

#endif
