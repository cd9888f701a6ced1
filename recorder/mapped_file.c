#include "recorder/mapped_file.h"

#include "recorder/segments.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    STATE_OFFSET = TC_WORD, /* of the word that says whether the file was closed */
    SPARE_WORDS = 1,        /* that a segment keeps for "buffer full", should it be the last */
};

typedef struct mapped_file {
    tc_segment *segment;   /* the one that chunks are taken from */
    traceconv_cursor free; /* its first word that is neither written nor lent */
    size_t lent_chunks;
    int error; /* of the first failure that cost anything */
    tc_segments segments;
} mapped_file;

static size_t free_words(const mapped_file *file)
{
    return (size_t)(file->segment->end - file->free.next);
}

static void enter(mapped_file *file, tc_segment *segment)
{
    file->segment = segment;
    file->free.next = segment->start;
}

static bool make_room(mapped_file *file, size_t words)
{
    while (!file->error && free_words(file) < words + SPARE_WORDS) {
        tc_segment *next = tc_segments_next(&file->segments, words + SPARE_WORDS);
        if (next) {
            tc_put_padding(&file->free, free_words(file));
            tc_segments_release(&file->segments, file->segment);
            enter(file, next);
        } else {
            file->error = file->segments.error;
            traceconv_fast_word(&file->free, tc_buffer_full(0));
        }
    }
    return !file->error;
}

tc_chunk tc_mapped_file_lend(traceconv_destination *destination, size_t min_words,
                             size_t wanted_words)
{
    mapped_file *file = destination->state;
    if (tc_destination_is_spent(destination))
        return (tc_chunk){0};
    if (!make_room(file, min_words)) {
        destination->failure = TRACECONV_ERR_WRITE;
        return (tc_chunk){0};
    }
    const size_t room = free_words(file) - SPARE_WORDS;
    const size_t words = wanted_words > min_words ? wanted_words : min_words;
    uint64_t *start = file->free.next;
    file->free.next += words < room ? words : room;
    file->segment->users++;
    file->lent_chunks++;
    return (tc_chunk){file->segment, start, file->free.next};
}

void tc_mapped_file_take_back(traceconv_destination *destination, tc_chunk chunk, size_t used_words)
{
    mapped_file *file = destination->state;
    traceconv_cursor rest = {.next = chunk.start + used_words};
    const bool has_ended = file->segments.fd < 0; /* and was cut where this chunk ends */
    if (chunk.segment == file->segment && chunk.end == file->free.next && !has_ended)
        file->free.next = rest.next;
    else
        tc_put_padding(&rest, (size_t)(chunk.end - rest.next));
    tc_segments_release(&file->segments, chunk.segment);
    file->lent_chunks--;
}

/* For records that were written elsewhere first. */
static traceconv_status append(void *state, const void *records, size_t size)
{
    mapped_file *file = state;
    tc_words words = {records, size / TC_WORD};
    if (words.data[0] == FXT_MAGIC)
        words = tc_words_after(words, 1); /* the file has started with it */
    if (!make_room(file, words.count))
        return TRACECONV_ERR_WRITE;
    for (size_t i = 0; i < words.count; i++)
        traceconv_fast_word(&file->free, words.data[i]);
    return TRACECONV_OK;
}

/* Chunks that are still lent stay mapped, and their threads may write on until the process ends. */
static bool cut_and_mark(const mapped_file *file)
{
    const tc_segment *last = file->segment;
    const off_t size = last->offset + (off_t)(file->free.next - last->start) * TC_WORD;
    uint64_t mark = FXT_UNWRITTEN;
    if (file->lent_chunks == 0)
        tc_put_padding(&(traceconv_cursor){.next = &mark}, 1);
    return ftruncate(file->segments.fd, size) == 0 &&
           pwrite(file->segments.fd, &mark, sizeof mark, STATE_OFFSET) == sizeof mark;
}

static void end_file(void *state)
{
    mapped_file *file = state;
    if (file->segments.fd < 0)
        return;
    tc_segments_settle(&file->segments);
    if (file->segment && !cut_and_mark(file) && !file->error)
        file->error = errno;
    if (close(file->segments.fd) != 0 && !file->error)
        file->error = errno;
    file->segments.fd = -1;
}

static traceconv_status close_file(void *state)
{
    mapped_file *file = state;
    end_file(file);
    if (file->segment)
        tc_segments_release(&file->segments, file->segment);
    tc_segments_settle(&file->segments);
    const int error = file->error;
    free(file);
    return tc_write_status(error);
}

bool tc_is_mapped_file(const traceconv_destination *destination)
{
    return destination->callbacks.append == append;
}

/* To empty a file that another process has mapped would end that process with SIGBUS. */
static bool is_in_use(int fd)
{
    struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_SETLK, &whole) != 0 && (errno == EAGAIN || errno == EACCES);
}

/* Returns 0 or an errno value. */
static int start(mapped_file *file, const char *path)
{
    const int fd = file->segments.fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    if (is_in_use(fd))
        return EBUSY;
    if (ftruncate(fd, 0) != 0) /* as it does for anything but a regular file */
        return errno;
    const size_t first_words = 2 + SPARE_WORDS;
    tc_segment *first = tc_segments_next(&file->segments, first_words);
    if (!first)
        return file->segments.error;
    enter(file, first);
    if (free_words(file) < first_words)
        return file->segments.error;
    traceconv_fast_word(&file->free, FXT_MAGIC);
    traceconv_fast_word(&file->free, FXT_NOT_CLOSED);
    return 0;
}

traceconv_status traceconv_destination_mapped_file(const char *path,
                                                   traceconv_destination **destination)
{
    static const traceconv_destination_callbacks callbacks = {
        .size = sizeof callbacks, .append = append, .close = close_file, .at_exit = end_file};
    *destination = NULL;
    if (!path)
        return TRACECONV_ERR_USAGE;
    traceconv_destination *made;
    const traceconv_status status =
        tc_destination_new(&callbacks, calloc(1, sizeof(mapped_file)), &made);
    if (status != TRACECONV_OK)
        return status;
    mapped_file *file = made->state;
    file->error = start(file, path);
    if (file->error)
        return traceconv_destination_close(made);
    *destination = made;
    return TRACECONV_OK;
}
