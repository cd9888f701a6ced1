/* Where a recording's bytes go.
 *
 * Each function that makes a destination sets *destination, to NULL on failure, and may fail with
 * TRACECONV_ERR_MEMORY, or TRACECONV_ERR_USAGE for a bad argument. A function that is passed a
 * destination takes it over and closes it in the end, even if that function fails. */
#ifndef TRACECONV_DESTINATION_H
#define TRACECONV_DESTINATION_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_destination traceconv_destination;

/* Creates or truncates a file. The thread whose buffer is full compresses and writes it. After a
 * failed write, the file ends with the last whole buffer; SIGPIPE and SIGXFSZ are not raised.
 * Fails with TRACECONV_ERR_WRITE, and errno set, if the file cannot be opened. */
TRACECONV_API traceconv_status traceconv_destination_file(const char *path,
                                                          traceconv_compression compression,
                                                          traceconv_destination **destination);

/* Creates or truncates a regular file, which recorders write into through a shared mapping. What
 * they have written is in it however the process ends. Nothing else may shorten the file meanwhile.
 * Space is claimed before it is used, up to 4 MiB at a time, and past the first MiB by a thread of
 * the library's. Once there is none, events are dropped, a "buffer full" record ends the file, and
 * closing fails with TRACECONV_ERR_WRITE. If this is set as a recording's destination later, a
 * recorder that is already open moves into the file at its next flush or full buffer.
 *
 * Two trace info records, which other readers skip, show how far an unclosed file got. Unwritten
 * room holds the word 0xff65657266f40010, so a record that ends in that word is half written. And
 * 0xff6e65706ff40010 follows the magic record until the program closes the recording or exits.
 * Closing leaves neither: gaps become definitions of string slot 0, which FXT ignores.
 *
 * Fails with TRACECONV_ERR_WRITE, and errno set, if the file cannot be opened or mapped; with EBUSY
 * if another process is recording into it. */
TRACECONV_API traceconv_status
traceconv_destination_mapped_file(const char *path, traceconv_destination **destination);

/* Keeps the records that fit in the first `max_size` bytes, or all of them if that is 0. Closing
 * sets *data (NULL if empty) and *size, which must last until then. The caller frees *data with
 * free(). */
TRACECONV_API traceconv_status traceconv_destination_memory(size_t max_size, void **data,
                                                            size_t *size,
                                                            traceconv_destination **destination);

/* Accepts everything and keeps nothing. */
TRACECONV_API traceconv_status traceconv_destination_discard(traceconv_destination **destination);

/* A flight recorder: keeps the records that fit in the last `size` bytes (at least 8), and the
 * older slots, clocks and names that they need, for traceconv_recording_dump(). Events that it
 * forgets do not count as dropped.
 *
 * Beside those bytes it keeps the latest text of each slot, for as many providers as were ever open
 * at once; the names of threads that are in a slot; and at least the latest 4,096 names of any
 * kind. A dump holds a copy of all of it while it is written. */
TRACECONV_API traceconv_status traceconv_destination_ring(size_t size,
                                                          traceconv_destination **destination);

/* A destination of the caller's. Calls come from any recording thread, one at a time, and must not
 * use the recording. Only `append` is required. */
typedef struct traceconv_destination_callbacks {
    size_t size;

    /* Lends a recorder its next buffer: 8-aligned, of at least `min_size` bytes, with its size in
     * *size. Each recorder holds one at a time. NULL means "full": that recorder drops a buffer's
     * worth of events and asks again. Without this, recorders use memory of their own. */
    void *(*next_buffer)(void *state, size_t min_size, size_t *size);

    /* Tells of progress: these whole records are the next bytes of the trace. They lie in a lent
     * buffer, or else in memory that lasts only for the call (the magic record, threads' names,
     * and what had to be held back). TRACECONV_ERR_LIMIT refuses these records alone, which are
     * dropped; after any other failure there are no more calls of it. */
    traceconv_status (*append)(void *state, const void *records, size_t size);

    /* Returns a lent buffer, after what it held was appended. */
    void (*release_buffer)(void *state, void *buffer);

    /* A recorder was flushed. A failure is final, as for `append`. */
    traceconv_status (*notify)(void *state);

    /* The last call, made once, with no buffer still lent. */
    traceconv_status (*close)(void *state);

    /* Set this if `state` outlives main() and static destructors. When the process exits with the
     * recording still open, every recorder's finished events are then appended, and this is called.
     * Other threads may still be writing to lent buffers. Only `release_buffer` and `close` can
     * follow. */
    void (*at_exit)(void *state);
} traceconv_destination_callbacks;

/* Copies `callbacks`. If this fails, none of them is called. */
TRACECONV_API traceconv_status
traceconv_destination_custom(const traceconv_destination_callbacks *callbacks, void *state,
                             traceconv_destination **destination);

/* Closes and frees a destination that was never passed on, and returns its first failure. Accepts
 * NULL. */
TRACECONV_API traceconv_status traceconv_destination_close(traceconv_destination *destination);

#ifdef __cplusplus
}
#endif

#endif
