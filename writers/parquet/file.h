/* The layout of a file: row groups, and the footer that describes them. */
#ifndef TC_WRITERS_PARQUET_FILE_H
#define TC_WRITERS_PARQUET_FILE_H

#include "core/spill.h"
#include "writers/parquet/pages.h"

/* One column of a row group. */
typedef struct parquet_chunk {
    parquet_pages data;
    /* Of text only. */
    tc_buffer entries;
    size_t entry_count;
    parquet_pages dictionary;
} parquet_chunk;

typedef struct parquet_file {
    tc_schema schema;
    uint64_t size;
    uint64_t row_count;
    uint64_t group_count;
    tc_spill descriptions; /* of the groups */
    uint64_t drained;
    uint64_t footer_start;
    bool has_ended;
} parquet_file;

parquet_file parquet_file_new(tc_context *context, tc_schema schema);
void parquet_file_free(parquet_file *file);
void parquet_chunk_free(parquet_chunk *chunk);

/* Appends a row group, with a chunk for each column, to job->output. */
tc_status parquet_write_group(parquet_file *file, const parquet_chunk *chunks, size_t row_count,
                              tc_job *job);

/* Appends the next part of the footer, or returns TC_END. */
tc_status parquet_write_footer(parquet_file *file, tc_buffer *output);

#endif
