/* The number and name by which the system's own tools know a thread, for which POSIX has no calls.
 */
#ifndef TC_RECORDER_THREAD_ID_H
#define TC_RECORDER_THREAD_ID_H

#include <stdint.h>

/* Empty if there is none, or it cannot be told. */
typedef struct tc_thread_name {
    char text[64];
} tc_thread_name;

uint64_t tc_calling_thread_id(void);
tc_thread_name tc_calling_thread_name(void);

/* Of any thread of this process, which may have ended. It is slower, and not every system can. */
tc_thread_name tc_name_of_thread(uint64_t tid);

#endif
