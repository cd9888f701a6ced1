#include "cli/merging.h"

#include "cli/progress.h"
#include "core/losses.h"
#include "core/ticks.h"

#include <stdlib.h>
#include <string.h>

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_named(const file_shift *shift, const char *name)
{
    return strlen(name) == shift->file_length && memcmp(name, shift->file, shift->file_length) == 0;
}

static bool applies_to(const file_shift *shift, const char *path)
{
    return is_named(shift, path) || is_named(shift, base_name(path));
}

static size_t shift_count(const options *given)
{
    return TC_ITEM_COUNT(file_shift, &given->shifts);
}

bool needs_merging(const conversion *job)
{
    return job->input_count > 1 || shift_count(job->given) > 0;
}

bool check_merge(const conversion *job)
{
    if (!check_inputs(job->inputs, job->input_count))
        return false;
    for (size_t s = 0; s < shift_count(job->given); s++) {
        const file_shift *shift = &TC_ITEMS(file_shift, &job->given->shifts)[s];
        bool is_used = false;
        for (size_t i = 0; i < job->input_count; i++)
            is_used |= applies_to(shift, job->inputs[i]);
        if (!is_used)
            return usage_error("--shift '%s' names none of the inputs",
                               printable(shift->file).text);
    }
    return true;
}

static int64_t shift_of(const options *given, const char *path)
{
    int64_t total = 0;
    for (size_t i = 0; i < shift_count(given); i++) {
        const file_shift *shift = &TC_ITEMS(file_shift, &given->shifts)[i];
        if (applies_to(shift, path))
            total = tc_time_after(total, shift->time);
    }
    return total;
}

static int compare_base_names(const void *a, const void *b)
{
    return strcmp(base_name(*(const char *const *)a), base_name(*(const char *const *)b));
}

/* A file's own name, unless that does not tell it from the others. `paths` are all of them, sorted
 * by their own names. */
static const char *label_of(const tc_buffer *paths, const char *path)
{
    const char *const *first = TC_ITEMS(const char *, paths);
    const size_t count = TC_ITEM_COUNT(const char *, paths);
    const char *const *found = (const char *const *)bsearch(
        (const void *)&path, (const void *)first, count, sizeof *first, compare_base_names);
    const bool has_namesake =
        (found > first &&
         compare_base_names((const void *)(found - 1), (const void *)found) == 0) ||
        (found + 1 < first + count &&
         compare_base_names((const void *)found, (const void *)(found + 1)) == 0);
    return has_namesake ? path : base_name(path);
}

static tc_status read_input(tc_context *context, const conversion *job, tc_merger *merger,
                            const tc_output_file *output, const char *label)
{
    const char *path = job->current_input;
    tc_input_file input;
    TC_TRY(tc_open_input(context, path, &input));
    tc_status status = tc_protect_input(context, output, &input);
    if (status == TC_OK) {
        progress_line *progress = start_job_progress(context, job, output->fd, 0);
        const tc_read_options reading = reading_of(job);
        status = tc_merge_input(context, merger, tc_source_from_fd(&input.fd), &reading, label,
                                shift_of(job->given, path));
        stop_progress(progress);
    }
    tc_close_input(&input);
    return status;
}

/* Says each input's findings under its own name, and leaves the report empty. */
static tc_status read_inputs(tc_context *context, conversion *job, tc_merger *merger,
                             const tc_output_file *output, tc_buffer *paths, bool *is_damaged)
{
    TC_TRY(
        tc_buffer_append(paths, (const void *)job->inputs, job->input_count * sizeof *job->inputs));
    qsort(paths->data, job->input_count, sizeof *job->inputs, compare_base_names);
    for (size_t i = 0; i < job->input_count; i++) {
        job->current_input = job->inputs[i];
        const uint64_t earlier_events = context->progress.events;
        TC_TRY(read_input(context, job, merger, output, label_of(paths, job->current_input)));
        tc_weigh_losses(context, context->progress.events - earlier_events);
        const exit_status result = judge(context, TC_OK, job->given);
        say_job_findings(&context->report, job);
        if (result == STATUS_FAILED)
            return context->error.status;
        *is_damaged |= result == STATUS_DAMAGED;
        memset(&context->report, 0, sizeof context->report);
    }
    job->current_input = NULL;
    return TC_OK;
}

exit_status merge_files(tc_context *context, conversion *job)
{
    tc_merger *merger = tc_merger_new(context, job->given->alignment);
    bool is_damaged = false;
    tc_buffer paths = {0};
    tc_output_file output;
    tc_status status = open_job_output(context, job, NULL, &output);
    if (status == TC_OK)
        status = merger ? read_inputs(context, job, merger, &output, &paths, &is_damaged)
                        : TC_ERR_MEMORY;
    if (status == TC_OK)
        status = tc_write_merged(context, merger, job_sink(job, &output), &job->writing);
    tc_merger_free(merger);
    tc_buffer_free(&paths);
    const exit_status result = close_job_output(context, job, status, &output);
    return result == STATUS_OK && is_damaged ? STATUS_DAMAGED : result;
}
