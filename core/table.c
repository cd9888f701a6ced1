#include "core/table.h"

#include <stdlib.h>

enum {
    FIRST_BUCKET_COUNT = 64,
    SMALL_COUNT = 1 << 10, /* below this, a collision costs more than room does */
    LARGE_COUNT = 1 << 16, /* from here on, memory matters more than short probes */
};

static bool grow_buckets(tc_table *table)
{
    const size_t count = table->buckets ? 2 * (table->bucket_mask + 1) : FIRST_BUCKET_COUNT;
    uint32_t *buckets = calloc(count, sizeof *buckets);
    if (!buckets)
        return false;
    free(table->buckets);
    table->buckets = buckets;
    table->bucket_mask = count - 1;
    /* An address differs from run to run, so no file can be made of ids that all collide. */
    table->seed = tc_hash_word(0, (uintptr_t)buckets);
    for (size_t i = 0; i < table->count; i++)
        buckets[tc_bucket_for(table, *(tc_key *)tc_table_at(table, i))] = (uint32_t)i + 1;
    return true;
}

TC_COLD void *tc_table_add(tc_table *table, tc_key key)
{
    const size_t buckets_per_entry = table->count < SMALL_COUNT   ? 12
                                     : table->count < LARGE_COUNT ? 3
                                                                  : 2;
    if (buckets_per_entry * table->count >= table->bucket_mask && !grow_buckets(table))
        return NULL;
    tc_key *entry = tc_buffer_push(&table->entries, table->entry_size);
    if (!entry)
        return NULL;
    memset(entry, 0, table->entry_size);
    *entry = key;
    table->buckets[tc_bucket_for(table, key)] = (uint32_t)++table->count;
    table->recent = entry;
    return entry;
}

/* Empties a bucket, moving up those entries that had probed past it. */
static void vacate(tc_table *table, size_t hole)
{
    const size_t mask = table->bucket_mask;
    for (size_t next = (hole + 1) & mask; table->buckets[next]; next = (next + 1) & mask) {
        const size_t home = tc_home_bucket(table, *tc_entry_in(table, next));
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            table->buckets[hole] = table->buckets[next];
            hole = next;
        }
    }
    table->buckets[hole] = 0;
}

void tc_table_remove(tc_table *table, void *entry)
{
    const size_t bucket = tc_bucket_for(table, *(tc_key *)entry);
    const uint32_t position = table->buckets[bucket];
    vacate(table, bucket);

    const tc_key *last = tc_table_at(table, table->count - 1);
    if (last != entry) {
        table->buckets[tc_bucket_for(table, *last)] = position;
        memcpy(entry, last, table->entry_size);
    }
    table->count--;
    table->entries.size -= table->entry_size;
    table->recent = NULL;
}

void tc_table_free(tc_table *table)
{
    tc_buffer_free(&table->entries);
    free(table->buckets);
    *table = (tc_table){.entry_size = table->entry_size};
}
