/* The bytes of a trace, decompressed if their content is gzip or zstd. */
#ifndef TC_CORE_INPUT_H
#define TC_CORE_INPUT_H

#include "core/context.h"
#include "core/stream.h"

typedef struct tc_input tc_input;

/* Reads just enough to tell the compression. With context->threads above 1, decompression runs
 * ahead on a thread of its own. */
tc_status tc_input_open(tc_context *context, tc_byte_source source, tc_input **input);

/* For a zlib stream that lies in another input, which counts the bytes that are read. */
tc_status tc_input_open_zlib(tc_context *context, tc_byte_source source, tc_input **input);

/* Fills `data`, however the source cuts its reads: *got is below `size` only at the end, or
 * with TC_PAUSED.
 * Compressed data that is cut or corrupt ends early, with a finding and not a failure. */
tc_status tc_input_read(tc_input *input, uint8_t *data, size_t size, size_t *got);

/* The same, to the end of `buffer`, which grows only as the bytes come. Its data is not NULL
 * afterwards. */
tc_status tc_input_append(tc_input *input, tc_buffer *buffer, size_t size, size_t *got);

/* Shows the next `size` bytes (fewer only at the end or a pause) and leaves them unread. They have
 * TC_SLACK readable bytes after them, and stay valid until the next call. */
tc_status tc_input_peek(tc_input *input, size_t size, tc_bytes *bytes);

/* After a short peek: whether that was the end, and not a pause. */
bool tc_input_has_ended(const tc_input *input);

tc_compression tc_input_compression(const tc_input *input);

/* How many bytes it has given so far, peeked ones included. */
uint64_t tc_input_offset(const tc_input *input);

/* Accepts NULL. */
void tc_input_close(tc_input *input);

#endif
