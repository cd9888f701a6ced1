#include "convert/convert.h"

#include "convert/round_trip.h"
#include "core/output.h"
#include "parser/fxt/reader.h"

/* A pipeline with its reader in place. */
typedef struct conversion {
    tc_input *input;
    const tc_input_format *format;
    tc_pipeline pipeline;
} conversion;

static tc_status start(conversion *c, tc_context *context, tc_byte_source source,
                       const tc_read_options *reading)
{
    *c = (conversion){.pipeline.context = context};
    TC_TRY(tc_input_open(context, source, &c->input));
    TC_TRY(tc_choose_input_format(context, c->input, reading, &c->format));
    return c->format->add_reader(&c->pipeline, c->input, reading);
}

/* Runs the pipeline if `status` says that it was built. */
static tc_status finish(conversion *c, tc_status status)
{
    tc_context *context = c->pipeline.context;
    if (status == TC_OK)
        status = tc_pipeline_run(&c->pipeline);
    tc_pipeline_free(&c->pipeline);
    tc_input_close(c->input);
    if (status == TC_OK)
        return TC_OK;
    /* Every other failure has described itself, and keeps its place. */
    tc_fail(context, TC_ERR_MEMORY, "out of memory");
    return context->error.status;
}

tc_status tc_convert(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                     tc_byte_sink sink, const tc_write_options *writing)
{
    /* A copy of the input would not state the rate that was given. */
    tc_write_options options = *writing;
    options.repair |= reading->tick_rate != 0;

    conversion c;
    tc_status status = start(&c, context, source, reading);
    options.is_foreign = c.format != &tc_input_fxt;
    if (status == TC_OK)
        status = options.format->add_stages(&c.pipeline, &options);
    if (status == TC_OK)
        status = tc_add_output(&c.pipeline, sink, options.compression);
    return finish(&c, status);
}

tc_status tc_check(tc_context *context, tc_byte_source source, const tc_read_options *reading)
{
    conversion c;
    tc_status status = start(&c, context, source, reading);
    if (status == TC_OK && c.format == &tc_input_fxt)
        status = tc_add_round_trip_check(&c.pipeline);
    return finish(&c, status);
}
