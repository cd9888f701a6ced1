/* Choosing and calibrating a recording's clock. */
#ifndef TC_RECORDER_CLOCK_H
#define TC_RECORDER_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tc_clock {
    bool reads_counter; /* or else CLOCK_MONOTONIC */
    uint64_t ticks_per_second;
    uint64_t anchor_ticks;
    uint64_t anchor_wall_time; /* nanoseconds since 1970 */
} tc_clock;

/* The CPU's counter if that is allowed and fit. May sleep for a millisecond. */
tc_clock tc_choose_clock(bool allow_counter);

#endif
