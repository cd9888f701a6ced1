/* The stages that turn each job's output into its part of a compressed stream. */
#ifndef TC_CORE_COMPRESSION_COMPRESSOR_H
#define TC_CORE_COMPRESSION_COMPRESSOR_H

#include "core/pipeline.h"
#include "core/stream.h"

enum {
    TC_PIECE_SIZE = 1 << 20
};

/* `compression` is not TC_PLAIN. gzip is written as one member, since some readers stop after the
 * first; zstd as a frame for each piece. */
tc_status tc_add_compressor(tc_pipeline *pipeline, tc_compression compression);

#endif
