/* The end of a pipeline: compresses each job's output if asked to, and writes it. */
#ifndef TC_CORE_OUTPUT_H
#define TC_CORE_OUTPUT_H

#include "core/pipeline.h"
#include "core/stream.h"

/* Compression works on pieces of a fixed size in parallel, so the bytes depend neither on the
 * thread count nor on how the output was cut into jobs. */
tc_status tc_add_output(tc_pipeline *pipeline, tc_byte_sink sink, tc_compression compression);

#endif
