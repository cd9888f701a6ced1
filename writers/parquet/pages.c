#include "writers/parquet/pages.h"

#include "writers/parquet/thrift.h"

#include <math.h>
#include <stdlib.h>

enum {
    ZSTD_LEVEL = 1,
    HEADER_ROOM = 64,
    INDEX_GROUP = 8, /* indexes are packed this many at a time */
    DELTA_GROUP = 32,
    DELTA_BLOCK = 4 * DELTA_GROUP,
    /* fastparquet misreads steps of more than 3 bytes, without a word. */
    MAX_DELTA = (1 << 23) - 1,
};

/* The fields and values of parquet.thrift. */
enum {
    PAGE_TYPE = 1,
    PAGE_PLAIN_SIZE = 2,
    PAGE_COMPRESSED_SIZE = 3,
    PAGE_DATA_HEADER = 5,
    PAGE_DICTIONARY_HEADER = 7,
    HEADER_VALUE_COUNT = 1,
    HEADER_ENCODING = 2,
    HEADER_DEFINITION_ENCODING = 3,
    HEADER_REPETITION_ENCODING = 4,

    DATA_PAGE = 0,
    DICTIONARY_PAGE = 2,
};

typedef struct page {
    bool is_dictionary;
    parquet_encoding encoding;
    size_t count;
    tc_bytes body;
} page;

void parquet_encoder_free(parquet_encoder *encoder)
{
    (void)ZSTD_freeCCtx(encoder->zstd);
    tc_buffer_free(&encoder->body);
    tc_buffer_free(&encoder->compressed);
}

void parquet_clear_pages(parquet_pages *pages)
{
    pages->bytes.size = 0;
    *pages = (parquet_pages){.bytes = pages->bytes};
}

static uint8_t *put_header(uint8_t *to, const page *p, size_t compressed_size)
{
    thrift_writer w = {.to = to};
    thrift_i32(&w, PAGE_TYPE, p->is_dictionary ? DICTIONARY_PAGE : DATA_PAGE);
    thrift_i32(&w, PAGE_PLAIN_SIZE, (int32_t)p->body.size);
    thrift_i32(&w, PAGE_COMPRESSED_SIZE, (int32_t)compressed_size);
    thrift_struct(&w, p->is_dictionary ? PAGE_DICTIONARY_HEADER : PAGE_DATA_HEADER);
    thrift_i32(&w, HEADER_VALUE_COUNT, (int32_t)p->count);
    thrift_i32(&w, HEADER_ENCODING, (int32_t)p->encoding);
    if (!p->is_dictionary) {
        thrift_i32(&w, HEADER_DEFINITION_ENCODING, PARQUET_RUNS);
        thrift_i32(&w, HEADER_REPETITION_ENCODING, PARQUET_RUNS);
    }
    thrift_close(&w);
    thrift_close(&w);
    return w.to;
}

static tc_status add_page(parquet_encoder *encoder, const page *p, parquet_pages *pages)
{
    const size_t room = ZSTD_compressBound(p->body.size);
    TC_TRY(tc_buffer_reserve(&encoder->compressed, room));
    if (!encoder->zstd && !(encoder->zstd = ZSTD_createCCtx()))
        return TC_ERR_MEMORY;
    const size_t size = ZSTD_compressCCtx(encoder->zstd, encoder->compressed.data, room,
                                          p->body.data, p->body.size, ZSTD_LEVEL);
    /* Given that much room, only an allocation can fail. */
    if (ZSTD_isError(size))
        return TC_ERR_MEMORY;
    uint8_t header[HEADER_ROOM];
    const size_t header_size = (size_t)(put_header(header, p, size) - header);
    pages->plain_size += header_size + p->body.size;
    TC_TRY(tc_buffer_append(&pages->bytes, header, header_size));
    return tc_buffer_append(&pages->bytes, encoder->compressed.data, size);
}

static bool is_less(tc_column_type type, tc_cell a, tc_cell b)
{
    return type == TC_COLUMN_DOUBLE ? a.real < b.real : a.integer < b.integer;
}

static void widen_range(parquet_pages *pages, tc_column_type type, tc_cell min, tc_cell max)
{
    if (!pages->has_range || is_less(type, min, pages->min))
        pages->min = min;
    if (!pages->has_range || is_less(type, pages->max, max))
        pages->max = max;
    pages->has_range = true;
}

typedef struct integer_range {
    int64_t min;
    int64_t max;
} integer_range;

static integer_range range_of(const tc_cell *cells, size_t count)
{
    integer_range range = {INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < count; i++) {
        range.min = cells[i].integer < range.min ? cells[i].integer : range.min;
        range.max = cells[i].integer > range.max ? cells[i].integer : range.max;
    }
    return range;
}

/* The low `width` bytes of each. It scribbles on a word more. */
static uint8_t *put_narrowed(uint8_t *to, const tc_cell *cells, size_t count, size_t width)
{
    for (size_t i = 0; i < count; i++, to += width)
        tc_store_word(to, (uint64_t)cells[i].integer, false);
    return to;
}

static uint8_t *put_bits(uint8_t *to, const tc_cell *cells, size_t count)
{
    const size_t size = (count + 7) / 8;
    memset(to, 0, size);
    for (size_t i = 0; i < count; i++)
        to[i / 8] |= (uint8_t)((uint64_t)cells[i].integer << i % 8);
    return to + size;
}

static size_t bytes_for(int64_t value)
{
    size_t width = 0;
    while (value >> 8 * width)
        width++;
    return width;
}

/* Fills up the last group of `count` values. */
static uint8_t *pad_group(uint8_t *to, size_t count, size_t group, size_t width)
{
    const size_t padding = (group - count % group) % group * width;
    memset(to, 0, padding);
    return to + padding;
}

/* One run, or whole bytes for each, which leaves the rest to zstd. */
static uint8_t *put_indexes(uint8_t *to, const tc_cell *cells, size_t count, integer_range range)
{
    const size_t width = bytes_for(range.max | 1);
    *to++ = (uint8_t)(8 * width);
    if (range.min == range.max)
        return put_narrowed(pb_put_varint(to, count << 1), cells, 1, width);
    const size_t groups = (count + INDEX_GROUP - 1) / INDEX_GROUP;
    to = put_narrowed(pb_put_varint(to, groups << 1 | 1), cells, count, width);
    return pad_group(to, count, INDEX_GROUP, width);
}

/* The steps to the `count` cells after the first, again in whole bytes. */
static uint8_t *put_delta_block(uint8_t *to, const tc_cell *cells, size_t count)
{
    tc_cell deltas[DELTA_BLOCK];
    for (size_t i = 0; i < count; i++)
        deltas[i].integer = cells[i + 1].integer - cells[i].integer;
    const integer_range range = range_of(deltas, count);
    const size_t width = bytes_for(range.max - range.min);
    to = pb_put_varint(to, thrift_zigzag(range.min));
    memset(to, (int)(8 * width), DELTA_BLOCK / DELTA_GROUP);
    to += DELTA_BLOCK / DELTA_GROUP;
    for (size_t i = 0; i < count; i++, to += width)
        tc_store_word(to, (uint64_t)(deltas[i].integer - range.min), false);
    return pad_group(to, count, DELTA_GROUP, width);
}

static uint8_t *put_deltas(uint8_t *to, const tc_cell *cells, size_t count, bool are_equal)
{
    to = pb_put_varint(pb_put_varint(to, DELTA_BLOCK), DELTA_BLOCK / DELTA_GROUP);
    to = pb_put_varint(pb_put_varint(to, count), thrift_zigzag(cells[0].integer));
    for (size_t done = 1; done < count; done += DELTA_BLOCK) {
        const size_t left = are_equal ? 1 : count - done;
        to = put_delta_block(to, cells + done - 1, left < DELTA_BLOCK ? left : DELTA_BLOCK);
    }
    return to;
}

static bool has_small_steps(const tc_cell *cells, size_t count, integer_range range)
{
    const uint64_t span = (uint64_t)range.max - (uint64_t)range.min;
    for (size_t i = 1; i < count && span > MAX_DELTA; i++) {
        if (span > INT64_MAX || llabs(cells[i].integer - cells[i - 1].integer) > MAX_DELTA)
            return false;
    }
    return true;
}

static uint8_t *put_reals(uint8_t *to, const tc_cell *cells, size_t count, parquet_pages *pages)
{
    for (size_t i = 0; i < count; i++) {
        if (!isnan(cells[i].real))
            widen_range(pages, TC_COLUMN_DOUBLE, cells[i], cells[i]);
    }
    return put_narrowed(to, cells, count, sizeof(double));
}

static uint8_t *put_values(uint8_t *to, tc_column_type type, const tc_cell *cells, page *data,
                           parquet_pages *pages)
{
    const size_t count = data->count;
    if (type == TC_COLUMN_DOUBLE)
        return put_reals(to, cells, count, pages);
    const integer_range range = range_of(cells, count);
    if (type == TC_COLUMN_TEXT) {
        data->encoding = PARQUET_INDEXES;
        return put_indexes(to, cells, count, range);
    }
    widen_range(pages, type, (tc_cell){range.min}, (tc_cell){range.max});
    if (type == TC_COLUMN_BOOL)
        return put_bits(to, cells, count);
    if (!has_small_steps(cells, count, range))
        return put_narrowed(to, cells, count,
                            type == TC_COLUMN_INT32 ? sizeof(int32_t) : sizeof(int64_t));
    data->encoding = PARQUET_DELTAS;
    return put_deltas(to, cells, count, range.min == range.max);
}

tc_status parquet_add_data_page(parquet_encoder *encoder, tc_column_type type, const tc_cell *cells,
                                size_t count, parquet_pages *pages)
{
    TC_TRY(tc_buffer_reserve(&encoder->body, (count + DELTA_GROUP) * sizeof *cells));
    uint8_t *start = encoder->body.data;
    page data = {.encoding = PARQUET_PLAIN, .count = count};
    const uint8_t *end = put_values(start, type, cells, &data, pages);
    data.body = (tc_bytes){start, (size_t)(end - start)};
    return add_page(encoder, &data, pages);
}

tc_status parquet_add_dictionary_page(parquet_encoder *encoder, tc_bytes entries, size_t count,
                                      parquet_pages *pages)
{
    return add_page(encoder, &(page){true, PARQUET_PLAIN, count, entries}, pages);
}

tc_status parquet_append_pages(parquet_pages *pages, tc_column_type type, const parquet_pages *more)
{
    pages->plain_size += more->plain_size;
    if (more->has_range)
        widen_range(pages, type, more->min, more->max);
    return tc_buffer_append(&pages->bytes, more->bytes.data, more->bytes.size);
}
