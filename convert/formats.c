/* Which passes each output format needs, in order. */
#include "convert/job.h"
#include "passes/samples/chart.h"
#include "passes/sort/sort.h"
#include "passes/sort/whole_blobs.h"
#include "writers/dump/writer.h"
#include "writers/extra_threads.h"
#include "writers/folded/writer.h"
#include "writers/fxt/completes.h"
#include "writers/fxt/encode.h"
#include "writers/fxt/layout.h"
#include "writers/json/spelling.h"
#include "writers/json/streaming.h"
#include "writers/jsonl/writer.h"
#include "writers/parquet/writer.h"
#include "writers/perfetto/writer.h"
#include "writers/pprof/writer.h"
#include "writers/sched.h"
#include "writers/speedscope/writer.h"
#include "writers/svg/flame_graph.h"
#include "writers/viewer_ids.h"

static tc_timeline_options timeline_for(tc_origin origin, tc_flow_form flows)
{
    return (tc_timeline_options){.properties = origin.properties,
                                 .kinds = TC_TIMED_KINDS,
                                 .shifts = !origin.properties.is_fxt && !origin.pieces_base,
                                 .flows = flows};
}

static tc_status supply_times(tc_pipeline *pipeline, tc_origin origin)
{
    return origin.properties.may_lack_times ? tc_add_chart_of_untimed(pipeline) : TC_OK;
}

static tc_status add_fxt(tc_pipeline *pipeline, const tc_write_options *options, tc_origin origin)
{
    const bool is_fxt = origin.properties.is_fxt;
    if (is_fxt && !options->sort && !options->repair) {
        pipeline->context->keeps_unread = true;
        return tc_add_fxt_encoder(pipeline);
    }

    tc_id_map *tids;
    TC_TRY(supply_times(pipeline, origin));
    TC_TRY(tc_add_whole_blobs(pipeline));
    /* Perfetto's FXT importer cuts ids to 32 bits. */
    TC_TRY(tc_add_viewer_ids(pipeline, is_fxt ? TC_IDS_FOR_FXT : TC_IDS_FOR_VIEWERS, &tids));
    if (options->sort || !is_fxt) {
        tc_timeline_options order =
            timeline_for(origin, is_fxt ? TC_FLOWS_AS_GIVEN : TC_FLOWS_NUMBERED);
        order.kinds |= TC_LARGE_BLOB_KINDS;
        const tc_timeline *timeline;
        TC_TRY(tc_add_timeline(pipeline, &order, &timeline));
        TC_TRY(tc_add_extra_threads(pipeline, timeline, tids));
        TC_TRY(tc_add_fxt_completes(pipeline, timeline));
    }
    TC_TRY(tc_add_fxt_layout(pipeline));
    return tc_add_fxt_encoder(pipeline);
}

static tc_status add_json_timeline(tc_pipeline *pipeline, tc_origin origin, tc_id_map *tids)
{
    tc_timeline_options order = timeline_for(origin, TC_FLOWS_UNIFORM);
    order.needs_ends = tc_json_needs_ends;
    /* The writer sorts scheduling itself, as it holds that back for the end of the file. */
    if (!order.shifts)
        order.kinds &= ~TC_SCHED_KINDS;
    const tc_timeline *timeline;
    /* Perfetto v47 gives a name to the newest thread of its tid, so names go before the rest. */
    TC_TRY(tc_add_sort_by(pipeline, TC_BY_OFFSET, TC_KIND(TC_METADATA), NULL));
    TC_TRY(tc_add_timeline(pipeline, &order, &timeline));
    TC_TRY(tc_add_extra_threads(pipeline, timeline, tids));
    return tc_add_json_spelling(pipeline, timeline);
}

static tc_status add_json(tc_pipeline *pipeline, const tc_write_options *options, tc_origin origin)
{
    tc_id_map *tids;
    tc_json_writer *writer;
    TC_TRY(supply_times(pipeline, origin));
    TC_TRY(tc_add_viewer_ids(pipeline, TC_IDS_FOR_VIEWERS, &tids));
    TC_TRY(options->stream ? tc_add_json_streaming(pipeline, origin.properties)
                           : add_json_timeline(pipeline, origin, tids));
    TC_TRY(tc_add_json_events(pipeline, !options->no_rebase, origin.pieces_base, &writer));
    TC_TRY(tc_add_sched_names(pipeline, true));
    tc_add_json_ending(pipeline, writer);
    return TC_OK;
}

static tc_status add_perfetto(tc_pipeline *pipeline, const tc_write_options *options,
                              tc_origin origin)
{
    (void)options;
    const tc_timeline_options order = timeline_for(origin, TC_FLOWS_AS_ARROWS);
    const tc_timeline *timeline;
    tc_id_map *tids;
    TC_TRY(supply_times(pipeline, origin));
    TC_TRY(tc_add_viewer_ids(pipeline, TC_IDS_FOR_VIEWERS, &tids));
    TC_TRY(tc_add_timeline(pipeline, &order, &timeline));
    TC_TRY(tc_add_sched_names(pipeline, false));
    return tc_add_perfetto_writer(pipeline, origin.properties.groups_spans);
}

static tc_status add_stacks(tc_pipeline *pipeline, const tc_write_options *options,
                            tc_origin origin)
{
    tc_subject subject;
    TC_TRY(tc_add_subject(pipeline, options->selection, origin.properties, TC_STACK_KINDS, false,
                          &subject));
    return options->format->add_stack_writer(pipeline, subject);
}

static tc_status add_table(tc_pipeline *pipeline, const tc_write_options *options, tc_origin origin,
                           tc_row_writer *writer)
{
    const tc_table_kind *kind = options->table ? options->table : tc_table_kinds[0];
    tc_subject subject;
    TC_TRY(tc_add_subject(pipeline, options->selection, origin.properties, kind->kinds, true,
                          &subject));
    return tc_add_table(pipeline, kind, subject, options->input_names, writer);
}

static tc_status add_jsonl(tc_pipeline *pipeline, const tc_write_options *options, tc_origin origin)
{
    return add_table(pipeline, options, origin, tc_add_jsonl_writer);
}

static tc_status add_parquet(tc_pipeline *pipeline, const tc_write_options *options,
                             tc_origin origin)
{
    return add_table(pipeline, options, origin, tc_add_parquet_writer);
}

static tc_status add_dump(tc_pipeline *pipeline, const tc_write_options *options, tc_origin origin)
{
    (void)options;
    (void)origin;
    return tc_add_dump_writer(pipeline);
}

#define EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const tc_output_format fxt = {"fxt", EXTENSIONS(".fxt", ".ftf"), true,
                                     .add_stages = add_fxt};
static const tc_output_format json = {"json", EXTENSIONS(".json"), false, .add_stages = add_json};
static const tc_output_format perfetto = {
    "perfetto", EXTENSIONS(".pftrace", ".perfetto-trace", ".pb"), true, .add_stages = add_perfetto};
static const tc_output_format folded = {"folded",
                                        EXTENSIONS(".folded"),
                                        false,
                                        .add_stages = add_stacks,
                                        .add_stack_writer = tc_add_folded_writer,
                                        .is_summary = true};
static const tc_output_format svg = {"svg",
                                     EXTENSIONS(".svg"),
                                     false,
                                     .add_stages = add_stacks,
                                     .add_stack_writer = tc_add_flame_graph_writer,
                                     .is_summary = true};
static const tc_output_format jsonl = {
    "jsonl",         EXTENSIONS(".jsonl"), false, .add_stages = add_jsonl, .is_summary = true,
    .is_table = true};
static const tc_output_format parquet = {
    "parquet",          EXTENSIONS(".parquet"), true, .add_stages = add_parquet,
    .is_summary = true, .is_table = true};
static const tc_output_format pprof = {"pprof",
                                       EXTENSIONS(".pprof"),
                                       true,
                                       .add_stages = add_stacks,
                                       .add_stack_writer = tc_add_pprof_writer,
                                       .compression = TC_GZIP,
                                       .is_summary = true};
static const tc_output_format speedscope = {"speedscope",
                                            EXTENSIONS(".speedscope.json"),
                                            false,
                                            .add_stages = add_stacks,
                                            .add_stack_writer = tc_add_speedscope_writer,
                                            .is_summary = true};

const tc_output_format *const tc_output_formats[] = {
    &fxt, &json, &perfetto, &folded, &svg, &jsonl, &parquet, &pprof, &speedscope, NULL};
const tc_output_format tc_output_dump = {"dump", EXTENSIONS(NULL), false, .add_stages = add_dump};
