/* What stands behind the public handles, and the translation of options and statuses. */
#ifndef TC_API_HANDLES_H
#define TC_API_HANDLES_H

#include "convert/convert.h"

#include <traceconv/writer.h>

struct traceconv_report {
    tc_context context;
    traceconv_status status; /* the first failure, or TRACECONV_OK */
    char error[sizeof(tc_error) + 32];
};

/* What a writer must know of the reader that a record comes from. */
typedef struct api_input {
    tc_properties properties;
    bool is_json;
    uint64_t record_count; /* so far */
    char *path;            /* NULL unless it was opened by one */
} api_input;

struct traceconv_record {
    tc_record record;
    const api_input *input;
    tc_batch *batch;            /* that it came in, which also holds what setters copy */
    const tc_record *json_text; /* NULL, or in the batch just after the record as it was read */
    bool is_changed;
    bool time_is_changed;
};

TC_INLINE bool api_is_fxt(const traceconv_record *record)
{
    return record->input->properties.is_fxt;
}

/* Translates a status, and keeps it with its message if it is the report's first failure. */
traceconv_status api_settle(traceconv_report *report, tc_status status);

/* Fails the job with TRACECONV_ERR_USAGE. */
traceconv_status api_refuse(traceconv_report *report, const char *reason);

traceconv_status api_read_options(traceconv_report *report, const traceconv_read_options *given,
                                  tc_read_options *options);

/* Also sets up the report's context. `path` is NULL where the output has none. */
traceconv_status api_write_options(traceconv_report *report, const traceconv_write_options *given,
                                   const char *path, tc_write_options *options);

/* Whether such options ask for FXT as it was read. */
bool api_is_exact(const tc_write_options *options);

#endif
