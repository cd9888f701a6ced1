/* One input written to one output, with progress and messages: the work of converting and `dump`.
 */
#ifndef TC_CLI_CONVERSION_H
#define TC_CLI_CONVERSION_H

#include "cli/outcome.h"

typedef struct conversion {
    const char *input;
    const char *output;
    tc_write_options writing;
    bool summarise;
} conversion;

exit_status run_conversion(const conversion *job, const options *given);

#endif
