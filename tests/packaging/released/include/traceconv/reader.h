/* Reads a trace record by record, in bounded memory. Format and compression are told by content.
 * One thread at a time may use a reader. */
#ifndef TRACECONV_READER_H
#define TRACECONV_READER_H

#include "record.h"
#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_reader traceconv_reader;

typedef struct traceconv_read_options {
    size_t size;
    const char *format; /* as `--from` takes it; NULL to tell it by content */
    uint64_t tick_rate; /* ticks a second, for a trace that states none */
} traceconv_read_options;

/* Reads at most `size` bytes, sets *got (to 0 only at the end), and returns 0 or an errno value. */
typedef int traceconv_read_function(void *user, void *data, size_t size, size_t *got);

/* Each of these sets *reader even when it fails, so that its report can say why, unless there was
 * no memory for that. Close it in any case. They fail with TRACECONV_ERR_USAGE for bad options,
 * and with TRACECONV_ERR_READ or TRACECONV_ERR_FORMAT for a path that is no readable file; nothing
 * is read yet. The descriptor, memory or `user` stays the caller's, and must outlast the reader. */
TRACECONV_API traceconv_status traceconv_reader_open_file(const char *path,
                                                          const traceconv_read_options *options,
                                                          traceconv_reader **reader);
TRACECONV_API traceconv_status traceconv_reader_open_fd(int fd,
                                                        const traceconv_read_options *options,
                                                        traceconv_reader **reader);
TRACECONV_API traceconv_status traceconv_reader_open_memory(const void *data, size_t size,
                                                            const traceconv_read_options *options,
                                                            traceconv_reader **reader);
TRACECONV_API traceconv_status traceconv_reader_open_callback(traceconv_read_function *read,
                                                              void *user,
                                                              const traceconv_read_options *options,
                                                              traceconv_reader **reader);

/* The readers above wait for whole blocks of input. This one is for live streams: it gives each
 * record as soon as enough has been pushed to be sure of it. */
TRACECONV_API traceconv_status traceconv_reader_open_push(const traceconv_read_options *options,
                                                          traceconv_reader **reader);

/* Copies the bytes, which are kept until they have been read. Both fail with TRACECONV_ERR_USAGE on
 * any other kind of reader, or after the end. */
TRACECONV_API traceconv_status traceconv_reader_push(traceconv_reader *reader, const void *data,
                                                     size_t size);
TRACECONV_API traceconv_status traceconv_reader_push_end(traceconv_reader *reader);

/* Returns TRACECONV_OK with *record set, TRACECONV_END, TRACECONV_NEED_INPUT or a failure, which
 * every later call repeats. Damage is no failure: it comes as records, and is in the report. */
TRACECONV_API traceconv_status traceconv_reader_next(traceconv_reader *reader,
                                                     traceconv_record **record);

/* Lasts as long as the reader, and can be ahead of the records given so far. NULL for NULL. */
TRACECONV_API const traceconv_report *traceconv_reader_report(const traceconv_reader *reader);

/* Accepts NULL. */
TRACECONV_API void traceconv_reader_close(traceconv_reader *reader);

#ifdef __cplusplus
}
#endif

#endif
