/* What converting, `dump` and `split` share: a job from its start to its last message. */
#ifndef TC_CLI_CONVERSION_H
#define TC_CLI_CONVERSION_H

#include "cli/outcome.h"
#include "core/files/output_file.h"
#include "core/spill.h"

typedef struct conversion {
    const options *given;
    char *const *inputs;
    size_t input_count;
    const char *output;
    tc_spill *kept; /* takes the output in place of that file, unless it is NULL */
    tc_write_options writing;
    bool summarise;

    /* For messages, and set as the work goes on. */
    const char *current_input; /* NULL if offsets tell which input is meant */
    uint64_t event_count;
    size_t piece_count;   /* of a split */
    tc_buffer piece_path; /* of the piece in hand, terminated */
} conversion;

/* Does the work and says its findings. With STATUS_FAILED, context->error says why. */
typedef exit_status conversion_work(tc_context *context, conversion *job);

exit_status run_conversion(conversion *job, conversion_work *work);

/* Takes the output's format and compression from its name, where --to has not set them. */
bool choose_output_format(conversion *job);

/* How to read for that format. */
tc_read_options reading_of(const conversion *job);

/* The work for one input and one output. */
exit_status convert_file(tc_context *context, conversion *job);

/* Opens job->output, and refuses a terminal if the output is binary. As tc_open_output(). */
tc_status open_job_output(tc_context *context, const conversion *job, const tc_input_file *input,
                          tc_output_file *output);

tc_byte_sink job_sink(const conversion *job, tc_output_file *output);

/* Judges `status`, commits the output unless that says failure, and closes it. */
exit_status close_job_output(tc_context *context, const conversion *job, tc_status status,
                             tc_output_file *output);

/* A progress line, unless it would mix with the output. */
struct progress_line *start_job_progress(const tc_context *context, const conversion *job,
                                         int output_fd, uint64_t input_size);

void say_job_findings(const tc_report *report, const conversion *job);
void say_job_failure(const tc_error *error, const conversion *job);

#endif
