/* The distinct texts of one column in one row group. */
#ifndef TC_WRITERS_PARQUET_DICTIONARY_H
#define TC_WRITERS_PARQUET_DICTIONARY_H

#include "core/context.h"
#include "core/table.h"

/* Each entry is its size in this many bytes, and then valid UTF-8. */
enum {
    PARQUET_SIZE_BYTES = 4
};

typedef struct parquet_dictionary {
    tc_buffer entries;
    tc_table by_hash;    /* an entry has the same index in both */
    tc_buffer by_symbol; /* of uint32_t: an index plus one, or 0 */
    tc_buffer mended;
    uint32_t latest; /* the index that was last searched for */
} parquet_dictionary;

parquet_dictionary parquet_dictionary_new(void);
void parquet_dictionary_free(parquet_dictionary *dictionary);

/* Leaves it empty, with the entries in the empty buffer `entries`. */
void parquet_take_entries(parquet_dictionary *dictionary, tc_buffer *entries);

/* Sets *replaced if the text is not UTF-8. */
tc_status parquet_search(parquet_dictionary *dictionary, const tc_string *text, int64_t *index,
                         bool *replaced);

TC_INLINE tc_status parquet_index_of(parquet_dictionary *dictionary, const tc_string *text,
                                     int64_t *index, bool *replaced)
{
    const uint32_t known = text->symbol < TC_ITEM_COUNT(uint32_t, &dictionary->by_symbol)
                               ? TC_ITEMS(uint32_t, &dictionary->by_symbol)[text->symbol]
                               : 0;
    /* The empty text has no symbol, and takes the place of that. */
    if (!known || (!text->symbol && text->size > 0))
        return parquet_search(dictionary, text, index, replaced);
    *index = known - 1;
    return TC_OK;
}

/* The entry that starts at `start`. */
TC_INLINE tc_bytes parquet_entry_at(const uint8_t *start)
{
    return (tc_bytes){start + PARQUET_SIZE_BYTES, (uint32_t)tc_load_word(start, false)};
}

#endif
