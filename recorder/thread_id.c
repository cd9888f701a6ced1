#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares syscall() */

#include "recorder/thread_id.h"

#if defined(__linux__)

#include <sys/syscall.h>
#include <unistd.h>

uint64_t tc_calling_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

#elif defined(__APPLE__)

#include <pthread.h>

uint64_t tc_calling_thread_id(void)
{
    uint64_t id = 0;
    (void)pthread_threadid_np(NULL, &id);
    return id;
}

#else

#include <errno.h>

/* Each living thread has its errno at an address of its own. */
uint64_t tc_calling_thread_id(void)
{
    return (uintptr_t)&errno;
}

#endif
