#include "passes/analysis/percentiles.h"

#include "core/word.h"

#include <stdlib.h>

enum {
    BLOCK_SIZE = 64 << 10,
    SPILL_MEMORY = 1 << 20,
    SERIES_SIZE = 3, /* then a byte with the size of the value, and the value */
    ENTRY_ROOM = 16,
    OCTAVE_BITS = 7,
    OCTAVE = 1 << OCTAVE_BITS, /* buckets from one power of two to the next */
    BUCKETS = TC_MAX_EXACT_VALUES,
    MAX_CELLS = 1 << 20, /* in one pass over the spill */
};

_Static_assert((64 - OCTAVE_BITS + 1) * OCTAVE <= BUCKETS, "every value must have a bucket");

/* Where a series is collected in one pass. Its cells are its values, or else its buckets. */
typedef struct collector {
    uint32_t next_cell; /* from 1, or 0 if this pass skips the series */
    bool is_exact;
} collector;

tc_durations tc_durations_new(tc_context *context)
{
    return (tc_durations){.spill = {.context = context, .memory_limit = SPILL_MEMORY}};
}

void tc_durations_free(tc_durations *durations)
{
    tc_spill_free(&durations->spill);
    tc_buffer_free(&durations->block);
}

static tc_status spill_block(tc_durations *durations)
{
    tc_buffer *block = &durations->block;
    uint8_t size[TC_WORD];
    tc_store_word(size, block->size, false);
    TC_TRY(tc_spill_append(&durations->spill, size, sizeof size));
    TC_TRY(tc_spill_append(&durations->spill, block->data, block->size));
    block->size = 0;
    return TC_OK;
}

tc_status tc_durations_add(tc_durations *durations, uint32_t series, uint64_t value)
{
    tc_buffer *block = &durations->block;
    TC_TRY(tc_buffer_reserve(block, ENTRY_ROOM));
    const uint64_t size = (uint64_t)(71 - __builtin_clzll(value | 1)) / 8;
    uint8_t *to = tc_buffer_end(block);
    tc_store_word(to, series | size << 8 * SERIES_SIZE, false);
    tc_store_word(to + SERIES_SIZE + 1, value, false);
    block->size += SERIES_SIZE + 1 + size;
    return TC_LIKELY(block->size < BLOCK_SIZE) ? TC_OK : spill_block(durations);
}

static size_t bucket_of(uint64_t value)
{
    const unsigned shift = (unsigned)(63 - OCTAVE_BITS - __builtin_clzll(value | OCTAVE));
    return (size_t)shift * OCTAVE + (size_t)(value >> shift);
}

static uint64_t middle_of(size_t bucket)
{
    if (bucket < 2 * OCTAVE)
        return bucket;
    const size_t shift = bucket / OCTAVE - 1;
    return (uint64_t)(2 * (bucket % OCTAVE + OCTAVE) + 1) << (shift - 1);
}

static void collect_block(const tc_buffer *block, collector *collectors, uint64_t *cells)
{
    for (const uint8_t *at = block->data; at < tc_buffer_end(block);) {
        collector *own = &collectors[tc_low_bytes(tc_load_word(at, false), SERIES_SIZE)];
        const unsigned size = at[SERIES_SIZE];
        const uint64_t value =
            tc_load_word(at + SERIES_SIZE + 1, false) & UINT64_MAX >> (64 - 8 * size);
        at += SERIES_SIZE + 1 + size;
        if (own->is_exact)
            cells[own->next_cell++ - 1] = value;
        else if (own->next_cell)
            cells[own->next_cell - 1 + bucket_of(value)]++;
    }
}

static tc_status collect(tc_durations *durations, collector *collectors, uint64_t *cells)
{
    tc_buffer *block = &durations->block;
    for (uint64_t at = 0; at < durations->spill.size; block->size = 0) {
        uint8_t header[TC_WORD];
        TC_TRY(tc_spill_read(&durations->spill, at, header, sizeof header));
        if (!tc_buffer_push(block, (size_t)tc_load_word(header, false)))
            return TC_ERR_MEMORY;
        TC_TRY(tc_spill_read(&durations->spill, at + TC_WORD, block->data, block->size));
        collect_block(block, collectors, cells);
        at += TC_WORD + block->size;
    }
    return TC_OK;
}

static bool is_exact(const tc_percentiles *series)
{
    return series->count <= TC_MAX_EXACT_VALUES;
}

static size_t cell_count(const tc_percentiles *series)
{
    return is_exact(series) ? (size_t)series->count : BUCKETS;
}

static int compare_values(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first;
    const uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static uint64_t percentile(const tc_percentiles *series, const uint64_t *cells, unsigned percent)
{
    const uint64_t rank = (uint64_t)(((tc_uint128)series->count * percent + 99) / 100);
    if (is_exact(series))
        return cells[rank - 1];
    size_t bucket = 0;
    for (uint64_t seen = cells[0]; seen < rank && bucket + 1 < BUCKETS;)
        seen += cells[++bucket];
    return middle_of(bucket) < series->max ? middle_of(bucket) : series->max;
}

/* Works out as many as fit in memory at once, and adds how many to *done. */
static tc_status make_pass(tc_durations *durations, collector *collectors, tc_percentiles *wanted,
                           size_t wanted_count, size_t *done)
{
    size_t count = 0;
    size_t used = 0;
    do {
        collectors[wanted[count].series] =
            (collector){(uint32_t)used + 1, is_exact(&wanted[count])};
        used += cell_count(&wanted[count++]);
    } while (count < wanted_count && used < MAX_CELLS);
    uint64_t *cells = calloc(used + 1, sizeof *cells);
    if (!cells)
        return TC_ERR_MEMORY;
    const tc_status status = collect(durations, collectors, cells);
    uint64_t *own = cells;
    for (size_t i = 0; i < count && status == TC_OK; own += cell_count(&wanted[i++])) {
        if (is_exact(&wanted[i]))
            qsort(own, cell_count(&wanted[i]), sizeof *own, compare_values);
        wanted[i].p50 = percentile(&wanted[i], own, 50);
        wanted[i].p25 = percentile(&wanted[i], own, 25);
        wanted[i].p75 = percentile(&wanted[i], own, 75);
        wanted[i].p99 = percentile(&wanted[i], own, 99);
        collectors[wanted[i].series] = (collector){0};
    }
    free(cells);
    *done += count;
    return status;
}

tc_status tc_find_percentiles(tc_durations *durations, uint32_t series_count,
                              tc_percentiles *wanted, size_t wanted_count)
{
    if (wanted_count == 0)
        return TC_OK;
    if (durations->block.size > 0)
        TC_TRY(spill_block(durations));
    collector *collectors = calloc(series_count, sizeof *collectors);
    tc_status status = collectors ? TC_OK : TC_ERR_MEMORY;
    for (size_t done = 0; done < wanted_count && status == TC_OK;)
        status = make_pass(durations, collectors, wanted + done, wanted_count - done, &done);
    free(collectors);
    return status;
}
