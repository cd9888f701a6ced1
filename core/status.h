/* The result of every operation that can fail. */
#ifndef TC_CORE_STATUS_H
#define TC_CORE_STATUS_H

#include "core/compiler.h"

typedef enum tc_status {
    TC_OK,
    TC_END,          /* a source has no more to give; not a failure */
    TC_PAUSED,       /* a live source has no more for now; not a failure */
    TC_ERR_MEMORY,   /* an allocation failed */
    TC_ERR_READ,     /* the input could not be read */
    TC_ERR_WRITE,    /* the output or a spill file could not be written */
    TC_ERR_FORMAT,   /* the input is not a trace in a format that is read */
    TC_ERR_LIMIT,    /* the input passes a limit of core/limits.h */
    TC_ERR_MISMATCH, /* re-encoding gave other bytes than the input */
} tc_status;

/* Returns from the calling function unless `call` gives TC_OK. */
#define TC_TRY(call)                                                                               \
    do {                                                                                           \
        const tc_status tc_tried = (call);                                                         \
        if (TC_UNLIKELY(tc_tried != TC_OK))                                                        \
            return tc_tried;                                                                       \
    } while (0)

#endif
