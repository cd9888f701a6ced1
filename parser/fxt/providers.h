/* The state that FXT keeps for each provider: string slots, thread slots and the tick rate.
 *
 * What a provider lacks falls back to what was set before any provider. Definitions live in one
 * table for all providers, so that a provider costs only what it defines; an array in front of it
 * makes the usual look-up one load. */
#ifndef TC_PARSER_FXT_PROVIDERS_H
#define TC_PARSER_FXT_PROVIDERS_H

#include "core/batch.h"
#include "core/context.h"
#include "core/fxt.h"
#include "core/table.h"
#include "core/ticks.h"

typedef struct fxt_string_slot {
    uint32_t provider;
    uint32_t size; /* of the string, which then need not be loaded */
    const tc_string *string;
} fxt_string_slot;

typedef struct fxt_providers {
    tc_context *context;
    uint32_t current; /* the provider's number, from 1 */
    tc_tick_rate rate;
    bool rate_is_stated;

    tc_tick_rate base_rate;
    bool base_rate_is_stated;
    tc_table providers;
    tc_table slots;
    size_t text_size; /* of the strings in `slots` that are not symbols */

    struct {
        uint32_t provider;
        tc_thread thread;
    } threads[FXT_THREAD_SLOTS];
    tc_buffer strings; /* of fxt_string_slot, up to the highest slot that any provider defined */
} fxt_providers;

/* NULL if out of memory. */
fxt_providers *fxt_providers_new(tc_context *context, uint64_t default_tick_rate);
void fxt_providers_free(fxt_providers *providers);

/* Carries out a record that defines a slot, switches provider or sets the rate. A string that
 * loses its slot lives on as long as `batch`. */
tc_status fxt_providers_apply(fxt_providers *providers, const tc_record *record, tc_batch *batch);

bool fxt_provider_is_known(fxt_providers *providers, uint32_t id);

/* These fill the arrays, and return false for a slot that is not defined. */
bool fxt_load_string(fxt_providers *providers, uint16_t slot);
bool fxt_load_thread(fxt_providers *providers, uint8_t slot);

/* NULL if the slot is not defined. */
TC_INLINE const fxt_string_slot *fxt_string_in(fxt_providers *providers, uint16_t slot)
{
    if (TC_UNLIKELY(slot * sizeof(fxt_string_slot) >= providers->strings.size))
        return NULL;
    const fxt_string_slot *cached = &TC_ITEMS(fxt_string_slot, &providers->strings)[slot];
    if (TC_LIKELY(cached->provider == providers->current) || fxt_load_string(providers, slot))
        return cached;
    return NULL;
}

/* NULL if the slot is not defined. */
TC_INLINE const tc_thread *fxt_thread_in(fxt_providers *providers, uint8_t slot)
{
    if (TC_LIKELY(providers->threads[slot].provider == providers->current) ||
        fxt_load_thread(providers, slot))
        return &providers->threads[slot].thread;
    return NULL;
}

#endif
