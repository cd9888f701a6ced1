#include "writers/speedscope/writer.h"

#include "core/json_values.h"
#include "core/limits.h"
#include "passes/analysis/names.h"
#include "passes/analysis/weigher.h"
#include "writers/speedscope/rows.h"

#include <stdlib.h>

enum {
    JOB_SIZE = 256 << 10,
    ROOM = 512, /* for anything but text */
    NUDGE_DECIMALS = 6,
    NUDGES_IN_NANOSECOND = 1000000,
    PRECISE_BITS = 30, /* a double tells one nudge apart beside a time of this size */
};

typedef struct writer {
    tc_context *context;
    const speedscope_rows *rows;
    tc_names names;
    tc_names sites;
    tc_table frames; /* by their name and site */
    tc_weigher weigher;
    bool has_started;
    bool has_profiles;
    bool has_finished;
    bool is_replaced;

    const speedscope_row *row; /* of the profile under way, or NULL */
    bool has_items;
    bool has_just_opened;
    tc_sum end_value;
    uint32_t nudges;   /* after that */
    tc_buffer open;    /* its frames' indexes */
    tc_buffer weights; /* as text, for a sampled one */

    size_t next_frame;
} writer;

static tc_status find_frame(writer *w, const tc_string *name, const tc_string *site,
                            uint64_t offset, uint32_t *index)
{
    uint32_t numbers[2] = {0};
    TC_TRY(tc_names_number(&w->names, name, offset, &numbers[0]));
    if (site->size > 0 && w->frames.count < TC_MAX_STACKS)
        TC_TRY(tc_names_number(&w->sites, site, offset, &numbers[1]));
    const void *frame = tc_table_get(&w->frames, (tc_key){numbers[0], numbers[1]});
    if (!frame)
        return TC_ERR_MEMORY;
    *index = (uint32_t)tc_table_index_of(&w->frames, frame);
    return TC_OK;
}

static tc_status start_file(writer *w, tc_buffer *output)
{
    static const char start[] =
        "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
        "\"exporter\":\"traceconv@" TC_VERSION "\",\"profiles\":[";
    const bool has_started = w->has_started;
    w->has_started = true;
    return has_started ? TC_OK : tc_buffer_append(output, start, strlen(start));
}

static uint8_t *put_row_name(writer *w, uint8_t *to, const tc_string *process,
                             const tc_string *thread)
{
    const speedscope_row *row = w->row;
    const int64_t tid = tc_stated_tid(row->thread);
    const uint8_t *start = to;
    to = tc_put_json_text(to, process, &w->is_replaced);
    if (process->size > 0 && (thread->size > 0 || tid != 0 || row->is_async))
        to = TC_PUT(to, " / ");
    to = row->is_async ? TC_PUT(to, "async") : tc_put_json_text(to, thread, &w->is_replaced);
    if (tid != 0)
        to = thread->size > 0 ? TC_PUT(tc_put_int(TC_PUT(to, " ("), tid), ")")
                              : tc_put_int(TC_PUT(to, "thread "), tid);
    if (to == start)
        to = TC_PUT(to, "profile");
    return row->lane ? tc_put_uint(TC_PUT(to, ", row "), row->lane + 1) : to;
}

static tc_status start_profile(writer *w, tc_buffer *output)
{
    const tc_tracks *tracks = &w->rows->subject.whole->tracks;
    const tc_string *process = tc_process_name(tracks, w->row->thread.pid);
    const tc_string *thread =
        w->row->is_async ? &tc_empty_string : tc_thread_name(tracks, w->row->thread);
    TC_TRY(
        tc_buffer_reserve(output, ROOM + TC_TEXT_GROWTH * ((size_t)process->size + thread->size)));
    uint8_t *to = tc_buffer_end(output);
    to = TC_PUT(w->has_profiles ? TC_PUT(to, ",") : to, "\n{\"name\":\"");
    to = TC_PUT(put_row_name(w, to, process, thread), "\",\"unit\":\"");
    const tc_value_unit unit = w->row->is_sampled ? w->weigher.dimension.unit : TC_IN_NANOSECONDS;
    to = unit == TC_IN_NANOSECONDS ? TC_PUT(to, "nanoseconds")
         : unit == TC_IN_BYTES     ? TC_PUT(to, "bytes")
                                   : TC_PUT(to, "none");
    to = TC_PUT(to, "\",\"startValue\":0,\"type\":");
    tc_buffer_end_at(output, w->row->is_sampled ? TC_PUT(to, "\"sampled\",\"samples\":[")
                                                : TC_PUT(to, "\"evented\",\"events\":["));
    w->has_profiles = true;
    w->has_items = false;
    w->end_value = w->weights.size = w->nudges = 0;
    return TC_OK;
}

static uint8_t *put_end_value(const writer *w, uint8_t *to)
{
    if (w->nudges == 0)
        return tc_put_sum(to, w->end_value);
    return tc_put_decimal(to, w->end_value * NUDGES_IN_NANOSECOND + w->nudges, NUDGE_DECIMALS);
}

static tc_status end_profile(writer *w, tc_buffer *output)
{
    if (!w->row)
        return TC_OK;
    if (w->row->is_sampled) {
        TC_TRY(tc_buffer_append(output, "],\n\"weights\":[", strlen("],\n\"weights\":[")));
        TC_TRY(tc_buffer_append(output, w->weights.data, w->weights.size));
    }
    TC_TRY(tc_buffer_reserve(output, ROOM));
    uint8_t *to = put_end_value(w, TC_PUT(tc_buffer_end(output), "],\"endValue\":"));
    tc_buffer_end_at(output, TC_PUT(to, "}"));
    w->row = NULL;
    return TC_OK;
}

static uint8_t *start_item(writer *w, tc_buffer *output)
{
    uint8_t *to = tc_buffer_end(output);
    to = w->has_items ? TC_PUT(to, ",\n") : TC_PUT(to, "\n");
    w->has_items = true;
    return to;
}

/* speedscope drops a call of no length, so that gets a sliver which rounds to nothing again. */
static void move_to(writer *w, uint64_t time, bool opens)
{
    const uint64_t nudges = w->nudges + 1 + (time >> PRECISE_BITS);
    if (time > w->end_value)
        w->nudges = 0;
    else if (w->has_just_opened && !opens && nudges < NUDGES_IN_NANOSECOND / 2)
        w->nudges = (uint32_t)nudges;
    w->end_value = time;
    w->has_just_opened = opens;
}

static tc_status write_edge(writer *w, const tc_record *edge, tc_buffer *output)
{
    uint32_t frame = 0;
    if (edge->kind == TC_BEGIN) {
        TC_TRY(find_frame(w, edge->name, &tc_empty_string, edge->offset, &frame));
        TC_TRY(tc_buffer_append(&w->open, &frame, sizeof frame));
    } else {
        w->open.size -= sizeof frame;
        memcpy(&frame, tc_buffer_end(&w->open), sizeof frame);
    }
    const uint64_t time =
        (uint64_t)edge->time - (uint64_t)w->rows->subject.selected->facts.earliest;
    move_to(w, time, edge->kind == TC_BEGIN);
    TC_TRY(tc_buffer_reserve(output, ROOM));
    uint8_t *to = start_item(w, output);
    to = edge->kind == TC_BEGIN ? TC_PUT(to, "{\"type\":\"O\"") : TC_PUT(to, "{\"type\":\"C\"");
    to = put_end_value(w, TC_PUT(tc_put_uint(TC_PUT(to, ",\"frame\":"), frame), ",\"at\":"));
    tc_buffer_end_at(output, TC_PUT(to, "}"));
    return TC_OK;
}

static tc_status write_sample(writer *w, const tc_record *sample, uint64_t weight,
                              tc_buffer *output)
{
    TC_TRY(tc_buffer_reserve(&w->weights, ROOM));
    uint8_t *to = tc_buffer_end(&w->weights);
    tc_buffer_end_at(&w->weights, tc_put_uint(w->has_items ? TC_PUT(to, ",") : to, weight));
    w->end_value += weight;
    const uint32_t count = tc_frame_count(sample);
    TC_TRY(tc_buffer_reserve(output, ROOM + (size_t)count * TC_NUMBER_ROOM));
    to = TC_PUT(start_item(w, output), "[");
    for (uint32_t i = count ? count : 1; i-- > 0;) {
        tc_frame_name_room room;
        uint32_t frame = 0;
        TC_TRY(find_frame(w, count ? tc_function_of(&sample->args[i], &room) : &tc_empty_string,
                          count ? sample->args[i].name : &tc_empty_string, sample->offset, &frame));
        to = TC_PUT(tc_put_uint(to, frame), ",");
    }
    tc_buffer_end_at(output, json_close_list(to, ']'));
    return TC_OK;
}

static tc_status write_record(writer *w, const tc_record *record, tc_buffer *output)
{
    uint64_t weight = 0;
    if (record->kind == TC_BACKTRACE && !tc_weigh(&w->weigher, record, &weight))
        return TC_OK;
    const speedscope_row *row = speedscope_row_of(w->rows, record);
    /* A profile's weights follow all its samples, so a very long one goes on in another. */
    if (row != w->row || w->weights.size > TC_MAX_SPEEDSCOPE_WEIGHT_BYTES) {
        TC_TRY(start_file(w, output));
        TC_TRY(end_profile(w, output));
        w->row = row;
        TC_TRY(start_profile(w, output));
    }
    return row->is_sampled ? write_sample(w, record, weight, output)
                           : write_edge(w, record, output);
}

static tc_status write_job(void *state, tc_job *job)
{
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        const tc_record *record = &tc_batch_records(&job->batch)[i];
        if (tc_is_one_of(record, TC_THREAD_SLICE_KINDS | TC_KIND(TC_BACKTRACE)))
            TC_TRY(write_record(state, record, &job->output));
    }
    return TC_OK;
}

/* There is no key for a module, so it stands in for a file that is not known. */
static tc_status write_frame(writer *w, size_t index, tc_buffer *output)
{
    static const tc_string unnamed = TC_STRING("(unnamed)");
    const tc_key *frame = tc_table_at(&w->frames, index);
    const tc_string *name = tc_names_text(&w->names, (uint32_t)frame->first);
    const tc_site site = tc_unpack_site(
        frame->second ? tc_names_text(&w->sites, (uint32_t)frame->second) : &tc_empty_string);
    const tc_bytes path = site.file.size > 0 ? site.file : site.module;
    const tc_string file = {.bytes = (const char *)path.data, .size = (uint32_t)path.size};
    TC_TRY(tc_buffer_reserve(output, ROOM + TC_TEXT_GROWTH * ((size_t)name->size + file.size)));
    uint8_t *to = tc_buffer_end(output);
    to = TC_PUT(index ? TC_PUT(to, ",") : to, "\n{\"name\":");
    to = json_put_text(to, name->size ? name : &unnamed, &w->is_replaced);
    if (file.size > 0)
        to = json_put_text(TC_PUT(to, ",\"file\":"), &file, &w->is_replaced);
    if (site.line)
        to = tc_put_uint(TC_PUT(to, ",\"line\":"), site.line);
    if (site.column)
        to = tc_put_uint(TC_PUT(to, ",\"col\":"), site.column);
    tc_buffer_end_at(output, TC_PUT(to, "}"));
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    static const char middle[] = "],\n\"shared\":{\"frames\":[";
    writer *w = state;
    if (w->has_finished)
        return TC_END;
    if (w->next_frame == 0) {
        TC_TRY(start_file(w, &job->output));
        TC_TRY(end_profile(w, &job->output));
        TC_TRY(tc_buffer_append(&job->output, middle, strlen(middle)));
    }
    const size_t full = job->output.size + JOB_SIZE;
    while (w->next_frame < w->frames.count && job->output.size < full)
        TC_TRY(write_frame(w, w->next_frame++, &job->output));
    w->has_finished = w->next_frame == w->frames.count;
    if (!w->has_finished)
        return TC_OK;
    if (w->is_replaced)
        tc_found(w->context, TC_FOUND_INVALID_UTF8, TC_NOWHERE);
    if (!w->has_profiles)
        tc_found(w->context, TC_FOUND_NO_SLICES, TC_NOWHERE);
    return tc_buffer_append(&job->output, "]}}\n", strlen("]}}\n"));
}

static void destroy(void *state)
{
    writer *w = state;
    tc_names_free(&w->names);
    tc_names_free(&w->sites);
    tc_table_free(&w->frames);
    tc_buffer_free(&w->open);
    tc_buffer_free(&w->weights);
    free(w);
}

tc_status tc_add_speedscope_writer(tc_pipeline *pipeline, tc_subject subject)
{
    tc_context *context = pipeline->context;
    speedscope_rows *rows;
    TC_TRY(speedscope_add_rows(pipeline, subject, &rows));
    const writer initial = {.context = context,
                            .rows = rows,
                            .names = tc_names_new(context),
                            .sites = tc_names_new(context),
                            .frames = TC_TABLE_OF(tc_key),
                            .weigher.context = context};
    const tc_stage stage = {.run = write_job, .ordered = true, .drain = drain, .destroy = destroy};
    return tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial) ? TC_OK : TC_ERR_MEMORY;
}
