/* What DTrace, `perf script` and bpftrace print of probes. */
#ifndef TC_PARSER_PROBES_READER_H
#define TC_PARSER_PROBES_READER_H

#include "parser/format.h"

extern const tc_input_format tc_input_probes;

/* These return NULL for a value that tc_read_options can take, and otherwise what is wrong. */
const char *tc_fault_in_columns(const char *columns);
const char *tc_fault_in_pair(const char *pair);

#endif
