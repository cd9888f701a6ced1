#include "tests/recorder/harness.h"

#include "convert/convert.h"
#include "tests/support/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

traceconv_destination *tc_take_memory(tc_take *take, size_t max_size)
{
    traceconv_destination *destination;
    MUST(traceconv_destination_memory(max_size, &take->data, &take->size, &destination));
    return destination;
}

void tc_take_open(tc_take *take, traceconv_destination *destination, size_t buffer_size)
{
    const traceconv_recording_options options = {.size = sizeof options,
                                                 .buffer_size = buffer_size,
                                                 .flags = TRACECONV_RECORDING_SYSTEM_CLOCK};
    MUST(traceconv_recording_open(destination, &options, &take->recording));
}

void tc_take_close(tc_take *take)
{
    MUST(traceconv_recording_close(take->recording, &take->dropped));
}

tc_bytes tc_take_bytes(const tc_take *take)
{
    return (tc_bytes){take->data, take->size};
}

traceconv_recorder *tc_plain_recorder(traceconv_recording *recording)
{
    const traceconv_recorder_options options = {
        .size = sizeof options, .provider_name = "p", .flags = TRACECONV_RECORDER_BARE};
    traceconv_recorder *recorder;
    MUST(traceconv_recorder_open(recording, &options, &recorder));
    MUST(traceconv_recorder_set_clock(recorder, 1000000000, 0, 5));
    MUST(traceconv_recorder_set_thread(recorder, 1, 7, 8));
    return recorder;
}

void tc_write_numbered(traceconv_recorder *recorder, uint64_t number)
{
    const traceconv_string_slot slot = TRACECONV_FIRST_TEMPORARY_SLOT;
    char name[32];
    const int size = snprintf(name, sizeof name, "n%" PRIu64, number);
    (void)traceconv_recorder_set_string(recorder, slot, name, (size_t)size);
    traceconv_fast_event_at(traceconv_recorder_cursor(recorder),
                            traceconv_fast_header(TRACECONV_INSTANT, 0, 0, 1, 0, slot), number);
}

void tc_write_range(traceconv_recorder *recorder, uint64_t from, uint64_t to)
{
    for (uint64_t number = from; number < to; number++)
        tc_write_numbered(recorder, number);
}

typedef struct visit_state {
    tc_visitor *visit;
    void *state;
} visit_state;

static tc_status visit_batch(void *state, tc_job *job)
{
    const visit_state *visitor = state;
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++)
        visitor->visit(visitor->state, &tc_batch_records(&job->batch)[i]);
    return TC_OK;
}

void tc_visit_trace(tc_bytes trace, tc_visitor *visit, void *state)
{
    tc_context context = {0};
    tc_pipeline pipeline = {.context = &context};
    visit_state visitor = {visit, state};
    tc_input *input;
    cr_assert_eq(tc_input_open(&context, tc_source_from_memory(&trace), &input), TC_OK);
    cr_assert_eq(tc_find_input_format("fxt")->add_reader(&pipeline, input, &(tc_read_options){0}),
                 TC_OK);
    tc_pipeline_add(&pipeline, (tc_stage){.state = &visitor, .run = visit_batch, .ordered = true});
    cr_assert_eq(tc_pipeline_run(&pipeline), TC_OK);
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_finding_info *info = tc_finding_describe(finding);
        if (finding != TC_FOUND_BUFFER_FULL && info->severity <= TC_QUIRK)
            cr_assert_eq(tc_report_tally(&context.report, finding).count, 0, "%s", info->text);
    }
    tc_pipeline_free(&pipeline);
    tc_input_close(input);
    tc_context_free(&context);
}

static void summarise(void *state, const tc_record *record)
{
    tc_summary *summary = state;
    summary->gaps += record->kind == TC_BUFFER_FULL;
    if (!tc_is_event(record))
        return;
    if (summary->events++ == 0)
        summary->first = record->fxt.ticks;
    summary->last = record->fxt.ticks;
    char name[32];
    (void)snprintf(name, sizeof name, "n%" PRIu64, record->fxt.ticks);
    if (record->name->size > 0 && record->name->bytes[0] == 'n' &&
        !tc_string_equals(record->name, name))
        cr_assert_fail("%s has another event's name", name);
}

tc_summary tc_summarise(tc_bytes trace)
{
    tc_summary summary = {0};
    tc_visit_trace(trace, summarise, &summary);
    return summary;
}

void tc_expect_dump_ending(tc_bytes trace, const char *expected)
{
    (void)tc_summarise(trace);
    tc_context context = {0};
    tc_buffer dump = {0};
    cr_assert_eq(tc_convert(&context, tc_source_from_memory(&trace), &(tc_read_options){0},
                            tc_sink_to_buffer(&dump),
                            &(tc_write_options){.format = &tc_output_dump}),
                 TC_OK);
    char *text = (char *)dump.data;
    size_t size = 0;
    bool in_offset = true;
    for (size_t i = 0; i < dump.size; i++) {
        const char next = text[i];
        if (!in_offset)
            text[size++] = next;
        in_offset = in_offset ? next != ' ' : next == '\n';
    }
    text[size] = '\0';
    cr_expect_str_eq(text + (size > strlen(expected) ? size - strlen(expected) : 0), expected,
                     "the dump is:\n%s", text);
    tc_buffer_free(&dump);
    tc_context_free(&context);
}

tc_buffer tc_slurp(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot open %s", path);
    tc_buffer bytes = {0};
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file)) > 0;)
        cr_assert_eq(tc_buffer_append(&bytes, piece, size), TC_OK);
    cr_assert_eq(fclose(file), 0);
    return bytes;
}

char tc_folder[4096];
char tc_path[4200];

void tc_make_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(tc_folder, sizeof tc_folder, "%s/traceconv-XXXXXX", parent ? parent : "/tmp");
    cr_assert_not_null(mkdtemp(tc_folder));
}

void tc_remove_folder(void)
{
    (void)unlink(tc_path);
    (void)rmdir(tc_folder);
}

void tc_name_file(const char *name)
{
    (void)snprintf(tc_path, sizeof tc_path, "%s/%s", tc_folder, name);
}

traceconv_destination *tc_file_named(const char *name, traceconv_compression compression)
{
    traceconv_destination *file;
    tc_name_file(name);
    MUST(traceconv_destination_file(tc_path, compression, &file));
    return file;
}

traceconv_destination *tc_mapped_file(void)
{
    traceconv_destination *file;
    tc_name_file("t");
    MUST(traceconv_destination_mapped_file(tc_path, &file));
    return file;
}

void tc_visit_file(tc_visitor *visit, void *state)
{
    tc_buffer bytes = tc_slurp(tc_path);
    tc_visit_trace((tc_bytes){bytes.data, bytes.size}, visit, state);
    tc_buffer_free(&bytes);
}

tc_summary tc_summarise_file(void)
{
    tc_summary summary = {0};
    tc_visit_file(summarise, &summary);
    return summary;
}

uint64_t tc_findings_in_file(tc_finding finding)
{
    tc_buffer bytes = tc_slurp(tc_path);
    tc_outcome outcome = {0};
    tc_try_converting(&outcome, &bytes, (tc_trial){0});
    const uint64_t count = outcome.findings[finding].count;
    tc_outcome_free(&outcome);
    tc_buffer_free(&bytes);
    return count;
}
