/* Records two downloads as signpost intervals that overlap, with some events around them.
 *
 *     cc signposts.c $(pkg-config --cflags --libs traceconv) -o signposts
 *     ./signposts signposts.fxt
 */
#include <traceconv/macros.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct download {
    const char *file;
    unsigned received;
} download;

static void receive(traceconv_category *network, download *from, unsigned bytes)
{
    TRACECONV_TRACE_SCOPE(network, "receive", "%u bytes of %s", bytes, from->file);
    for (volatile unsigned i = 0; i < bytes; i++)
        from->received++;
    TRACECONV_INTERVAL_EVENT(network, traceconv_interval_id_of(from), "download", "%u so far",
                             from->received);
}

static void load_page(traceconv_category *page, traceconv_category *network)
{
    download text = {"index.html", 0};
    download image = {"logo.png", 0};
    TRACECONV_TRACE_SCOPE(page, "load");

    TRACECONV_INTERVAL_BEGIN(network, traceconv_interval_id_of(&text), "download", "%s", text.file);
    TRACECONV_TRACE_COUNTER(network, "connections", 1);
    receive(network, &text, 40000);

    TRACECONV_INTERVAL_BEGIN(network, traceconv_interval_id_of(&image), "download", "%s",
                             image.file);
    TRACECONV_TRACE_COUNTER(network, "connections", 2);
    receive(network, &image, 90000);
    receive(network, &text, 25000);

    /* The first download ends while the second goes on. */
    TRACECONV_INTERVAL_END(network, traceconv_interval_id_of(&text), "download", "%u bytes",
                           text.received);
    TRACECONV_TRACE_COUNTER(network, "connections", 1);
    TRACECONV_TRACE_INSTANT(page, "first paint");
    receive(network, &image, 60000);

    TRACECONV_INTERVAL_END(network, traceconv_interval_id_of(&image), "download", "%u bytes",
                           image.received);
    TRACECONV_TRACE_COUNTER(network, "connections", 0);
}

static traceconv_status record(const char *path)
{
    const traceconv_recording_options options = {.size = sizeof options,
                                                 .process_name = "signposts"};
    traceconv_destination *file;
    traceconv_recording *recording;
    traceconv_status status = traceconv_destination_file(path, TRACECONV_COMPRESSION_AUTO, &file);
    if (status == TRACECONV_OK)
        status = traceconv_recording_open(file, &options, &recording);
    if (status != TRACECONV_OK)
        return status;

    /* A category that could not be made is NULL, which records nothing. */
    traceconv_category *page, *network;
    (void)traceconv_category_get(recording, "page", &page);
    (void)traceconv_category_get(recording, "network", &network);
    (void)traceconv_trace_name_thread(recording, "main");
    load_page(page, network);
    return traceconv_recording_close(recording, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: signposts OUT.fxt\n", stderr);
        return 2;
    }
    const traceconv_status status = record(argv[1]);
    if (status != TRACECONV_OK)
        (void)fprintf(stderr, "signposts: %s: %s\n", argv[1], traceconv_status_text(status));
    return status == TRACECONV_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
