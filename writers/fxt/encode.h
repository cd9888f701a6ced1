/* Encodes records as FXT from their fields, spelled as their `fxt` fields say. */
#ifndef TC_WRITERS_FXT_ENCODE_H
#define TC_WRITERS_FXT_ENCODE_H

#include "core/pipeline.h"

/* Appends the batch to `output`. Each record must fit the format, as those of the FXT reader and of
 * writers/fxt/layout.h do. */
tc_status tc_fxt_encode(const tc_batch *batch, tc_buffer *output);

tc_status tc_add_fxt_encoder(tc_pipeline *pipeline);

#endif
