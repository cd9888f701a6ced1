#include "tests/support/profiles.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_TEXT_SIZE = 1 << 14
};

static tc_buffer listing;

tc_bytes tc_unquoted(const char *text)
{
    static uint8_t copy[MAX_TEXT_SIZE];
    const size_t size = strlen(text);
    cr_assert_lt(size, sizeof copy);
    for (size_t i = 0; i < size; i++)
        copy[i] = text[i] == '\'' ? '"' : (uint8_t)text[i];
    copy[size] = 0;
    return (tc_bytes){copy, size};
}

static void put(const char *format, ...) TC_PRINTF(1, 2);

static void put(const char *format, ...)
{
    va_list values;
    cr_assert_eq(tc_buffer_reserve(&listing, MAX_TEXT_SIZE), TC_OK);
    va_start(values, format);
    listing.size +=
        (size_t)vsnprintf((char *)tc_buffer_end(&listing), MAX_TEXT_SIZE, format, values);
    va_end(values);
}

static void put_frame(const tc_arg *frame)
{
    tc_frame_name_room room;
    const tc_string *name = tc_function_of(frame, &room);
    const tc_site site = tc_unpack_site(frame->name);
    put("%.*s", (int)name->size, name->bytes);
    if (site.file.size > 0 || site.line)
        put("@%.*s:%" PRIu32, (int)site.file.size, (const char *)site.file.data, site.line);
    if (site.column)
        put(":%" PRIu32, site.column);
    if (site.module.size > 0)
        put("<%.*s>", (int)site.module.size, (const char *)site.module.data);
    put("%s", site.is_inlined ? "!" : "");
}

static void put_sample(const tc_record *sample)
{
    if (sample->as.sample.has_no_time)
        put("- ");
    else
        put("%" PRId64 " ", sample->time);
    if (!tc_is_made_up(sample->thread.tid))
        put("%" PRId64 "/%" PRId64 " ", (int64_t)sample->thread.pid, (int64_t)sample->thread.tid);
    if (sample->name->size > 0)
        put("[%.*s] ", (int)sample->name->size, sample->name->bytes);
    for (uint32_t i = tc_frame_count(sample); i-- > 0;) {
        put_frame(&sample->args[i]);
        put("%s", i ? ";" : "");
    }
    const tc_arg *weight;
    for (uint32_t i = 0; (weight = tc_weight_from_default(sample, i)); i++)
        put(" %.*s=%" PRId64, (int)weight->name->size, weight->name->bytes, weight->value.i);
    put("\n");
}

static tc_status list_job(void *state, tc_job *job)
{
    (void)state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        if (record->kind == TC_BACKTRACE)
            put_sample(record);
        else if (record->kind == TC_BEGIN)
            put("%" PRId64 " B %.*s\n", record->time, (int)record->name->size, record->name->bytes);
        else if (record->kind == TC_END_SLICE)
            put("%" PRId64 " E\n", record->time);
    }
    return TC_OK;
}

static tc_status add_listing(tc_pipeline *pipeline)
{
    tc_pipeline_add(pipeline, (tc_stage){.run = list_job, .ordered = true});
    return TC_OK;
}

const char *tc_try_profile(tc_outcome *outcome, tc_bytes input, tc_trial trial)
{
    tc_buffer trace = {0};
    cr_assert_eq(tc_buffer_append(&trace, input.data, input.size), TC_OK);
    trial.add_stages = add_listing;
    tc_try_reading(outcome, &trace, trial);
    put("%s", "");
    tc_buffer_swap(&outcome->output, &listing);
    tc_buffer_free(&listing);
    tc_buffer_free(&trace);
    return (const char *)outcome->output.data;
}

const char *tc_list_findings(const tc_outcome *outcome)
{
    static char found[MAX_TEXT_SIZE];
    found[0] = '\0';
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++) {
        const size_t used = strlen(found);
        if (outcome->findings[i].count > 0)
            (void)snprintf(found + used, sizeof found - used, "%s%s=%" PRIu64, used ? " " : "",
                           tc_finding_describe((tc_finding)i)->key, outcome->findings[i].count);
    }
    return found;
}

void tc_expect_profile(tc_bytes input, const char *samples, const char *findings)
{
    static const tc_trial trials[] = {{0}, {.read_size = 3, .batch_size = 7, .sort_memory = 1}};
    for (size_t i = 0; i < TC_COUNT_OF(trials); i++) {
        tc_outcome outcome = {0};
        const char *read = tc_try_profile(&outcome, input, trials[i]);
        const char *found = tc_list_findings(&outcome);
        cr_expect(strcmp(read, samples) == 0 && strcmp(found, findings) == 0,
                  "%.*s\nreads as\n%swith the findings \"%s\"", (int)input.size,
                  (const char *)input.data, read, found);
        tc_outcome_free(&outcome);
    }
}
