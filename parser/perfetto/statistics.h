/* Polled statistics of processes and of the system, as counters under Perfetto's names. */
#ifndef TC_PARSER_PERFETTO_STATISTICS_H
#define TC_PARSER_PERFETTO_STATISTICS_H

#include "parser/perfetto/tracks.h"

/* Each takes one field of its payload, a ProcessStats or a SysStats. */
tc_status pftrace_read_process_stats(pftrace_tracks *tracks, pb_field entry, int64_t time);
tc_status pftrace_read_system_stats(pftrace_tracks *tracks, pb_field entry, int64_t time);

#endif
