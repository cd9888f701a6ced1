#include "parser/fxt/providers.h"

#include "core/held.h"
#include "core/limits.h"
#include "core/text_store.h"

#include <stdlib.h>

enum {
    BEFORE_ANY_PROVIDER = 1,
    FIRST_THREAD_KEY = FXT_STRING_SLOTS, /* thread slots follow string slots in `slots` */
};

typedef struct provider {
    tc_key id;
    uint32_t number;
    tc_tick_rate rate;
    bool rate_is_stated;
} provider;

typedef struct definition {
    tc_key provider_and_slot;
    union {
        const tc_string *string;
        tc_thread thread;
    };
} definition;

fxt_providers *fxt_providers_new(tc_context *context, uint64_t default_tick_rate)
{
    fxt_providers *providers = calloc(1, sizeof *providers);
    if (!providers || tc_extend_zeroed(&providers->strings, 1, sizeof(fxt_string_slot)) != TC_OK) {
        free(providers);
        return NULL;
    }
    providers->context = context;
    providers->current = BEFORE_ANY_PROVIDER;
    providers->base_rate =
        tc_tick_rate_of(default_tick_rate ? default_tick_rate : TC_NS_PER_SECOND);
    providers->rate = providers->base_rate;
    providers->providers = TC_TABLE_OF(provider);
    providers->slots = TC_TABLE_OF(definition);
    return providers;
}

void fxt_providers_free(fxt_providers *providers)
{
    if (!providers)
        return;
    for (size_t i = 0; i < providers->slots.count; i++) {
        const definition *defined = tc_table_at(&providers->slots, i);
        if (defined->provider_and_slot.second < FIRST_THREAD_KEY)
            free(tc_string_memory(defined->string));
    }
    tc_table_free(&providers->slots);
    tc_table_free(&providers->providers);
    tc_buffer_free(&providers->strings);
    free(providers);
}

static const definition *find_definition(fxt_providers *providers, uint64_t slot_key)
{
    const definition *own =
        tc_table_find(&providers->slots, (tc_key){providers->current, slot_key});
    return own ? own : tc_table_find(&providers->slots, (tc_key){BEFORE_ANY_PROVIDER, slot_key});
}

static void cache_string(fxt_providers *providers, uint16_t slot, const tc_string *string)
{
    TC_ITEMS(fxt_string_slot, &providers->strings)
    [slot] = (fxt_string_slot){providers->current, string->size, string};
}

bool fxt_load_string(fxt_providers *providers, uint16_t slot)
{
    const definition *defined = find_definition(providers, slot);
    if (!defined && slot != 0)
        return false;
    cache_string(providers, slot, defined ? defined->string : &tc_empty_string);
    return true;
}

bool fxt_load_thread(fxt_providers *providers, uint8_t slot)
{
    const definition *defined = find_definition(providers, FIRST_THREAD_KEY + (uint64_t)slot);
    if (!defined)
        return false;
    providers->threads[slot].provider = providers->current;
    providers->threads[slot].thread = defined->thread;
    return true;
}

static tc_status get_definition(fxt_providers *providers, uint64_t slot_key, uint64_t offset,
                                definition **defined)
{
    *defined = tc_table_get(&providers->slots, (tc_key){providers->current, slot_key});
    if (!*defined)
        return TC_ERR_MEMORY;
    if (providers->slots.count > TC_MAX_SLOTS)
        return tc_fail_limit(providers->context, offset, TC_MAX_SLOTS, "string and thread slots");
    return TC_OK;
}

/* Earlier records that are still under way may point to the string. */
static tc_status retire_string(fxt_providers *providers, definition *defined, tc_batch *batch)
{
    void *memory = tc_string_memory(defined->string);
    if (memory) {
        TC_TRY(tc_batch_adopt(batch, memory));
        providers->text_size -= defined->string->size;
    }
    defined->string = NULL;
    return TC_OK;
}

static tc_status define_string(fxt_providers *providers, const tc_record *record, tc_batch *batch)
{
    const uint16_t slot = record->fxt.name_ref;
    const tc_bytes text = tc_string_bytes(record->name);
    definition *defined;
    TC_TRY(tc_extend_zeroed(&providers->strings, slot + 1U, sizeof(fxt_string_slot)));
    TC_TRY(get_definition(providers, slot, record->offset, &defined));
    TC_TRY(retire_string(providers, defined, batch));
    TC_TRY(tc_symbols_intern(&providers->context->symbols, text, &defined->string));
    if (!defined->string) {
        providers->text_size += text.size;
        if (providers->text_size > TC_MAX_STRING_BYTES)
            return tc_fail_limit(providers->context, record->offset, TC_MAX_STRING_BYTES,
                                 "bytes in string slots");
        TC_TRY(tc_define_text(providers->context, text, &defined->string));
    }
    cache_string(providers, slot, defined->string);
    return TC_OK;
}

static tc_status define_thread(fxt_providers *providers, const tc_record *record)
{
    const uint8_t slot = record->fxt.thread_ref;
    definition *defined;
    TC_TRY(get_definition(providers, FIRST_THREAD_KEY + (uint64_t)slot, record->offset, &defined));
    defined->thread = record->thread;
    providers->threads[slot].provider = providers->current;
    providers->threads[slot].thread = record->thread;
    return TC_OK;
}

static tc_status switch_provider(fxt_providers *providers, const tc_record *record)
{
    provider *next = tc_table_get(&providers->providers, tc_word_key(record->as.provider.id));
    if (!next)
        return TC_ERR_MEMORY;
    if (providers->providers.count > TC_MAX_PROVIDERS)
        return tc_fail_limit(providers->context, record->offset, TC_MAX_PROVIDERS, "providers");
    if (next->number == 0) {
        next->number = BEFORE_ANY_PROVIDER + (uint32_t)providers->providers.count;
        next->rate = providers->base_rate;
        next->rate_is_stated = providers->base_rate_is_stated;
    }
    providers->current = next->number;
    providers->rate = next->rate;
    providers->rate_is_stated = next->rate_is_stated;
    return TC_OK;
}

static void set_rate(fxt_providers *providers, uint64_t ticks_per_second)
{
    providers->rate = tc_tick_rate_of(ticks_per_second);
    providers->rate_is_stated = true;
    if (providers->current == BEFORE_ANY_PROVIDER) {
        providers->base_rate = providers->rate;
        providers->base_rate_is_stated = true;
        return;
    }
    provider *own =
        tc_table_at(&providers->providers, providers->current - BEFORE_ANY_PROVIDER - 1);
    own->rate = providers->rate;
    own->rate_is_stated = true;
}

tc_status fxt_providers_apply(fxt_providers *providers, const tc_record *record, tc_batch *batch)
{
    switch (record->kind) {
    case TC_STRING_SLOT:
        return record->fxt.name_ref ? define_string(providers, record, batch) : TC_OK;
    case TC_THREAD_SLOT:
        return record->fxt.thread_ref ? define_thread(providers, record) : TC_OK;
    case TC_PROVIDER_INFO:
    case TC_PROVIDER_SECTION:
        return switch_provider(providers, record);
    case TC_CLOCK:
        if (record->as.clock.ticks_per_second)
            set_rate(providers, record->as.clock.ticks_per_second);
        return TC_OK;
    default:
        return TC_OK;
    }
}

bool fxt_provider_is_known(fxt_providers *providers, uint32_t id)
{
    return tc_table_find(&providers->providers, tc_word_key(id)) != NULL;
}
