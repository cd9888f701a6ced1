#include "core/spill.h"

#include "core/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATH_SIZE = 4096,
    /* Linux keeps an aligned chunk in one large page. Larger ones are faster still, except in a
     * virtual machine that must first get them back from its host. */
    CHUNK_SIZE = 32 << 10,
};

/* /tmp is often memory, so file-hierarchy(7) sends large files to /var/tmp. */
static const char *spill_folder(void)
{
    const char *folder = getenv("TMPDIR");
    if (folder && *folder)
        return folder;
    return access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : "/tmp";
}

static tc_status fail(const tc_spill *spill, const char *verb, int system_error)
{
    char action[192];
    (void)snprintf(action, sizeof action,
                   "cannot %s a temporary file in %.100s ($TMPDIR sets the folder)", verb,
                   spill_folder());
    return tc_fail_system(spill->context, TC_ERR_WRITE, action, system_error);
}

/* Returns 0 or an errno value. */
static int create_nameless_file(int *fd)
{
    char path[PATH_SIZE];
    if (snprintf(path, sizeof path, "%s/traceconv-XXXXXX", spill_folder()) >= PATH_SIZE)
        return ENAMETOOLONG;
    *fd = mkstemp(path);
    if (*fd < 0)
        return errno;
    (void)unlink(path);
    (void)fcntl(*fd, F_SETFD, FD_CLOEXEC);
    return 0;
}

static tc_status open_file(tc_spill *spill)
{
    /* A signal that ended the process while the file has a name would leave it behind. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int error = create_nameless_file(&spill->fd);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    spill->has_file = error == 0;
    return error ? fail(spill, "create", error) : TC_OK;
}

static tc_status write_out(tc_spill *spill, const uint8_t *data, size_t size)
{
    const tc_byte_sink file = tc_sink_to_fd(&spill->fd);
    const int error = file.write(file.state, data, size);
    return error ? fail(spill, "write", error) : TC_OK;
}

static tc_status append_in_chunks(tc_spill *spill, const uint8_t *data, size_t size)
{
    tc_buffer *tail = &spill->tail;
    while (size > 0) {
        const size_t part = size < CHUNK_SIZE - tail->size ? size : CHUNK_SIZE - tail->size;
        TC_TRY(tc_buffer_reserve(tail, CHUNK_SIZE - tail->size));
        TC_TRY(tc_buffer_append(tail, data, part));
        spill->size += part;
        data += part;
        size -= part;
        if (tail->size == CHUNK_SIZE) {
            tail->size = 0;
            TC_TRY(write_out(spill, tail->data, CHUNK_SIZE));
        }
    }
    return TC_OK;
}

tc_status tc_spill_append(tc_spill *spill, const uint8_t *data, size_t size)
{
    if (!spill->has_file && spill->size + size <= spill->memory_limit) {
        spill->size += size;
        return tc_buffer_append(&spill->memory, data, size);
    }
    if (!spill->has_file)
        TC_TRY(open_file(spill));
    if (spill->memory_limit >= CHUNK_SIZE)
        return append_in_chunks(spill, data, size);
    spill->size += size;
    return write_out(spill, data, size);
}

/* Copies what a buffer that starts at `start` has of the range, and returns how much that is. */
static size_t copy_from(const tc_buffer *buffer, uint64_t start, uint64_t offset, uint8_t *data,
                        size_t size)
{
    const uint64_t from = offset > start ? offset : start;
    const uint64_t until =
        offset + size < start + buffer->size ? offset + size : start + buffer->size;
    if (from >= until)
        return 0;
    memcpy(data + (from - offset), buffer->data + (from - start), (size_t)(until - from));
    return (size_t)(until - from);
}

tc_status tc_spill_read(const tc_spill *spill, uint64_t offset, uint8_t *data, size_t size)
{
    size_t done = copy_from(&spill->memory, 0, offset, data, size);
    size -= copy_from(&spill->tail, spill->size - spill->tail.size, offset, data, size);
    while (done < size) {
        const off_t position = (off_t)(offset + done - spill->memory.size);
        const ssize_t got = pread(spill->fd, data + done, size - done, position);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return fail(spill, "read", got == 0 ? EIO : errno);
    }
    return TC_OK;
}

void tc_spill_free(tc_spill *spill)
{
    if (spill->has_file)
        (void)close(spill->fd);
    tc_buffer_free(&spill->memory);
    tc_buffer_free(&spill->tail);
    spill->has_file = false;
    spill->size = 0;
}
