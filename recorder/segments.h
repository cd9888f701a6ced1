/* Growing a file by mapped segments, each of which is full of FXT_UNWRITTEN.
 *
 * Writing those words claims the disk's space, so that a lack of it is an error here and not a
 * SIGBUS later. That costs half as much as recording into them, so once the file is large, a thread
 * prepares the next segment. It ends with each, and so never keeps a process alive. */
#ifndef TC_RECORDER_SEGMENTS_H
#define TC_RECORDER_SEGMENTS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    TC_SEGMENT_UNIT = 64 << 10 /* bytes; a multiple of the size of a page */
};

typedef struct tc_segment {
    uint64_t *start;
    uint64_t *end;
    off_t offset;
    size_t users;
    struct tc_segment *next_unused;
} tc_segment;

/* Zeroed, and given the descriptor of an empty file, it is ready. One call at a time. */
typedef struct tc_segments {
    int fd;
    tc_segment *unused;
    bool has_thread;
    pthread_t thread;

    /* These are the thread's while there is one. */
    off_t file_size;
    int error; /* why the file cannot grow; it is final */
    tc_segment *prepared;
    tc_segment *to_unmap;
    uint64_t unwritten[TC_SEGMENT_UNIT / sizeof(uint64_t)];
} tc_segments;

/* The file's next segment, with one user; or NULL, with `error` set. It can have fewer words than
 * were wanted. */
tc_segment *tc_segments_next(tc_segments *segments, size_t wanted_words);

void tc_segments_release(tc_segments *segments, tc_segment *segment);

/* Ends the thread, and unmaps the segments that have no users. */
void tc_segments_settle(tc_segments *segments);

#endif
