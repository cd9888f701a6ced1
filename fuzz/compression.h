/* Inputs in and out of gzip and zstd. */
#ifndef TC_FUZZ_COMPRESSION_H
#define TC_FUZZ_COMPRESSION_H

#include "core/stream.h"

#include <stdbool.h>

typedef struct unpacked {
    tc_compression compression;
    tc_buffer bytes;
    bool is_usable; /* not empty, refused, or so large that it would only slow fuzzing down */
} unpacked;

/* What a reader gets to see of `input`. The caller frees the bytes. */
unpacked unpack(tc_bytes input);

/* Two gzip members or zstd frames, made by zlib or zstd alone, that meet at `split`. */
tc_buffer pack_in_two(tc_bytes plain, size_t split, tc_compression compression);

#endif
