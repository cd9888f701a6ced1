#include "parser/foreign.h"

#include "core/files/input_file.h"
#include "parser/text/scan.h"

#include <strings.h>

typedef struct signature {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *description;
} signature;

#define AT(offset, literal) offset, literal, sizeof(literal) - 1

static const char perf_data[] = "a perf.data file; read the output of `perf script -F +pid` for "
                                "its samples, or of `perf script --ns -F "
                                "comm,pid,tid,cpu,time,event,trace` for probes; for Intel PT data, "
                                "`magic-trace decode` makes a trace of it";

static const signature binary_signatures[] = {
    {AT(0, "PERFILE2"), perf_data},
    {AT(0, "2ELIFREP"), perf_data},
    {AT(0, "PK\x03\x04"), "a zip archive; take the trace out of it with `unzip`"},
    {AT(0, "7z\xbc\xaf\x27\x1c"), "a 7-Zip archive; take the trace out of it with `7z x`"},
    {AT(257, "ustar"), "a tar archive; take the trace out of it with `tar xf`"},
    {AT(0, "\xfd\x37zXZ\0"), "compressed with xz, which is not read; pipe it through `xz -dc`"},
    {AT(0, "BZh"), "compressed with bzip2, which is not read; pipe it through `bzip2 -dc`"},
    {AT(0, "\x04\x22\x4d\x18"),
     "compressed with lz4, which is not read; pipe it through `lz4 -dc`"},
    {AT(0, "\x1f\x8b\x08"), "compressed twice, the inner time with gzip; decompress it once first"},
    {AT(0, "\x28\xb5\x2f\xfd"),
     "compressed twice, the inner time with zstd; decompress it once first"},
    {AT(0, "\177ELF"), "an ELF program or core dump, not a trace"},
};

/* These match in any letter case, after white space. */
static const signature text_signatures[] = {
    {AT(0, "<?xml"), "XML that xctrace did not export; for signposts, run " TC_XCTRACE_COMMAND},
    {AT(0, "version https://git-lfs"), "a Git LFS pointer; fetch the trace with `git lfs pull`"},
};

static bool is_long_enough(tc_bytes start, const signature *sign)
{
    return start.size >= sign->offset + sign->size;
}

const char *tc_describe_foreign_file(tc_bytes start)
{
    if (start.size == 0)
        return NULL;
    for (size_t i = 0; i < TC_COUNT_OF(binary_signatures); i++) {
        const signature *sign = &binary_signatures[i];
        if (is_long_enough(start, sign) &&
            memcmp(start.data + sign->offset, sign->bytes, sign->size) == 0)
            return sign->description;
    }
    (void)tc_drop_start(&start, "\xef\xbb\xbf");
    const tc_bytes text = tc_trim_start(start);
    for (size_t i = 0; i < TC_COUNT_OF(text_signatures); i++) {
        const signature *sign = &text_signatures[i];
        if (is_long_enough(text, sign) &&
            strncasecmp((const char *)text.data, sign->bytes, sign->size) == 0)
            return sign->description;
    }
    return NULL;
}
