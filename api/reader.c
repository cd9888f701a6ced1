#include "parser/perfetto/reader.h"
#include "api/handles.h"
#include "convert/job.h"
#include "core/files/input_file.h"
#include "core/json_text.h"
#include "core/word.h"
#include "parser/json/reader.h"
#include "passes/timeline/end_names.h"

#include <errno.h>
#include <stdlib.h>

struct traceconv_reader {
    traceconv_report report;
    tc_read_options options;

    tc_byte_source source; /* over one of the following */
    tc_input_file file;
    bool owns_file;
    tc_bytes memory;
    traceconv_read_function *read;
    void *user;
    tc_buffer pushed;
    size_t pushed_read;
    bool takes_pushes;

    api_input described;
    tc_input *input;
    tc_pipeline pipeline; /* the format's reader, and any passes that finish its records */
    size_t drained_stages;
    tc_job job;
    size_t next_index;
    traceconv_record current;
};

static traceconv_status create(const traceconv_read_options *options, traceconv_reader **reader)
{
    *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return TRACECONV_ERR_MEMORY;
    (*reader)->pipeline.context = &(*reader)->report.context;
    return api_read_options(&(*reader)->report, options, &(*reader)->options);
}

traceconv_status traceconv_reader_open_file(const char *path, const traceconv_read_options *options,
                                            traceconv_reader **reader)
{
    const traceconv_status status = traceconv_reader_open_fd(-1, options, reader);
    if (status != TRACECONV_OK)
        return status;
    traceconv_reader *r = *reader;
    r->described.path = strdup(path);
    const tc_status opened =
        r->described.path ? tc_open_input(&r->report.context, path, &r->file) : TC_ERR_MEMORY;
    r->owns_file = opened == TC_OK;
    return api_settle(&r->report, opened);
}

traceconv_status traceconv_reader_open_fd(int fd, const traceconv_read_options *options,
                                          traceconv_reader **reader)
{
    const traceconv_status status = create(options, reader);
    if (status == TRACECONV_OK) {
        (*reader)->file.fd = fd;
        (*reader)->source = tc_source_from_fd(&(*reader)->file.fd);
    }
    return status;
}

traceconv_status traceconv_reader_open_memory(const void *data, size_t size,
                                              const traceconv_read_options *options,
                                              traceconv_reader **reader)
{
    const traceconv_status status = create(options, reader);
    if (status == TRACECONV_OK) {
        (*reader)->memory = (tc_bytes){data, size};
        (*reader)->source = tc_source_from_memory(&(*reader)->memory);
    }
    return status;
}

static int read_callback(void *state, uint8_t *data, size_t size, size_t *got)
{
    const traceconv_reader *reader = state;
    const int error = reader->read(reader->user, data, size, got);
    return error < 0 || (error == 0 && *got > size) ? EIO : error;
}

traceconv_status traceconv_reader_open_callback(traceconv_read_function *read, void *user,
                                                const traceconv_read_options *options,
                                                traceconv_reader **reader)
{
    const traceconv_status status = create(options, reader);
    if (status == TRACECONV_OK) {
        (*reader)->read = read;
        (*reader)->user = user;
        (*reader)->source = (tc_byte_source){read_callback, *reader};
    }
    return status;
}

static int read_pushed(void *state, uint8_t *data, size_t size, size_t *got)
{
    traceconv_reader *reader = state;
    *got = 0;
    if (reader->pushed_read == reader->pushed.size)
        return reader->takes_pushes ? TC_SOURCE_PAUSED : 0;
    tc_bytes unread = {reader->pushed.data + reader->pushed_read,
                       reader->pushed.size - reader->pushed_read};
    *got = tc_bytes_take(&unread, data, size);
    reader->pushed_read += *got;
    return 0;
}

traceconv_status traceconv_reader_open_push(const traceconv_read_options *options,
                                            traceconv_reader **reader)
{
    const traceconv_status status = create(options, reader);
    if (status == TRACECONV_OK) {
        (*reader)->takes_pushes = true;
        (*reader)->source = (tc_byte_source){read_pushed, *reader};
    }
    return status;
}

traceconv_status traceconv_reader_push(traceconv_reader *reader, const void *data, size_t size)
{
    if (!reader->takes_pushes)
        return TRACECONV_ERR_USAGE;
    tc_buffer *pushed = &reader->pushed;
    if (reader->pushed_read > pushed->size / 2) {
        pushed->size -= reader->pushed_read;
        memmove(pushed->data, pushed->data + reader->pushed_read, pushed->size);
        reader->pushed_read = 0;
    }
    return api_settle(&reader->report, tc_buffer_append(pushed, data, size));
}

traceconv_status traceconv_reader_push_end(traceconv_reader *reader)
{
    if (!reader->takes_pushes)
        return TRACECONV_ERR_USAGE;
    reader->takes_pushes = false;
    return TRACECONV_OK;
}

static tc_status start_reading(traceconv_reader *reader)
{
    tc_context *context = &reader->report.context;
    if (!reader->input) {
        if (reader->takes_pushes && reader->pushed.size < TC_WORD)
            return TC_PAUSED;
        TC_TRY(tc_input_open(context, reader->source, &reader->input));
    }
    const tc_input_format *format;
    reader->options.keeps_json_text = true;
    TC_TRY(tc_add_reading(&reader->pipeline, reader->input, &reader->options, &format));
    reader->described.properties = format->properties;
    reader->described.is_json = format == &tc_input_json;
    /* Programs match async spans by their category and name, which Perfetto's ends lack. */
    return format == &tc_input_perfetto
               ? tc_add_end_names(&reader->pipeline, format->properties, true)
               : TC_OK;
}

static tc_status read_batch(traceconv_reader *reader)
{
    if (reader->pipeline.stage_count == 0)
        TC_TRY(start_reading(reader));
    reader->next_index = 0;
    return tc_pipeline_pull(&reader->pipeline, &reader->drained_stages, &reader->job);
}

traceconv_status traceconv_reader_next(traceconv_reader *reader, traceconv_record **record)
{
    tc_batch *batch = &reader->job.batch;
    traceconv_status status = reader->report.status;
    while (status == TRACECONV_OK && reader->next_index == tc_batch_count(batch))
        status = api_settle(&reader->report, read_batch(reader));
    *record = NULL;
    if (status != TRACECONV_OK)
        return status;
    reader->current = (traceconv_record){.record = tc_batch_records(batch)[reader->next_index++],
                                         .input = &reader->described,
                                         .batch = batch};
    const tc_record *next = &tc_batch_records(batch)[reader->next_index];
    if (reader->next_index < tc_batch_count(batch) && tc_spells_previous(next)) {
        reader->current.json_text = next;
        reader->next_index++;
    }
    reader->described.record_count++;
    *record = &reader->current;
    return TRACECONV_OK;
}

const traceconv_report *traceconv_reader_report(const traceconv_reader *reader)
{
    return reader ? &reader->report : NULL;
}

void traceconv_reader_close(traceconv_reader *reader)
{
    if (!reader)
        return;
    tc_job_free(&reader->job);
    tc_pipeline_free(&reader->pipeline);
    tc_input_close(reader->input);
    if (reader->owns_file)
        tc_close_input(&reader->file);
    tc_buffer_free(&reader->pushed);
    free(reader->described.path);
    tc_context_free(&reader->report.context);
    free(reader);
}
