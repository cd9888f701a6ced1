/* Records 3,000 slices on each of two threads, of which one stays alive, and then returns from
 * main(). It closes the recording only if given a second argument. */
#include <traceconv/macros.h>

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static traceconv_category *work;
static pthread_barrier_t recorded;

static void record(void)
{
    for (unsigned i = 0; i < 3000; i++) {
        TRACECONV_TRACE_SCOPE(work, "step", "%u", i);
    }
    (void)pthread_barrier_wait(&recorded);
}

static void *record_and_idle(void *unused)
{
    record();
    (void)pause();
    return unused;
}

int main(int argc, char **argv)
{
    traceconv_destination *file;
    traceconv_recording *recording;
    pthread_t thread;
#ifdef MAPPED
    const traceconv_status made = traceconv_destination_mapped_file(argv[1], &file);
#else
    const traceconv_status made =
        traceconv_destination_file(argv[1], TRACECONV_COMPRESSION_AUTO, &file);
#endif
    if (made != TRACECONV_OK || traceconv_recording_open(file, NULL, &recording) != TRACECONV_OK ||
        traceconv_category_get(recording, "work", &work) != TRACECONV_OK ||
        pthread_barrier_init(&recorded, NULL, 2) != 0 ||
        pthread_create(&thread, NULL, record_and_idle, NULL) != 0)
        return EXIT_FAILURE;
    record();
    return argc > 2 && traceconv_recording_close(recording, NULL) != TRACECONV_OK;
}
