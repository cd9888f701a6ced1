/* The processes and threads that Linux's /proc or another kernel listed. */
#ifndef TC_PARSER_PERFETTO_PROCESS_TREE_H
#define TC_PARSER_PERFETTO_PROCESS_TREE_H

#include "parser/perfetto/owners.h"

/* Adds the objects for the next entry of a tree. TC_END once there is no more. */
tc_status pftrace_read_tree_entry(pftrace_owners *owners, pb_cursor *tree, bool is_linux);

/* Reads a thread of a tree, or one that is renamed. */
tc_status pftrace_read_listed_thread(pftrace_owners *owners, tc_bytes message, bool is_linux);

#endif
