#include "api/handles.h"
#include "core/files/output_file.h"

#include <stdlib.h>

static tc_status convert_files(tc_context *context, const char *input_path,
                               const tc_read_options *reading, const char *output_path,
                               const tc_write_options *writing)
{
    tc_input_file input;
    tc_output_file output;
    TC_TRY(tc_open_input(context, input_path, &input));
    tc_write_options named = *writing;
    named.input_names = &input_path;
    tc_status status = tc_open_output(context, output_path, &input, NULL, &output);
    if (status == TC_OK)
        status = tc_convert(context, tc_source_from_fd(&input.fd), reading,
                            tc_sink_to_fd(&output.fd), &named);
    if (status == TC_OK)
        status = tc_commit_output(context, &output);
    tc_close_output(&output);
    tc_close_input(&input);
    return status;
}

traceconv_status traceconv_convert(const char *input_path, const traceconv_read_options *reading,
                                   const char *output_path, const traceconv_write_options *writing,
                                   traceconv_report **report)
{
    traceconv_report *own = calloc(1, sizeof *own);
    if (report)
        *report = own;
    if (!own)
        return TRACECONV_ERR_MEMORY;
    tc_read_options from;
    tc_write_options to;
    if (api_read_options(own, reading, &from) == TRACECONV_OK &&
        api_write_options(own, writing, output_path, &to) == TRACECONV_OK) {
        if (api_is_exact(&to) && from.tick_rate)
            api_refuse(own, "a trace cannot be written exactly with another tick rate");
        else
            api_settle(own, convert_files(&own->context, input_path, &from, output_path, &to));
    }
    const traceconv_status status = own->status;
    if (!report)
        traceconv_report_free(own);
    return status;
}
