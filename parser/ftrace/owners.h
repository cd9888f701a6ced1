/* Most of the kernel's events give a thread but not its process, which the trace may tell only
 * later. This stage puts such events aside, and yields them with their pids once all is read. */
#ifndef TC_PARSER_FTRACE_OWNERS_H
#define TC_PARSER_FTRACE_OWNERS_H

#include "core/pipeline.h"

/* It follows the reader. */
tc_status ftrace_add_owners(tc_pipeline *pipeline);

#endif
