/* Prints how many slices of each name a trace has.
 *
 *     cc read_trace.c $(pkg-config --cflags --libs traceconv) -o read_trace
 *     ./read_trace trace.fxt
 */
#include <traceconv/reader.h>

#include <stdio.h>
#include <string.h>

enum {
    MAX_NAMES = 1024,
    NAME_SIZE = 80
};

typedef struct tallies {
    char names[MAX_NAMES][NAME_SIZE];
    unsigned long counts[MAX_NAMES];
    size_t name_count;
    unsigned long others; /* slices whose names did not fit */
} tallies;

static bool starts_slice(const traceconv_record *record)
{
    const traceconv_event_kind kind = traceconv_record_event_kind(record);
    return traceconv_record_get_type(record) == TRACECONV_RECORD_EVENT &&
           (kind == TRACECONV_SLICE_BEGIN || kind == TRACECONV_SLICE_COMPLETE);
}

static void count_slice(tallies *seen, const traceconv_record *record)
{
    /* A name is any bytes, is not terminated, and is gone with the next record. */
    size_t size = 0;
    const char *bytes = traceconv_record_name(record, &size);
    char name[NAME_SIZE] = "";
    for (size_t i = 0; i < size && i < NAME_SIZE - 1; i++)
        name[i] = (char)((unsigned char)bytes[i] < ' ' ? '?' : bytes[i]);

    size_t index = 0;
    while (index < seen->name_count && strcmp(seen->names[index], name) != 0)
        index++;
    if (index == MAX_NAMES) {
        seen->others++;
        return;
    }
    if (index == seen->name_count)
        memcpy(seen->names[seen->name_count++], name, NAME_SIZE);
    seen->counts[index]++;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fprintf(stderr, "usage: %s TRACE\n", argv[0]);
        return 2;
    }
    static tallies seen;
    traceconv_reader *reader;
    traceconv_record *record;
    traceconv_status status = traceconv_reader_open_file(argv[1], NULL, &reader);
    while (status == TRACECONV_OK &&
           (status = traceconv_reader_next(reader, &record)) == TRACECONV_OK) {
        if (starts_slice(record))
            count_slice(&seen, record);
    }

    for (size_t i = 0; i < seen.name_count; i++)
        printf("%8lu  %s\n", seen.counts[i], seen.names[i]);
    if (seen.others > 0)
        printf("%8lu  (other names)\n", seen.others);

    const traceconv_report *report = traceconv_reader_report(reader);
    traceconv_finding finding = {.size = sizeof finding};
    for (size_t i = 0; traceconv_report_finding(report, i, &finding); i++)
        (void)fprintf(stderr, "%s: %s\n", argv[1], finding.message);
    if (status != TRACECONV_END)
        (void)fprintf(stderr, "%s: %s\n", argv[1], traceconv_report_error(report));
    traceconv_reader_close(reader);
    return status == TRACECONV_END ? 0 : 1;
}
