/* Records into a mapped file and then crashes. The trace shows the calls that it was in.
 *
 *     cc crash.c $(pkg-config --cflags --libs traceconv) -o crash
 *     ./crash crash.fxt
 *     traceconv crash.fxt -o crash.pftrace
 */
#include <traceconv/macros.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

static traceconv_category *import;

static void parse_row(unsigned row)
{
    TRACECONV_TRACE_SCOPE(import, __func__, "row %u", row);
    if (row == 3000)
        (void)raise(SIGSEGV);
}

static void read_table(void)
{
    TRACECONV_TRACE_SCOPE(import, __func__);
    for (unsigned row = 0; row < 5000; row++)
        parse_row(row);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        (void)fputs("usage: crash OUT.fxt\n", stderr);
        return 2;
    }
    traceconv_destination *file;
    traceconv_recording *recording;
    if (traceconv_destination_mapped_file(argv[1], &file) != TRACECONV_OK ||
        traceconv_recording_open(file, NULL, &recording) != TRACECONV_OK) {
        perror(argv[1]);
        return EXIT_FAILURE;
    }
    (void)traceconv_category_get(recording, "import", &import);
    read_table();
    return traceconv_recording_close(recording, NULL) == TRACECONV_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
