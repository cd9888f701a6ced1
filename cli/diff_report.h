/* The results of `diff`. The caller looks for errors on the stream. */
#ifndef TC_CLI_DIFF_REPORT_H
#define TC_CLI_DIFF_REPORT_H

#include "cli/options.h"

#include <stdio.h>

const char *verdict_word(tc_verdict verdict);

/* Both return false when out of memory. */
bool print_diff(FILE *to, const tc_diff *diff, const options *given, bool as_markdown);
bool print_diff_as_json(FILE *to, const tc_diff *diff, const options *given);

/* Lines on standard error, for the names that fail the gate. */
void say_failures(const tc_diff *diff);

#endif
