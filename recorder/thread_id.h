/* The number by which the system's own tools know a thread, for which POSIX has no call. */
#ifndef TC_RECORDER_THREAD_ID_H
#define TC_RECORDER_THREAD_ID_H

#include <stdint.h>

uint64_t tc_calling_thread_id(void);

#endif
