/* Compresses pieces of output independently, so that they can be joined in a row. */
#ifndef TC_CORE_COMPRESSION_ENCODER_H
#define TC_CORE_COMPRESSION_ENCODER_H

#include "core/buffer.h"

typedef struct tc_encoder {
    /* NULL if out of memory. */
    void *(*create)(void);
    /* Appends the compressed form of `piece`, which is at most a few megabytes. That form does
     * not depend on earlier pieces. */
    tc_status (*encode)(void *state, tc_bytes piece, tc_buffer *output);
    void (*destroy)(void *state);
} tc_encoder;

/* A frame with a checksum for each piece. */
extern const tc_encoder tc_zstd_encoder;

#endif
