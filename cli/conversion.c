#include "cli/conversion.h"

#include "cli/progress.h"
#include "cli/signals.h"
#include "convert/format_names.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool choose_output_format(conversion *job)
{
    tc_write_options *writing = &job->writing;
    if (!writing->format)
        writing->format = tc_format_by_extension(job->output);
    if (writing->compression == TC_PLAIN)
        writing->compression = tc_compression_by_extension(job->output);
    if (!writing->format)
        return usage_error("cannot tell a format from '%s'; use an extension such as .json, "
                           ".pftrace or .fxt, or --to",
                           printable(job->output).text);
    if (writing->compression == TC_PLAIN)
        writing->compression = writing->format->compression;
    /* A copy would leave the samples as they are. */
    writing->sort |= job->given->reading.prefers_samples || job->given->reading.weight;
    if (writing->repair && writing->format->is_summary)
        return usage_error("--repair applies only to FXT, JSON and Perfetto output");
    if (writing->table && !writing->format->is_table)
        return usage_error("--table applies only to Parquet and JSON Lines output");
    return true;
}

tc_read_options reading_of(const conversion *job)
{
    tc_read_options reading = job->given->reading;
    const bool takes_samples = job->writing.format->add_stack_writer ||
                               job->writing.table == tc_find_table_kind("samples");
    reading.charts_samples = reading.prefers_samples && !takes_samples;
    return reading;
}

/* Output to a terminal, or to a pipe with a pager behind it, would mix with a progress line. */
static bool may_reach_screen(int fd)
{
    struct stat file;
    return isatty(fd) || (fstat(fd, &file) == 0 && S_ISFIFO(file.st_mode));
}

progress_line *start_job_progress(const tc_context *context, const conversion *job, int output_fd,
                                  uint64_t input_size)
{
    return job->given->quiet || may_reach_screen(output_fd)
               ? NULL
               : start_progress(&context->progress, input_size);
}

tc_status open_job_output(tc_context *context, const conversion *job, const tc_input_file *input,
                          tc_output_file *output)
{
    if (job->kept) {
        job->kept->context = context;
        *output = (tc_output_file){.fd = -1};
        return TC_OK;
    }
    TC_TRY(tc_open_output(context, job->output, input, &removed_on_signal, output));
    const bool binary = job->writing.format->binary || job->writing.compression != TC_PLAIN;
    if (binary && isatty(output->fd))
        return tc_fail(context, TC_ERR_WRITE,
                       "is a terminal, and the output is binary; redirect it, or name a file "
                       "with -o");
    return TC_OK;
}

static int write_to_spill(void *spill, const uint8_t *data, size_t size)
{
    const tc_status status = tc_spill_append(spill, data, size);
    if (status == TC_ERR_MEMORY)
        return ENOMEM;
    return status == TC_OK ? 0 : EIO; /* it has given its own reason */
}

tc_byte_sink job_sink(const conversion *job, tc_output_file *output)
{
    return job->kept ? (tc_byte_sink){write_to_spill, job->kept} : tc_sink_to_fd(&output->fd);
}

static shown_name input_at(const conversion *job, uint64_t offset)
{
    if (job->current_input)
        return input_name(job->current_input);
    return offset == TC_NOWHERE ? inputs_name(job->inputs, job->input_count)
                                : input_name(job->inputs[tc_source_of(offset)]);
}

void say_job_findings(const tc_report *report, const conversion *job)
{
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_tally tally = tc_report_tally(report, finding);
        if (tally.count > 0)
            say_finding(report, finding, input_at(job, tally.first_offset).text, job->given);
    }
}

exit_status close_job_output(tc_context *context, const conversion *job, tc_status status,
                             tc_output_file *output)
{
    exit_status result = judge(context, status, job->given);
    if (result != STATUS_FAILED && !job->kept && tc_commit_output(context, output) != TC_OK)
        result = STATUS_FAILED;
    tc_close_output(output);

    /* The findings of a job that broke off are partial, and would bury the reason. */
    if (status == TC_OK)
        say_job_findings(&context->report, job);
    return result;
}

exit_status convert_file(tc_context *context, conversion *job)
{
    tc_input_file input;
    if (tc_open_input(context, job->inputs[0], &input) != TC_OK)
        return STATUS_FAILED;
    tc_output_file output;
    tc_status status = open_job_output(context, job, &input, &output);
    if (status == TC_OK) {
        progress_line *progress =
            start_job_progress(context, job, output.fd, tc_input_size(&input));
        const tc_read_options reading = reading_of(job);
        status = tc_convert(context, tc_source_from_fd(&input.fd), &reading, job_sink(job, &output),
                            &job->writing);
        stop_progress(progress);
    }
    tc_close_input(&input);
    return close_job_output(context, job, status, &output);
}

void say_job_failure(const tc_error *error, const conversion *job)
{
    const char *piece = (const char *)job->piece_path.data;
    if (error->status != TC_ERR_WRITE)
        say("%s: %s", input_at(job, has_offset(error) ? error->offset : TC_NOWHERE).text,
            describe_error(error).text);
    else if (error->system_error == EPIPE)
        (void)raise(SIGPIPE); /* the reader has seen enough; end as other filters do */
    else if (strstr(error->message, "temporary file"))
        say("%s", printable(error->message).text); /* it names its own folder */
    else
        say("%s: %s", output_name(piece ? piece : job->output).text, error->message);
}

static void say_summary(const tc_progress *progress, const conversion *job, double seconds)
{
    char pieces[48] = "";
    if (job->piece_count > 0)
        (void)snprintf(pieces, sizeof pieces, "%zu piece%s, ", job->piece_count,
                       plural(job->piece_count));
    const uint64_t events = progress->events;
    say("%s (%s) -> %s (%s%s): %" PRIu64 " event%s%s in %.2f s",
        inputs_name(job->inputs, job->input_count).text, readable_size(progress->bytes_read).text,
        output_name(job->output).text, pieces, readable_size(progress->bytes_written).text, events,
        plural(events), job->writing.selection ? " read" : "", seconds);
}

exit_status run_conversion(conversion *job, conversion_work *work)
{
    const options *given = job->given;
    if (!spares_inputs(job->inputs, job->input_count))
        return STATUS_FAILED;
    const double start = seconds_now();
    tc_context context = {.threads = given->jobs, .sort_memory = given->sort_memory};
    job->writing.input_names = (const char *const *)job->inputs;
    job->writing.selection = selection_of(given);
    const exit_status result = work(&context, job);
    job->event_count = context.progress.events;
    if (result == STATUS_FAILED)
        say_job_failure(&context.error, job);
    else if (job->summarise && !given->quiet)
        say_summary(&context.progress, job, seconds_now() - start);
    tc_context_free(&context);
    return result;
}
