#include "parser/signposts/log/clock.h"

#include "core/limits.h"

#include <stdlib.h>

enum {
    APPLE_SILICON_RATE = 24000000,
    /* Nanoseconds. The two rates are 42 times apart, so a short stretch tells them apart. */
    SHORTEST_MEASURE = 20000,
    ROUNDING = 2000,
    SMALLEST_STEP = 10000000,
    DRIFT_SHARE = 50, /* the clocks may differ by one part in so many */
};

typedef struct boot {
    tc_key key;
    int64_t start;
} boot;

log_clock log_clock_new(tc_context *context, uint64_t tick_rate)
{
    return (log_clock){.context = context,
                       .rate = tick_rate ? tc_tick_rate_of(tick_rate) : (tc_tick_rate){0},
                       .boots = TC_TABLE_OF(boot)};
}

void log_clock_free(log_clock *clock)
{
    tc_table_free(&clock->boots);
}

static log_reading reading_of(const signpost *post)
{
    return (log_reading){true, post->run, post->ticks, post->time};
}

/* Whether as much time lies between two readings by ticks as by the wall clock. */
static bool agree(const tc_tick_rate *rate, log_reading a, log_reading b, int64_t tolerance)
{
    const bool is_forward = a.ticks <= b.ticks;
    const uint64_t ticks = is_forward ? b.ticks - a.ticks : a.ticks - b.ticks;
    const int64_t elapsed = is_forward ? b.wall_time - a.wall_time : a.wall_time - b.wall_time;
    int64_t difference = 0;
    return ticks <= rate->max_ticks &&
           !__builtin_sub_overflow(tc_ticks_to_ns(rate, ticks), elapsed, &difference) &&
           llabs(difference) <= tolerance + llabs(elapsed) / DRIFT_SHARE;
}

void log_observe(log_clock *clock, signpost *post)
{
    static const uint64_t rates[] = {APPLE_SILICON_RATE, TC_NS_PER_SECOND};
    clock->boot = post->run = post->run ? post->run : clock->boot;
    if (log_knows_rate(clock))
        return;
    const log_reading now = reading_of(post);
    if (clock->reference.is_set && clock->reference.boot == now.boot) {
        if (llabs(now.wall_time - clock->reference.wall_time) < SHORTEST_MEASURE)
            return;
        for (size_t i = 0; i < TC_COUNT_OF(rates); i++) {
            const tc_tick_rate rate = tc_tick_rate_of(rates[i]);
            if (agree(&rate, clock->reference, now, ROUNDING))
                clock->rate = rate;
        }
    }
    clock->reference = now;
}

/* Ticks start again with each boot, so a later one is placed by the wall clock. */
static tc_status find_boot_start(log_clock *clock, const signpost *post, int64_t uptime,
                                 int64_t *start, bool *fits)
{
    boot *found = tc_table_find(&clock->boots, tc_word_key(post->run));
    if (!found) {
        if (clock->boots.count == TC_MAX_BOOTS)
            return tc_fail_limit(clock->context, post->place.offset, TC_MAX_BOOTS, "boots");
        if (clock->boots.count == 0)
            clock->wall_time_at_zero = post->time - uptime;
        *fits = !__builtin_sub_overflow(post->time - uptime, clock->wall_time_at_zero, start);
        if (!*fits)
            return TC_OK;
        found = tc_table_add(&clock->boots, tc_word_key(post->run));
        if (!found)
            return TC_ERR_MEMORY;
        found->start = *start;
    }
    *start = found->start;
    return TC_OK;
}

tc_status log_convert_ticks(log_clock *clock, signpost *post, bool *fits)
{
    const log_reading now = reading_of(post);
    *fits = post->ticks <= clock->rate.max_ticks &&
            tc_ticks_to_ns(&clock->rate, post->ticks) <= SIGNPOST_MAX_TIME;
    if (!*fits)
        return TC_OK;
    const int64_t uptime = tc_ticks_to_ns(&clock->rate, post->ticks);
    int64_t start = 0;
    TC_TRY(find_boot_start(clock, post, uptime, &start, fits));
    *fits = *fits && !__builtin_add_overflow(start, uptime, &post->time) &&
            post->time <= SIGNPOST_MAX_TIME && post->time >= -SIGNPOST_MAX_TIME;

    if (clock->latest.is_set && clock->latest.boot == now.boot &&
        !agree(&clock->rate, clock->latest, now, SMALLEST_STEP))
        signpost_found(clock->context, TC_FOUND_CLOCK_MISMATCH, post->place);
    clock->latest = now;
    return TC_OK;
}
