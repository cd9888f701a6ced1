#include "convert/format_names.h"

#include <string.h>
#include <strings.h>

static const char *const compression_extensions[] = {
    [TC_PLAIN] = "",
    [TC_GZIP] = ".gz",
    [TC_ZSTD] = ".zst",
};

static bool ends_with(const char *text, size_t length, const char *ending)
{
    const size_t size = strlen(ending);
    return length >= size && strncasecmp(text + length - size, ending, size) == 0;
}

tc_compression tc_compression_by_extension(const char *path)
{
    for (size_t i = TC_PLAIN + 1; i < TC_COUNT_OF(compression_extensions); i++) {
        if (ends_with(path, strlen(path), compression_extensions[i]))
            return (tc_compression)i;
    }
    return TC_PLAIN;
}

static size_t length_before_compression(const char *path)
{
    return strlen(path) - strlen(compression_extensions[tc_compression_by_extension(path)]);
}

const tc_output_format *tc_format_by_name(const char *name)
{
    const size_t length = length_before_compression(name);
    for (const tc_output_format *const *format = tc_output_formats; *format; format++) {
        if (strlen((*format)->name) == length && ends_with(name, length, (*format)->name))
            return *format;
    }
    return NULL;
}

/* The longest counts, since one extension can end in another. Sets *size to its own, or to 0. */
static const tc_output_format *match_extension(const char *path, size_t *size)
{
    const size_t length = length_before_compression(path);
    const tc_output_format *found = NULL;
    *size = 0;
    for (const tc_output_format *const *format = tc_output_formats; *format; format++) {
        for (const char *const *extension = (*format)->extensions; *extension; extension++) {
            if (strlen(*extension) > *size && ends_with(path, length, *extension)) {
                found = *format;
                *size = strlen(*extension);
            }
        }
    }
    return found;
}

const tc_output_format *tc_format_by_extension(const char *path)
{
    size_t size = 0;
    return match_extension(path, &size);
}

size_t tc_length_before_extension(const char *path)
{
    const size_t length = length_before_compression(path);
    size_t size = 0;
    if (match_extension(path, &size) && length > size && path[length - size - 1] != '/')
        return length - size;
    for (size_t at = length; at > 1 && path[at - 1] != '/'; at--) {
        if (path[at - 1] == '.' && path[at - 2] != '/')
            return at - 1;
    }
    return length;
}
