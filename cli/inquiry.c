#include "cli/inquiry.h"

#include "cli/progress.h"

static tc_status read_input(const inquiry *job, size_t index)
{
    tc_context *context = job->context;
    tc_input_file input;
    TC_TRY(tc_open_input(context, job->given->operands[index], &input));
    tc_status status = job->output ? tc_protect_input(context, job->output, &input) : TC_OK;
    if (status == TC_OK) {
        context->progress = (tc_progress){0};
        progress_line *progress =
            job->given->quiet ? NULL : start_progress(&context->progress, tc_input_size(&input));
        status = job->read(job->state, index, tc_source_from_fd(&input.fd));
        stop_progress(progress);
    }
    tc_close_input(&input);
    return status;
}

/* Hundreds of inputs from one producer have the same quirks, so each is said only for the first.
 * `counts` has the inputs with each so far. What changes the exit status is always said. */
static void say_new_findings(const inquiry *job, const char *input, bool has_failed, size_t *counts)
{
    tc_report *report = &job->context->report;
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        if (!is_worth_saying(report, finding, job->given))
            continue;
        if (has_failed || tc_finding_describe(finding)->severity == TC_DAMAGE ||
            counts[finding]++ == 0)
            say_finding(report, finding, input, job->given);
    }
    memset(report, 0, sizeof *report);
}

static void say_repeats(const size_t *counts)
{
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        if (counts[finding] > 1)
            say("%zu more input%s: %s: %s", counts[finding] - 1, plural(counts[finding] - 1),
                label_of_finding(finding), tc_finding_describe(finding)->text);
    }
}

exit_status read_each_input(const inquiry *job)
{
    size_t counts[TC_FINDING_COUNT] = {0};
    bool is_damaged = false;
    for (size_t i = 0; i < job->given->operand_count; i++) {
        const tc_status status = read_input(job, i);
        const exit_status result = judge(job->context, status, job->given);
        const shown_name input = input_name(job->given->operands[i]);
        /* The findings of a job that broke off are partial, and would bury the reason. */
        if (status == TC_OK)
            say_new_findings(job, input.text, result == STATUS_FAILED, counts);
        if (result == STATUS_FAILED) {
            say("%s: %s", input.text, describe_error(&job->context->error).text);
            return result;
        }
        is_damaged |= result == STATUS_DAMAGED;
    }
    say_repeats(counts);
    return is_damaged ? STATUS_DAMAGED : STATUS_OK;
}

bool conclude_inquiry(const inquiry *job, tc_status status)
{
    size_t counts[TC_FINDING_COUNT] = {0};
    if (status == TC_OK)
        say_new_findings(job, inputs_name(job->given->operands, job->given->operand_count).text,
                         false, counts);
    else
        say("%s", describe_error(&job->context->error).text);
    return status == TC_OK;
}

void say_nothing_picked(const options *given)
{
    if (rows_of(given) && !given->quiet)
        say("%s: warning: --only matches no name; a glob matches the whole of one, as in '*part*'",
            inputs_name(given->operands, given->operand_count).text);
}
