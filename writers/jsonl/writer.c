#include "writers/jsonl/writer.h"

#include "core/json_values.h"
#include "core/spill.h"

#include <stdlib.h>

enum {
    KEY_ROOM = 32,
    MAX_JOB_OUTPUT = 4 << 20,
};

/* What goes before a value. It is copied whole, which is faster than by its size. */
typedef struct key {
    uint8_t text[KEY_ROOM];
    size_t size;
} key;

typedef struct speller {
    tc_schema schema;
    key keys[TC_MAX_TABLE_COLUMNS];
    /* A record is small and its row need not be. Once a job is full, all later rows wait here. */
    tc_spill waiting;
    tc_buffer unspilled;
    uint64_t drained;
} speller;

TC_INLINE uint8_t *put_cell(uint8_t *to, tc_column_type type, tc_cell cell, bool *replaced)
{
    switch (type) {
    case TC_COLUMN_TEXT:
        return json_put_text(to, cell.text, replaced);
    case TC_COLUMN_BOOL:
        return cell.integer ? TC_PUT(to, "true") : TC_PUT(to, "false");
    case TC_COLUMN_LENGTH:
        return tc_put_uint(to, cell.length);
    case TC_COLUMN_DOUBLE:
        return json_put_real(to, cell.real);
    default:
        return tc_put_int(to, cell.integer);
    }
}

static tc_status put_row(const speller *s, const tc_cell *cells, uint64_t offset, tc_buffer *output)
{
    const tc_column *columns = s->schema.columns;
    size_t room = s->schema.count * (KEY_ROOM + JSON_ARG_ROOM);
    for (size_t i = 0; i < s->schema.count; i++)
        room +=
            columns[i].type == TC_COLUMN_TEXT ? (size_t)TC_TEXT_GROWTH * cells[i].text->size : 0;
    TC_TRY(tc_buffer_reserve(output, room));

    bool replaced = false;
    uint8_t *to = tc_buffer_end(output);
    for (size_t i = 0; i < s->schema.count; i++) {
        memcpy(to, s->keys[i].text, KEY_ROOM);
        to = put_cell(to + s->keys[i].size, columns[i].type, cells[i], &replaced);
    }
    tc_buffer_end_at(output, TC_PUT(to, "}\n"));
    if (TC_UNLIKELY(replaced))
        tc_found(s->waiting.context, TC_FOUND_INVALID_UTF8, offset);
    return TC_OK;
}

static tc_status set_aside(speller *s, tc_buffer *output)
{
    TC_TRY(tc_spill_append(&s->waiting, output->data, output->size));
    output->size = 0;
    return TC_OK;
}

static tc_status add_row(void *state, tc_job *job, const tc_cell *cells, uint64_t offset)
{
    speller *s = state;
    const bool must_wait = s->waiting.size > 0;
    tc_buffer *rows = must_wait ? &s->unspilled : &job->output;
    TC_TRY(put_row(s, cells, offset, rows));
    return rows->size > (must_wait ? TC_BATCH_TEXT : MAX_JOB_OUTPUT) ? set_aside(s, rows) : TC_OK;
}

static tc_status drain(void *state, tc_job *job)
{
    speller *s = state;
    if (s->unspilled.size > 0)
        TC_TRY(set_aside(s, &s->unspilled));
    const uint64_t left = s->waiting.size - s->drained;
    const size_t size = left < TC_BATCH_TEXT ? (size_t)left : TC_BATCH_TEXT;
    if (size == 0)
        return TC_END;
    uint8_t *room = tc_buffer_push(&job->output, size);
    if (!room)
        return TC_ERR_MEMORY;
    s->drained += size;
    return tc_spill_read(&s->waiting, s->drained - size, room, size);
}

static void destroy(void *state)
{
    speller *s = state;
    tc_buffer_free(&s->unspilled);
    tc_spill_free(&s->waiting);
    free(s);
}

tc_status tc_add_jsonl_writer(tc_pipeline *pipeline, tc_schema schema, tc_row_sink *sink)
{
    speller initial = {.schema = schema,
                       .waiting = {.context = pipeline->context, .memory_limit = MAX_JOB_OUTPUT}};
    for (size_t i = 0; i < schema.count; i++) {
        key *own = &initial.keys[i];
        uint8_t *to = i == 0 ? TC_PUT(own->text, "{\"") : TC_PUT(own->text, ",\"");
        to = tc_put_bytes(to, schema.columns[i].name, strlen(schema.columns[i].name));
        own->size = (size_t)(TC_PUT(to, "\":") - own->text);
    }
    const tc_stage stage = {.drain = drain, .destroy = destroy};
    *sink = (tc_row_sink){add_row, tc_pipeline_add_copy(pipeline, stage, &initial, sizeof initial)};
    return sink->state ? TC_OK : TC_ERR_MEMORY;
}
