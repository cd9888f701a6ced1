#include "cli/check_report.h"
#include "cli/commands.h"
#include "cli/json_fields.h"
#include "cli/progress.h"
#include "core/files/input_file.h"

static tc_status check_file(tc_context *context, const char *path, const options *given)
{
    tc_input_file input;
    TC_TRY(tc_open_input(context, path, &input));
    progress_line *progress =
        given->quiet ? NULL : start_progress(&context->progress, tc_input_size(&input));
    const tc_status status = (given->checks_timeline ? tc_check_timeline : tc_check)(
        context, tc_source_from_fd(&input.fd), &given->reading);
    stop_progress(progress);
    tc_close_input(&input);
    return status;
}

static exit_status worse_of(exit_status a, exit_status b)
{
    return a == STATUS_FAILED || b == STATUS_OK ? a : b;
}

/* Adds each result to `files`, or prints it if that is NULL. Returns false when out of memory. */
static bool check_files(const options *given, cJSON *files, exit_status *worst)
{
    bool reported = true;
    for (size_t i = 0; i < given->operand_count && reported && flush_standard_output(); i++) {
        tc_context context = {.threads = given->jobs, .sort_memory = given->sort_memory};
        checked_file file = {.path = given->operands[i], .context = &context};
        file.status = judge(&context, check_file(&context, file.path, given), given);
        *worst = worse_of(*worst, file.status);
        if (files)
            reported = add_check_result(files, &file);
        else
            print_check_result(&file, given);
        tc_context_free(&context);
    }
    return reported;
}

static bool check_files_as_json(const options *given, exit_status *worst)
{
    cJSON *report = cJSON_CreateObject();
    cJSON *files = report ? cJSON_AddArrayToObject(report, "files") : NULL;
    return print_report(report, files && check_files(given, files, worst));
}

exit_status run_check(const options *given)
{
    if (!spares_inputs(given->operands, given->operand_count))
        return STATUS_FAILED;
    exit_status worst = STATUS_OK;
    if (given->json ? check_files_as_json(given, &worst) : check_files(given, NULL, &worst))
        return worst;
    say("out of memory");
    return STATUS_FAILED;
}
