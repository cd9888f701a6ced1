/* Sample bytes, and gzip and zstd done by the reference libraries alone. Each function appends to
 * its buffer, and fails the test if it cannot. */
#ifndef TC_TESTS_SUPPORT_COMPRESSED_H
#define TC_TESTS_SUPPORT_COMPRESSED_H

#include "core/stream.h"

#include <stdbool.h>

/* Repeatable bytes that compress to about half. */
void tc_append_sample(tc_buffer *buffer, size_t size);
/* Repeatable bytes that do not compress. */
void tc_append_noise(tc_buffer *buffer, size_t size);

/* One member or frame with a checksum, whose blocks each hold at most `block_size` bytes. */
void tc_append_compressed(tc_buffer *buffer, tc_compression compression, tc_bytes plain,
                          size_t block_size);

/* All that the first gzip member, or every zstd frame, yields. Returns whether that was all of the
 * input, and was whole. */
bool tc_append_decompressed(tc_buffer *buffer, tc_compression compression, tc_bytes compressed);

bool tc_buffer_starts_with(const tc_buffer *whole, const tc_buffer *start);
bool tc_buffers_equal(const tc_buffer *a, const tc_buffer *b);

#endif
