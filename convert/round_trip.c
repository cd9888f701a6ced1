#include "convert/round_trip.h"

#include "writers/fxt/encode.h"

#include <string.h>

static tc_status compare(void *state, tc_job *job)
{
    const tc_bytes source = job->batch.source;
    const tc_buffer *encoded = &job->output;
    if (source.size == encoded->size &&
        (source.size == 0 || memcmp(source.data, encoded->data, source.size) == 0))
        return TC_OK;
    size_t same = 0;
    while (same < source.size && same < encoded->size && source.data[same] == encoded->data[same])
        same++;
    return tc_fail_at(state, TC_ERR_MISMATCH, job->batch.source_offset + same,
                      "re-encoding gives other bytes than the input");
}

tc_status tc_add_round_trip_check(tc_pipeline *pipeline)
{
    TC_TRY(tc_add_fxt_encoder(pipeline));
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = pipeline->context, .run = compare, .ordered = true});
    return TC_OK;
}
