/* What the output for a viewer was found to hold. */
#ifndef TC_FUZZ_EVENT_COUNTS_H
#define TC_FUZZ_EVENT_COUNTS_H

#include <stdint.h>

typedef struct event_counts {
    uint64_t starts; /* of slices and async spans; a complete event has a start and an end */
    uint64_t ends;
    uint64_t scheduling;
} event_counts;

#endif
