#include "convert/perfetto_copy.h"

#include "convert/format_names.h"
#include "core/output.h"
#include "parser/perfetto/listener.h"
#include "parser/perfetto/reader.h"

bool tc_copies_packets(const tc_input_format *format, const tc_write_options *writing)
{
    return format == &tc_input_perfetto && writing->format == tc_format_by_name("perfetto") &&
           !writing->sort && !writing->repair && !writing->selection;
}

/* What the reader's records lack or respell is not lost, since the packets are written. */
static tc_status forget_losses(void *state, tc_job *job)
{
    (void)job;
    tc_report *report = state;
    for (tc_finding finding = 0; finding < TC_FINDING_COUNT; finding++) {
        const tc_severity severity = tc_finding_describe(finding)->severity;
        if ((severity == TC_LOSS || severity == TC_REMARK || finding == TC_FOUND_UNKNOWN_CLOCK) &&
            finding != TC_FOUND_TICK_RATE_UNUSED)
            tc_report_forget(report, finding);
    }
    return TC_END;
}

tc_status tc_add_packet_copying(tc_pipeline *pipeline, tc_byte_sink sink,
                                const tc_write_options *writing)
{
    tc_pipeline_add(pipeline,
                    (tc_stage){.state = &pipeline->context->report, .drain = forget_losses});
    pftrace_echo_packets(pipeline);
    return tc_add_output(pipeline, sink, writing->compression);
}
