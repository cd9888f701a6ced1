/* The weights of samples. */
#ifndef TC_PARSER_PERFETTO_WEIGHTS_H
#define TC_PARSER_PERFETTO_WEIGHTS_H

#include "parser/perfetto/sequences.h"

/* Appends to `args` the weights of a packet's perf sample or stack sample, the default first. */
tc_status pftrace_read_weights(pftrace_sink *sink, pftrace_sequence *sequence, pb_field sample,
                               tc_buffer *args);

#endif
