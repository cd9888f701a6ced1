/* What the ftrace events that are not read are about, in a user's terms. */
#ifndef TC_PARSER_PERFETTO_FTRACE_TOPICS_H
#define TC_PARSER_PERFETTO_FTRACE_TOPICS_H

#include <stdint.h>

/* `field` is the event's number in Perfetto's FtraceEvent. */
const char *pftrace_ftrace_topic(uint64_t field);

#endif
