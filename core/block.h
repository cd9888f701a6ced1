/* Sixteen bytes of text, compared at once. */
#ifndef TC_CORE_BLOCK_H
#define TC_CORE_BLOCK_H

#include "core/compiler.h"

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    TC_BLOCK_SIZE = 16
};

/* Signed, so that one comparison finds both the controls and whatever is not ASCII. */
typedef int8_t tc_block __attribute__((vector_size(TC_BLOCK_SIZE)));

TC_INLINE tc_block tc_load_block(const uint8_t *from)
{
    tc_block bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

/* The index of the first true lane of a comparison, or TC_BLOCK_SIZE. */
TC_INLINE size_t tc_first_true(tc_block lanes)
{
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)lanes) | 1U << TC_BLOCK_SIZE);
#else
    uint64_t halves[2];
    memcpy(halves, &lanes, sizeof halves);
    for (size_t i = 0; i < 2; i++) {
        if (halves[i] == 0)
            continue;
        const int bit = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_clzll(halves[i])
                                                               : __builtin_ctzll(halves[i]);
        return 8 * i + (size_t)bit / 8;
    }
    return TC_BLOCK_SIZE;
#endif
}

#endif
