/* Encodes and compresses the pages of a column. */
#ifndef TC_WRITERS_PARQUET_PAGES_H
#define TC_WRITERS_PARQUET_PAGES_H

#include "writers/tables/tables.h"

#include <zstd.h>

enum {
    PARQUET_PAGE_ROWS = 4096
};

typedef enum parquet_encoding {
    PARQUET_PLAIN = 0,
    PARQUET_RUNS = 3,
    PARQUET_DELTAS = 5,
    PARQUET_INDEXES = 8,
} parquet_encoding;

/* Pages of one column, with their headers. Zeroed, there are none. */
typedef struct parquet_pages {
    tc_buffer bytes;
    uint64_t plain_size; /* what they would take without compression */
    bool has_range;      /* which text and NaNs are not part of */
    tc_cell min;
    tc_cell max;
} parquet_pages;

/* Zeroed, it is ready. */
typedef struct parquet_encoder {
    ZSTD_CCtx *zstd;
    tc_buffer body;
    tc_buffer compressed;
} parquet_encoder;

void parquet_encoder_free(parquet_encoder *encoder);

/* Keeps the memory. */
void parquet_clear_pages(parquet_pages *pages);

/* `count` is from 1 to PARQUET_PAGE_ROWS. A text's cell has its index in the dictionary. */
tc_status parquet_add_data_page(parquet_encoder *encoder, tc_column_type type, const tc_cell *cells,
                                size_t count, parquet_pages *pages);

tc_status parquet_add_dictionary_page(parquet_encoder *encoder, tc_bytes entries, size_t count,
                                      parquet_pages *pages);

tc_status parquet_append_pages(parquet_pages *pages, tc_column_type type,
                               const parquet_pages *more);

#endif
