#include "recorder/recording.h"

#include <stdlib.h>

/* No program's own address has these bits. */
#define GENERATED_ID_MARK (UINT64_C(0xffff) << 48)

/* The lock is held. */
static traceconv_category *find_or_add(traceconv_recording *recording, const char *name)
{
    traceconv_category *category = recording->categories;
    while (category && strcmp(category->name, name) != 0)
        category = category->next;
    if (category)
        return category;
    const size_t size = strlen(name) + 1;
    category = malloc(sizeof *category + size);
    if (!category)
        return NULL;
    atomic_init(&category->is_on, true);
    category->recording = recording;
    category->next = recording->categories;
    memcpy(category->name, name, size);
    return recording->categories = category;
}

traceconv_status traceconv_category_get(traceconv_recording *recording, const char *name,
                                        traceconv_category **category)
{
    *category = NULL;
    if (strlen(name) > FXT_MAX_STRING_SIZE)
        return TRACECONV_ERR_LIMIT;
    tc_recording_lock(recording);
    *category = find_or_add(recording, name);
    tc_recording_unlock(recording);
    return *category ? TRACECONV_OK : TRACECONV_ERR_MEMORY;
}

void traceconv_category_switch(traceconv_category *category, bool on)
{
    if (category)
        atomic_store_explicit(&category->is_on, on, memory_order_relaxed);
}

bool traceconv_category_is_on(const traceconv_category *category)
{
    return category && atomic_load_explicit(&category->is_on, memory_order_relaxed);
}

uint64_t traceconv_interval_id_new(traceconv_category *category)
{
    if (!category)
        return GENERATED_ID_MARK;
    return GENERATED_ID_MARK |
           atomic_fetch_add_explicit(&category->recording->interval_ids, 1, memory_order_relaxed);
}

uint64_t traceconv_interval_id_of(const void *object)
{
    return (uintptr_t)object;
}
