#include "tests/support/probes.h"

#include "convert/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

TC_PRINTF(2, 3) static void print(tc_buffer *text, const char *format, ...)
{
    char piece[512];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(piece, sizeof piece, format, values);
    va_end(values);
    cr_assert_eq(tc_buffer_append(text, piece, strlen(piece)), TC_OK);
}

static void print_id(tc_buffer *text, char separator, uint64_t id)
{
    if (tc_is_made_up(id))
        print(text, "%c?", separator);
    else
        print(text, "%c%" PRId64, separator, (int64_t)id);
}

static void print_arg(tc_buffer *text, const tc_arg *arg)
{
    print(text, " %.*s=", (int)arg->name->size, arg->name->bytes);
    if (tc_arg_has_string(arg))
        print(text, arg->type == TC_ARG_JSON ? "%.*s" : "'%.*s'", (int)arg->value.string->size,
              arg->value.string->bytes);
    else if (arg->type == TC_ARG_DOUBLE)
        print(text, "%g", arg->value.real);
    else if (arg->type == TC_ARG_INT64)
        print(text, "%" PRId64, arg->value.i);
    else
        print(text, arg->type == TC_ARG_POINTER ? "0x%" PRIx64 : "%" PRIu64, arg->value.u);
}

static tc_status print_events(void *state, tc_job *job)
{
    tc_buffer *text = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *event = &tc_batch_records(&job->batch)[i];
        if (!tc_is_event(event))
            continue;
        print(text, "%" PRId64, event->time);
        if (event->kind != TC_INSTANT)
            print(text, "-%" PRId64, event->as.slice.end);
        print_id(text, ' ', event->thread.pid);
        print_id(text, '/', event->thread.tid);
        print(text, " %.*s:%.*s", (int)event->category->size, event->category->bytes,
              (int)event->name->size, event->name->bytes);
        for (uint32_t a = 0; a < event->arg_count; a++)
            print_arg(text, &event->args[a]);
        print(text, "\n");
    }
    return TC_OK;
}

void tc_try_probes(tc_outcome *outcome, const char *text, tc_trial trial)
{
    tc_bytes input = {(const uint8_t *)text, strlen(text)};
    tc_read_options reading = tc_trial_reading(&trial);
    reading.format = tc_find_input_format("probes");
    tc_context context = {
        .threads = trial.threads, .batch_size = trial.batch_size, .sort_memory = trial.sort_memory};
    tc_conversion c;
    outcome->output.size = 0;
    const tc_status status = tc_start(&c, &context, tc_source_from_memory(&input), &reading);
    tc_pipeline_add(&c.pipeline,
                    (tc_stage){.state = &outcome->output, .run = print_events, .ordered = true});
    outcome->status = tc_finish(&c, status);
    outcome->error = context.error;
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++)
        outcome->findings[i] = tc_report_tally(&context.report, (tc_finding)i);
    cr_assert_eq(tc_buffer_append(&outcome->output, "", 1), TC_OK);
    tc_context_free(&context);
}

uint64_t tc_count_all_findings(const tc_outcome *outcome)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < TC_FINDING_COUNT; i++)
        count += outcome->findings[i].count;
    return count;
}
