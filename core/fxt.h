/* The numbers and bit fields of the Fuchsia Trace Format, for its reader and its writer. */
#ifndef TC_CORE_FXT_H
#define TC_CORE_FXT_H

#include "core/word.h"

#define FXT_MAGIC UINT64_C(0x0016547846040010)

/* traceconv's own, for files that are recorded through a mapping. Both are trace info records of a
 * type that the format does not assign, so other readers skip them. The first fills all room that
 * is not yet written, and the second follows the magic record until the recording ends in order. */
#define FXT_UNWRITTEN UINT64_C(0xff65657266f40010)
#define FXT_NOT_CLOSED UINT64_C(0xff6e65706ff40010)

enum fxt_record_type {
    FXT_METADATA,
    FXT_INITIALIZATION,
    FXT_STRING,
    FXT_THREAD,
    FXT_EVENT,
    FXT_BLOB,
    FXT_USERSPACE_OBJECT,
    FXT_KERNEL_OBJECT,
    FXT_SCHEDULING,
    FXT_LOG,
    FXT_PROFILER,
    FXT_LARGE = 15,
};

enum {
    FXT_PROVIDER_INFO = 1,
    FXT_PROVIDER_SECTION,
    FXT_PROVIDER_EVENT
};
enum {
    FXT_BUFFER_FULL = 0
};
enum {
    FXT_OLD_SWITCH,
    FXT_SWITCH,
    FXT_WAKEUP
};
enum {
    FXT_MODULE,
    FXT_MAPPING,
    FXT_BACKTRACE
};
enum {
    FXT_LARGE_BLOB = 0
};
enum {
    FXT_BLOB_WITH_EVENT,
    FXT_BLOB_ALONE
};

enum {
    FXT_STRING_SLOTS = 1 << 15,
    FXT_THREAD_SLOTS = 1 << 8,
    FXT_MAX_ARGS = 15,
    FXT_MAX_STRING_SIZE = 32000,
    FXT_MAX_RECORD_SIZE = 4095 * TC_WORD, /* but for large records */
};

typedef struct fxt_field {
    unsigned first_bit;
    unsigned last_bit;
} fxt_field;

#define FXT_BITS(first, last) ((fxt_field){first, last})

#define FXT_TYPE FXT_BITS(0, 3) /* of a record or an argument */
#define FXT_WORDS FXT_BITS(4, 15)
#define FXT_KIND FXT_BITS(16, 19) /* of metadata, an event or a profiler record */

#define FXT_ARG_NAME FXT_BITS(16, 31)
#define FXT_ARG_VALUE FXT_BITS(32, 63) /* a 32-bit integer, or the size of a blob */
#define FXT_ARG_STRING FXT_BITS(32, 47)
#define FXT_ARG_BOOL FXT_BITS(32, 32)

#define FXT_PROVIDER_ID FXT_BITS(20, 51)
#define FXT_PROVIDER_NAME_SIZE FXT_BITS(52, 59)
#define FXT_PROVIDER_EVENT_ID FXT_BITS(52, 55)

#define FXT_STRING_SLOT FXT_BITS(16, 30)
#define FXT_STRING_SIZE FXT_BITS(32, 46)
#define FXT_THREAD_SLOT FXT_BITS(16, 23)

#define FXT_EVENT_ARGS FXT_BITS(20, 23)
#define FXT_EVENT_THREAD FXT_BITS(24, 31)
#define FXT_EVENT_CATEGORY FXT_BITS(32, 47)
#define FXT_EVENT_NAME FXT_BITS(48, 63)

#define FXT_BLOB_NAME FXT_BITS(16, 31)
#define FXT_BLOB_SIZE FXT_BITS(32, 46)
#define FXT_BLOB_TYPE FXT_BITS(48, 55)

#define FXT_OBJECT_PROCESS FXT_BITS(16, 23) /* userspace objects */
#define FXT_OBJECT_TYPE FXT_BITS(16, 23)    /* kernel objects */
#define FXT_OBJECT_NAME FXT_BITS(24, 39)
#define FXT_OBJECT_ARGS FXT_BITS(40, 43)

#define FXT_SCHED_KIND FXT_BITS(60, 63)
#define FXT_SCHED_ARGS FXT_BITS(16, 19)
#define FXT_SCHED_CPU FXT_BITS(20, 35)
#define FXT_SCHED_STATE FXT_BITS(36, 39)
#define FXT_OLD_CPU FXT_BITS(16, 23)
#define FXT_OLD_STATE FXT_BITS(24, 27)
#define FXT_OLD_THREAD FXT_BITS(28, 35)
#define FXT_OLD_NEXT_THREAD FXT_BITS(36, 43)
#define FXT_OLD_PRIORITY FXT_BITS(44, 51)
#define FXT_OLD_NEXT_PRIORITY FXT_BITS(52, 59)

#define FXT_LOG_SIZE FXT_BITS(16, 30)
#define FXT_LOG_THREAD FXT_BITS(32, 39)

#define FXT_PROFILER_THREAD FXT_BITS(20, 27)
#define FXT_MODULE_ID FXT_BITS(28, 43)
#define FXT_MODULE_NAME_SIZE FXT_BITS(44, 51)
#define FXT_MODULE_BUILD_ID_SIZE FXT_BITS(52, 59)
#define FXT_MAPPING_FLAGS FXT_BITS(44, 46)
#define FXT_BACKTRACE_FRAMES FXT_BITS(28, 35)

#define FXT_LARGE_WORDS FXT_BITS(4, 35)
#define FXT_LARGE_KIND FXT_BITS(36, 39)
#define FXT_LARGE_FORM FXT_BITS(40, 43)
#define FXT_LARGE_RESERVED FXT_BITS(44, 63)
/* In a large blob's second word. */
#define FXT_LARGE_CATEGORY FXT_BITS(0, 15)
#define FXT_LARGE_NAME FXT_BITS(16, 31)
#define FXT_LARGE_ARGS FXT_BITS(32, 35)
#define FXT_LARGE_THREAD FXT_BITS(36, 43)

TC_INLINE uint64_t fxt_mask(fxt_field field)
{
    return (UINT64_MAX >> (63 - field.last_bit)) & (UINT64_MAX << field.first_bit);
}

TC_INLINE uint64_t fxt_get(uint64_t word, fxt_field field)
{
    return (word & fxt_mask(field)) >> field.first_bit;
}

TC_INLINE uint64_t fxt_put(fxt_field field, uint64_t value)
{
    return (value << field.first_bit) & fxt_mask(field);
}

/* The size in bytes that a record's header states. */
TC_INLINE uint64_t fxt_record_size(uint64_t header)
{
    const bool large = fxt_get(header, FXT_TYPE) == FXT_LARGE;
    return TC_WORD * (large ? fxt_get(header, FXT_LARGE_WORDS) : fxt_get(header, FXT_WORDS));
}

#endif
