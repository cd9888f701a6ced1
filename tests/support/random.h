/* Repeatable pseudo-random numbers. Any value of the state is a good seed. */
#ifndef TC_TESTS_SUPPORT_RANDOM_H
#define TC_TESTS_SUPPORT_RANDOM_H

#include "core/compiler.h"

#include <stdint.h>

/* SplitMix64. */
TC_INLINE uint64_t tc_random(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

TC_INLINE uint64_t tc_random_below(uint64_t *state, uint64_t bound)
{
    return tc_random(state) % bound;
}

/* Every magnitude is as likely as any other. */
TC_INLINE uint64_t tc_random_magnitude(uint64_t *state)
{
    const uint64_t shift = tc_random_below(state, 64);
    return tc_random(state) >> shift;
}

#endif
