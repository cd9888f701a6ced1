#include "convert/convert.h"

#include "convert/job.h"
#include "convert/json_copy.h"
#include "convert/perfetto_copy.h"
#include "convert/round_trip.h"
#include "convert/thinned.h"
#include "parser/fxt/reader.h"
#include "parser/json/reader.h"
#include "passes/analysis/audit.h"

tc_status tc_convert(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                     tc_byte_sink sink, const tc_write_options *writing)
{
    tc_conversion c;
    const tc_read_options from = tc_reading_for(reading, writing);
    tc_status status = tc_start_thinned(&c, context, source, &from, writing->selection);
    const tc_write_options options = tc_writing_for(reading, writing);
    if (status == TC_OK && tc_copies_packets(c.format, writing))
        return tc_copy_packets(&c, &from, sink, writing);
    if (status == TC_OK)
        status = tc_add_writing(
            &c.pipeline, sink, &options,
            (tc_origin){.properties = c.format->properties,
                        .has_json_text = from.keeps_json_text && c.format == &tc_input_json});
    return tc_finish(&c, status);
}

static tc_status check(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                       bool audits)
{
    tc_conversion c;
    tc_status status = tc_start(&c, context, source, reading);
    if (status == TC_OK && c.format == &tc_input_fxt)
        status = tc_add_round_trip_check(&c.pipeline);
    if (status == TC_OK && audits)
        status = tc_add_audit(&c.pipeline, c.format->properties);
    return tc_finish(&c, status);
}

tc_status tc_check(tc_context *context, tc_byte_source source, const tc_read_options *reading)
{
    return check(context, source, reading, false);
}

tc_status tc_check_timeline(tc_context *context, tc_byte_source source,
                            const tc_read_options *reading)
{
    return check(context, source, reading, true);
}

tc_status tc_merge_input(tc_context *context, tc_merger *merger, tc_byte_source source,
                         const tc_read_options *reading, const char *label, int64_t shift)
{
    tc_conversion c;
    tc_status status = tc_start(&c, context, source, reading);
    if (status == TC_OK)
        status = tc_add_merge_intake(&c.pipeline, merger, c.format->properties, label, shift);
    return tc_finish(&c, status);
}

tc_status tc_write_merged(tc_context *context, tc_merger *merger, tc_byte_sink sink,
                          const tc_write_options *writing)
{
    /* Stacks pool by name, so there a label would keep every input apart. */
    const bool has_stacks = writing->format->is_summary && !writing->format->is_table;
    tc_conversion c = {.pipeline.context = context};
    const tc_origin origin = {.properties = tc_add_merge_source(&c.pipeline, merger, !has_stacks)};
    return tc_finish(&c, tc_add_writing(&c.pipeline, sink, writing, origin));
}
