#include "core/options.h"

#include "api/handles.h"
#include "convert/format_names.h"

enum {
    KNOWN_FLAGS = TRACECONV_WRITE_SORTED | TRACECONV_WRITE_NO_REBASE | TRACECONV_WRITE_EXACT |
                  TRACECONV_WRITE_STREAM
};

static const char unknown_options[] = "the options have no size, or a setting that is not known";

traceconv_status api_read_options(traceconv_report *report, const traceconv_read_options *given,
                                  tc_read_options *options)
{
    traceconv_read_options own;
    if (!tc_copy_options(&own, sizeof own, given))
        return api_refuse(report, unknown_options);
    *options = (tc_read_options){.format = own.format ? tc_find_input_format(own.format) : NULL,
                                 .tick_rate = own.tick_rate};
    return own.format && !options->format ? api_refuse(report, "no input format has that name")
                                          : TRACECONV_OK;
}

static tc_compression compression_of(const traceconv_write_options *options, const char *path)
{
    if (options->compression == TRACECONV_COMPRESSION_GZIP)
        return TC_GZIP;
    if (options->compression == TRACECONV_COMPRESSION_ZSTD)
        return TC_ZSTD;
    if (options->compression == TRACECONV_COMPRESSION_NONE)
        return TC_PLAIN;
    const tc_compression named =
        tc_compression_by_extension(options->format ? options->format : "");
    return named == TC_PLAIN && path ? tc_compression_by_extension(path) : named;
}

bool api_is_exact(const tc_write_options *options)
{
    return !options->repair && options->format == tc_format_by_name("fxt");
}

traceconv_status api_write_options(traceconv_report *report, const traceconv_write_options *given,
                                   const char *path, tc_write_options *options)
{
    traceconv_write_options own;
    if (!tc_copy_options(&own, sizeof own, given) || (own.flags & ~(uint32_t)KNOWN_FLAGS) ||
        own.compression > TRACECONV_COMPRESSION_ZSTD)
        return api_refuse(report, unknown_options);
    *options = (tc_write_options){
        .format =
            own.format ? tc_format_by_name(own.format) : tc_format_by_extension(path ? path : ""),
        .compression = compression_of(&own, path),
        .sort = own.flags & TRACECONV_WRITE_SORTED,
        .stream = own.flags & TRACECONV_WRITE_STREAM,
        .repair = !(own.flags & TRACECONV_WRITE_EXACT),
        .no_rebase = own.flags & TRACECONV_WRITE_NO_REBASE,
    };
    if (!options->format)
        return api_refuse(report,
                          "the output format must be one that --to takes, such as \"json\"");
    if (own.compression == TRACECONV_COMPRESSION_AUTO && options->compression == TC_PLAIN)
        options->compression = options->format->compression;
    if (!options->repair && (options->sort || !api_is_exact(options)))
        return api_refuse(report, "only unsorted FXT can be written exactly");
    options->repair &= options->format == tc_format_by_name("fxt");
    if (options->stream && (options->sort || options->format != tc_format_by_name("json")))
        return api_refuse(report, "only unsorted JSON can be streamed");
    report->context.threads = own.threads < TC_MAX_WORKERS ? (unsigned)own.threads : TC_MAX_WORKERS;
    report->context.sort_memory = own.sort_memory;
    return TRACECONV_OK;
}
