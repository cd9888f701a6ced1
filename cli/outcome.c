#include "cli/outcome.h"

#include "core/files/output_file.h"
#include "core/limits.h"
#include "core/losses.h"
#include "passes/analysis/audit.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static bool is_refused_fault(tc_finding finding, const options *given)
{
    return given->strict && given->checks_timeline && tc_is_timeline_fault(finding);
}

exit_status judge(tc_context *context, tc_status status, const options *given)
{
    if (status != TC_OK) {
        /* Any other failure has already described itself, and the first description stays. */
        tc_fail(context, status, "out of memory");
        return STATUS_FAILED;
    }
    tc_weigh_losses(context, context->progress.events);
    const bool damaged = tc_report_has(&context->report, TC_DAMAGE);
    if (given->strict && (damaged || tc_report_has(&context->report, TC_QUIRK))) {
        tc_fail(context, TC_ERR_FORMAT, "--strict refuses a trace with %s",
                damaged ? "damage" : "quirks");
        return STATUS_FAILED;
    }
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        if (is_refused_fault(finding, given) &&
            tc_report_tally(&context->report, finding).count > 0) {
            tc_fail(context, TC_ERR_FORMAT, "--strict refuses a trace with faults in its timeline");
            return STATUS_FAILED;
        }
    }
    return damaged ? STATUS_DAMAGED : STATUS_OK;
}

bool check_inputs(char *const *inputs, size_t count)
{
    if (count > TC_MAX_INPUTS)
        return usage_error("over the limit of %d inputs", TC_MAX_INPUTS);
    size_t standard_inputs = 0;
    for (size_t i = 0; i < count; i++)
        standard_inputs += strcmp(inputs[i], "-") == 0;
    return standard_inputs <= 1 || usage_error("standard input is given twice");
}

bool spares_inputs(char *const *inputs, size_t count)
{
    const char *overwritten = NULL;
    for (size_t i = 0; i < count; i++) {
        if (tc_would_change(STDERR_FILENO, inputs[i]))
            return false;
        if (tc_would_change(STDOUT_FILENO, inputs[i]))
            overwritten = inputs[i];
    }
    if (overwritten)
        say("standard output: is the input file, %s, which is never overwritten",
            input_name(overwritten).text);
    return !overwritten;
}

bool is_worth_saying(const tc_report *report, tc_finding finding, const options *given)
{
    if (tc_report_tally(report, finding).count == 0)
        return false;
    if (finding == TC_FOUND_MOSTLY_LOST || is_refused_fault(finding, given) ||
        (tc_is_mostly_lost(report) && tc_finding_loses_events(report, finding)))
        return true;
    const tc_severity severity = tc_finding_describe(finding)->severity;
    return !given->quiet || severity == TC_DAMAGE || (severity == TC_QUIRK && given->strict);
}

bool has_offset(const tc_error *error)
{
    return (error->status == TC_ERR_LIMIT || error->status == TC_ERR_MISMATCH) &&
           error->offset != TC_NOWHERE;
}

description describe_error(const tc_error *error)
{
    char place[48] = "";
    if (has_offset(error))
        (void)snprintf(place, sizeof place, " (at offset %" PRIu64 ")",
                       tc_offset_in_source(error->offset));
    description result;
    (void)snprintf(result.text, sizeof result.text, "%s%s", error->message, place);
    return result;
}

static void append(description *to, const char *text)
{
    const size_t size = strlen(to->text);
    (void)snprintf(to->text + size, sizeof to->text - size, "%s", text);
}

static void append_topics(description *to, const tc_topics *topics)
{
    for (size_t i = 0; i < topics->count; i++) {
        append(to, i == 0 ? ": " : ", ");
        append(to, tc_topic_printable(&topics->items[i]).text);
    }
    if (topics->has_more)
        append(to, " and more");
}

description describe_finding(const tc_report *report, tc_finding finding)
{
    const tc_finding_info *info = tc_finding_describe(finding);
    const tc_tally tally = tc_report_tally(report, finding);
    description result = {""};
    append(&result, info->text);
    append_topics(&result, tc_report_topics(report, finding));
    if (tally.first_offset == TC_NOWHERE)
        return result;
    char count[48] = "once,";
    char amount[64] = "";
    if (tally.count > 1)
        (void)snprintf(count, sizeof count, "%" PRIu64 " times, first", tally.count);
    if (info->amount)
        (void)snprintf(amount, sizeof amount, "; %" PRIu64 " %s", tally.amount, info->amount);
    char line[48] = "";
    if (tally.first_line)
        (void)snprintf(line, sizeof line, " line %" PRIu64 ",", tally.first_line);
    char figures[192];
    (void)snprintf(figures, sizeof figures, " (%s at%s offset %" PRIu64 "%s)", count, line,
                   tc_offset_in_source(tally.first_offset), amount);
    append(&result, figures);
    return result;
}

const char *label_of_finding(tc_finding finding)
{
    static const char *const labels[] = {
        [TC_DAMAGE] = "damage",
        [TC_QUIRK] = "warning",
        [TC_LOSS] = "warning",
        [TC_REMARK] = "note",
    };
    return labels[tc_finding_describe(finding)->severity];
}

void say_finding(const tc_report *report, tc_finding finding, const char *input,
                 const options *given)
{
    if (is_worth_saying(report, finding, given))
        say("%s: %s: %s", input, label_of_finding(finding), describe_finding(report, finding).text);
}
