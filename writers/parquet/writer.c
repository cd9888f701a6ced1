/* Rows are gathered in order into sheets, which are encoded in parallel, a page for each column,
 * and joined in order into row groups. Sheets and groups end by the rows alone, and not with a
 * batch. */
#include "writers/parquet/writer.h"

#include "core/slots.h"
#include "writers/parquet/dictionary.h"
#include "writers/parquet/file.h"

#include <stdlib.h>

enum {
    GROUP_ROWS = 32 * PARQUET_PAGE_ROWS,
    GROUP_TEXT = 2 << 20,
    /* With a power of two, the cells of a row would all fall in one set of the cache. */
    COLUMN_STRIDE = PARQUET_PAGE_ROWS + 8,
};

typedef struct sheet {
    tc_cell *cells; /* column by column */
    size_t row_count;
    bool ends_group; /* and so has its dictionaries */
    parquet_chunk chunks[TC_MAX_TABLE_COLUMNS];
} sheet;

typedef struct job_sheets {
    tc_buffer sheets; /* those past `count` are spare */
    size_t count;
    parquet_encoder encoder;
} job_sheets;

typedef struct gatherer {
    tc_cell *cells;
    size_t row_count;
    size_t rows_in_group;
    size_t text_size; /* of the dictionaries */
    parquet_dictionary dictionaries[TC_MAX_TABLE_COLUMNS];
} gatherer;

typedef struct writer {
    tc_context *context;
    tc_schema schema;
    gatherer gathering;
    job_sheets jobs[TC_MAX_JOBS];
    parquet_pages group[TC_MAX_TABLE_COLUMNS];
    size_t rows_in_group;
    parquet_file file;
} writer;

static TC_COLD tc_status hand_over(writer *w, const tc_job *job, bool ends_group)
{
    gatherer *g = &w->gathering;
    job_sheets *own = &w->jobs[job->slot];
    sheet *full = tc_beside_slot(&own->sheets, sizeof *full, (uint32_t)own->count);
    if (!full)
        return TC_ERR_MEMORY;
    own->count++;
    tc_cell *spare = full->cells;
    full->cells = g->cells;
    full->row_count = g->row_count;
    full->ends_group = ends_group;
    g->cells = spare;
    g->row_count = 0;
    if (!ends_group)
        return TC_OK;
    for (size_t i = 0; i < w->schema.count; i++) {
        full->chunks[i].entry_count = g->dictionaries[i].by_hash.count;
        parquet_take_entries(&g->dictionaries[i], &full->chunks[i].entries);
    }
    g->rows_in_group = g->text_size = 0;
    return TC_OK;
}

/* Spark has no unsigned integers. */
TC_INLINE tc_cell signed_length(const writer *w, tc_cell cell, uint64_t offset)
{
    if (TC_LIKELY(cell.length <= INT64_MAX))
        return cell;
    tc_found(w->context, TC_FOUND_TIME_OVERFLOW, offset);
    return (tc_cell){.integer = INT64_MAX};
}

static tc_status add_row(void *state, tc_job *job, const tc_cell *cells, uint64_t offset)
{
    writer *w = state;
    gatherer *g = &w->gathering;
    const bool is_group_full = g->rows_in_group == GROUP_ROWS || g->text_size >= GROUP_TEXT;
    if (TC_UNLIKELY(is_group_full || g->row_count == PARQUET_PAGE_ROWS))
        TC_TRY(hand_over(w, job, is_group_full));
    const tc_schema schema = w->schema;
    if (TC_UNLIKELY(!g->cells) &&
        !(g->cells = malloc(schema.count * COLUMN_STRIDE * sizeof *cells)))
        return TC_ERR_MEMORY;

    bool replaced = false;
    size_t text_size = 0;
    tc_cell *to = g->cells + g->row_count++;
    for (size_t i = 0; i < schema.count; i++, to += COLUMN_STRIDE) {
        if (schema.columns[i].type != TC_COLUMN_TEXT) {
            *to = schema.columns[i].type == TC_COLUMN_LENGTH ? signed_length(w, cells[i], offset)
                                                             : cells[i];
            continue;
        }
        TC_TRY(parquet_index_of(&g->dictionaries[i], cells[i].text, &to->integer, &replaced));
        text_size += g->dictionaries[i].entries.size;
    }
    g->text_size = text_size;
    g->rows_in_group++;
    if (TC_UNLIKELY(replaced))
        tc_found(w->context, TC_FOUND_INVALID_UTF8, offset);
    return TC_OK;
}

static tc_status hand_over_last(void *state, tc_job *job)
{
    writer *w = state;
    return w->gathering.row_count > 0 ? hand_over(w, job, true) : TC_END;
}

static tc_status encode_sheet(tc_schema schema, parquet_encoder *encoder, sheet *s)
{
    for (size_t i = 0; i < schema.count; i++) {
        const tc_column_type type = schema.columns[i].type;
        parquet_chunk *chunk = &s->chunks[i];
        parquet_clear_pages(&chunk->data);
        TC_TRY(parquet_add_data_page(encoder, type, s->cells + i * COLUMN_STRIDE, s->row_count,
                                     &chunk->data));
        if (s->ends_group && type == TC_COLUMN_TEXT)
            TC_TRY(parquet_add_dictionary_page(encoder, tc_buffer_bytes(&chunk->entries),
                                               chunk->entry_count, &chunk->dictionary));
    }
    return TC_OK;
}

static tc_status encode_job(void *state, tc_job *job)
{
    writer *w = state;
    job_sheets *own = &w->jobs[job->slot];
    for (size_t i = 0; i < own->count; i++)
        TC_TRY(encode_sheet(w->schema, &own->encoder, &TC_ITEMS(sheet, &own->sheets)[i]));
    return TC_OK;
}

/* The group borrows the dictionaries of its last sheet. */
static tc_status end_group(writer *w, sheet *last, tc_job *job)
{
    parquet_chunk chunks[TC_MAX_TABLE_COLUMNS];
    for (size_t i = 0; i < w->schema.count; i++) {
        chunks[i] = last->chunks[i];
        chunks[i].data = w->group[i];
    }
    TC_TRY(parquet_write_group(&w->file, chunks, w->rows_in_group, job));
    for (size_t i = 0; i < w->schema.count; i++) {
        parquet_clear_pages(&w->group[i]);
        parquet_chunk_free(&last->chunks[i]);
    }
    w->rows_in_group = 0;
    return TC_OK;
}

static tc_status join_job(void *state, tc_job *job)
{
    writer *w = state;
    job_sheets *own = &w->jobs[job->slot];
    for (size_t n = 0; n < own->count; n++) {
        sheet *s = &TC_ITEMS(sheet, &own->sheets)[n];
        for (size_t i = 0; i < w->schema.count; i++)
            TC_TRY(
                parquet_append_pages(&w->group[i], w->schema.columns[i].type, &s->chunks[i].data));
        w->rows_in_group += s->row_count;
        if (s->ends_group)
            TC_TRY(end_group(w, s, job));
    }
    own->count = 0;
    return TC_OK;
}

static tc_status write_footer(void *state, tc_job *job)
{
    return parquet_write_footer(&((writer *)state)->file, &job->output);
}

static void free_sheets(job_sheets *own)
{
    for (size_t n = 0; n < TC_ITEM_COUNT(sheet, &own->sheets); n++) {
        sheet *s = &TC_ITEMS(sheet, &own->sheets)[n];
        free(s->cells);
        for (size_t i = 0; i < TC_MAX_TABLE_COLUMNS; i++)
            parquet_chunk_free(&s->chunks[i]);
    }
    tc_buffer_free(&own->sheets);
    parquet_encoder_free(&own->encoder);
}

static void destroy(void *state)
{
    writer *w = state;
    free(w->gathering.cells);
    for (size_t i = 0; i < w->schema.count; i++) {
        parquet_dictionary_free(&w->gathering.dictionaries[i]);
        tc_buffer_free(&w->group[i].bytes);
    }
    for (size_t slot = 0; slot < TC_MAX_JOBS; slot++)
        free_sheets(&w->jobs[slot]);
    parquet_file_free(&w->file);
    free(w);
}

tc_status tc_add_parquet_writer(tc_pipeline *pipeline, tc_schema schema, tc_row_sink *sink)
{
    writer *w = calloc(1, sizeof *w);
    if (!w)
        return TC_ERR_MEMORY;
    w->context = pipeline->context;
    w->schema = schema;
    w->file = parquet_file_new(pipeline->context, schema);
    for (size_t i = 0; i < schema.count; i++)
        w->gathering.dictionaries[i] = parquet_dictionary_new();
    *sink = (tc_row_sink){add_row, w};
    tc_pipeline_add(pipeline, (tc_stage){.state = w, .drain = hand_over_last, .destroy = destroy});
    tc_pipeline_add(pipeline, (tc_stage){.state = w, .run = encode_job});
    tc_pipeline_add(
        pipeline, (tc_stage){.state = w, .run = join_job, .ordered = true, .drain = write_footer});
    return TC_OK;
}
