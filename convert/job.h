/* The steps that every kind of job in convert/ is made of. */
#ifndef TC_CONVERT_JOB_H
#define TC_CONVERT_JOB_H

#include "convert/convert.h"
#include "passes/analysis/walk.h"

/* What a summary that also takes samples is made of. */
#define TC_STACK_KINDS (TC_SLICE_KINDS | TC_KIND(TC_BACKTRACE))

/* Zeroed but for the pipeline's context, it has no reader. */
typedef struct tc_conversion {
    tc_input *input;
    const tc_input_format *format;
    tc_pipeline pipeline;
    tc_byte_source source;
    bool can_restart; /* the source can go back to `start` */
    tc_bookmark start;
} tc_conversion;

/* Chooses the format of `input`, and appends its reader. */
tc_status tc_add_reading(tc_pipeline *pipeline, tc_input *input, const tc_read_options *reading,
                         const tc_input_format **format);

/* Puts the reader in place. Call tc_finish() whatever the result. */
tc_status tc_start(tc_conversion *c, tc_context *context, tc_byte_source source,
                   const tc_read_options *reading);

/* Drops the stages, the input and all that was found so far, and starts again. */
tc_status tc_restart(tc_conversion *c, const tc_read_options *reading);

/* The options as they apply to what is read so. */
tc_write_options tc_writing_for(const tc_read_options *reading, const tc_write_options *writing);

/* Appends the selection if there is one, the format's stages and the output. */
tc_status tc_add_writing(tc_pipeline *pipeline, tc_byte_sink sink, const tc_write_options *writing,
                         tc_origin origin);

/* Appends what comes before a summary of the records of `kinds`. `selection` may be NULL. */
tc_status tc_add_subject(tc_pipeline *pipeline, const tc_selection *selection,
                         tc_properties properties, uint64_t kinds, bool keeps_args,
                         tc_subject *subject);

/* Runs the pipeline if `status` says that it was built, and frees it. Returns TC_OK or a failure
 * that the context describes. */
tc_status tc_finish(tc_conversion *c, tc_status status);

/* The same result, for work outside a pipeline. */
tc_status tc_conclude(tc_context *context, tc_status status);

#endif
