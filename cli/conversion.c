#include "cli/conversion.h"

#include "cli/progress.h"
#include "cli/signals.h"
#include "core/files/output_file.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double seconds_now(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Output to a terminal, or to a pipe with a pager behind it, would mix with a progress line. */
static bool may_reach_screen(int fd)
{
    struct stat file;
    return isatty(fd) || (fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode));
}

static tc_status transfer(tc_context *context, const conversion *job, const options *given,
                          tc_input_file *input, tc_output_file *output)
{
    const bool binary = job->writing.format->binary || job->writing.compression != TC_PLAIN;
    if (binary && isatty(output->fd))
        return tc_fail(context, TC_ERR_WRITE,
                       "is a terminal, and the output is binary; redirect it, or name a file "
                       "with -o");
    progress_line *progress = given->quiet || may_reach_screen(output->fd)
                                  ? NULL
                                  : start_progress(&context->progress, tc_input_size(input));
    const tc_status status = tc_convert(context, tc_source_from_fd(&input->fd), &given->reading,
                                        tc_sink_to_fd(&output->fd), &job->writing);
    stop_progress(progress);
    return status;
}

static exit_status convert_input(tc_context *context, const conversion *job, const options *given,
                                 tc_input_file *input)
{
    static const tc_draft_guard guard = {create_removed_on_signal, cancel_removal_on_signal};
    tc_output_file output;
    tc_status status = tc_open_output(context, job->output, input, &guard, &output);
    if (status == TC_OK)
        status = transfer(context, job, given, input, &output);
    exit_status result = judge(context, status, given);
    if (result != STATUS_FAILED && tc_commit_output(context, &output) != TC_OK)
        result = STATUS_FAILED;
    tc_close_output(&output);

    /* The findings of a job that broke off are partial, and would bury the reason. */
    if (status == TC_OK)
        say_findings(&context->report, job->input, given);
    return result;
}

static void say_failure(const tc_error *error, const conversion *job)
{
    if (error->status != TC_ERR_WRITE)
        say("%s: %s", input_name(job->input).text, describe_error(error).text);
    else if (error->system_error == EPIPE)
        (void)raise(SIGPIPE); /* the reader has seen enough; end as other filters do */
    else if (strstr(error->message, "temporary file"))
        say("%s", printable(error->message).text); /* it names its own folder */
    else
        say("%s: %s", output_name(job->output).text, error->message);
}

static void say_summary(const tc_progress *progress, const conversion *job, double seconds)
{
    const uint64_t events = progress->events;
    say("%s (%s) -> %s (%s): %" PRIu64 " event%s in %.2f s", input_name(job->input).text,
        readable_size(progress->bytes_read).text, output_name(job->output).text,
        readable_size(progress->bytes_written).text, events, plural(events), seconds);
}

exit_status run_conversion(const conversion *job, const options *given)
{
    const double start = seconds_now();
    tc_context context = {.threads = given->jobs, .sort_memory = given->sort_memory};
    exit_status result = STATUS_FAILED;
    tc_input_file input;
    if (tc_open_input(&context, job->input, &input) == TC_OK) {
        result = convert_input(&context, job, given, &input);
        tc_close_input(&input);
    }
    if (result == STATUS_FAILED)
        say_failure(&context.error, job);
    else if (job->summarise && !given->quiet)
        say_summary(&context.progress, job, seconds_now() - start);
    tc_context_free(&context);
    return result;
}
