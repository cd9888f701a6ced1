/* Converting with several inputs, or with one that is shifted. */
#ifndef TC_CLI_MERGING_H
#define TC_CLI_MERGING_H

#include "cli/conversion.h"

/* On wrong usage, says why and returns false. */
bool check_merge(const conversion *job);

exit_status merge_files(tc_context *context, conversion *job);

/* Whether the work is merge_files(), which also moves a single input. */
bool needs_merging(const conversion *job);

#endif
