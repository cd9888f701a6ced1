#include "writers/parquet/file.h"

#include "core/literal.h"
#include "writers/parquet/dictionary.h"
#include "writers/parquet/thrift.h"

#define MAGIC "PAR1"

enum {
    MAX_BOUND_SIZE = 256, /* a longer text is not worth its room among the statistics */
    COLUMN_ROOM = 256 + 2 * MAX_BOUND_SIZE,
    DESCRIPTIONS_IN_MEMORY = 1 << 20,
};

/* The fields and values of parquet.thrift. */
enum {
    FILE_VERSION = 1,
    FILE_SCHEMA = 2,
    FILE_ROW_COUNT = 3,
    FILE_GROUPS = 4,
    FILE_CREATOR = 6,
    FILE_ORDERS = 7,
    ELEMENT_TYPE = 1,
    ELEMENT_REPETITION = 3,
    ELEMENT_NAME = 4,
    ELEMENT_CHILD_COUNT = 5,
    ELEMENT_CONVERTED_TYPE = 6,
    ELEMENT_LOGICAL_TYPE = 10,
    LOGICAL_STRING = 1,
    ORDER_BY_TYPE = 1,
    GROUP_CHUNKS = 1,
    GROUP_PLAIN_SIZE = 2,
    GROUP_ROW_COUNT = 3,
    CHUNK_OLD_OFFSET = 2,
    CHUNK_COLUMN = 3,
    COLUMN_TYPE = 1,
    COLUMN_ENCODINGS = 2,
    COLUMN_PATH = 3,
    COLUMN_CODEC = 4,
    COLUMN_VALUE_COUNT = 5,
    COLUMN_PLAIN_SIZE = 6,
    COLUMN_COMPRESSED_SIZE = 7,
    COLUMN_DATA_OFFSET = 9,
    COLUMN_DICTIONARY_OFFSET = 11,
    COLUMN_STATISTICS = 12,
    STATISTICS_NULL_COUNT = 3,
    STATISTICS_MAX = 5,
    STATISTICS_MIN = 6,

    REQUIRED = 0,
    CONVERTED_UTF8 = 0,
    CODEC_ZSTD = 6,
};

static const struct {
    int32_t number;
    size_t size;
} types[] = {
    [TC_COLUMN_BOOL] = {0, 1},   [TC_COLUMN_INT32] = {1, 4},  [TC_COLUMN_INT64] = {2, 8},
    [TC_COLUMN_LENGTH] = {2, 8}, [TC_COLUMN_DOUBLE] = {5, 8}, [TC_COLUMN_TEXT] = {6, 0},
};

parquet_file parquet_file_new(tc_context *context, tc_schema schema)
{
    return (parquet_file){
        .schema = schema,
        .descriptions = {.context = context, .memory_limit = DESCRIPTIONS_IN_MEMORY}};
}

void parquet_file_free(parquet_file *file)
{
    tc_spill_free(&file->descriptions);
}

void parquet_chunk_free(parquet_chunk *chunk)
{
    tc_buffer_free(&chunk->data.bytes);
    tc_buffer_free(&chunk->entries);
    tc_buffer_free(&chunk->dictionary.bytes);
    *chunk = (parquet_chunk){0};
}

static tc_status write_bytes(parquet_file *file, tc_buffer *output, const void *bytes, size_t size)
{
    file->size += size;
    return tc_buffer_append(output, bytes, size);
}

static tc_status start_file(parquet_file *file, tc_buffer *output)
{
    return file->size > 0 ? TC_OK : write_bytes(file, output, MAGIC, strlen(MAGIC));
}

static bool precedes(tc_bytes a, tc_bytes b)
{
    const int order = memcmp(a.data, b.data, a.size < b.size ? a.size : b.size);
    return order ? order < 0 : a.size < b.size;
}

static void put_text_bounds(thrift_writer *w, const parquet_chunk *chunk)
{
    tc_bytes entry = parquet_entry_at(chunk->entries.data);
    tc_bytes min = entry;
    tc_bytes max = entry;
    for (size_t i = 1; i < chunk->entry_count; i++) {
        entry = parquet_entry_at(entry.data + entry.size);
        min = precedes(entry, min) ? entry : min;
        max = precedes(max, entry) ? entry : max;
    }
    if (min.size > MAX_BOUND_SIZE || max.size > MAX_BOUND_SIZE)
        return;
    thrift_binary(w, STATISTICS_MAX, max.data, max.size);
    thrift_binary(w, STATISTICS_MIN, min.data, min.size);
}

static void put_bound(thrift_writer *w, unsigned id, tc_column_type type, tc_cell bound)
{
    /* The format wants a range that ends at zero to take in both of its signs. */
    if (type == TC_COLUMN_DOUBLE && bound.real >= 0 && bound.real <= 0)
        bound.real = id == STATISTICS_MIN ? -0.0 : 0.0;
    uint8_t bytes[TC_WORD];
    tc_store_word(bytes, (uint64_t)bound.integer, false);
    thrift_binary(w, id, bytes, types[type].size);
}

static void put_statistics(thrift_writer *w, tc_column_type type, const parquet_chunk *chunk)
{
    thrift_struct(w, COLUMN_STATISTICS);
    thrift_i64(w, STATISTICS_NULL_COUNT, 0);
    if (type == TC_COLUMN_TEXT) {
        put_text_bounds(w, chunk);
    } else if (chunk->data.has_range) {
        put_bound(w, STATISTICS_MAX, type, chunk->data.max);
        put_bound(w, STATISTICS_MIN, type, chunk->data.min);
    }
    thrift_close(w);
}

static void describe_chunk(thrift_writer *w, const tc_column *column, const parquet_chunk *chunk,
                           size_t row_count, uint64_t start)
{
    const bool is_text = column->type == TC_COLUMN_TEXT;
    const bool is_integer = column->type >= TC_COLUMN_INT32 && column->type <= TC_COLUMN_LENGTH;
    thrift_open(w);
    thrift_i64(w, CHUNK_OLD_OFFSET, 0);
    thrift_struct(w, CHUNK_COLUMN);
    thrift_i32(w, COLUMN_TYPE, types[column->type].number);
    thrift_list(w, COLUMN_ENCODINGS, THRIFT_I32, is_text || is_integer ? 2 : 1);
    thrift_integer(w, PARQUET_PLAIN);
    if (is_text || is_integer)
        thrift_integer(w, is_text ? PARQUET_INDEXES : PARQUET_DELTAS);
    thrift_list(w, COLUMN_PATH, THRIFT_BINARY, 1);
    thrift_bytes(w, column->name, strlen(column->name));
    thrift_i32(w, COLUMN_CODEC, CODEC_ZSTD);
    thrift_i64(w, COLUMN_VALUE_COUNT, row_count);
    thrift_i64(w, COLUMN_PLAIN_SIZE, chunk->dictionary.plain_size + chunk->data.plain_size);
    thrift_i64(w, COLUMN_COMPRESSED_SIZE, chunk->dictionary.bytes.size + chunk->data.bytes.size);
    thrift_i64(w, COLUMN_DATA_OFFSET, start + chunk->dictionary.bytes.size);
    if (is_text)
        thrift_i64(w, COLUMN_DICTIONARY_OFFSET, start);
    put_statistics(w, column->type, chunk);
    thrift_close(w);
    thrift_close(w);
}

tc_status parquet_write_group(parquet_file *file, const parquet_chunk *chunks, size_t row_count,
                              tc_job *job)
{
    TC_TRY(start_file(file, &job->output));
    TC_TRY(tc_buffer_reserve(&job->scratch, (file->schema.count + 1) * COLUMN_ROOM));
    thrift_writer w = {.to = job->scratch.data};
    uint64_t plain_size = 0;
    thrift_list(&w, GROUP_CHUNKS, THRIFT_STRUCT, file->schema.count);
    for (size_t i = 0; i < file->schema.count; i++) {
        const parquet_pages *dictionary = &chunks[i].dictionary;
        const parquet_pages *data = &chunks[i].data;
        describe_chunk(&w, &file->schema.columns[i], &chunks[i], row_count, file->size);
        TC_TRY(write_bytes(file, &job->output, dictionary->bytes.data, dictionary->bytes.size));
        TC_TRY(write_bytes(file, &job->output, data->bytes.data, data->bytes.size));
        plain_size += dictionary->plain_size + data->plain_size;
    }
    thrift_i64(&w, GROUP_PLAIN_SIZE, plain_size);
    thrift_i64(&w, GROUP_ROW_COUNT, row_count);
    thrift_close(&w);
    file->row_count += row_count;
    file->group_count++;
    return tc_spill_append(&file->descriptions, job->scratch.data,
                           (size_t)(w.to - job->scratch.data));
}

static void put_schema(thrift_writer *w, tc_schema schema)
{
    thrift_list(w, FILE_SCHEMA, THRIFT_STRUCT, schema.count + 1);
    thrift_open(w);
    thrift_text(w, ELEMENT_NAME, "schema");
    thrift_i32(w, ELEMENT_CHILD_COUNT, (int32_t)schema.count);
    thrift_close(w);
    for (const tc_column *column = schema.columns; column < schema.columns + schema.count;
         column++) {
        thrift_open(w);
        thrift_i32(w, ELEMENT_TYPE, types[column->type].number);
        thrift_i32(w, ELEMENT_REPETITION, REQUIRED);
        thrift_text(w, ELEMENT_NAME, column->name);
        if (column->type == TC_COLUMN_TEXT) {
            thrift_i32(w, ELEMENT_CONVERTED_TYPE, CONVERTED_UTF8);
            thrift_struct(w, ELEMENT_LOGICAL_TYPE);
            thrift_empty_struct(w, LOGICAL_STRING);
            thrift_close(w);
        }
        thrift_close(w);
    }
}

static tc_status start_footer(parquet_file *file, tc_buffer *output)
{
    TC_TRY(start_file(file, output));
    file->footer_start = file->size;
    uint8_t text[TC_MAX_TABLE_COLUMNS * COLUMN_ROOM];
    thrift_writer w = {.to = text};
    thrift_i32(&w, FILE_VERSION, 1);
    put_schema(&w, file->schema);
    thrift_i64(&w, FILE_ROW_COUNT, file->row_count);
    thrift_list(&w, FILE_GROUPS, THRIFT_STRUCT, file->group_count);
    return write_bytes(file, output, text, (size_t)(w.to - text));
}

static tc_status end_footer(parquet_file *file, tc_buffer *output)
{
    uint8_t text[COLUMN_ROOM];
    thrift_writer w = {.to = text, .last_ids = {FILE_GROUPS}};
    thrift_text(&w, FILE_CREATOR, "traceconv version " TC_VERSION);
    thrift_list(&w, FILE_ORDERS, THRIFT_STRUCT, file->schema.count);
    for (size_t i = 0; i < file->schema.count; i++) {
        thrift_open(&w);
        thrift_empty_struct(&w, ORDER_BY_TYPE);
        thrift_close(&w);
    }
    thrift_close(&w);
    const uint64_t footer_size = file->size - file->footer_start + (size_t)(w.to - text);
    if (footer_size > INT32_MAX)
        return tc_fail_limit(file->descriptions.context, TC_NOWHERE, INT32_MAX,
                             "bytes in Parquet's footer");
    tc_store_word(w.to, footer_size, false);
    const uint8_t *end = TC_PUT(w.to + PARQUET_SIZE_BYTES, MAGIC);
    file->has_ended = true;
    return write_bytes(file, output, text, (size_t)(end - text));
}

tc_status parquet_write_footer(parquet_file *file, tc_buffer *output)
{
    if (file->has_ended)
        return TC_END;
    if (!file->footer_start)
        return start_footer(file, output);
    const uint64_t left = file->descriptions.size - file->drained;
    if (left == 0)
        return end_footer(file, output);
    const size_t size = left < TC_BATCH_TEXT ? (size_t)left : TC_BATCH_TEXT;
    uint8_t *room = tc_buffer_push(output, size);
    if (!room)
        return TC_ERR_MEMORY;
    file->size += size;
    file->drained += size;
    return tc_spill_read(&file->descriptions, file->drained - size, room, size);
}
