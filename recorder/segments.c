#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): declares madvise() */

#include "recorder/segments.h"

#include "core/fxt.h"
#include "recorder/quiet_write.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MAX_STEP = 4 << 20,
    SIZE_FOR_THREAD = 1 << 20,
};

static void unmap_all(tc_segment **list)
{
    while (*list) {
        tc_segment *segment = *list;
        *list = segment->next_unused;
        (void)munmap(segment->start, (size_t)(segment->end - segment->start) * TC_WORD);
        free(segment);
    }
}

/* Adds at least `size` bytes, or else the whole words that there is room for. */
static size_t extend(tc_segments *segments, size_t size)
{
    if (segments->file_size == 0) {
        for (size_t i = 0; i < TC_SEGMENT_UNIT / TC_WORD; i++)
            segments->unwritten[i] = FXT_UNWRITTEN;
    }
    const tc_bytes unit = {(const uint8_t *)segments->unwritten, TC_SEGMENT_UNIT};
    for (size_t added = 0; added < size && !segments->error; added += unit.size)
        segments->error = tc_write_quietly(segments->fd, unit);
    const off_t reached = lseek(segments->fd, 0, SEEK_CUR);
    const off_t start = segments->file_size;
    if (reached > start)
        segments->file_size = reached - reached % TC_WORD;
    return (size_t)(segments->file_size - start);
}

/* Takes the page faults now. Where a store would have raised SIGBUS, this fails. */
static bool make_writable(void *pages, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    return madvise(pages, size, MADV_POPULATE_WRITE) == 0 || errno != EFAULT;
#else
    (void)pages;
    (void)size;
    return true;
#endif
}

static tc_segment *map(tc_segments *segments, off_t offset, size_t size)
{
    uint64_t *words = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, segments->fd, offset);
    if (words == MAP_FAILED) {
        segments->error = errno;
        return NULL;
    }
    const bool is_writable = make_writable(words, size);
    tc_segment *segment = is_writable ? malloc(sizeof *segment) : NULL;
    if (!segment) {
        segments->error = is_writable ? ENOMEM : ENOSPC;
        (void)munmap(words, size);
        return NULL;
    }
    *segment = (tc_segment){.start = words, .end = words + size / TC_WORD, .offset = offset};
    return segment;
}

static void prepare(tc_segments *segments, size_t wanted_size)
{
    unmap_all(&segments->to_unmap);
    const off_t offset = segments->file_size;
    /* A much larger one than the last would not be ready by the time that is full. */
    const size_t step = offset / 2 < MAX_STEP ? (size_t)offset / 2 : MAX_STEP;
    const size_t size = extend(segments, wanted_size > step ? wanted_size : step);
    segments->prepared = size > 0 ? map(segments, offset, size) : NULL;
}

static void *prepare_ahead(void *segments)
{
    prepare(segments, 0);
    return NULL;
}

/* The program's signals are not for this thread. If it cannot start, its work is done when due. */
static void start_thread(tc_segments *segments)
{
    sigset_t all, before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    segments->has_thread = pthread_create(&segments->thread, NULL, prepare_ahead, segments) == 0;
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void join_thread(tc_segments *segments)
{
    if (segments->has_thread)
        (void)pthread_join(segments->thread, NULL);
    segments->has_thread = false;
}

tc_segment *tc_segments_next(tc_segments *segments, size_t wanted_words)
{
    join_thread(segments);
    if (!segments->prepared && !segments->error)
        prepare(segments, wanted_words * TC_WORD);
    tc_segment *segment = segments->prepared;
    if (!segment)
        return NULL;
    segment->users = 1;
    segments->prepared = NULL;
    unmap_all(&segments->to_unmap);
    segments->to_unmap = segments->unused;
    segments->unused = NULL;
    if (segments->file_size >= SIZE_FOR_THREAD && !segments->error)
        start_thread(segments);
    return segment;
}

void tc_segments_release(tc_segments *segments, tc_segment *segment)
{
    if (--segment->users > 0)
        return;
    segment->next_unused = segments->unused;
    segments->unused = segment;
}

void tc_segments_settle(tc_segments *segments)
{
    join_thread(segments);
    unmap_all(&segments->prepared);
    unmap_all(&segments->to_unmap);
    unmap_all(&segments->unused);
}
