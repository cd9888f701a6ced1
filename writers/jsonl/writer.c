#include "writers/jsonl/writer.h"

#include "core/json_values.h"
#include "core/spill.h"
#include "core/ticks.h"
#include "passes/analysis/arguments.h"

#include <stdlib.h>

enum {
    ROW_ROOM = 512, /* for all of a row but its text */
    MAX_JOB_OUTPUT = 4 << 20,
};

typedef struct tabulator {
    tc_subject subject;
    const char *const *input_names;
    const char *file_name; /* the one that `file` holds */
    tc_buffer file;        /* with the slack that a string needs */
    tc_buffer args;
    /* An end is small and its row need not be. Once a job is full, all later rows wait here. */
    tc_spill waiting;
    tc_buffer unspilled;
    uint64_t drained;
} tabulator;

static tc_status find_file(tabulator *t, uint64_t offset, tc_string *text)
{
    const char *name = t->input_names ? t->input_names[tc_source_of(offset)] : "";
    if (name != t->file_name) {
        t->file.size = 0;
        TC_TRY(tc_buffer_append(&t->file, name, strlen(name) + 1));
        t->file_name = name;
    }
    *text = (tc_string){.bytes = (const char *)t->file.data, .size = (uint32_t)t->file.size - 1};
    return TC_OK;
}

static uint8_t *put_bool(uint8_t *to, bool value)
{
    return value ? TC_PUT(to, "true") : TC_PUT(to, "false");
}

static uint8_t *put_times(uint8_t *to, tc_subject subject, const tc_slice *slice)
{
    to = tc_put_int(TC_PUT(to, ",\"start_ns\":"),
                    tc_time_after(slice->start, subject.whole->facts.time_offset));
    to = tc_put_uint(TC_PUT(to, ",\"duration_ns\":"), slice->duration);
    to = tc_put_uint(TC_PUT(to, ",\"self_ns\":"), tc_self_time(slice));
    to = tc_put_uint(TC_PUT(to, ",\"depth\":"), slice->depth);
    return put_bool(TC_PUT(to, ",\"async\":"), slice->is_async);
}

static tc_status put_row(tabulator *t, const tc_slice *slice, const tc_record *event,
                         bool is_finished, tc_buffer *output)
{
    const tc_thread id = event->thread;
    const tc_string *process = tc_process_name(&t->subject.whole->tracks, id.pid);
    const tc_string *thread = tc_thread_name(&t->subject.whole->tracks, id);
    const tc_context *context = t->waiting.context;
    const tc_thread stated = {tc_id_before_merge(context, id.pid),
                              tc_id_before_merge(context, id.tid)};
    bool replaced = false;
    tc_string file;
    TC_TRY(find_file(t, event->offset, &file));
    TC_TRY(tc_format_arguments(event, &t->args, &replaced));
    const tc_string args = {.bytes = (const char *)t->args.data, .size = (uint32_t)t->args.size};
    const size_t text_size = (size_t)file.size + process->size + thread->size + event->name->size +
                             event->category->size + args.size;
    TC_TRY(tc_buffer_reserve(output, ROW_ROOM + TC_TEXT_GROWTH * text_size));

    uint8_t *to = json_put_text(TC_PUT(tc_buffer_end(output), "{\"file\":"), &file, &replaced);
    to = tc_put_int(TC_PUT(to, ",\"pid\":"), tc_stated_pid(stated));
    to = json_put_text(TC_PUT(to, ",\"process\":"), process, &replaced);
    to = tc_put_int(TC_PUT(to, ",\"tid\":"), tc_stated_tid(stated));
    to = json_put_text(TC_PUT(to, ",\"thread\":"), thread, &replaced);
    to = json_put_text(TC_PUT(to, ",\"name\":"), event->name, &replaced);
    to = json_put_text(TC_PUT(to, ",\"category\":"), event->category, &replaced);
    to = put_bool(TC_PUT(put_times(to, t->subject, slice), ",\"finished\":"), is_finished);
    to = json_put_text(TC_PUT(to, ",\"args\":"), &args, &replaced);
    tc_buffer_end_at(output, TC_PUT(to, "}\n"));
    if (TC_UNLIKELY(replaced))
        tc_found(t->waiting.context, TC_FOUND_INVALID_UTF8, event->offset);
    return TC_OK;
}

static tc_status set_aside(tabulator *t, tc_buffer *output)
{
    TC_TRY(tc_spill_append(&t->waiting, output->data, output->size));
    output->size = 0;
    return TC_OK;
}

static tc_status end_slice(void *state, tc_job *job, const tc_slice *slice, const tc_record *end)
{
    tabulator *t = state;
    tc_record event = *slice->begin;
    if (end)
        TC_TRY(tc_merge_args(&job->batch, &event, end->args, end->arg_count));
    const bool must_wait = t->waiting.size > 0;
    tc_buffer *rows = must_wait ? &t->unspilled : &job->output;
    TC_TRY(put_row(t, slice, &event, end != NULL, rows));
    return rows->size > (must_wait ? TC_BATCH_TEXT : MAX_JOB_OUTPUT) ? set_aside(t, rows) : TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    tabulator *t = state;
    if (t->unspilled.size > 0)
        TC_TRY(set_aside(t, &t->unspilled));
    const uint64_t left = t->waiting.size - t->drained;
    const size_t size = left < TC_BATCH_TEXT ? (size_t)left : TC_BATCH_TEXT;
    if (size == 0)
        return TC_END;
    uint8_t *room = tc_buffer_push(&job->output, size);
    if (!room)
        return TC_ERR_MEMORY;
    t->drained += size;
    return tc_spill_read(&t->waiting, t->drained - size, room, size);
}

static void destroy(void *state)
{
    tabulator *t = state;
    tc_buffer_free(&t->file);
    tc_buffer_free(&t->args);
    tc_buffer_free(&t->unspilled);
    tc_spill_free(&t->waiting);
    free(t);
}

tc_status tc_add_table_writer(tc_pipeline *pipeline, tc_subject subject,
                              const char *const *input_names)
{
    tabulator *t = malloc(sizeof *t);
    if (!t)
        return TC_ERR_MEMORY;
    *t = (tabulator){.subject = subject,
                     .input_names = input_names,
                     .waiting = {.context = pipeline->context, .memory_limit = MAX_JOB_OUTPUT}};
    const tc_status status = tc_add_slice_walk(
        pipeline, subject, (tc_slice_visitor){.state = t, .holds_begins = true, .end = end_slice});
    tc_pipeline_add(pipeline, (tc_stage){.state = t, .drain = drain, .destroy = destroy});
    return status;
}
