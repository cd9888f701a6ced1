#include "core/stream.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* macOS refuses to move 2 GiB or more in one call. */
static size_t transfer_size(size_t size)
{
    const size_t most = (size_t)1 << 30;
    return size < most ? size : most;
}

/* After a call on `fd` failed with `error`: 0 once it is worth trying again, or else an errno
 * value. A descriptor inherited from a shell may well be non-blocking. */
static int wait_to_retry(int fd, short event, int error)
{
    if (error == EINTR)
        return 0;
    const bool would_block = error == EAGAIN || (EWOULDBLOCK != EAGAIN && error == EWOULDBLOCK);
    if (!would_block)
        return error;
    struct pollfd watched = {.fd = fd, .events = event};
    return poll(&watched, 1, -1) >= 0 || errno == EINTR ? 0 : errno;
}

static int read_fd(void *state, uint8_t *data, size_t size, size_t *got)
{
    const int fd = *(const int *)state;
    for (;;) {
        const ssize_t count = read(fd, data, transfer_size(size));
        *got = count > 0 ? (size_t)count : 0;
        if (count >= 0)
            return 0;
        const int error = wait_to_retry(fd, POLLIN, errno);
        if (error)
            return error;
    }
}

static int write_fd(void *state, const uint8_t *data, size_t size)
{
    const int fd = *(const int *)state;
    while (size > 0) {
        const ssize_t count = write(fd, data, transfer_size(size));
        if (count > 0) {
            data += count;
            size -= (size_t)count;
            continue;
        }
        /* A device that takes nothing and gives no error would be retried for ever. */
        const int error = count == 0 ? ENOSPC : wait_to_retry(fd, POLLOUT, errno);
        if (error)
            return error;
    }
    return 0;
}

static int read_memory(void *state, uint8_t *data, size_t size, size_t *got)
{
    *got = tc_bytes_take(state, data, size);
    return 0;
}

static int write_buffer(void *state, const uint8_t *data, size_t size)
{
    return tc_buffer_append(state, data, size) == TC_OK ? 0 : ENOMEM;
}

size_t tc_bytes_take(tc_bytes *unread, uint8_t *data, size_t size)
{
    const size_t count = size < unread->size ? size : unread->size;
    if (count > 0) {
        memcpy(data, unread->data, count);
        *unread = (tc_bytes){unread->data + count, unread->size - count};
    }
    return count;
}

tc_byte_source tc_source_from_fd(int *fd)
{
    return (tc_byte_source){read_fd, fd};
}

tc_byte_source tc_source_from_memory(tc_bytes *unread)
{
    return (tc_byte_source){read_memory, unread};
}

tc_byte_sink tc_sink_to_fd(int *fd)
{
    return (tc_byte_sink){write_fd, fd};
}

tc_byte_sink tc_sink_to_buffer(tc_buffer *buffer)
{
    return (tc_byte_sink){write_buffer, buffer};
}

bool tc_mark_source(tc_byte_source source, tc_bookmark *mark)
{
    if (source.read == read_memory) {
        *mark = (tc_bookmark){.unread = *(const tc_bytes *)source.state};
        return true;
    }
    struct stat file;
    const int fd = source.read == read_fd ? *(const int *)source.state : -1;
    if (fd < 0 || fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    *mark = (tc_bookmark){.position = lseek(fd, 0, SEEK_CUR)};
    return mark->position >= 0;
}

int tc_return_to_mark(tc_byte_source source, const tc_bookmark *mark)
{
    if (source.read == read_fd)
        return lseek(*(const int *)source.state, mark->position, SEEK_SET) < 0 ? errno : 0;
    *(tc_bytes *)source.state = mark->unread;
    return 0;
}
