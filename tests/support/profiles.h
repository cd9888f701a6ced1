/* What the tests of sampled profiles share. */
#ifndef TC_TESTS_SUPPORT_PROFILES_H
#define TC_TESTS_SUPPORT_PROFILES_H

#include "core/sample.h"
#include "tests/support/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* `text` with each ' as ", and a zero after it. It lasts until the next call. */
tc_bytes tc_unquoted(const char *text);

/* Reads a trace, and leaves in outcome->output a line for each sample, as "TIME PID/TID
 * OUTER;INNER TYPE=WEIGHT...", and for each begin or end, as "TIME B NAME" or "TIME E". A missing
 * time is "-", made-up ids are left out, and a frame's site follows it, as
 * "@FILE:LINE:COLUMN<MODULE>", with a "!" if it is inlined. */
const char *tc_try_profile(tc_outcome *outcome, tc_bytes input, tc_trial trial);

/* All of an outcome's findings, as "KEY=COUNT ...". It lasts until the next call. */
const char *tc_list_findings(const tc_outcome *outcome);

/* Also for short reads and small batches. */
void tc_expect_profile(tc_bytes input, const char *samples, const char *findings);

#define EXPECT_PROFILE(text, samples, findings)                                                    \
    tc_expect_profile(tc_unquoted(text), samples, findings)

#endif
