/* The results of `stats`, on standard output. */
#ifndef TC_CLI_STATS_REPORT_H
#define TC_CLI_STATS_REPORT_H

#include "cli/options.h"
#include "convert/stats.h"

void print_stats(const tc_stats *stats, const options *given);

/* Returns false when out of memory. */
bool print_stats_as_json(const tc_stats *stats, const options *given);

#endif
