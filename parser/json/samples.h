/* "samples" and "stackFrames". They come in either order, so samples wait for the input's end. */
#ifndef TC_PARSER_JSON_SAMPLES_H
#define TC_PARSER_JSON_SAMPLES_H

#include "core/spill.h"
#include "parser/json/builder.h"

typedef struct json_samples {
    tc_table frames;
    tc_spill waiting;
    /* The JSON writer copies samples as they are, so its offset must not be added to them. */
    int64_t time_offset;
    uint64_t released; /* bytes of `waiting` */
} json_samples;

json_samples json_samples_new(tc_context *context);
void json_samples_free(json_samples *samples);

tc_status json_keep_frame(json_builder *b, json_samples *samples, const tc_json_value *id,
                          const tc_json_value *frame);
tc_status json_keep_sample(json_builder *b, json_samples *samples, const json_event *sample);

/* Fills the batch with backtraces; TC_END once there are no more. */
tc_status json_release_samples(json_builder *b, json_samples *samples);

#endif
