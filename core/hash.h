/* Fast hashes, the same on every machine, for tables and for ids that a trace gives as text. */
#ifndef TC_CORE_HASH_H
#define TC_CORE_HASH_H

#include "core/record.h"
#include "core/word.h"

TC_INLINE uint64_t tc_hash_word(uint64_t hash, uint64_t word)
{
    const tc_uint128 product = (tc_uint128)(hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* Reads up to the next multiple of 8 bytes. */
TC_INLINE uint64_t tc_hash_bytes(const uint8_t *bytes, size_t size)
{
    uint64_t hash = tc_hash_word(UINT64_C(0x243f6a8885a308d3), size);
    for (; size >= TC_WORD; size -= TC_WORD, bytes += TC_WORD)
        hash = tc_hash_word(hash, tc_load_word(bytes, false));
    return size ? tc_hash_word(hash, tc_low_bytes(tc_load_word(bytes, false), size)) : hash;
}

/* One word that stands for a name or category in a table's key. The same name is pooled either
 * always or never, so its key does not change. */
TC_INLINE uint64_t tc_name_key(const tc_string *name)
{
    if (name->symbol || name->size == 0)
        return name->symbol;
    return tc_hash_bytes((const uint8_t *)name->bytes, name->size) | UINT64_C(1) << 63;
}

#endif
