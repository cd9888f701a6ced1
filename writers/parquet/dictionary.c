#include "writers/parquet/dictionary.h"

#include "core/slots.h"
#include "core/text.h"

typedef struct hashed_entry {
    tc_key hash_and_rank; /* among those of that hash */
    size_t start;
} hashed_entry;

parquet_dictionary parquet_dictionary_new(void)
{
    return (parquet_dictionary){.by_hash = TC_TABLE_OF(hashed_entry)};
}

void parquet_dictionary_free(parquet_dictionary *dictionary)
{
    tc_buffer_free(&dictionary->entries);
    tc_table_free(&dictionary->by_hash);
    tc_buffer_free(&dictionary->by_symbol);
    tc_buffer_free(&dictionary->mended);
}

void parquet_take_entries(parquet_dictionary *dictionary, tc_buffer *entries)
{
    tc_buffer_swap(&dictionary->entries, entries);
    tc_table_free(&dictionary->by_hash);
    dictionary->by_symbol.size = 0;
    dictionary->latest = 0;
}

TC_INLINE bool holds(const parquet_dictionary *dictionary, const hashed_entry *entry, tc_bytes text)
{
    const tc_bytes held = parquet_entry_at(dictionary->entries.data + entry->start);
    return held.size == text.size && memcmp(held.data, text.data, text.size) == 0;
}

/* Sets `latest` to the text's index, or else *key to one that is free for it. */
TC_INLINE bool find(parquet_dictionary *dictionary, tc_bytes text, tc_key *key)
{
    const tc_table *table = &dictionary->by_hash;
    if (table->count > 0 && holds(dictionary, tc_table_at(table, dictionary->latest), text))
        return true;
    *key = tc_word_key(tc_hash_bytes(text.data, text.size));
    for (const hashed_entry *entry; (entry = tc_table_peek(table, *key)); key->second++) {
        if (holds(dictionary, entry, text)) {
            dictionary->latest = (uint32_t)(entry - TC_ITEMS(hashed_entry, &table->entries));
            return true;
        }
    }
    return false;
}

static tc_status add(parquet_dictionary *dictionary, tc_bytes text, tc_key key)
{
    const size_t start = dictionary->entries.size;
    uint8_t *to = tc_buffer_push(&dictionary->entries, PARQUET_SIZE_BYTES + text.size);
    hashed_entry *entry = to ? tc_table_add(&dictionary->by_hash, key) : NULL;
    if (!entry)
        return TC_ERR_MEMORY;
    entry->start = start;
    tc_store_word(to, text.size, false);
    memcpy(to + PARQUET_SIZE_BYTES, text.data, text.size);
    dictionary->latest = (uint32_t)dictionary->by_hash.count - 1;
    return TC_OK;
}

static TC_COLD tc_status search_mended(parquet_dictionary *dictionary, const tc_string *text,
                                       int64_t *index, bool *replaced)
{
    TC_TRY(tc_buffer_reserve(&dictionary->mended, (size_t)TC_TEXT_GROWTH * text->size));
    uint8_t *start = dictionary->mended.data;
    const tc_bytes mended = {start, (size_t)(tc_put_utf8(start, text, replaced) - start)};
    tc_key key;
    if (!find(dictionary, mended, &key))
        TC_TRY(add(dictionary, mended, key));
    *index = dictionary->latest;
    return TC_OK;
}

tc_status parquet_search(parquet_dictionary *dictionary, const tc_string *text, int64_t *index,
                         bool *replaced)
{
    const tc_bytes bytes = tc_string_bytes(text);
    tc_key key;
    if (!find(dictionary, bytes, &key)) {
        if (!text->is_plain && !tc_is_utf8(bytes))
            return search_mended(dictionary, text, index, replaced);
        TC_TRY(add(dictionary, bytes, key));
    }
    *index = dictionary->latest;
    if (!text->symbol && text->size > 0)
        return TC_OK;
    uint32_t *known = tc_beside_slot(&dictionary->by_symbol, sizeof *known, text->symbol);
    if (!known)
        return TC_ERR_MEMORY;
    *known = dictionary->latest + 1;
    return TC_OK;
}
