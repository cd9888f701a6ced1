/* The results of `slowest`, on standard output. */
#ifndef TC_CLI_SLOWEST_REPORT_H
#define TC_CLI_SLOWEST_REPORT_H

#include "cli/options.h"
#include "convert/slowest.h"

typedef struct cut_options {
    char text[256];
} cut_options;

/* Those that cut a slice out of its trace. No shell needs them quoted. */
cut_options options_to_cut(const tc_long_slice *slice);

/* Both return false when out of memory. */
bool print_slowest(const tc_slowest *slowest, const options *given);
bool print_slowest_as_json(const tc_slowest *slowest, const options *given);

#endif
