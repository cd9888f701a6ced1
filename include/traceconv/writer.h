/* Writes records, or a whole trace, as Chrome JSON, Perfetto protobuf or FXT. One thread at a time
 * may use a writer. */
#ifndef TRACECONV_WRITER_H
#define TRACECONV_WRITER_H

#include "reader.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct traceconv_writer traceconv_writer;

enum {
    TRACECONV_WRITE_SORTED = 1 << 0,    /* as `--sort` */
    TRACECONV_WRITE_NO_REBASE = 1 << 1, /* as `--no-rebase` */
    /* FXT is written anew, as by `--repair`, unless this asks for each record to be spelled as it
     * was read. Then pass on all of a reader's records but for events and logs that you leave out;
     * if you change none, the bytes are those of the input. A changed time is rounded up to the
     * trace's next tick. Not with TRACECONV_WRITE_SORTED or a reader's tick_rate. */
    TRACECONV_WRITE_EXACT = 1 << 2,
    TRACECONV_WRITE_STREAM = 1 << 3, /* as `--stream` */
};

typedef struct traceconv_write_options {
    size_t size;
    const char *format; /* as `--to` takes it; NULL to go by the path's extension */
    traceconv_compression compression;
    uint32_t flags;     /* TRACECONV_WRITE_... */
    size_t threads;     /* how many may work at once; 0 for the caller's alone */
    size_t sort_memory; /* as `--memory`, in bytes */
} traceconv_write_options;

/* Writes all of the bytes, and returns 0 or an errno value. With `threads` above 1 it may be called
 * from other threads, one call at a time. */
typedef int traceconv_write_function(void *user, const void *data, size_t size);

/* Each of these sets *writer even when it fails, so that its report can say why, unless there was
 * no memory for that. Close it in any case. They fail with TRACECONV_ERR_USAGE for bad options or
 * no format, or with TRACECONV_ERR_WRITE. A regular file is written beside its path, and replaces
 * what is there only on finishing. The descriptor or `user` stays the caller's, and must outlast
 * the writer. */
TRACECONV_API traceconv_status traceconv_writer_open_file(const char *path,
                                                          const traceconv_write_options *options,
                                                          traceconv_writer **writer);
TRACECONV_API traceconv_status traceconv_writer_open_fd(int fd,
                                                        const traceconv_write_options *options,
                                                        traceconv_writer **writer);
TRACECONV_API traceconv_status
traceconv_writer_open_callback(traceconv_write_function *write, void *user,
                               const traceconv_write_options *options, traceconv_writer **writer);

/* Copies the record, which may come from any reader; but if the first is from FXT, all must be. A
 * large blob must be followed by all of its pieces. After a failure, every later call repeats it;
 * but TRACECONV_ERR_USAGE, which is also what a record that has grown too large for
 * TRACECONV_WRITE_EXACT gets, refuses only that record. */
TRACECONV_API traceconv_status traceconv_writer_write(traceconv_writer *writer,
                                                      const traceconv_record *record);

/* Writes what was held back, and completes the output. Nothing can be written after it. */
TRACECONV_API traceconv_status traceconv_writer_finish(traceconv_writer *writer);

/* Lasts as long as the writer, and is complete after finishing. NULL for NULL. */
TRACECONV_API const traceconv_report *traceconv_writer_report(const traceconv_writer *writer);

/* A file that was not finished is discarded. Accepts NULL. */
TRACECONV_API void traceconv_writer_close(traceconv_writer *writer);

/* Converts one file to another, as the program does and as fast; for its copy of FXT, ask
 * for TRACECONV_WRITE_EXACT. Perfetto's packets are copied only by this function: a writer takes
 * records, and gives what TRACECONV_WRITE_SORTED does here. On failure a regular file at
 * `output_path` is untouched. Damage is no failure: ask the report. Unless `report` is NULL,
 * *report is set whatever the result, and the caller frees it. */
TRACECONV_API traceconv_status traceconv_convert(const char *input_path,
                                                 const traceconv_read_options *reading,
                                                 const char *output_path,
                                                 const traceconv_write_options *writing,
                                                 traceconv_report **report);

#ifdef __cplusplus
}
#endif

#endif
