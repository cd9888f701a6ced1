/* The kinds of packet that are counted and not read. */
#ifndef TC_PARSER_PERFETTO_SKIPPED_H
#define TC_PARSER_PERFETTO_SKIPPED_H

#include "core/report.h"

/* The finding for a payload with this field number. */
tc_finding pftrace_skipped_payload(uint64_t number);

#endif
