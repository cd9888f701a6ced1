/* The times of JSON entries. Their ticks are exact but of unstated length, and their wall-clock
 * times are coarse and can step, so the second tells the length of the first. */
#ifndef TC_PARSER_SIGNPOSTS_LOG_CLOCK_H
#define TC_PARSER_SIGNPOSTS_LOG_CLOCK_H

#include "core/table.h"
#include "core/ticks.h"
#include "parser/signposts/signpost.h"

typedef struct log_reading {
    bool is_set;
    uint64_t boot;
    uint64_t ticks;
    int64_t wall_time;
} log_reading;

typedef struct log_clock {
    tc_context *context;
    tc_tick_rate rate;     /* zeroed until it is known */
    log_reading reference; /* against which the rate is measured */
    log_reading latest;    /* that was converted */
    uint64_t boot;         /* the latest that an entry named */
    tc_table boots;
    int64_t wall_time_at_zero;
} log_clock;

/* `tick_rate` is 0 to work it out. */
log_clock log_clock_new(tc_context *context, uint64_t tick_rate);
void log_clock_free(log_clock *clock);

TC_INLINE bool log_knows_rate(const log_clock *clock)
{
    return clock->rate.per_second != 0;
}

/* Takes each entry that has both times, in input order, and fills in a boot that it leaves out. */
void log_observe(log_clock *clock, signpost *post);

/* Once the rate is known, replaces the wall-clock time with the nanoseconds since the first boot.
 * Clears *fits if that is out of range. */
tc_status log_convert_ticks(log_clock *clock, signpost *post, bool *fits);

#endif
