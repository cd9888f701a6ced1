/* One record of a trace, as a reader gives it.
 *
 * A record, and all that it returns, lasts until its reader is next asked for a record or is
 * closed. Text is any bytes, and is not terminated. Getters return 0 or empty text for what a
 * record does not have. */
#ifndef TRACECONV_RECORD_H
#define TRACECONV_RECORD_H

#include "base.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_record traceconv_record;

/* Expect types that are not listed, and pass them on or over. */
typedef enum traceconv_record_type {
    TRACECONV_RECORD_OTHER = 0,          /* filler, unknown kinds, and what only one format has */
    TRACECONV_RECORD_EVENT = 1,          /* see traceconv_record_event_kind() */
    TRACECONV_RECORD_LOG = 2,            /* the name is the message */
    TRACECONV_RECORD_CONTEXT_SWITCH = 3, /* the thread is the outgoing one */
    TRACECONV_RECORD_WAKEUP = 4,
    TRACECONV_RECORD_PROCESS = 5, /* gives a pid its name */
    TRACECONV_RECORD_THREAD = 6,  /* gives a tid its name */
    TRACECONV_RECORD_OBJECT = 7,  /* any other kernel or userspace object */
    TRACECONV_RECORD_MODULE = 8,  /* the payload is the build id */
    TRACECONV_RECORD_MAPPING = 9,
    TRACECONV_RECORD_BACKTRACE = 10, /* the arguments are the frames, innermost first */
    TRACECONV_RECORD_BLOB = 11,      /* a large one has no payload, but pieces that follow it */
    TRACECONV_RECORD_BLOB_PIECE = 12,
    TRACECONV_RECORD_CLOCK = 13,
    TRACECONV_RECORD_PROVIDER = 14, /* the records that follow are this provider's */
    TRACECONV_RECORD_BUFFER_FULL = 15,
    TRACECONV_RECORD_STRING_SLOT = 16, /* the reader has applied these two already */
    TRACECONV_RECORD_THREAD_SLOT = 17,
    TRACECONV_RECORD_DAMAGE = 18, /* the payload is bytes that could not be decoded */
    /* Its time is what traceconv subtracted from every time in a JSON trace, those before this
     * record too. Writers add it back. */
    TRACECONV_RECORD_TIME_OFFSET = 19,
} traceconv_record_type;

/* The numbers that only some records have. */
typedef enum traceconv_field {
    TRACECONV_FIELD_OFFSET = 0, /* in the decompressed input; every record has it */
    TRACECONV_FIELD_ID = 1,     /* of a counter, span, flow, object, provider or module */
    TRACECONV_FIELD_SCOPE = 2,  /* of an instant: 0 thread, 1 process, 2 global */
    TRACECONV_FIELD_TYPE = 3,   /* FXT's number for a blob's or a kernel object's type */
    TRACECONV_FIELD_SIZE = 4,   /* of a blob or a mapping */
    TRACECONV_FIELD_CPU = 5,
    TRACECONV_FIELD_STATE = 6, /* FXT's number for the state of the outgoing thread */
    TRACECONV_FIELD_NEXT_PID = 7,
    TRACECONV_FIELD_NEXT_TID = 8,
    TRACECONV_FIELD_PRIORITY = 9,
    TRACECONV_FIELD_NEXT_PRIORITY = 10,
    TRACECONV_FIELD_ADDRESS = 11,        /* where a mapping starts */
    TRACECONV_FIELD_MODULE_ADDRESS = 12, /* where that lies within its module */
    TRACECONV_FIELD_TICK_RATE = 13,      /* ticks a second */
    TRACECONV_FIELD_WALL_TIME = 14,      /* nanoseconds since 1970, at the clock record's time */
    /* How FXT spelled the record. Text or a thread that is inline has no slot. */
    TRACECONV_FIELD_TICKS = 15,
    TRACECONV_FIELD_END_TICKS = 16,
    TRACECONV_FIELD_NAME_SLOT = 17,
    TRACECONV_FIELD_CATEGORY_SLOT = 18,
    TRACECONV_FIELD_THREAD_SLOT = 19,
} traceconv_field;

/* The pid of a record that gives only a tid. */
#define TRACECONV_NO_PID (UINT64_C(1) << 63)

TRACECONV_API traceconv_record_type traceconv_record_get_type(const traceconv_record *record);
TRACECONV_API traceconv_event_kind traceconv_record_event_kind(const traceconv_record *record);

/* Nanoseconds. Only a complete event has a duration. */
TRACECONV_API int64_t traceconv_record_time(const traceconv_record *record);
TRACECONV_API int64_t traceconv_record_duration(const traceconv_record *record);

TRACECONV_API uint64_t traceconv_record_pid(const traceconv_record *record);
TRACECONV_API uint64_t traceconv_record_tid(const traceconv_record *record);

TRACECONV_API const char *traceconv_record_name(const traceconv_record *record, size_t *size);
TRACECONV_API const char *traceconv_record_category(const traceconv_record *record, size_t *size);
TRACECONV_API const void *traceconv_record_payload(const traceconv_record *record, size_t *size);

/* Returns false, and leaves *value alone, if the record has no such field. */
TRACECONV_API bool traceconv_record_field(const traceconv_record *record, traceconv_field field,
                                          uint64_t *value);

/* Arguments are counted from 0. One that could not be decoded has a type that is not listed. */
TRACECONV_API size_t traceconv_arg_count(const traceconv_record *record);
TRACECONV_API traceconv_arg_type traceconv_arg_get_type(const traceconv_record *record,
                                                        size_t index);
TRACECONV_API const char *traceconv_arg_name(const traceconv_record *record, size_t index,
                                             size_t *size);
/* An integer, pointer, koid or boolean. Cast it to int64_t for the signed types. */
TRACECONV_API uint64_t traceconv_arg_integer(const traceconv_record *record, size_t index);
TRACECONV_API double traceconv_arg_double(const traceconv_record *record, size_t index);
/* A string, a blob or JSON. */
TRACECONV_API const char *traceconv_arg_text(const traceconv_record *record, size_t index,
                                             size_t *size);

/* Setters copy what they are given. They fail with TRACECONV_ERR_USAGE on a record that they do not
 * apply to, TRACECONV_ERR_LIMIT on text over 32,000 bytes, or TRACECONV_ERR_MEMORY, and then leave
 * the record as it was. */

/* For events, logs and scheduling. Neither number is negative; only a complete event takes a
 * duration other than 0. */
TRACECONV_API traceconv_status traceconv_record_set_time(traceconv_record *record, int64_t time,
                                                         int64_t duration);
/* For events and logs. */
TRACECONV_API traceconv_status traceconv_record_set_thread(traceconv_record *record, uint64_t pid,
                                                           uint64_t tid);
/* For events, logs, processes, threads and objects. */
TRACECONV_API traceconv_status traceconv_record_set_name(traceconv_record *record, const char *text,
                                                         size_t size);
/* For events. */
TRACECONV_API traceconv_status traceconv_record_set_category(traceconv_record *record,
                                                             const char *text, size_t size);
/* For an event's argument that was decoded. Its type becomes int64, double or string. */
TRACECONV_API traceconv_status traceconv_arg_set_integer(traceconv_record *record, size_t index,
                                                         int64_t value);
TRACECONV_API traceconv_status traceconv_arg_set_double(traceconv_record *record, size_t index,
                                                        double value);
TRACECONV_API traceconv_status traceconv_arg_set_text(traceconv_record *record, size_t index,
                                                      const char *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
