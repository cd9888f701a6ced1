/* What the tests of probes share. */
#ifndef TC_TESTS_SUPPORT_PROBES_H
#define TC_TESTS_SUPPORT_PROBES_H

#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* Reads `text` as probes, and leaves in outcome->output one line for each event, in the order in
 * which they are read: "START-END PID/TID CATEGORY:NAME ARG=VALUE...". An instant has one time,
 * times are in ns, a made-up id is "?", and strings keep their quotes. */
void tc_try_probes(tc_outcome *outcome, const char *text, tc_trial trial);

#define EXPECT_EVENTS(outcome, text, expected, ...)                                                \
    do {                                                                                           \
        tc_try_probes(outcome, text, (tc_trial){.threads = 1, __VA_ARGS__});                       \
        cr_expect_str_eq((const char *)(outcome)->output.data, expected);                          \
    } while (0)

#define EXPECT_FOUND(outcome, finding, times, line)                                                \
    cr_expect((outcome)->findings[finding].count == (times) &&                                     \
                  (outcome)->findings[finding].first_line == (line),                               \
              #finding ": %" PRIu64 " from line %" PRIu64, (outcome)->findings[finding].count,     \
              (outcome)->findings[finding].first_line)

/* How many findings there were, of any severity. */
uint64_t tc_count_all_findings(const tc_outcome *outcome);

#endif
