/* How a broken property ends the run, so that libFuzzer keeps the input. */
#ifndef TC_FUZZ_REQUIRE_H
#define TC_FUZZ_REQUIRE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool holds, const char *property)
{
    if (holds)
        return;
    (void)fprintf(stderr, "broken property: %s\n", property);
    abort();
}

#endif
