#include "api/inputs.h"

_Static_assert((int)TRACECONV_ALIGN_WALL_CLOCK == (int)TC_ALIGN_WALL &&
                   (int)TRACECONV_ALIGN_START == (int)TC_ALIGN_START &&
                   (int)TRACECONV_ALIGN_NONE == (int)TC_ALIGN_NONE,
               "alignments are passed on as they are");

typedef struct editor {
    api_inputs inputs;
    tc_write_options writing;
    tc_output_file output;
    tc_merger *merger; /* NULL for one input */
} editor;

static tc_status take_input(void *state, size_t index, tc_byte_source source)
{
    editor *e = state;
    tc_context *context = &e->inputs.report->context;
    if (e->merger)
        return tc_merge_input(context, e->merger, source, &e->inputs.reading,
                              e->inputs.paths[index], 0);
    return tc_convert(context, source, &e->inputs.reading, tc_sink_to_fd(&e->output.fd),
                      &e->writing);
}

static tc_status write_output(editor *e, tc_alignment alignment)
{
    tc_context *context = &e->inputs.report->context;
    if (e->inputs.count > 1 && !(e->merger = tc_merger_new(context, alignment)))
        return TC_ERR_MEMORY;
    TC_TRY(api_read_inputs(&e->inputs, take_input, e));
    if (e->merger)
        TC_TRY(tc_write_merged(context, e->merger, tc_sink_to_fd(&e->output.fd), &e->writing));
    return tc_commit_output(context, &e->output);
}

static traceconv_status edit(editor *e, traceconv_alignment alignment, const char *output_path)
{
    traceconv_report *report = e->inputs.report;
    if (!output_path || (unsigned)alignment > TRACECONV_ALIGN_NONE)
        return api_refuse(report, "there is no output path, or no such alignment");
    if (e->writing.stream || api_is_exact(&e->writing))
        return api_refuse(report, "an edited trace cannot be streamed or written exactly");
    e->writing.selection = e->inputs.selection;
    e->writing.input_names = e->inputs.paths;
    e->inputs.output = &e->output;
    tc_status status = tc_open_output(&report->context, output_path, NULL, NULL, &e->output);
    if (status == TC_OK)
        status = write_output(e, (tc_alignment)alignment);
    tc_merger_free(e->merger);
    tc_close_output(&e->output);
    return api_settle(report, status);
}

traceconv_status traceconv_edit(const traceconv_inputs *inputs, traceconv_alignment alignment,
                                const char *output_path, const traceconv_write_options *writing,
                                traceconv_report **report)
{
    editor e = {0};
    traceconv_status status = api_open_inputs(&e.inputs, inputs);
    if (status == TRACECONV_OK)
        status = api_write_options(e.inputs.report, writing, output_path, &e.writing);
    if (status == TRACECONV_OK)
        status = edit(&e, alignment, output_path);
    return api_close_inputs(&e.inputs, status, report);
}
