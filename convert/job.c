#include "convert/job.h"

#include "core/output.h"
#include "parser/fxt/reader.h"
#include "parser/probes/reader.h"

tc_status tc_add_reading(tc_pipeline *pipeline, tc_input *input, const tc_read_options *reading,
                         const tc_input_format **format)
{
    TC_TRY(tc_choose_input_format(pipeline->context, input, reading, format));
    return (*format)->add_reader(pipeline, input, reading);
}

tc_status tc_start(tc_conversion *c, tc_context *context, tc_byte_source source,
                   const tc_read_options *reading)
{
    *c = (tc_conversion){.pipeline.context = context};
    TC_TRY(tc_input_open(context, source, &c->input));
    return tc_add_reading(&c->pipeline, c->input, reading, &c->format);
}

tc_write_options tc_writing_for(const tc_conversion *c, const tc_read_options *reading,
                                const tc_write_options *writing)
{
    tc_write_options options = *writing;
    /* A copy of the input would not state the rate that was given. */
    options.repair |= reading->tick_rate != 0;
    options.is_foreign = c->format != &tc_input_fxt;
    /* Slices made of marks come in the order of their ends and may overlap, which viewers drop. */
    options.sort |= c->format == &tc_input_probes;
    return options;
}

tc_status tc_add_writing(tc_pipeline *pipeline, tc_byte_sink sink, const tc_write_options *writing)
{
    tc_write_options options = *writing;
    if (options.selection && !options.format->is_summary) {
        TC_TRY(tc_add_selection(pipeline, options.selection));
        options.sort = true;
    }
    TC_TRY(options.format->add_stages(pipeline, &options));
    return tc_add_output(pipeline, sink, options.compression);
}

tc_status tc_finish(tc_conversion *c, tc_status status)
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
