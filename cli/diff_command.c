#include "cli/commands.h"
#include "cli/conversion.h"
#include "cli/diff_report.h"
#include "cli/inquiry.h"
#include "cli/quantity.h"
#include "cli/signals.h"
#include "convert/format_names.h"
#include "convert/job.h"

#include <ctype.h>
#include <errno.h>
#include <strings.h>
#include <unistd.h>

typedef enum diff_form {
    AS_TEXT,
    AS_MARKDOWN,
    AS_JSON,
    AS_FLAME_GRAPH,
} diff_form;

typedef struct comparing {
    const options *given;
    size_t before_count;
    const char *path; /* of the output; NULL for standard output alone */
    diff_form form;   /* of that */
    tc_context context;
    tc_diff diff;
} comparing;

static bool choose_sides(comparing *c)
{
    const options *given = c->given;
    c->before_count = given->has_vs ? given->before_count : 1;
    if (!given->has_vs && given->operand_count != 2)
        return usage_error("diff takes two traces, or BEFORE... --vs AFTER...");
    if (c->before_count == 0 || c->before_count == given->operand_count)
        return usage_error("--vs needs a trace on each side");
    return check_inputs(given->operands, given->operand_count);
}

static bool choose_form(comparing *c)
{
    static const char *const extensions[AS_FLAME_GRAPH] = {".txt", ".md", ".json"};
    const char *path = c->given->output;
    if (!path || strcmp(path, "-") == 0)
        return true;
    c->path = path;
    for (c->form = 0; c->form < AS_FLAME_GRAPH; c->form++) {
        if (strcasecmp(path + tc_length_before_extension(path), extensions[c->form]) == 0)
            return true;
    }
    return tc_format_by_extension(path) == tc_format_by_name("svg") ||
           usage_error("diff writes .md, .svg, .json or .txt, and '%s' is none of them",
                       printable(path).text);
}

/* Which unit samples need is known only once they are read. */
static bool parse_floor(const char *value, bool is_count, tc_criteria *criteria)
{
    int64_t time = 0;
    size_t size = 0;
    criteria->floor_unit = is_count ? TC_IN_CALLS : TC_IN_COUNTS;
    if (strcmp(value, "0") == 0 || parse_count(value, &criteria->floor) || is_count)
        return strcmp(value, "0") == 0 || criteria->floor > 0;
    const bool is_size =
        isupper((unsigned char)value[strlen(value) - 1]) && parse_size(value, &size);
    criteria->floor_unit = is_size ? TC_IN_BYTES : TC_IN_NANOSECONDS;
    if (!is_size && (!parse_time(value, &time) || time < 0))
        return false;
    criteria->floor = is_size ? size : (uint64_t)time;
    return true;
}

static bool choose_floor(const options *given, tc_criteria *criteria)
{
    const char *value = given->min_change;
    const bool is_count = given->metric == TC_METRIC_CALLS;
    const bool takes_number = given->reading.weight || given->reading.prefers_samples;
    criteria->has_floor = value != NULL;
    if (!value || (*value && parse_floor(value, is_count, criteria) &&
                   (criteria->floor_unit != TC_IN_COUNTS || criteria->floor == 0 || takes_number)))
        return true;
    return usage_error("--min-change needs %s, not '%s'",
                       is_count ? "a number of calls"
                                : "a time with a unit, such as 20us; for samples, also a size such "
                                  "as 1M, or with --weight a number",
                       printable(value).text);
}

static tc_status read_run(void *state, size_t index, tc_byte_source source)
{
    comparing *c = state;
    return tc_diff_add(&c->diff, index < c->before_count ? TC_BEFORE : TC_AFTER, source,
                       &c->given->reading);
}

static bool print_in_form(const comparing *c, FILE *to, diff_form form)
{
    return form == AS_JSON ? print_diff_as_json(to, &c->diff, c->given)
                           : print_diff(to, &c->diff, c->given, form == AS_MARKDOWN);
}

static tc_status print_to_file(comparing *c, int fd)
{
    const int own_fd = dup(fd);
    FILE *to = own_fd < 0 ? NULL : fdopen(own_fd, "w");
    if (!to) {
        const int cause = errno;
        if (own_fd >= 0)
            (void)close(own_fd);
        return tc_fail_system(&c->context, TC_ERR_WRITE, "cannot write", cause);
    }
    const bool is_printed = print_in_form(c, to, c->form);
    const bool has_failed = ferror(to);
    if (fclose(to) != 0 || has_failed)
        return tc_fail_system(&c->context, TC_ERR_WRITE, "cannot write", errno);
    return tc_conclude(&c->context, is_printed ? TC_OK : TC_ERR_MEMORY);
}

static tc_status write_file(comparing *c, tc_output_file *output)
{
    TC_TRY(c->form == AS_FLAME_GRAPH ? tc_diff_draw(&c->diff, tc_sink_to_fd(&output->fd),
                                                    tc_compression_by_extension(c->path))
                                     : print_to_file(c, output->fd));
    return tc_commit_output(&c->context, output);
}

static exit_status fail_on_output(const comparing *c)
{
    const conversion job = {.output = c->path, .current_input = c->path};
    say_job_failure(&c->context.error, &job);
    return STATUS_FAILED;
}

/* `output` is NULL without a path. With one, --json still prints, unless the file has the same. */
static exit_status compare(comparing *c, tc_output_file *output)
{
    const options *given = c->given;
    const inquiry job = {given, &c->context, output, c, read_run};
    const exit_status result = read_each_input(&job);
    if (result == STATUS_FAILED || !conclude_inquiry(&job, tc_diff_finish(&c->diff)))
        return STATUS_FAILED;
    if ((!output || (given->json && c->form != AS_JSON)) &&
        !print_in_form(c, stdout, given->json ? AS_JSON : AS_TEXT)) {
        say("out of memory");
        return STATUS_FAILED;
    }
    if (!flush_standard_output())
        return STATUS_FAILED;
    if (output && write_file(c, output) != TC_OK)
        return fail_on_output(c);
    (void)conclude_inquiry(&job, TC_OK);
    say_failures(&c->diff);
    return c->diff.comparison.failure_count > 0 ? STATUS_OVER_THRESHOLD : result;
}

static exit_status compare_to_file(comparing *c)
{
    tc_output_file output;
    const tc_status status =
        tc_open_output(&c->context, c->path, NULL, &removed_on_signal, &output);
    const exit_status result = status == TC_OK ? compare(c, &output) : fail_on_output(c);
    tc_close_output(&output);
    return result;
}

exit_status run_diff(const options *given)
{
    comparing c = {.given = given,
                   .context = {.threads = given->jobs, .sort_memory = given->sort_memory}};
    tc_diff_options wanted = {.metric = given->metric,
                              .criteria = given->criteria,
                              .selection = selection_of(given),
                              .only = rows_of(given)};
    if (!choose_sides(&c) || !choose_form(&c) || !choose_floor(given, &wanted.criteria))
        return STATUS_USAGE;
    if (!spares_inputs(given->operands, given->operand_count))
        return STATUS_FAILED;
    wanted.keeps_stacks = c.form == AS_FLAME_GRAPH;
    tc_diff_init(&c.diff, &c.context, &wanted);
    const exit_status result = c.path ? compare_to_file(&c) : compare(&c, NULL);
    tc_diff_free(&c.diff);
    tc_context_free(&c.context);
    return result;
}
