#include "recorder/clock.h"

#include "core/ticks.h"
#include "traceconv/fast.h"

#include <time.h>

#if defined(__x86_64__)
#include <cpuid.h>
#include <fcntl.h>
#include <unistd.h>
#endif

static uint64_t read_nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    (void)clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * TC_NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t traceconv_fast_system_ticks(void)
{
    return read_nanoseconds(CLOCK_MONOTONIC);
}

/* One moment on two clocks. */
typedef struct moment {
    uint64_t ticks;
    uint64_t nanoseconds;
} moment;

/* Reads `reference` between two reads of the ticks. The tightest of several tries is one that no
 * interrupt or cache miss got into. */
static moment compare_clocks(bool reads_counter, clockid_t reference)
{
    enum {
        TRIES = 32
    };
    const traceconv_cursor source = {.reads_counter = reads_counter};
    moment best = {0};
    uint64_t least_gap = UINT64_MAX;
    for (unsigned i = 0; i < TRIES; i++) {
        const uint64_t before = traceconv_fast_now(&source);
        const uint64_t nanoseconds = read_nanoseconds(reference);
        const uint64_t gap = traceconv_fast_now(&source) - before;
        if (gap < least_gap) {
            least_gap = gap;
            best = (moment){before + gap / 2, nanoseconds};
        }
    }
    return best;
}

#if defined(__x86_64__)

/* A time daemon may be slewing CLOCK_MONOTONIC just while the counter is compared with it. */
#ifdef CLOCK_MONOTONIC_RAW
#define STEADY_CLOCK CLOCK_MONOTONIC_RAW
#else
#define STEADY_CLOCK CLOCK_MONOTONIC
#endif

/* Whether the counter keeps its rate through frequency changes and sleep states. */
static bool counter_is_invariant(void)
{
    const unsigned power_management_leaf = 0x80000007;
    const unsigned invariant_bit = 1u << 8;
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(power_management_leaf, &eax, &ebx, &ecx, &edx) && (edx & invariant_bit);
}

/* Linux withdraws the counter as a clock source once it finds that cores disagree. */
static bool kernel_distrusts_counter(void)
{
    const int fd = open("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                        O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    char sources[256] = " ";
    const ssize_t size = read(fd, sources + 1, sizeof sources - 2);
    (void)close(fd);
    return size > 0 && !strstr(sources, " tsc ");
}

/* 0 if the counter is unfit. */
static uint64_t counter_rate(void)
{
    enum {
        CALIBRATION_NS = 1000 * 1000,
        MAX_SLEEPS = 100 /* signals cut them short */
    };
    if (!counter_is_invariant() || kernel_distrusts_counter())
        return 0;
    const moment first = compare_clocks(true, STEADY_CLOCK);
    for (unsigned i = 0; i < MAX_SLEEPS; i++) {
        (void)nanosleep(&(const struct timespec){.tv_nsec = CALIBRATION_NS}, NULL);
        const moment last = compare_clocks(true, STEADY_CLOCK);
        const uint64_t elapsed = last.nanoseconds - first.nanoseconds;
        if (elapsed >= CALIBRATION_NS && last.ticks > first.ticks)
            return (uint64_t)((tc_uint128)(last.ticks - first.ticks) * TC_NS_PER_SECOND / elapsed);
    }
    return 0;
}

#elif defined(__aarch64__)

/* 0 where the firmware has not stated it. */
static uint64_t counter_rate(void)
{
    uint64_t rate;
    __asm__("mrs %0, cntfrq_el0" : "=r"(rate));
    return rate & UINT32_MAX;
}

#else

static uint64_t counter_rate(void)
{
    return 0;
}

#endif

tc_clock tc_choose_clock(bool allow_counter)
{
    const uint64_t rate = allow_counter ? counter_rate() : 0;
    const moment anchor = compare_clocks(rate != 0, CLOCK_REALTIME);
    return (tc_clock){.reads_counter = rate != 0,
                      .ticks_per_second = rate ? rate : TC_NS_PER_SECOND,
                      .anchor_ticks = anchor.ticks,
                      .anchor_wall_time = anchor.nanoseconds};
}
