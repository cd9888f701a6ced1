#include "api/deferral.h"
#include "api/intake.h"
#include "convert/job.h"
#include "convert/json_copy.h"
#include "core/files/output_file.h"
#include "core/output.h"

#include <errno.h>
#include <stdlib.h>

struct traceconv_writer {
    traceconv_report report;
    tc_write_options options;

    tc_output_file file; /* only its descriptor, unless the writer owns it */
    bool owns_file;
    traceconv_write_function *write;
    void *user;

    tc_byte_sink sink;
    tc_pipeline pipeline; /* built when the first record shows what format it came from */
    tc_job job;
    size_t text_size;
    fxt_providers *providers; /* only when writing exactly */
    bool is_from_fxt;
    tc_origin origin;
    bool defers;
    api_deferral deferral;
    char *input_path; /* of the first record */
    const api_input *latest_input;
    uint64_t latest_count; /* tells it from a later reader at the same address */
    uint64_t offset_base;  /* of that input's records, which puts them after all earlier ones */
    uint64_t next_offset;
    tc_table tracks; /* each reader numbers its own */
    uint32_t track_count;
    uint64_t blob_left;
    bool is_finished;
};

typedef struct numbered_track {
    tc_key input_and_number;
    uint32_t number;
} numbered_track;

static traceconv_status create(const traceconv_write_options *options, const char *path,
                               traceconv_writer **writer)
{
    *writer = calloc(1, sizeof **writer);
    if (!*writer)
        return TRACECONV_ERR_MEMORY;
    (*writer)->pipeline.context = &(*writer)->report.context;
    (*writer)->tracks = TC_TABLE_OF(numbered_track);
    (*writer)->track_count = TC_PLAIN_TRACK;
    return api_write_options(&(*writer)->report, options, path, &(*writer)->options);
}

static tc_status add_stages(traceconv_writer *writer, const api_input *input)
{
    tc_write_options *options = &writer->options;
    if (writer->pipeline.stage_count > 0 || writer->defers)
        return TC_OK;
    writer->is_from_fxt = input->properties.is_fxt;
    if (input->path && !(writer->input_path = strdup(input->path)))
        return TC_ERR_MEMORY;
    options->input_names = input->path ? (const char *const *)&writer->input_path : NULL;
    /* Later records may come from a format whose ends pair by name. */
    writer->origin.properties = input->properties;
    writer->origin.properties.ends_pair_by_name |= !writer->is_from_fxt;
    writer->defers = input->is_json && tc_asks_for_json_copy(options);
    if (writer->defers) {
        writer->deferral = (api_deferral){tc_spool_new(&writer->report.context), .can_copy = true};
        return TC_OK;
    }
    if (api_is_exact(options)) {
        writer->providers = fxt_providers_new(&writer->report.context, 0);
        if (!writer->providers)
            return TC_ERR_MEMORY;
    } else {
        TC_TRY(options->format->add_stages(&writer->pipeline, options, writer->origin));
    }
    return tc_add_output(&writer->pipeline, writer->sink, options->compression);
}

traceconv_status traceconv_writer_open_file(const char *path,
                                            const traceconv_write_options *options,
                                            traceconv_writer **writer)
{
    const traceconv_status created = create(options, path, writer);
    if (created != TRACECONV_OK)
        return created;
    traceconv_writer *w = *writer;
    w->owns_file = true;
    w->sink = tc_sink_to_fd(&w->file.fd);
    return api_settle(&w->report, tc_open_output(&w->report.context, path, NULL, NULL, &w->file));
}

traceconv_status traceconv_writer_open_fd(int fd, const traceconv_write_options *options,
                                          traceconv_writer **writer)
{
    const traceconv_status created = create(options, NULL, writer);
    if (created != TRACECONV_OK)
        return created;
    traceconv_writer *w = *writer;
    w->file.fd = fd;
    w->sink = tc_sink_to_fd(&w->file.fd);
    return TRACECONV_OK;
}

static int write_callback(void *state, const uint8_t *data, size_t size)
{
    const traceconv_writer *writer = state;
    const int error = writer->write(writer->user, data, size);
    return error < 0 ? EIO : error;
}

traceconv_status traceconv_writer_open_callback(traceconv_write_function *write, void *user,
                                                const traceconv_write_options *options,
                                                traceconv_writer **writer)
{
    const traceconv_status created = create(options, NULL, writer);
    if (created != TRACECONV_OK)
        return created;
    traceconv_writer *w = *writer;
    w->write = write;
    w->user = user;
    w->sink = (tc_byte_sink){write_callback, w};
    return TRACECONV_OK;
}

static tc_status flush(traceconv_writer *writer)
{
    const tc_batch *batch = &writer->job.batch;
    const tc_status status = writer->defers
                                 ? tc_spool_append(&writer->deferral.records,
                                                   tc_batch_records(batch), tc_batch_count(batch))
                                 : tc_pipeline_push(&writer->pipeline, &writer->job);
    tc_job_reset(&writer->job);
    writer->text_size = 0;
    return status;
}

static tc_status renumber_track(traceconv_writer *writer, bool is_new, uint32_t *number)
{
    if (*number <= TC_PLAIN_TRACK)
        return TC_OK;
    numbered_track *track =
        tc_table_get(&writer->tracks, (tc_key){(uintptr_t)writer->latest_input, *number});
    if (!track)
        return TC_ERR_MEMORY;
    if (is_new)
        track->number = ++writer->track_count;
    *number = track->number ? track->number : TC_PLAIN_TRACK;
    return TC_OK;
}

static tc_status take_copy(traceconv_writer *writer, const api_input *input,
                           const tc_record *record)
{
    /* FXT's bookkeeping and damage are of no use to a writer that spells records anew. */
    if (record->kind >= TC_MAGIC && record->kind != TC_PROVIDER_EVENT)
        return TC_OK;
    if (record->kind == TC_JSON_TEXT && !writer->deferral.can_copy)
        return TC_OK;
    if (writer->latest_input &&
        (input != writer->latest_input || input->record_count < writer->latest_count))
        writer->deferral.can_copy = false;
    /* Ties are sorted by offset, which must follow the order in which inputs are written. */
    if (input != writer->latest_input || input->record_count <= writer->latest_count)
        writer->offset_base =
            writer->next_offset > record->offset ? writer->next_offset - record->offset : 0;
    writer->latest_input = input;
    writer->latest_count = input->record_count;
    tc_record ordered = *record;
    ordered.offset += writer->offset_base;
    if (writer->next_offset <= ordered.offset)
        writer->next_offset = ordered.offset + 1;

    if (record->kind == TC_END_SLICE
            ? !writer->is_from_fxt && !input->properties.ends_pair_by_name
            : record->kind == TC_ASYNC_END && record->as.slice.has_lent_names)
        ordered.name = &tc_empty_string;
    TC_TRY(renumber_track(writer, record->kind == TC_TRACK, &ordered.track));
    if (record->kind == TC_TRACK)
        TC_TRY(renumber_track(writer, false, &ordered.as.track.parent));
    writer->text_size += tc_text_size(record) + tc_payload_of(record)->size;
    return api_copy_record(&ordered, &writer->report.context.symbols, &writer->job.batch);
}

static tc_status take_record(traceconv_writer *writer, const traceconv_record *record)
{
    TC_TRY(add_stages(writer, record->input));
    TC_TRY(writer->providers ? api_encode_record(record, writer->providers, &writer->job)
                             : take_copy(writer, record->input, &record->record));
    if (writer->defers)
        TC_TRY(api_add_json_text(&writer->deferral, record, &writer->job.batch));
    const size_t size = writer->text_size + writer->job.output.size;
    return tc_batch_has_room(&writer->job.batch, size) ? TC_OK : flush(writer);
}

static bool can_take(const traceconv_writer *writer, const traceconv_record *record)
{
    if (api_is_exact(&writer->options))
        return api_is_fxt(record) && (!record->is_changed || api_fits_exactly(&record->record));
    return api_is_fxt(record) || !writer->is_from_fxt;
}

/* Follows large blobs, and returns false for a record that would break one up. */
static bool keeps_blobs_whole(traceconv_writer *writer, const tc_record *record)
{
    if (record->kind == TC_BLOB_PIECE) {
        if (record->as.blob.payload->size > writer->blob_left)
            return false;
        writer->blob_left -= record->as.blob.payload->size;
        return true;
    }
    if (writer->blob_left > 0)
        return false;
    if (record->kind == TC_BLOB_EVENT || record->kind == TC_LARGE_BLOB)
        writer->blob_left = record->as.large.size;
    return true;
}

traceconv_status traceconv_writer_write(traceconv_writer *writer, const traceconv_record *record)
{
    if (writer->report.status != TRACECONV_OK)
        return writer->report.status;
    if (writer->is_finished || !can_take(writer, record) ||
        !keeps_blobs_whole(writer, &record->record))
        return TRACECONV_ERR_USAGE;
    return api_settle(&writer->report, take_record(writer, record));
}

static tc_status finish(traceconv_writer *writer)
{
    TC_TRY(add_stages(writer, &(api_input){.properties.is_fxt = true}));
    TC_TRY(flush(writer));
    if (writer->defers) {
        api_add_replay(&writer->pipeline, &writer->deferral);
        writer->origin.has_json_text = writer->deferral.can_copy;
        TC_TRY(tc_add_writing(&writer->pipeline, writer->sink, &writer->options, writer->origin));
    }
    TC_TRY(tc_pipeline_run(&writer->pipeline));
    return writer->owns_file ? tc_commit_output(&writer->report.context, &writer->file) : TC_OK;
}

traceconv_status traceconv_writer_finish(traceconv_writer *writer)
{
    if (writer->report.status != TRACECONV_OK)
        return writer->report.status;
    if (writer->is_finished)
        return TRACECONV_ERR_USAGE;
    writer->is_finished = true;
    return api_settle(&writer->report, finish(writer));
}

const traceconv_report *traceconv_writer_report(const traceconv_writer *writer)
{
    return writer ? &writer->report : NULL;
}

void traceconv_writer_close(traceconv_writer *writer)
{
    if (!writer)
        return;
    tc_job_free(&writer->job);
    tc_pipeline_free(&writer->pipeline);
    api_deferral_free(&writer->deferral);
    fxt_providers_free(writer->providers);
    tc_table_free(&writer->tracks);
    free(writer->input_path);
    if (writer->owns_file)
        tc_close_output(&writer->file);
    tc_context_free(&writer->report.context);
    free(writer);
}
