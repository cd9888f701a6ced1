/* Recording into memory, and judging the result with the parser. */
#ifndef TC_TESTS_RECORDER_HARNESS_H
#define TC_TESTS_RECORDER_HARNESS_H

#include "core/record.h"
#include "core/report.h"

#include <criterion/criterion.h>
#include <traceconv/fast.h>
#include <traceconv/macros.h>

#define MUST(call) cr_assert_eq((call), TRACECONV_OK)

/* A recording, and the bytes that it or a dump of it made. Must not move while in use. */
typedef struct tc_take {
    traceconv_recording *recording;
    void *data;
    size_t size;
    uint64_t dropped;
} tc_take;

/* A destination that is closed into the take's bytes. */
traceconv_destination *tc_take_memory(tc_take *take, size_t max_size);

/* Opens the recording with the system clock, which needs no calibration. */
void tc_take_open(tc_take *take, traceconv_destination *destination, size_t buffer_size);
void tc_take_close(tc_take *take);
tc_bytes tc_take_bytes(const tc_take *take);

/* A bare recorder named "p" with nanosecond ticks, and thread 7/8 in slot 1. */
traceconv_recorder *tc_plain_recorder(traceconv_recording *recording);

/* Sets the first temporary slot to "n<number>", and writes an instant of that name at that time. */
void tc_write_numbered(traceconv_recorder *recorder, uint64_t number);

void tc_write_range(traceconv_recorder *recorder, uint64_t from, uint64_t to);

typedef void tc_visitor(void *state, const tc_record *record);

/* Parses a trace, compressed or not, which must have no damage and no quirk but "buffer full". */
void tc_visit_trace(tc_bytes trace, tc_visitor *visit, void *state);

typedef struct tc_summary {
    uint64_t events;
    uint64_t gaps;        /* "buffer full" records */
    uint64_t first, last; /* the ticks of the first and last events */
} tc_summary;

/* Also checks that each event whose name is "n<number>" has that number as its ticks. */
tc_summary tc_summarise(tc_bytes trace);

/* Compares the last lines of the dump, without their offsets. */
void tc_expect_dump_ending(tc_bytes trace, const char *expected);

/* The caller frees the buffer. */
tc_buffer tc_slurp(const char *path);

/* A test's own folder, and the one file in it. */
extern char tc_folder[];
extern char tc_path[];
void tc_make_folder(void);
void tc_remove_folder(void);

/* These set tc_path. */
void tc_name_file(const char *name);
traceconv_destination *tc_file_named(const char *name, traceconv_compression compression);
traceconv_destination *tc_mapped_file(void);

void tc_visit_file(tc_visitor *visit, void *state);
tc_summary tc_summarise_file(void);
uint64_t tc_findings_in_file(tc_finding finding);

#endif
