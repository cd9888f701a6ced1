/* What the decompressor needs of a compression format. A frame is what gzip calls a member. */
#ifndef TC_CORE_COMPRESSION_DECODER_H
#define TC_CORE_COMPRESSION_DECODER_H

#include "core/stream.h"

#include <stdbool.h>

enum {
    TC_MAGIC_SIZE = 4
};

typedef enum tc_decoding {
    TC_DECODING_ON,     /* there may be more */
    TC_DECODING_PAUSED, /* and the source has none for now */
    TC_DECODING_DONE,
    TC_DECODING_CUT,
    TC_DECODING_CORRUPT,
    TC_DECODING_TRAILER, /* something other than a frame follows the last frame */
    TC_DECODING_WIDE_WINDOW,
    TC_DECODING_NO_MEMORY,
    TC_DECODING_READ_FAILED,
} tc_decoding;

/* The part of an output buffer that is still to fill. */
typedef struct tc_room {
    uint8_t *data;
    size_t size;
} tc_room;

typedef struct tc_decoder {
    tc_compression compression;
    /* Whether a frame can start with these bytes, of which there are 1 to TC_MAGIC_SIZE. */
    bool (*starts_frame)(tc_bytes start);
    /* NULL if out of memory. */
    void *(*create)(void);
    /* Advances `input`, `room` (never empty) or both, unless it needs input and has none. What was
     * decoded before an error is given too. After TC_DECODING_DONE, a new frame begins. */
    tc_decoding (*step)(void *state, tc_bytes *input, tc_room *room);
    void (*destroy)(void *state);
    /* Is told that a frame has been cut, and returns whether more steps may yet give output. May
     * be NULL. */
    bool (*end_input)(void *state);
} tc_decoder;

extern const tc_decoder tc_gzip_decoder;
/* For what Perfetto packets hold; no file is told to be in this format. */
extern const tc_decoder tc_zlib_decoder;
extern const tc_decoder tc_zstd_decoder;

#endif
