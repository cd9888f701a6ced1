#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares syscall() */

#include "recorder/thread_id.h"

#if defined(__linux__)

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

uint64_t tc_calling_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

tc_thread_name tc_calling_thread_name(void)
{
    tc_thread_name name = {""};
    (void)prctl(PR_GET_NAME, name.text);
    return name;
}

tc_thread_name tc_name_of_thread(uint64_t tid)
{
    if (tid == tc_calling_thread_id())
        return tc_calling_thread_name();
    tc_thread_name name = {""};
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/self/task/%" PRIu64 "/comm", tid);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return name;
    const ssize_t size = read(fd, name.text, sizeof name.text);
    if (size > 0)
        name.text[size - 1] = '\0'; /* a newline */
    (void)close(fd);
    return name;
}

#elif defined(__APPLE__)

#include <pthread.h>

uint64_t tc_calling_thread_id(void)
{
    uint64_t id = 0;
    (void)pthread_threadid_np(NULL, &id);
    return id;
}

tc_thread_name tc_calling_thread_name(void)
{
    tc_thread_name name = {""};
    (void)pthread_getname_np(pthread_self(), name.text, sizeof name.text);
    return name;
}

#else

#include <errno.h>

/* Each living thread has its errno at an address of its own. */
uint64_t tc_calling_thread_id(void)
{
    return (uintptr_t)&errno;
}

tc_thread_name tc_calling_thread_name(void)
{
    return (tc_thread_name){""};
}

#endif

#if !defined(__linux__)

tc_thread_name tc_name_of_thread(uint64_t tid)
{
    return tid == tc_calling_thread_id() ? tc_calling_thread_name() : (tc_thread_name){""};
}

#endif
