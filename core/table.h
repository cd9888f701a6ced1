/* A hash table from two words to an entry of fixed size.
 *
 * Entries lie in one array, in the order in which they were added, so walking a table gives the
 * same order in every run. Each entry type starts with its tc_key. Adding or removing an entry may
 * move the others; only removing changes their indexes. */
#ifndef TC_CORE_TABLE_H
#define TC_CORE_TABLE_H

#include "core/hash.h"

typedef struct tc_key {
    uint64_t first;
    uint64_t second;
} tc_key;

typedef struct tc_table {
    size_t entry_size;
    size_t count;
    tc_buffer entries;
    uint32_t *buckets; /* an entry's index plus one, or 0 */
    size_t bucket_mask;
    uint64_t seed;
    tc_key *recent; /* the entry that was last found, which traces tend to want again */
} tc_table;

/* An empty table of entries of `type`. */
#define TC_TABLE_OF(type) ((tc_table){.entry_size = sizeof(type)})

TC_INLINE tc_key tc_thread_key(tc_thread thread)
{
    return (tc_key){thread.pid, thread.tid};
}

TC_INLINE tc_key tc_word_key(uint64_t word)
{
    return (tc_key){word, 0};
}

/* Spans match on their category and id; those on a track of their input, on its id alone. */
TC_INLINE tc_key tc_span_key_of(uint32_t track, const tc_string *category, uint64_t id)
{
    return (tc_key){track ? 0 : tc_name_key(category), id};
}

TC_INLINE tc_key tc_span_key(const tc_record *event)
{
    return tc_span_key_of(event->track, event->category, event->as.id);
}

/* The same, for the TC_ARG_BINDS_SPAN of a flow event. */
TC_INLINE tc_key tc_bound_span_key(const tc_arg *binding)
{
    return (tc_key){tc_name_key(binding->name), binding->value.u};
}

/* Four values tell one series of a counter from another, so three are hashed into one word. */
TC_INLINE tc_key tc_series_key(const tc_record *counter, const tc_arg *series)
{
    const uint64_t pid = tc_hash_word(0, counter->thread.pid);
    const uint64_t names = tc_hash_word(pid, tc_name_key(counter->name));
    return (tc_key){tc_hash_word(names, tc_name_key(series->name)), counter->as.id};
}

TC_INLINE void *tc_table_at(const tc_table *table, size_t index)
{
    return table->entries.data + index * table->entry_size;
}

TC_INLINE size_t tc_table_index_of(const tc_table *table, const void *entry)
{
    return (size_t)((const uint8_t *)entry - table->entries.data) / table->entry_size;
}

TC_INLINE size_t tc_home_bucket(const tc_table *table, tc_key key)
{
    return tc_hash_word(tc_hash_word(table->seed, key.first), key.second) & table->bucket_mask;
}

TC_INLINE tc_key *tc_entry_in(const tc_table *table, size_t bucket)
{
    return tc_table_at(table, table->buckets[bucket] - 1);
}

/* The bucket that holds `key`, or the empty one where it would go. */
TC_INLINE size_t tc_bucket_for(const tc_table *table, tc_key key)
{
    size_t bucket = tc_home_bucket(table, key);
    for (; table->buckets[bucket]; bucket = (bucket + 1) & table->bucket_mask) {
        const tc_key *found = tc_entry_in(table, bucket);
        if (TC_LIKELY(found->first == key.first && found->second == key.second))
            break;
    }
    return bucket;
}

/* The entry with this key, or NULL. Several threads may peek into one table at once. */
static inline void *tc_table_peek(const tc_table *table, tc_key key)
{
    if (table->count == 0)
        return NULL;
    const size_t bucket = tc_bucket_for(table, key);
    return table->buckets[bucket] ? tc_entry_in(table, bucket) : NULL;
}

/* The same, but faster where a key comes again and again. */
TC_INLINE void *tc_table_find(tc_table *table, tc_key key)
{
    tc_key *recent = table->recent;
    if (recent && recent->first == key.first && recent->second == key.second)
        return recent;
    recent = tc_table_peek(table, key);
    if (recent)
        table->recent = recent;
    return recent;
}

/* Adds an entry for a key that has none, zeroed but for the key. NULL if out of memory. */
void *tc_table_add(tc_table *table, tc_key key);

/* The entry with this key, added if there was none. NULL if out of memory. */
TC_INLINE void *tc_table_get(tc_table *table, tc_key key)
{
    void *entry = tc_table_find(table, key);
    return TC_LIKELY(entry) ? entry : tc_table_add(table, key);
}

/* The last entry takes the place of the removed one. */
void tc_table_remove(tc_table *table, void *entry);

/* Leaves the table empty and ready. */
void tc_table_free(tc_table *table);

#endif
