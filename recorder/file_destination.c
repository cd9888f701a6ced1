/* Nothing is held back: each append is compressed on its own and written at once, so what is in the
 * file and what was counted as dropped always add up. */
#include "core/compression/deflate.h"
#include "recorder/destination.h"
#include "recorder/quiet_write.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_PIECE_SIZE = 1 << 20
};

typedef struct trace_file {
    int fd;
    int error; /* of the first write that failed */
    off_t size;
    const tc_encoder *encoder; /* NULL for a plain file */
    void *encoder_state;
    tc_buffer encoded;
    uint32_t gzip_crc;
    uint32_t gzip_size; /* modulo 2^32 */
} trace_file;

static bool is_gzip(const trace_file *file)
{
    return file->encoder == &tc_deflate_encoder;
}

static traceconv_status write_whole(trace_file *file, tc_bytes bytes)
{
    const int error = tc_write_quietly(file->fd, bytes);
    if (!error) {
        file->size += (off_t)bytes.size;
        return TRACECONV_OK;
    }
    if (!file->error)
        file->error = error;
    /* Part of a record would read as damage. Only regular files can be cut. */
    if (ftruncate(file->fd, file->size) != 0 || lseek(file->fd, file->size, SEEK_SET) < 0)
        file->size = -1;
    return TRACECONV_ERR_WRITE;
}

static tc_status encode(trace_file *file, tc_bytes plain)
{
    /* Deflate, with no name or time, from an unknown system. */
    static const uint8_t gzip_header[] = {0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff};
    file->encoded.size = 0;
    if (is_gzip(file) && file->size == 0)
        TC_TRY(tc_buffer_append(&file->encoded, gzip_header, sizeof gzip_header));
    for (size_t done = 0; done < plain.size; done += MAX_PIECE_SIZE) {
        const size_t left = plain.size - done;
        const tc_bytes piece = {plain.data + done, left < MAX_PIECE_SIZE ? left : MAX_PIECE_SIZE};
        TC_TRY(file->encoder->encode(file->encoder_state, piece, &file->encoded));
    }
    return TC_OK;
}

static traceconv_status append(void *state, const void *records, size_t size)
{
    trace_file *file = state;
    const tc_bytes plain = {records, size};
    if (!file->encoder)
        return write_whole(file, plain);
    if (encode(file, plain) != TC_OK)
        return TRACECONV_ERR_MEMORY;
    const traceconv_status status =
        write_whole(file, (tc_bytes){file->encoded.data, file->encoded.size});
    if (status == TRACECONV_OK && is_gzip(file)) {
        file->gzip_crc = tc_crc32(file->gzip_crc, plain);
        file->gzip_size += (uint32_t)size;
    }
    return status;
}

static void end_gzip(trace_file *file)
{
    uint8_t trailer[2 + TC_WORD] = {0x03, 0x00}; /* an empty final block */
    tc_store_word(trailer + 2, (uint64_t)file->gzip_size << 32 | file->gzip_crc, false);
    (void)write_whole(file, (tc_bytes){trailer, sizeof trailer});
}

static void end_file(void *state)
{
    trace_file *file = state;
    if (file->fd < 0)
        return;
    if (is_gzip(file) && file->size > 0)
        end_gzip(file);
    if (close(file->fd) != 0 && !file->error)
        file->error = errno;
    file->fd = -1;
}

static traceconv_status close_file(void *state)
{
    trace_file *file = state;
    end_file(file);
    if (file->encoder_state)
        file->encoder->destroy(file->encoder_state);
    tc_buffer_free(&file->encoded);
    const int error = file->error;
    free(file);
    return tc_write_status(error);
}

static bool ends_with(const char *path, const char *ending)
{
    const size_t size = strlen(path);
    return size >= strlen(ending) && strcasecmp(path + size - strlen(ending), ending) == 0;
}

static const tc_encoder *encoder_for(const char *path, traceconv_compression compression)
{
    const bool by_path = compression == TRACECONV_COMPRESSION_AUTO;
    if (by_path ? ends_with(path, ".gz") : compression == TRACECONV_COMPRESSION_GZIP)
        return &tc_deflate_encoder;
    if (by_path ? ends_with(path, ".zst") : compression == TRACECONV_COMPRESSION_ZSTD)
        return &tc_zstd_encoder;
    return NULL;
}

/* Opens the file last, so that running out of memory leaves an existing one alone. */
static traceconv_status start(trace_file *file, const char *path, const tc_encoder *encoder)
{
    *file = (trace_file){
        .fd = -1, .encoder = encoder, .encoder_state = encoder ? encoder->create() : NULL};
    if (encoder && !file->encoder_state)
        return TRACECONV_ERR_MEMORY;
    file->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->fd >= 0)
        return TRACECONV_OK;
    file->error = errno;
    return TRACECONV_ERR_WRITE;
}

traceconv_status traceconv_destination_file(const char *path, traceconv_compression compression,
                                            traceconv_destination **destination)
{
    static const traceconv_destination_callbacks callbacks = {
        .size = sizeof callbacks, .append = append, .close = close_file, .at_exit = end_file};
    *destination = NULL;
    if (!path || (unsigned)compression > TRACECONV_COMPRESSION_ZSTD)
        return TRACECONV_ERR_USAGE;
    traceconv_destination *made;
    traceconv_status status = tc_destination_new(&callbacks, malloc(sizeof(trace_file)), &made);
    if (status != TRACECONV_OK)
        return status;
    status = start(made->state, path, encoder_for(path, compression));
    if (status == TRACECONV_OK)
        *destination = made;
    else
        (void)traceconv_destination_close(made);
    return status;
}
