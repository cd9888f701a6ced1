/* What all of libtraceconv's headers share. */
#ifndef TRACECONV_BASE_H
#define TRACECONV_BASE_H

#include <stddef.h>
#include <stdint.h>

/* Of these headers; traceconv_version() gives that of the library. */
#define TRACECONV_VERSION_MAJOR 0
#define TRACECONV_VERSION_MINOR 1
#define TRACECONV_VERSION_PATCH 0
/* For #if: 1.2.3 is 10203. */
#define TRACECONV_VERSION                                                                          \
    (TRACECONV_VERSION_MAJOR * 10000 + TRACECONV_VERSION_MINOR * 100 + TRACECONV_VERSION_PATCH)

#define TRACECONV_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Failures are negative. Later releases may add more of them. */
typedef enum traceconv_status {
    TRACECONV_OK = 0,
    TRACECONV_END = 1,        /* a reader has no more records */
    TRACECONV_NEED_INPUT = 2, /* a push reader has no more records until it is given more bytes */

    TRACECONV_ERR_MEMORY = -1,
    TRACECONV_ERR_READ = -2,
    TRACECONV_ERR_WRITE = -3,
    TRACECONV_ERR_FORMAT = -4, /* the input is not a trace in a format that is read */
    TRACECONV_ERR_LIMIT = -5,  /* past a limit of the library or of the format */
    TRACECONV_ERR_USAGE = -6,  /* the call breaks its function's rules, and did nothing */
} traceconv_status;

typedef enum traceconv_compression {
    TRACECONV_COMPRESSION_AUTO = 0, /* by a path's ending, ".gz" or ".zst"; otherwise none */
    TRACECONV_COMPRESSION_NONE = 1,
    TRACECONV_COMPRESSION_GZIP = 2,
    TRACECONV_COMPRESSION_ZSTD = 3,
} traceconv_compression;

/* These have FXT's numbers. */
typedef enum traceconv_event_kind {
    TRACECONV_INSTANT = 0,
    TRACECONV_COUNTER = 1,
    TRACECONV_SLICE_BEGIN = 2,
    TRACECONV_SLICE_END = 3,
    TRACECONV_SLICE_COMPLETE = 4,
    TRACECONV_ASYNC_BEGIN = 5,
    TRACECONV_ASYNC_INSTANT = 6,
    TRACECONV_ASYNC_END = 7,
    TRACECONV_FLOW_BEGIN = 8,
    TRACECONV_FLOW_STEP = 9,
    TRACECONV_FLOW_END = 10,
} traceconv_event_kind;

/* So do these. When reading, expect types that are not listed. */
typedef enum traceconv_arg_type {
    TRACECONV_ARG_NULL = 0,
    TRACECONV_ARG_INT32 = 1,
    TRACECONV_ARG_UINT32 = 2,
    TRACECONV_ARG_INT64 = 3,
    TRACECONV_ARG_UINT64 = 4,
    TRACECONV_ARG_DOUBLE = 5,
    TRACECONV_ARG_STRING = 6,
    TRACECONV_ARG_POINTER = 7,
    TRACECONV_ARG_KOID = 8,
    TRACECONV_ARG_BOOL = 9,
    TRACECONV_ARG_BLOB = 10,
    TRACECONV_ARG_JSON = 11, /* not FXT's, and only read: a nested value, as JSON text */
} traceconv_arg_type;

/* Every options struct starts with `size`, which the caller sets to its sizeof; fields left zero
 * take their defaults, and so does a NULL pointer. That lets later releases add fields:
 *
 *     traceconv_read_options options = {sizeof options};
 */

/* The library's version, such as "1.2.3". Static. */
TRACECONV_API const char *traceconv_version(void);

/* A few words on a status. Static, and never NULL. */
TRACECONV_API const char *traceconv_status_text(traceconv_status status);

#ifdef __cplusplus
}
#endif

#endif
