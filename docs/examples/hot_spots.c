/* Prints the names with the most self time in some traces, and their longest slice.
 *
 *     cc hot_spots.c $(pkg-config --cflags --libs traceconv) -o hot_spots
 *     ./hot_spots a.fxt b.json.gz
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <traceconv/traces.h>

typedef struct longest_slice {
    int64_t start;
    uint64_t duration;
} longest_slice;

static bool print_timing(void *user, const traceconv_timing *timing)
{
    int *rows_left = user;
    printf("%12" PRIu64 " ns %8" PRIu64 " calls  %.*s\n", timing->self, timing->count,
           (int)timing->name_size, timing->name);
    return --*rows_left > 0;
}

static bool keep_longest(void *user, const traceconv_slice *slice)
{
    longest_slice *longest = user;
    if (slice->duration > longest->duration)
        *longest = (longest_slice){slice->start, slice->duration};
    return true;
}

/* Frees the report. */
static bool succeeded(traceconv_status status, traceconv_report *report)
{
    if (status < 0)
        (void)fprintf(stderr, "hot_spots: %s\n", traceconv_report_error(report));
    traceconv_report_free(report);
    return status >= 0;
}

int main(int argc, char **argv)
{
    const traceconv_inputs inputs = {
        .size = sizeof inputs, .paths = (const char *const *)argv + 1, .count = (size_t)argc - 1};
    traceconv_report *report;
    int rows_left = 5;
    traceconv_status status = traceconv_each_timing(&inputs, print_timing, &rows_left, &report);
    if (!succeeded(status, report))
        return EXIT_FAILURE;

    longest_slice longest = {0};
    status = traceconv_each_slice(&inputs, keep_longest, &longest, &report);
    if (!succeeded(status, report))
        return EXIT_FAILURE;
    printf("longest: %" PRIu64 " ns, from %" PRId64 "\n", longest.duration, longest.start);
    return EXIT_SUCCESS;
}
