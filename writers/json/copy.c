/* Events go out as they come. What precedes the first of them waits for it, since it decides the
 * time offset; and later keys wait for the end, since more events may follow them. */
#include "writers/json/copy.h"

#include "core/json_text.h"
#include "core/number.h"
#include "parser/text/scan.h"
#include "passes/sort/spool.h"
#include "writers/json/fitting.h"
#include "writers/json/ftrace.h"

#include <stdlib.h>

enum {
    MAX_RELEASED_SIZE = 1 << 22 /* more would swell one batch, so then all waits for the end */
};

typedef enum section {
    EARLY_KEYS,
    EVENTS,
    LATE_KEYS,
    SECTION_COUNT
} section;

/* How far the time offset has come on its way into the key "metadata". */
typedef enum offset_state {
    OFFSET_UNWRITTEN,
    OFFSET_AWAITS_BRACE,
    OFFSET_AWAITS_COMMA,
    OFFSET_WRITTEN,
} offset_state;

typedef struct copier {
    tc_context *context;
    tc_json_base own_base;
    tc_json_base *base;
    json_fitter fitter;
    tc_spool waiting[SECTION_COUNT];
    size_t waiting_size;
    section writing; /* the sections before it are done */
    bool is_streaming;

    bool has_events;
    bool has_clock_sync;
    tc_record first_line; /* its time and offset, if has_lines */
    bool has_lines;
    bool is_from_bare_array;

    bool is_bare; /* so is the output */
    bool has_opened;
    bool needs_event_comma;
    tc_json_part previous;
    offset_state offset;
} copier;

static tc_status put(tc_buffer *output, const char *text)
{
    return tc_append_text(output, tc_text_of(text));
}

static tc_status put_event(copier *c, const tc_buffer *event, tc_buffer *output)
{
    if (event->size == 0)
        return TC_OK;
    TC_TRY(put(output, c->needs_event_comma ? ",\n" : "\n"));
    c->needs_event_comma = true;
    return tc_append_text(output, tc_buffer_bytes(event));
}

static tc_status start_member(copier *c, tc_buffer *output)
{
    const bool is_first = !c->has_opened;
    c->has_opened = true;
    return put(output, is_first ? "{" : ",\n");
}

static tc_status put_time_offset(const copier *c, tc_buffer *output)
{
    TC_TRY(put(output, "\"traceconv_time_offset_ns\":"));
    TC_TRY(tc_buffer_reserve(output, TC_NUMBER_ROOM));
    tc_buffer_end_at(output, tc_put_int(tc_buffer_end(output), c->base->offset));
    return TC_OK;
}

/* Writes as much of `text`, a piece of "metadata", as comes before the offset and its comma. */
static tc_status record_offset(copier *c, tc_bytes *text, tc_buffer *output)
{
    while (text->size > 0 &&
           (c->offset == OFFSET_AWAITS_BRACE || c->offset == OFFSET_AWAITS_COMMA)) {
        const uint8_t byte = text->data[0];
        if (c->offset == OFFSET_AWAITS_COMMA && !tc_is_space(byte)) {
            c->offset = OFFSET_WRITTEN;
            return put(output, byte == '}' ? "" : ",");
        }
        TC_TRY(tc_buffer_append(output, &byte, 1));
        *text = tc_text_from(*text, 1);
        if (byte == '{') {
            c->offset = OFFSET_AWAITS_COMMA;
            TC_TRY(put_time_offset(c, output));
        } else if (!tc_is_space(byte)) {
            c->offset = OFFSET_UNWRITTEN;
        }
    }
    return TC_OK;
}

static tc_status start_key(copier *c, const tc_record *key, tc_bytes *text, tc_buffer *output)
{
    TC_TRY(start_member(c, output));
    if (c->base->offset == 0 || c->offset == OFFSET_WRITTEN ||
        !tc_string_equals(key->name, "metadata"))
        return TC_OK;
    c->offset = OFFSET_AWAITS_BRACE;
    const size_t key_size = tc_find_byte(*text, ':') + 1;
    TC_TRY(tc_buffer_append(output, text->data, key_size));
    *text = tc_text_from(*text, key_size);
    return TC_OK;
}

static tc_status put_key_part(copier *c, const tc_record *record, tc_buffer *output)
{
    const tc_json_part part = tc_part_of(record);
    tc_bytes text = tc_buffer_bytes(&c->fitter.text);
    if (c->is_bare) { /* a later trace that was joined to the array */
        if (part == TC_PART_KEY)
            tc_found(c->context, TC_FOUND_LOST_JSON_KEY, record->offset);
        return TC_OK;
    }
    if (part == TC_PART_KEY)
        TC_TRY(start_key(c, record, &text, output));
    if (part == TC_PART_SAMPLE || part == TC_PART_SYSTEM_EVENT)
        TC_TRY(put(output, c->previous == part ? ",\n" : "\n"));
    if (part == TC_PART_FTRACE_LINE && c->has_events && !c->has_clock_sync) {
        c->has_clock_sync = true;
        TC_TRY(put(output, JSON_CLOCK_SYNC_LINE));
    }
    c->previous = part;
    TC_TRY(record_offset(c, &text, output));
    return tc_append_text(output, text);
}

static tc_status put_text(copier *c, const tc_record *text, tc_buffer *output)
{
    TC_TRY(json_fit(&c->fitter, text, c->base->offset));
    if (tc_part_of(text) >= TC_PART_KEY)
        return put_key_part(c, text, output);
    TC_TRY(put_event(c, &c->fitter.labels[0], output));
    TC_TRY(put_event(c, &c->fitter.labels[1], output));
    return put_event(c, &c->fitter.text, output);
}

static tc_status end_section(copier *c, tc_buffer *output)
{
    const section ended = c->writing++;
    if (ended == EARLY_KEYS) {
        c->is_bare = c->is_from_bare_array && !c->has_opened && c->base->offset == 0;
        if (!c->is_bare)
            TC_TRY(start_member(c, output));
        return put(output, c->is_bare ? "[" : "\"traceEvents\":[");
    }
    if (ended == EVENTS)
        return put(output, "\n]");
    if (c->base->offset != 0 && c->offset != OFFSET_WRITTEN) {
        TC_TRY(put(output, ",\n\"metadata\":{"));
        TC_TRY(put_time_offset(c, output));
        TC_TRY(put(output, "}"));
    }
    return put(output, c->is_bare ? "\n" : "}\n");
}

/* Writes the next records that wait in the current section. TC_END if there are none. */
static tc_status put_waiting(copier *c, tc_buffer *output)
{
    tc_batch batch = {0};
    tc_status status = tc_spool_read(&c->waiting[c->writing], &batch);
    for (size_t i = 0; i < tc_batch_count(&batch) && status == TC_OK; i++)
        status = put_text(c, &tc_batch_records(&batch)[i], output);
    tc_batch_free(&batch);
    return status;
}

static tc_status start_streaming(copier *c, tc_buffer *output)
{
    c->is_streaming = true;
    for (;;) {
        const tc_status status = put_waiting(c, output);
        if (status == TC_END && c->writing == EVENTS)
            return TC_OK;
        TC_TRY(status == TC_END ? end_section(c, output) : status);
    }
}

static void observe(copier *c, const tc_record *text)
{
    const tc_json_part part = tc_part_of(text);
    c->is_from_bare_array |= (text->as.blob.type & TC_IN_BARE_ARRAY) != 0;
    c->has_events |= part == TC_PART_EVENT;
    c->has_clock_sync |= part == TC_PART_FTRACE_NOTE &&
                         tc_contains(tc_string_bytes(text->as.blob.payload), TC_CLOCK_SYNC_MARK);
    if (part == TC_PART_FTRACE_LINE && !c->has_lines) {
        c->has_lines = true;
        c->first_line = *text;
    }
    if (part == TC_PART_EVENT)
        json_choose_base(c->context, c->base, text);
}

static tc_status take_text(copier *c, const tc_record *text, tc_buffer *output)
{
    const section place = tc_part_of(text) < TC_PART_KEY           ? EVENTS
                          : (text->as.blob.type & TC_AFTER_EVENTS) ? LATE_KEYS
                                                                   : EARLY_KEYS;
    observe(c, text);
    if (!c->is_streaming && c->has_events && c->waiting_size <= MAX_RELEASED_SIZE)
        TC_TRY(start_streaming(c, output));
    if (c->is_streaming && place == EVENTS)
        return put_text(c, text, output);
    c->waiting_size += text->as.blob.payload->size;
    return tc_spool_append(&c->waiting[place], text, 1);
}

static tc_status copy_job(void *state, tc_job *job)
{
    const tc_record *records = tc_batch_records(&job->batch);
    for (size_t i = 0; i < tc_batch_count(&job->batch); i++) {
        if (records[i].kind == TC_JSON_TEXT)
            TC_TRY(take_text(state, &records[i], &job->output));
    }
    return TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    copier *c = state;
    if (c->writing == SECTION_COUNT)
        return TC_END;
    if (c->has_lines)
        json_choose_base(c->context, c->base, &c->first_line);
    const tc_status status = put_waiting(c, &job->output);
    return status == TC_END ? end_section(c, &job->output) : status;
}

static void destroy(void *state)
{
    copier *c = state;
    for (size_t i = 0; i < SECTION_COUNT; i++)
        tc_spool_free(&c->waiting[i]);
    json_fitter_free(&c->fitter);
    free(c);
}

tc_status tc_add_json_copy(tc_pipeline *pipeline, bool rebase, tc_json_base *base)
{
    tc_context *context = pipeline->context;
    const copier initial = {
        .context = context,
        .fitter = json_fitter_new(context),
        .waiting = {tc_spool_new(context), tc_spool_new(context), tc_spool_new(context)}};
    const tc_stage stage = {.run = copy_job, .ordered = true, .drain = drain, .destroy = destroy};
    copier *c = tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial);
    if (!c)
        return TC_ERR_MEMORY;
    c->base = base ? base : &c->own_base;
    c->base->is_chosen |= !rebase;
    return TC_OK;
}
