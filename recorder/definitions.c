#include "recorder/definitions.h"

#include <stdlib.h>

enum {
    /* A provider's records are keyed by string slot, or by these. */
    FIRST_THREAD_KEY = FXT_STRING_SLOTS,
    CLOCK_KEY = FIRST_THREAD_KEY + FXT_THREAD_SLOTS,

    /* A name that no thread slot leads to is forgotten after this many newer ones, or up to twice
     * as many, so that threads may come and go for ever. */
    NAME_LIFETIME = 4096,
};

typedef struct kept_record {
    tc_key key;
    uint64_t *words;
    uint64_t last_needed; /* for names: names_taken at that time */
} kept_record;

typedef struct provider {
    tc_key id;
    uint64_t *info; /* NULL if that record was not among those taken */
    tc_table records;
} provider;

tc_definitions tc_definitions_new(uint32_t first_provider)
{
    return (tc_definitions){.current_provider = first_provider,
                            .providers = TC_TABLE_OF(provider),
                            .names = TC_TABLE_OF(kept_record)};
}

static void free_records(tc_table *records)
{
    for (size_t i = 0; i < records->count; i++)
        free(((kept_record *)tc_table_at(records, i))->words);
    tc_table_free(records);
}

static void empty_provider(provider *own)
{
    free(own->info);
    own->info = NULL;
    free_records(&own->records);
}

void tc_definitions_free(tc_definitions *definitions)
{
    for (size_t i = 0; i < definitions->providers.count; i++)
        empty_provider(tc_table_at(&definitions->providers, i));
    tc_table_free(&definitions->providers);
    free_records(&definitions->names);
    *definitions = tc_definitions_new(definitions->current_provider);
}

static provider *current_provider(tc_definitions *definitions)
{
    provider *own =
        tc_table_get(&definitions->providers, tc_word_key(definitions->current_provider));
    if (own && own->records.entry_size == 0)
        own->records = TC_TABLE_OF(kept_record);
    return own;
}

static bool resize(uint64_t **words, size_t count)
{
    uint64_t *resized = realloc(*words, count * TC_WORD);
    if (resized)
        *words = resized;
    return resized != NULL;
}

static tc_status copy_record(uint64_t **copy, tc_words record)
{
    if (!resize(copy, record.count))
        return TC_ERR_MEMORY;
    memcpy(*copy, record.data, record.count * TC_WORD);
    return TC_OK;
}

static tc_status keep(tc_definitions *definitions, uint64_t key, tc_words record)
{
    provider *own = current_provider(definitions);
    kept_record *kept = own ? tc_table_get(&own->records, tc_word_key(key)) : NULL;
    return kept ? copy_record(&kept->words, record) : TC_ERR_MEMORY;
}

static tc_status take_metadata(tc_definitions *definitions, tc_words record)
{
    const uint64_t header = record.data[0];
    const uint64_t kind = fxt_get(header, FXT_KIND);
    definitions->has_magic |= header == FXT_MAGIC;
    if (kind == FXT_PROVIDER_INFO || kind == FXT_PROVIDER_SECTION)
        definitions->current_provider = (uint32_t)fxt_get(header, FXT_PROVIDER_ID);
    if (kind != FXT_PROVIDER_INFO)
        return TC_OK;
    /* The id has passed to a new recorder. */
    provider *own = current_provider(definitions);
    if (!own)
        return TC_ERR_MEMORY;
    empty_provider(own);
    return copy_record(&own->info, record);
}

static tc_key name_key(bool of_thread, uint64_t pid, uint64_t tid)
{
    return (tc_key){of_thread, of_thread ? tid : pid};
}

static void renew_name(tc_definitions *definitions, tc_key key)
{
    kept_record *name = tc_table_find(&definitions->names, key);
    if (name)
        name->last_needed = definitions->names_taken;
}

static void renew_names_in_slots(tc_definitions *definitions, const provider *own)
{
    for (size_t i = 0; i < own->records.count; i++) {
        const uint64_t *words = ((kept_record *)tc_table_at(&own->records, i))->words;
        if (fxt_get(words[0], FXT_TYPE) == FXT_THREAD) {
            renew_name(definitions, name_key(false, words[1], words[2]));
            renew_name(definitions, name_key(true, words[1], words[2]));
        }
    }
}

static void forget_old_names(tc_definitions *definitions)
{
    for (size_t i = 0; i < definitions->providers.count; i++)
        renew_names_in_slots(definitions, tc_table_at(&definitions->providers, i));
    for (size_t i = definitions->names.count; i-- > 0;) {
        kept_record *name = tc_table_at(&definitions->names, i);
        if (definitions->names_taken - name->last_needed >= NAME_LIFETIME) {
            free(name->words);
            tc_table_remove(&definitions->names, name);
        }
    }
}

/* The slot may be set again, so the name takes its text. A slot that was set before the first
 * record taken stays a slot, and is still right where tc_definitions_write() puts names. */
static void spell_out(provider *own, tc_naming *naming)
{
    const kept_record *string =
        naming->slot ? tc_table_find(&own->records, tc_word_key(naming->slot)) : NULL;
    if (!string)
        return;
    naming->slot = 0;
    naming->text = (tc_bytes){(const uint8_t *)(string->words + 1),
                              fxt_get(string->words[0], FXT_STRING_SIZE)};
}

static tc_status take_name(tc_definitions *definitions, tc_words record)
{
    tc_naming naming;
    if (!tc_read_naming(record, &naming))
        return TC_OK;
    if (++definitions->names_taken % NAME_LIFETIME == 0)
        forget_old_names(definitions);
    provider *own = current_provider(definitions);
    kept_record *name =
        tc_table_get(&definitions->names, name_key(naming.of_thread, naming.pid, naming.tid));
    if (!own || !name)
        return TC_ERR_MEMORY;
    spell_out(own, &naming);
    if (!resize(&name->words, tc_naming_words(&naming)))
        return TC_ERR_MEMORY;
    tc_put_naming(&(traceconv_cursor){.next = name->words}, &naming);
    name->last_needed = definitions->names_taken;
    return TC_OK;
}

/* Sizes are checked, since misuse of the fast path can make any word look like a header. */
tc_status tc_definitions_take(tc_definitions *definitions, tc_words record)
{
    const uint64_t header = record.data[0];
    switch (fxt_get(header, FXT_TYPE)) {
    case FXT_METADATA:
        return take_metadata(definitions, record);
    case FXT_INITIALIZATION:
        return keep(definitions, CLOCK_KEY, record);
    case FXT_STRING:
        if (record.count != 1 + traceconv_fast_words(fxt_get(header, FXT_STRING_SIZE)))
            return TC_OK;
        return keep(definitions, fxt_get(header, FXT_STRING_SLOT), record);
    case FXT_THREAD:
        if (record.count != TC_THREAD_WORDS)
            return TC_OK;
        return keep(definitions, FIRST_THREAD_KEY + fxt_get(header, FXT_THREAD_SLOT), record);
    case FXT_KERNEL_OBJECT:
        return take_name(definitions, record);
    default:
        return TC_OK;
    }
}

static tc_status write_word(tc_buffer *output, uint64_t word)
{
    return tc_buffer_append(output, &word, sizeof word);
}

static tc_status write_record(tc_buffer *output, const uint64_t *words)
{
    return tc_buffer_append(output, words, fxt_get(words[0], FXT_WORDS) * TC_WORD);
}

static tc_status write_records(tc_buffer *output, const tc_table *records)
{
    for (size_t i = 0; i < records->count; i++)
        TC_TRY(write_record(output, ((kept_record *)tc_table_at(records, i))->words));
    return TC_OK;
}

tc_status tc_definitions_write(const tc_definitions *definitions, tc_buffer *output)
{
    const tc_table *providers = &definitions->providers;
    const uint64_t current = tc_provider_section(definitions->current_provider);
    if (definitions->has_magic)
        TC_TRY(write_word(output, FXT_MAGIC));
    if (providers->count == 0)
        return TC_OK;
    for (size_t i = 0; i < providers->count; i++) {
        const provider *own = tc_table_at(providers, i);
        if (own->info)
            TC_TRY(write_record(output, own->info));
    }
    TC_TRY(write_word(output, current));
    TC_TRY(write_records(output, &definitions->names));
    for (size_t i = 0; i < providers->count; i++) {
        const provider *own = tc_table_at(providers, i);
        TC_TRY(write_word(output, tc_provider_section((uint32_t)own->id.first)));
        TC_TRY(write_records(output, &own->records));
    }
    return write_word(output, current);
}
