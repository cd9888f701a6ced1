/* What went wrong in a job, and what was found on the way. */
#ifndef TRACECONV_REPORT_H
#define TRACECONV_REPORT_H

#include "base.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_report traceconv_report;

typedef enum traceconv_severity {
    TRACECONV_DAMAGE = 0, /* part of the input could not be decoded */
    TRACECONV_QUIRK = 1,  /* the producer departed from the format, or lost events itself */
    TRACECONV_LOSS = 2,   /* the output format cannot hold something as it was */
    TRACECONV_REMARK = 3, /* nothing is wrong */
} traceconv_severity;

/* All that was found of one kind. Its strings are static. */
typedef struct traceconv_finding {
    size_t size;         /* set by the caller, to sizeof(traceconv_finding) */
    const char *kind;    /* stable, as in `traceconv check --json` */
    const char *message; /* for people */
    uint64_t count;
    uint64_t first_offset; /* in the decompressed input */
    traceconv_severity severity;
} traceconv_finding;

/* Why the job failed, or "" if it has not. Lasts as long as the report. A NULL report, which is
 * what a job without memory has, gives "out of memory". */
TRACECONV_API const char *traceconv_report_error(const traceconv_report *report);

/* Fills in the finding number `index`, counted from 0, or returns false if there are fewer. */
TRACECONV_API bool traceconv_report_finding(const traceconv_report *report, size_t index,
                                            traceconv_finding *finding);

TRACECONV_API bool traceconv_report_has(const traceconv_report *report,
                                        traceconv_severity severity);

/* Only for a report that a function has handed over; readers and writers own theirs. Accepts NULL.
 */
TRACECONV_API void traceconv_report_free(traceconv_report *report);

#ifdef __cplusplus
}
#endif

#endif
