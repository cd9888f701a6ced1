#include "cli/check_report.h"

#include "cli/json_fields.h"
#include "core/files/input_file.h"
#include "core/losses.h"

#include <inttypes.h>
#include <stdio.h>

/* Scripts rely on these words, and on the names of the JSON fields. */
static const char *const result_names[] = {
    [STATUS_OK] = "ok",
    [STATUS_FAILED] = "failed",
    [STATUS_DAMAGED] = "damaged",
};

static const char *const severity_names[] = {
    [TC_DAMAGE] = "damage",
    [TC_QUIRK] = "quirk",
    [TC_LOSS] = "loss",
    [TC_REMARK] = "remark",
};

void print_check_result(const checked_file *file, const options *given)
{
    if (given->quiet && file->status == STATUS_OK && !tc_is_mostly_lost(&file->context->report))
        return;
    const tc_context *context = file->context;
    const uint64_t records = context->progress.records;
    const uint64_t events = context->progress.events;
    printf("%s: %s: ", input_name(file->path).text, result_names[file->status]);
    if (file->status == STATUS_FAILED)
        printf("%s\n", describe_error(&context->error).text);
    else
        printf("%" PRIu64 " record%s, %" PRIu64 " event%s\n", records, plural(records), events,
               plural(events));

    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_finding_info *info = tc_finding_describe(finding);
        if (is_worth_saying(&context->report, finding, given))
            printf("  %s %s: %s\n", severity_names[info->severity], info->key,
                   describe_finding(&context->report, finding).text);
    }
}

static bool add_topics(cJSON *finding, const tc_topics *topics)
{
    if (topics->count == 0)
        return true;
    cJSON *names = cJSON_AddArrayToObject(finding, "topics");
    for (size_t i = 0; names && i < topics->count; i++) {
        cJSON *name = cJSON_CreateString(tc_topic_printable(&topics->items[i]).text);
        if (!cJSON_AddItemToArray(names, name))
            return false;
    }
    return names && cJSON_AddBoolToObject(finding, "more_topics", topics->has_more);
}

static bool add_finding(cJSON *findings, const tc_report *report, tc_finding finding)
{
    const tc_finding_info *info = tc_finding_describe(finding);
    const tc_tally tally = tc_report_tally(report, finding);
    cJSON *object = append_object(findings);
    if (!object || !add_text(object, "kind", info->key) ||
        !add_text(object, "severity", severity_names[info->severity]) ||
        !add_text(object, "message", info->text) || !add_integer(object, "count", tally.count) ||
        !add_integer(object, "first_offset", tally.first_offset) ||
        (tally.first_line && !add_integer(object, "first_line", tally.first_line)) ||
        !add_topics(object, tc_report_topics(report, finding)))
        return false;
    return !info->amount ||
           (add_integer(object, "amount", tally.amount) && add_text(object, "unit", info->amount));
}

static bool add_findings(cJSON *result, const tc_report *report)
{
    cJSON *findings = cJSON_AddArrayToObject(result, "findings");
    if (!findings)
        return false;
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        if (tc_report_tally(report, finding).count > 0 && !add_finding(findings, report, finding))
            return false;
    }
    return true;
}

static bool add_error(cJSON *result, const tc_error *error)
{
    cJSON *object = cJSON_AddObjectToObject(result, "error");
    return object && add_text(object, "message", error->message) &&
           (!has_offset(error) || add_integer(object, "offset", error->offset));
}

bool add_check_result(cJSON *files, const checked_file *file)
{
    const tc_context *context = file->context;
    cJSON *result = append_object(files);
    return result && add_text(result, "file", file->path) &&
           add_text(result, "result", result_names[file->status]) &&
           add_integer(result, "records", context->progress.records) &&
           add_integer(result, "events", context->progress.events) &&
           add_findings(result, &context->report) &&
           (file->status != STATUS_FAILED || add_error(result, &context->error));
}
