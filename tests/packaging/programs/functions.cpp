// Names scopes after their functions, the last of which runs after main(). It closes nothing.
#include <traceconv/macros.h>

static traceconv_category *calls;

static struct Cache {
    ~Cache()
    {
        TRACECONV_TRACE_SCOPE(calls, __func__);
    }
} cache;

template <typename Pixel> void decode()
{
    TRACECONV_TRACE_SCOPE(calls, __func__, "%zu", sizeof(Pixel));
    TRACECONV_TRACE_COUNTER(calls, __func__, 1);
}

int main(int, char **argv)
{
    traceconv_destination *file;
    traceconv_recording *recording;
    if (traceconv_destination_file(argv[1], TRACECONV_COMPRESSION_AUTO, &file) != TRACECONV_OK ||
        traceconv_recording_open(file, nullptr, &recording) != TRACECONV_OK ||
        traceconv_category_get(recording, "calls", &calls) != TRACECONV_OK)
        return 1;
    TRACECONV_TRACE_SCOPE(calls, __func__);
    decode<int>();
}
