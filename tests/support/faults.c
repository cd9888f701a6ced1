#include "tests/support/faults.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static tc_fault armed;
static _Atomic size_t calls;
static _Atomic size_t bytes_written;

void tc_fault_arm(tc_fault fault)
{
    armed = fault;
    calls = 0;
}

bool tc_fault_disarm(void)
{
    armed.site = TC_FAULT_NONE;
    return calls > armed.after;
}

size_t tc_bytes_written(void)
{
    return bytes_written;
}

static bool fails(tc_fault_site site)
{
    if (site != armed.site)
        return false;
    const size_t earlier = calls++;
    if (earlier < armed.after || (earlier > armed.after && !armed.permanent))
        return false;
    errno = site == TC_FAULT_ALLOCATION ? ENOMEM : armed.error;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap option sets these names. */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
ssize_t __real_read(int fd, void *data, size_t size);
ssize_t __real_pread64(int fd, void *data, size_t size, off_t offset);
ssize_t __real_write(int fd, const void *data, size_t size);
int __real_access(const char *path, int mode);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *state);

void *__wrap_malloc(size_t size)
{
    return fails(TC_FAULT_ALLOCATION) ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails(TC_FAULT_ALLOCATION) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size)
{
    return fails(TC_FAULT_ALLOCATION) ? NULL : __real_realloc(memory, size);
}

ssize_t __wrap_read(int fd, void *data, size_t size)
{
    return fails(TC_FAULT_READ) ? -1 : __real_read(fd, data, size);
}

/* With 64-bit file offsets, glibc's headers give pread this name. */
ssize_t __wrap_pread64(int fd, void *data, size_t size, off_t offset)
{
    return fails(TC_FAULT_PREAD) ? -1 : __real_pread64(fd, data, size, offset);
}

ssize_t __wrap_write(int fd, const void *data, size_t size)
{
    bytes_written += size;
    return fails(TC_FAULT_WRITE) ? -1 : __real_write(fd, data, size);
}

int __wrap_access(const char *path, int mode)
{
    return fails(TC_FAULT_ACCESS) ? -1 : __real_access(path, mode);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *state)
{
    return fails(TC_FAULT_THREAD) ? armed.error
                                  : __real_pthread_create(thread, attributes, run, state);
}
/* NOLINTEND(bugprone-reserved-identifier) */
