/* The processes and threads that Linux's /proc listed. */
#ifndef TC_PARSER_PERFETTO_PROCESS_TREE_H
#define TC_PARSER_PERFETTO_PROCESS_TREE_H

#include "parser/perfetto/sink.h"

/* Adds the objects for the next entry of a tree. TC_END once there is no more. */
tc_status pftrace_read_tree_entry(pftrace_sink *sink, pb_cursor *tree);

#endif
