/* Converting with several inputs, or with one that is shifted. */
#ifndef TC_CLI_MERGING_H
#define TC_CLI_MERGING_H

#include "cli/conversion.h"

/* On wrong usage, says why and returns false. */
bool check_merge(const conversion *job);

exit_status merge_files(tc_context *context, conversion *job);

#endif
