/* Two threads each copy half of an image, in bands. Probes on the fast path mark the start and end
 * of each copy, with the bytes copied as an argument.
 *
 *     cc image_copy.c $(pkg-config --cflags --libs traceconv) -pthread -o image_copy
 *     ./image_copy image_copy.fxt
 */
#include <traceconv/fast.h>
#include <traceconv/macros.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    BYTES_PER_PIXEL = 4,
    THREADS = 2,
    BANDS_PER_THREAD = 4,
    BAND_SIZE = WIDTH * BYTES_PER_PIXEL * (HEIGHT / THREADS / BANDS_PER_THREAD),
};

static unsigned char source[THREADS][BANDS_PER_THREAD][BAND_SIZE];
static unsigned char target[THREADS][BANDS_PER_THREAD][BAND_SIZE];

/* Slots belong to a recorder, so each thread composes its own headers. */
typedef struct probes {
    traceconv_cursor *cursor;
    uint64_t start;
    uint64_t end;
    traceconv_string_slot bytes;
} probes;

typedef struct worker {
    traceconv_recording *recording;
    const char *name;
    size_t half;
    traceconv_status status;
} worker;

static traceconv_status compose_probes(traceconv_recorder *recorder, probes *copy)
{
    traceconv_string_slot category, name;
    traceconv_status status = traceconv_recorder_intern(recorder, "image", &category);
    if (status == TRACECONV_OK)
        status = traceconv_recorder_intern(recorder, "copy", &name);
    if (status == TRACECONV_OK)
        status = traceconv_recorder_intern(recorder, "bytes", &copy->bytes);
    if (status != TRACECONV_OK)
        return status;
    const traceconv_signature one_number = traceconv_signature_of(TRACECONV_ARG_UINT64, 1);
    copy->cursor = traceconv_recorder_cursor(recorder);
    copy->start =
        traceconv_fast_header(TRACECONV_SLICE_BEGIN, 0, 0, TRACECONV_THIS_THREAD, category, name);
    copy->end = traceconv_fast_header(TRACECONV_SLICE_END, 0, one_number, TRACECONV_THIS_THREAD,
                                      category, name);
    return TRACECONV_OK;
}

/* The thread's recorder is flushed and closed when the thread exits. */
static void *copy_half(void *state)
{
    worker *self = state;
    probes copy;
    self->status = traceconv_trace_name_thread(self->recording, self->name);
    if (self->status != TRACECONV_OK)
        return NULL;
    self->status = compose_probes(traceconv_recorder_of_thread(self->recording), &copy);
    if (self->status != TRACECONV_OK)
        return NULL;
    for (size_t band = 0; band < BANDS_PER_THREAD; band++) {
        (void)traceconv_fast_event(copy.cursor, copy.start);
        memcpy(target[self->half][band], source[self->half][band], BAND_SIZE);
        (void)traceconv_fast_event(copy.cursor, copy.end);
        traceconv_fast_uint64(copy.cursor, copy.bytes, BAND_SIZE);
    }
    return NULL;
}

static traceconv_status copy_image(traceconv_recording *recording)
{
    worker workers[THREADS] = {{recording, "top half", 0, TRACECONV_ERR_LIMIT},
                               {recording, "bottom half", 1, TRACECONV_ERR_LIMIT}};
    pthread_t threads[THREADS];
    size_t started = 0;
    while (started < THREADS &&
           pthread_create(&threads[started], NULL, copy_half, &workers[started]) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        (void)pthread_join(threads[i], NULL);
    return workers[0].status != TRACECONV_OK ? workers[0].status : workers[1].status;
}

static traceconv_status record(const char *path)
{
    const traceconv_recording_options options = {.size = sizeof options,
                                                 .process_name = "image_copy"};
    traceconv_destination *file;
    traceconv_recording *recording;
    traceconv_status status = traceconv_destination_file(path, TRACECONV_COMPRESSION_AUTO, &file);
    if (status == TRACECONV_OK)
        status = traceconv_recording_open(file, &options, &recording);
    if (status != TRACECONV_OK)
        return status;
    status = copy_image(recording);
    const traceconv_status closed = traceconv_recording_close(recording, NULL);
    return status != TRACECONV_OK ? status : closed;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: image_copy OUT.fxt\n", stderr);
        return 2;
    }
    memset(source, 0x80, sizeof source);
    const traceconv_status status = record(argv[1]);
    if (status != TRACECONV_OK) {
        (void)fprintf(stderr, "image_copy: %s: %s\n", argv[1], traceconv_status_text(status));
        return EXIT_FAILURE;
    }
    return memcmp(target, source, sizeof source) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
