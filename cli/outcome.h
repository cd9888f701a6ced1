/* What a finished job means to the user: an exit status, findings, and perhaps a failure. */
#ifndef TC_CLI_OUTCOME_H
#define TC_CLI_OUTCOME_H

#include "cli/messages.h"
#include "cli/options.h"

typedef enum exit_status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,
    STATUS_USAGE = 2,
    STATUS_DAMAGED = 3,
    STATUS_OVER_THRESHOLD = 4,
} exit_status;

typedef struct description {
    char text[512 + TC_MAX_TOPICS * TC_TOPIC_ROOM];
} description;

/* Takes the result of a job and applies --strict. If this returns STATUS_FAILED, context->error
 * says why. */
exit_status judge(tc_context *context, tc_status status, const options *given);

/* On too many inputs, or standard input twice, says so and returns false. */
bool check_inputs(char *const *inputs, size_t count);

/* Returns false if standard output or standard error is one of these inputs, and says so where that
 * does it no harm. */
bool spares_inputs(char *const *inputs, size_t count);

/* Whether there is such a finding, and the user should hear of it. Even --quiet does not hide the
 * loss of most events, or its causes. */
bool is_worth_saying(const tc_report *report, tc_finding finding, const options *given);

bool has_offset(const tc_error *error);

/* The cause, with its offset if it has one. */
description describe_error(const tc_error *error);

/* The cause, with its topics, count, first offset and amount. */
description describe_finding(const tc_report *report, tc_finding finding);

/* "damage", "warning" or "note". */
const char *label_of_finding(tc_finding finding);

/* A line on standard error, if there is such a finding and the user wants to hear of it. */
void say_finding(const tc_report *report, tc_finding finding, const char *input,
                 const options *given);

#endif
