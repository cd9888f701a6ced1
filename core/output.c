#include "core/output.h"

#include "core/compression/compressor.h"

#include <errno.h>
#include <stdlib.h>

typedef struct output {
    tc_context *context;
    tc_byte_sink sink;
} output;

static tc_status write_job(void *state, tc_job *job)
{
    const output *self = state;
    if (job->output.size == 0)
        return TC_OK;
    const int error = self->sink.write(self->sink.state, job->output.data, job->output.size);
    if (error == ENOMEM)
        return TC_ERR_MEMORY;
    if (error)
        return tc_fail_system(self->context, TC_ERR_WRITE, "cannot write", error);
    self->context->progress.bytes_written += job->output.size;
    return TC_OK;
}

tc_status tc_add_output(tc_pipeline *pipeline, tc_byte_sink sink, tc_compression compression)
{
    if (compression != TC_PLAIN)
        TC_TRY(tc_add_compressor(pipeline, compression));
    output *self = malloc(sizeof *self);
    if (!self)
        return TC_ERR_MEMORY;
    *self = (output){pipeline->context, sink};
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = self, .run = write_job, .ordered = true, .destroy = free});
    return TC_OK;
}
