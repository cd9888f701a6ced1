/* Where in Perfetto's UI a trace opens. */
#ifndef TC_CLI_OPEN_LANDING_H
#define TC_CLI_OPEN_LANDING_H

#include "cli/options.h"
#include "core/spill.h"

/* The fragment of a URL. */
typedef struct route {
    char text[64];
} route;

/* With --slowest, makes *landing select that slice of the converted trace. Works in the trace's
 * context. */
tc_status find_landing(const tc_spill *trace, const options *given, route *landing);

#endif
