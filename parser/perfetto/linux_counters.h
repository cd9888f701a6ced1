/* The names in /proc/meminfo and /proc/vmstat, by Perfetto's numbers for them. */
#ifndef TC_PARSER_PERFETTO_LINUX_COUNTERS_H
#define TC_PARSER_PERFETTO_LINUX_COUNTERS_H

#include <stdint.h>

/* NULL for a key that is not known. */
const char *pftrace_meminfo_name(uint64_t key);
const char *pftrace_vmstat_name(uint64_t key);

#endif
