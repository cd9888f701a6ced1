/* Android's log, as instants named "log" with the arguments tag, priority and message. */
#ifndef TC_PARSER_PERFETTO_ANDROID_LOG_H
#define TC_PARSER_PERFETTO_ANDROID_LOG_H

#include "parser/ftrace/builder.h"
#include "parser/perfetto/clocks.h"

/* Takes one field of an AndroidLogPacket. */
tc_status pftrace_read_android_log(pftrace_clocks *clocks, ftrace_builder *kernel, pb_field entry);

#endif
