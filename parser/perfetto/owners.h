/* Which process or thread a descriptor means, since namespaces and later ones share their ids. */
#ifndef TC_PARSER_PERFETTO_OWNERS_H
#define TC_PARSER_PERFETTO_OWNERS_H

#include "core/table.h"
#include "parser/perfetto/sink.h"

typedef struct pftrace_owners {
    pftrace_sink *sink;
    uint64_t producer_pid; /* of the packet at hand, or 0 */
    tc_table outer_ids;    /* by the pid outside a namespace, and an id inside it */
    tc_table awaited;      /* likewise: those that have been waited for */
    tc_table described;    /* by ids and uuid; without a uuid, the latest */
} pftrace_owners;

pftrace_owners pftrace_owners_new(pftrace_sink *sink);
void pftrace_owners_free(pftrace_owners *owners);

/* Notes the id that a thread has inside its namespace. */
tc_status pftrace_note_inner_id(pftrace_owners *owners, tc_thread outer, uint64_t inner);

/* Sets *is_due the first time that the producer of the packet at hand describes a thread or process
 * that seems to be in a namespace, if no process tree has given its outer id. */
tc_status pftrace_needs_outer_id(pftrace_owners *owners, tc_bytes descriptor, bool *is_due);

/* These turn a descriptor's ids into the trace's. As in Perfetto, a second uuid for the same ids is
 * another process or thread. A uuid may be 0 if it is not known. */
tc_status pftrace_identify_process(pftrace_owners *owners, uint64_t uuid, uint64_t *pid);
tc_status pftrace_identify_thread(pftrace_owners *owners, uint64_t uuid, uint64_t process_uuid,
                                  tc_thread *thread);

#endif
