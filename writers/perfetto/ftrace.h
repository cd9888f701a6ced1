/* Scheduling as ftrace bundles, which every version of Perfetto loads. */
#ifndef TC_WRITERS_PERFETTO_FTRACE_H
#define TC_WRITERS_PERFETTO_FTRACE_H

#include "core/batch.h"

/* Appends bundles, compact where they can be, for each CPU that has scheduling records in the
 * batch, and a seal. They come from writers/sched.h. `scratch` is empty. */
tc_status perfetto_format_ftrace(const tc_batch *batch, tc_buffer *scratch, tc_buffer *output);

#endif
