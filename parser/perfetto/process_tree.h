/* The processes and threads that Linux's /proc or another kernel listed. */
#ifndef TC_PARSER_PERFETTO_PROCESS_TREE_H
#define TC_PARSER_PERFETTO_PROCESS_TREE_H

#include "parser/perfetto/owners.h"

/* Takes one field of a tree. */
tc_status pftrace_read_tree_entry(pftrace_owners *owners, pb_field entry, bool is_linux);

/* Takes only the ids inside namespaces from a whole tree of Linux. */
tc_status pftrace_note_inner_ids(pftrace_owners *owners, tc_bytes tree);

/* Reads a thread of a tree, or one that is renamed. */
tc_status pftrace_read_listed_thread(pftrace_owners *owners, tc_bytes message, bool is_linux);

#endif
