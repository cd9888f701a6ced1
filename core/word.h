/* 64-bit words in memory of any alignment, in a stated byte order. */
#ifndef TC_CORE_WORD_H
#define TC_CORE_WORD_H

#include "core/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    TC_WORD = 8
};

#define TC_HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

TC_INLINE uint64_t tc_load_word(const void *from, bool big_endian)
{
    uint64_t word;
    memcpy(&word, from, sizeof word);
    return big_endian == TC_HOST_IS_BIG_ENDIAN ? word : __builtin_bswap64(word);
}

TC_INLINE void tc_store_word(void *to, uint64_t word, bool big_endian)
{
    if (big_endian != TC_HOST_IS_BIG_ENDIAN)
        word = __builtin_bswap64(word);
    memcpy(to, &word, sizeof word);
}

/* The `count` low bytes of a word, for a count below 8. */
TC_INLINE uint64_t tc_low_bytes(uint64_t word, size_t count)
{
    return word & ((UINT64_C(1) << (count * 8)) - 1);
}

TC_INLINE uint64_t tc_round_up_to_word(uint64_t size)
{
    return (size + TC_WORD - 1) & ~(uint64_t)(TC_WORD - 1);
}

#endif
