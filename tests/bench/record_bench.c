/* What recording an event costs, beside the floor of one counter read and two stores.
 *
 * Events go to the discarding destination, so the figures include buffer switches but no output.
 * Rounds of all the measurements take turns, and the best of each counts, since noise only adds.
 * A round of the mapped file fills a new one, in $TMPDIR, and includes all of its growing. */
#include <traceconv/fast.h>
#include <traceconv/macros.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 200,
    FLOOR_EVENTS = 4096, /* as many as fill a recorder's buffer */
    EVENTS = 32 * FLOOR_EVENTS,
    FILE_ROUNDS = 20,
    RUNS_IN_A_FILE = 32, /* 64 MiB */
};

typedef struct subject {
    traceconv_recorder *recorder;
    traceconv_category *on;
    traceconv_category *off;
    traceconv_string_slot category;
    traceconv_string_slot name;
    uint64_t header;
    uint64_t header_with_argument;
    bool failed;
    uint64_t floor_buffer[2 * FLOOR_EVENTS];
} subject;

static void run_floor(subject *s)
{
    /* Constant where there is a counter, so that the floor has no test at all. */
    const traceconv_cursor clock = {.reads_counter = true};
    const uint64_t header = s->header;
    volatile uint64_t *const words = s->floor_buffer;
    for (size_t pass = 0; pass < EVENTS / FLOOR_EVENTS; pass++) {
        for (size_t i = 0; i < FLOOR_EVENTS; i++) {
            words[2 * i] = header;
            words[2 * i + 1] = traceconv_fast_now(&clock);
        }
    }
}

/* Makes the next event load the cursor again, as it must between a real program's calls. */
static void forget_registers(void)
{
    __asm__ __volatile__("" ::: "memory");
}

static void run_fast(subject *s)
{
    traceconv_cursor *cursor = traceconv_recorder_cursor(s->recorder);
    const uint64_t header = s->header;
    for (size_t i = 0; i < EVENTS; i++, forget_registers())
        (void)traceconv_fast_event(cursor, header);
}

static void run_fast_supplied(subject *s)
{
    traceconv_cursor *cursor = traceconv_recorder_cursor(s->recorder);
    const uint64_t header = s->header;
    for (size_t i = 0; i < EVENTS; i++, forget_registers())
        traceconv_fast_event_at(cursor, header, i);
}

static void run_fast_argument(subject *s)
{
    traceconv_cursor *cursor = traceconv_recorder_cursor(s->recorder);
    const uint64_t header = s->header_with_argument;
    for (size_t i = 0; i < EVENTS; i++, forget_registers()) {
        (void)traceconv_fast_event(cursor, header);
        traceconv_fast_uint64(cursor, s->name, i);
    }
}

static inline void start_checked(const subject *s, traceconv_signature signature, uint64_t ticks)
{
    (void)traceconv_event_start(s->recorder, TRACECONV_INSTANT, signature, TRACECONV_THIS_THREAD,
                                s->category, s->name, ticks);
}

static inline void finish_checked(subject *s)
{
    if (traceconv_event_finish(s->recorder, 0) != TRACECONV_OK)
        s->failed = true;
}

static void run_checked(subject *s)
{
    for (size_t i = 0; i < EVENTS; i++, forget_registers()) {
        start_checked(s, 0, traceconv_recorder_now(s->recorder));
        finish_checked(s);
    }
}

static void run_checked_supplied(subject *s)
{
    for (size_t i = 0; i < EVENTS; i++, forget_registers()) {
        start_checked(s, 0, i);
        finish_checked(s);
    }
}

static void run_checked_argument(subject *s)
{
    for (size_t i = 0; i < EVENTS; i++, forget_registers()) {
        start_checked(s, traceconv_signature_of(TRACECONV_ARG_UINT64, 1),
                      traceconv_recorder_now(s->recorder));
        (void)traceconv_event_add_uint64(s->recorder, s->name, i);
        finish_checked(s);
    }
}

static void run_macro(subject *s)
{
    for (size_t i = 0; i < EVENTS / 2; i++, forget_registers()) {
        TRACECONV_TRACE_SCOPE(s->on, "slice");
    }
}

static void run_macro_off(subject *s)
{
    for (size_t i = 0; i < EVENTS; i++, forget_registers())
        TRACECONV_TRACE_INSTANT(s->off, "instant");
}

static const struct measurement {
    const char *name;
    void (*run)(subject *);
} measurements[] = {
    {"floor: one counter read, two stores", run_floor},
    {"fast path", run_fast},
    {"checked path", run_checked},
    {"fast path, time supplied", run_fast_supplied},
    {"checked path, time supplied", run_checked_supplied},
    {"fast path, one argument", run_fast_argument},
    {"checked path, one argument", run_checked_argument},
    {"macro: a scope's begin or end", run_macro},
    {"macro: category off", run_macro_off},
};

enum {
    MEASUREMENTS = sizeof measurements / sizeof measurements[0]
};

static bool set_up(subject *s, traceconv_destination *destination, traceconv_recording **recording)
{
    if (traceconv_recording_open(destination, NULL, recording) != TRACECONV_OK ||
        traceconv_recorder_open(*recording, NULL, &s->recorder) != TRACECONV_OK ||
        traceconv_recorder_intern(s->recorder, "bench", &s->category) != TRACECONV_OK ||
        traceconv_recorder_intern(s->recorder, "event", &s->name) != TRACECONV_OK ||
        traceconv_category_get(*recording, "on", &s->on) != TRACECONV_OK ||
        traceconv_category_get(*recording, "off", &s->off) != TRACECONV_OK)
        return false;
    traceconv_category_switch(s->off, false);
    s->header =
        traceconv_fast_header(TRACECONV_INSTANT, 0, 0, TRACECONV_THIS_THREAD, s->category, s->name);
    s->header_with_argument =
        traceconv_fast_header(TRACECONV_INSTANT, 0, traceconv_signature_of(TRACECONV_ARG_UINT64, 1),
                              TRACECONV_THIS_THREAD, s->category, s->name);
    return true;
}

static void print_row(const char *name, double each, double floor_each)
{
    printf("%-38s %11.2f %8.2fx\n", name, each, each / floor_each);
}

static void measure(subject *s)
{
    uint64_t best[MEASUREMENTS];
    for (unsigned round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < MEASUREMENTS; i++) {
            const uint64_t start = traceconv_fast_system_ticks();
            measurements[i].run(s);
            const uint64_t elapsed = traceconv_fast_system_ticks() - start;
            if (round == 0 || elapsed < best[i])
                best[i] = elapsed;
        }
    }
    if (!traceconv_recorder_cursor(s->recorder)->reads_counter)
        puts("The CPU's counter is unfit here, so events read clock_gettime.");
    printf("%-38s %11s %9s\n", "Recording", "ns an event", "to floor");
    for (size_t i = 0; i < MEASUREMENTS; i++)
        print_row(measurements[i].name, (double)best[i] / EVENTS, (double)best[0] / EVENTS);
}

static bool close_whole(traceconv_recording *recording)
{
    uint64_t dropped;
    return traceconv_recording_close(recording, &dropped) == TRACECONV_OK && dropped == 0;
}

static bool measure_discarding(subject *s)
{
    traceconv_destination *discard;
    traceconv_recording *recording = NULL;
    const bool ready =
        traceconv_destination_discard(&discard) == TRACECONV_OK && set_up(s, discard, &recording);
    if (ready)
        measure(s);
    return close_whole(recording) && ready && !s->failed;
}

/* Nanoseconds an event. */
typedef struct cost {
    double elapsed;
    double cpu; /* of all threads */
} cost;

static void keep_best(cost *best, subject *s, void (*run)(subject *))
{
    const double events = (double)EVENTS * RUNS_IN_A_FILE;
    const clock_t cpu_start = clock();
    const uint64_t start = traceconv_fast_system_ticks();
    for (unsigned i = 0; i < RUNS_IN_A_FILE; i++)
        run(s);
    const cost taken = {(double)(traceconv_fast_system_ticks() - start) / events,
                        (double)(clock() - cpu_start) * 1e9 / CLOCKS_PER_SEC / events};
    if (best->elapsed == 0 || taken.elapsed < best->elapsed)
        *best = taken;
}

static bool measure_mapped_file(subject *s, const char *path)
{
    cost floor_cost = {0}, mapped = {0};
    for (unsigned round = 0; round < FILE_ROUNDS; round++) {
        traceconv_destination *file;
        traceconv_recording *recording = NULL;
        const bool ready = traceconv_destination_mapped_file(path, &file) == TRACECONV_OK &&
                           set_up(s, file, &recording);
        if (ready) {
            keep_best(&floor_cost, s, run_floor);
            keep_best(&mapped, s, run_fast);
        }
        if (!close_whole(recording) || !ready || unlink(path) != 0)
            return false;
    }
    print_row("floor, in rounds as long as a file's", floor_cost.elapsed, floor_cost.elapsed);
    print_row("fast path, to a mapped file", mapped.elapsed, floor_cost.elapsed);
    print_row("  CPU time, with the growing thread's", mapped.cpu, floor_cost.cpu);
    return true;
}

static bool measure_in_new_folder(subject *s)
{
    const char *parent = getenv("TMPDIR");
    char folder[4096], path[4200];
    (void)snprintf(folder, sizeof folder, "%s/record_bench-XXXXXX", parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return false;
    (void)snprintf(path, sizeof path, "%s/trace.fxt", folder);
    const bool measured = measure_mapped_file(s, path);
    (void)unlink(path);
    (void)rmdir(folder);
    return measured;
}

int main(void)
{
    static subject s;
    if (measure_discarding(&s) && measure_in_new_folder(&s))
        return EXIT_SUCCESS;
    (void)fputs("record_bench: recording failed\n", stderr);
    return EXIT_FAILURE;
}
