/* Where bytes come from and where they go. */
#ifndef TC_CORE_STREAM_H
#define TC_CORE_STREAM_H

#include "core/buffer.h"

#include <stdbool.h>

typedef enum tc_compression {
    TC_PLAIN,
    TC_GZIP,
    TC_ZSTD,
} tc_compression;

/* What a live source returns, in place of an errno value, while it has nothing to give. Only a
 * reader on one thread can be given such a source, once it has its first 8 bytes. */
enum {
    TC_SOURCE_PAUSED = -1
};

/* The functions below return 0 or an errno value. They may be called from any thread, one call at
 * a time. */
typedef struct tc_byte_source {
    /* Reads at most `size` bytes. *got is 0 only at the end. */
    int (*read)(void *state, uint8_t *data, size_t size, size_t *got);
    void *state;
} tc_byte_source;

typedef struct tc_byte_sink {
    /* Writes all of the bytes. */
    int (*write)(void *state, const uint8_t *data, size_t size);
    void *state;
} tc_byte_sink;

/* What is passed must outlive the source or sink, and is never closed or freed by it. */
tc_byte_source tc_source_from_fd(int *fd);
tc_byte_source tc_source_from_memory(tc_bytes *unread);
tc_byte_sink tc_sink_to_fd(int *fd);
tc_byte_sink tc_sink_to_buffer(tc_buffer *buffer);

/* A place in a source that can go back, as a regular file or memory can. */
typedef struct tc_bookmark {
    int64_t position;
    tc_bytes unread;
} tc_bookmark;

/* False for any other source. */
bool tc_mark_source(tc_byte_source source, tc_bookmark *mark);
int tc_return_to_mark(tc_byte_source source, const tc_bookmark *mark);

/* Moves at most `size` bytes from the front of `unread` to `data`, and returns how many. */
size_t tc_bytes_take(tc_bytes *unread, uint8_t *data, size_t size);

#endif
