/* Pieces stay drafts until the last is whole, so a split that fails leaves nothing behind. */
#include "cli/commands.h"
#include "cli/conversion.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "convert/format_names.h"
#include "convert/split.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct piece_files {
    tc_context *context;
    conversion *job;
    tc_input_file input;
    tc_draft_guard guard;
    tc_buffer outputs; /* of tc_output_file */
} piece_files;

static size_t piece_count(const piece_files *files)
{
    return TC_ITEM_COUNT(tc_output_file, &files->outputs);
}

static tc_output_file *last_piece(const piece_files *files)
{
    return &TC_ITEMS(tc_output_file, &files->outputs)[piece_count(files) - 1];
}

/* "out/part.json.gz" gives "out/part-001.json.gz", in job->piece_path. NULL if out of memory. */
static const char *piece_path(piece_files *files, size_t number)
{
    const char *output = files->job->output;
    const size_t stem = tc_length_before_extension(output);
    const size_t room = strlen(output) + sizeof "-18446744073709551615";
    if (tc_buffer_reserve(&files->job->piece_path, room) != TC_OK)
        return NULL;
    char *path = (char *)files->job->piece_path.data;
    (void)snprintf(path, room, "%.*s-%03zu%s", (int)stem, output, number, output + stem);
    return path;
}

static tc_status open_next(void *state, tc_byte_sink *sink)
{
    piece_files *files = state;
    const char *path = piece_path(files, piece_count(files) + 1);
    tc_output_file *output = path ? tc_buffer_push(&files->outputs, sizeof *output) : NULL;
    if (!output)
        return TC_ERR_MEMORY;
    files->guard.serial = piece_count(files);
    *sink = tc_sink_to_fd(&output->fd);
    return tc_open_output(files->context, path, &files->input, &files->guard, output);
}

static tc_status close_last(void *state)
{
    const piece_files *files = state;
    return tc_finish_output(files->context, last_piece(files));
}

static void drop_last(piece_files *files)
{
    tc_close_output(last_piece(files));
    files->outputs.size -= sizeof(tc_output_file);
}

static void discard_all(void *state)
{
    while (piece_count(state) > 0)
        drop_last(state);
}

static tc_status commit_all(piece_files *files)
{
    size_t at_fault = 0;
    const tc_status status = tc_commit_outputs(
        files->context, TC_ITEMS(tc_output_file, &files->outputs), piece_count(files), &at_fault);
    if (status != TC_OK)
        (void)piece_path(files, at_fault + 1);
    return status;
}

static void warn_of_older_pieces(piece_files *files, size_t count)
{
    const char *next = piece_path(files, count + 1);
    if (next && access(next, F_OK) == 0 && !files->job->given->quiet)
        say("%s: warning: this file, and any numbered on from it, is not part of this split",
            printable(next).text);
}

static exit_status split_file(tc_context *context, conversion *job)
{
    const options *given = job->given;
    piece_files files = {.context = context, .job = job, .guard = removed_on_signal};
    if (tc_open_input(context, job->inputs[0], &files.input) != TC_OK)
        return STATUS_FAILED;
    const tc_split_options splitting = {.every = given->piece_duration,
                                        .size = given->piece_size,
                                        .store = {&files, open_next, close_last, discard_all}};
    progress_line *progress = start_job_progress(context, job, -1, tc_input_size(&files.input));
    const tc_read_options reading = reading_of(job);
    const tc_status status =
        tc_split(context, tc_source_from_fd(&files.input.fd), &reading, &job->writing, &splitting);
    stop_progress(progress);
    job->piece_count = piece_count(&files);
    exit_status result = judge(context, status, given);
    /* Else old and new pieces could be left mixed, or old ones past the last go unmentioned. */
    const sigset_t signals_before = hold_signals();
    if (result != STATUS_FAILED)
        result = judge(context, commit_all(&files), given);
    if (status == TC_OK)
        say_job_findings(&context->report, job);
    if (result != STATUS_FAILED)
        warn_of_older_pieces(&files, job->piece_count);
    release_signals(&signals_before);
    job->summarise = job->piece_count > 0;
    discard_all(&files);
    tc_buffer_free(&files.outputs);
    tc_close_input(&files.input);
    return result;
}

static bool check_usage(const options *given)
{
    if (given->operand_count > 1)
        return usage_error("split takes one input");
    if (!given->output || strcmp(given->output, "-") == 0)
        return usage_error("split needs a file name to number, such as -o part.pftrace");
    if ((given->piece_duration > 0) == (given->piece_size > 0))
        return usage_error("split needs either --every, such as 100ms, or --size, such as 200M");
    return true;
}

exit_status run_split(const options *given)
{
    conversion job = {.given = given,
                      .inputs = given->operands,
                      .input_count = 1,
                      .output = given->output,
                      .writing = given->writing};
    if (!check_usage(given) || !choose_output_format(&job))
        return STATUS_USAGE;
    const exit_status result = run_conversion(&job, split_file);
    tc_buffer_free(&job.piece_path);
    return result;
}
