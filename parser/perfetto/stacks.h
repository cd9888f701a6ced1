/* Call stacks, of samples and of events. */
#ifndef TC_PARSER_PERFETTO_STACKS_H
#define TC_PARSER_PERFETTO_STACKS_H

#include "parser/perfetto/sequences.h"

/* `stack` is a field with an iid or with an inline stack. Sets the value of `arg` to an array of
 * the frames' names, innermost first. `frames` is scratch. */
tc_status pftrace_read_event_stack(pftrace_sink *sink, pftrace_sequence *sequence, pb_field stack,
                                   tc_buffer *frames, tc_arg *arg);

/* Adds a backtrace for a packet's perf sample or stack sample. `frames` is scratch. */
tc_status pftrace_read_sample(pftrace_sink *sink, pftrace_sequence *sequence, pb_field sample,
                              int64_t time, tc_buffer *frames);

#endif
