#include "convert/job.h"

#include "convert/json_copy.h"
#include "core/output.h"
#include "passes/samples/chart.h"
#include "passes/samples/choice.h"
#include "passes/sort/whole_blobs.h"

tc_status tc_add_reading(tc_pipeline *pipeline, tc_input *input, const tc_read_options *reading,
                         const tc_input_format **format)
{
    TC_TRY(tc_choose_input_format(pipeline->context, input, reading, format));
    TC_TRY((*format)->add_reader(pipeline, input, reading));
    if (!reading->weight && !reading->prefers_samples)
        return TC_OK;
    pipeline->context->prefers_samples = true;
    TC_TRY(tc_add_sample_choice(pipeline, reading->weight));
    return reading->charts_samples ? tc_add_chart(pipeline) : TC_OK;
}

tc_status tc_start(tc_conversion *c, tc_context *context, tc_byte_source source,
                   const tc_read_options *reading)
{
    *c = (tc_conversion){.pipeline.context = context, .source = source};
    c->can_restart = tc_mark_source(source, &c->start);
    TC_TRY(tc_input_open(context, source, &c->input));
    return tc_add_reading(&c->pipeline, c->input, reading, &c->format);
}

tc_status tc_restart(tc_conversion *c, const tc_read_options *reading)
{
    tc_context *context = c->pipeline.context;
    tc_pipeline_free(&c->pipeline);
    tc_input_close(c->input);
    c->input = NULL;
    const int error = tc_return_to_mark(c->source, &c->start);
    if (error)
        return tc_fail_system(context, TC_ERR_READ, "cannot read again", error);
    memset(&context->report, 0, sizeof context->report);
    context->progress.bytes_read = context->progress.records = context->progress.events = 0;
    return tc_start(c, context, c->source, reading);
}

tc_write_options tc_writing_for(const tc_read_options *reading, const tc_write_options *writing)
{
    tc_write_options options = *writing;
    /* A copy of the input would not state the rate that was given. */
    options.repair |= reading->tick_rate != 0;

    return options;
}

/* `whole` is NULL unless a summary follows, which may have no use for flows. */
static tc_status add_selection(tc_pipeline *pipeline, const tc_selection *selection,
                               tc_properties properties, bool keeps_flows,
                               const tc_timeline **whole)
{
    const tc_timeline *timeline;
    tc_timeline_options options = tc_timeline_for(selection, properties);
    options.forgets_tracks = whole == NULL;
    if (!keeps_flows)
        options.flows = TC_FLOWS_DROPPED;
    TC_TRY(tc_add_whole_blobs(pipeline));
    TC_TRY(tc_add_timeline(pipeline, &options, &timeline));
    if (whole)
        *whole = timeline;
    return tc_add_selector(pipeline, timeline, selection, NULL);
}

tc_status tc_add_writing(tc_pipeline *pipeline, tc_byte_sink sink, const tc_write_options *writing,
                         tc_origin origin)
{
    tc_write_options options = *writing;
    if (origin.has_json_text) {
        TC_TRY(tc_add_json_copying(pipeline, writing, origin));
        return tc_add_output(pipeline, sink, options.compression);
    }
    if (options.selection && !options.format->is_summary) {
        TC_TRY(add_selection(pipeline, options.selection, origin.properties, true, NULL));
        origin.properties = tc_properties_of_selection(origin.properties);
        options.sort = true;
    }
    TC_TRY(options.format->add_stages(pipeline, &options, origin));
    return tc_add_output(pipeline, sink, options.compression);
}

tc_status tc_add_subject(tc_pipeline *pipeline, const tc_selection *selection,
                         tc_properties properties, uint64_t kinds, bool keeps_args,
                         tc_subject *subject)
{
    if (selection)
        TC_TRY(add_selection(pipeline, selection, properties, (kinds & TC_FLOW_KINDS) != 0,
                             &subject->whole));
    if (pipeline->context->prefers_samples && (kinds & TC_KIND(TC_BACKTRACE)))
        kinds = TC_KIND(TC_BACKTRACE);
    const tc_timeline_options options = {
        .properties = selection ? tc_properties_of_selection(properties) : properties,
        .kinds = kinds,
        .drops_others = true,
        .drops_slice_args = !keeps_args,
        .any_depth = true,
        .ends_unfinished = true};
    TC_TRY(tc_add_timeline(pipeline, &options, &subject->selected));
    if (!selection)
        subject->whole = subject->selected;
    return TC_OK;
}

tc_status tc_finish(tc_conversion *c, tc_status status)
{
    tc_context *context = c->pipeline.context;
    if (status == TC_OK)
        status = tc_pipeline_run(&c->pipeline);
    tc_pipeline_free(&c->pipeline);
    tc_input_close(c->input);
    return tc_conclude(context, status);
}

tc_status tc_conclude(tc_context *context, tc_status status)
{
    if (status == TC_OK)
        return TC_OK;
    /* Every other failure has described itself, and keeps its place. */
    tc_fail(context, TC_ERR_MEMORY, "out of memory");
    return context->error.status;
}
