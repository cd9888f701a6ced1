/* Which passes each output format needs, in order. */
#include "convert/convert.h"

#include "convert/slice_order.h"
#include "passes/flow_ids.h"
#include "passes/flow_starts.h"
#include "passes/sort/sort.h"
#include "passes/sort/whole_blobs.h"
#include "passes/span_names.h"
#include "passes/ties.h"
#include "passes/timeline/timeline.h"
#include "writers/dump/writer.h"
#include "writers/folded/writer.h"
#include "writers/fxt/encode.h"
#include "writers/fxt/layout.h"
#include "writers/json/writer.h"
#include "writers/jsonl/writer.h"
#include "writers/perfetto/writer.h"
#include "writers/sched.h"
#include "writers/svg/flame_graph.h"
#include "writers/viewer_ids.h"

static tc_status add_fxt(tc_pipeline *pipeline, const tc_write_options *options)
{
    /* Perfetto's FXT importer drops complete events that overlap or come after their children, and
     * cuts ids to 32 bits, so what was not FXT is made to suit it. */
    const bool sort = options->sort || options->is_foreign;
    if (sort || options->repair) {
        const tc_order_options order = {.kinds = TC_TIMED_KINDS | TC_LARGE_BLOB_KINDS,
                                        .shift = options->is_foreign};
        TC_TRY(tc_add_whole_blobs(pipeline));
        if (sort)
            TC_TRY(tc_add_ordering(pipeline, order));
        if (options->is_foreign) {
            TC_TRY(tc_add_flow_starts(pipeline));
            TC_TRY(tc_add_span_names(pipeline));
        }
        TC_TRY(
            tc_add_viewer_ids(pipeline, options->is_foreign ? TC_IDS_FOR_VIEWERS : TC_IDS_FOR_FXT));
        TC_TRY(tc_add_fxt_layout(pipeline));
    }
    return tc_add_fxt_encoder(pipeline);
}

static tc_status add_json(tc_pipeline *pipeline, const tc_write_options *options)
{
    tc_json_writer *writer;
    const bool *has_completes = NULL;
    if (options->sort)
        TC_TRY(tc_add_ordering(pipeline, (tc_order_options){.kinds = TC_TIMED_KINDS,
                                                            .shift = options->is_foreign,
                                                            .has_completes = &has_completes}));
    TC_TRY(tc_add_viewer_ids(pipeline, TC_IDS_FOR_VIEWERS));
    TC_TRY(tc_add_tie_breaking(pipeline, has_completes));
    TC_TRY(tc_add_flow_ids(pipeline));
    TC_TRY(tc_add_json_events(pipeline, !options->no_rebase, &writer));
    TC_TRY(tc_add_sort(pipeline, TC_SCHED_KINDS, NULL));
    TC_TRY(tc_add_sched_names(pipeline, true));
    tc_add_json_ending(pipeline, writer);
    return TC_OK;
}

static tc_status add_perfetto(tc_pipeline *pipeline, const tc_write_options *options)
{
    TC_TRY(tc_add_viewer_ids(pipeline, TC_IDS_FOR_VIEWERS));
    TC_TRY(tc_add_ordering(pipeline, (tc_order_options){.kinds = TC_TIMED_KINDS,
                                                        .shift = options->is_foreign,
                                                        .bind_flows = true,
                                                        .split = true}));
    TC_TRY(tc_add_sched_names(pipeline, false));
    return tc_add_perfetto_writer(pipeline);
}

static tc_status add_stack_order(tc_pipeline *pipeline, const tc_write_options *options,
                                 tc_outline **outline)
{
    TC_TRY(tc_add_outline(pipeline, outline));
    return tc_add_slice_order(pipeline, options->selection, *outline,
                              TC_SLICE_KINDS | TC_KIND(TC_BACKTRACE), false);
}

static tc_status add_folded(tc_pipeline *pipeline, const tc_write_options *options)
{
    tc_outline *outline;
    TC_TRY(add_stack_order(pipeline, options, &outline));
    return tc_add_folded_writer(pipeline, outline);
}

static tc_status add_svg(tc_pipeline *pipeline, const tc_write_options *options)
{
    tc_outline *outline;
    TC_TRY(add_stack_order(pipeline, options, &outline));
    return tc_add_flame_graph_writer(pipeline, outline);
}

static tc_status add_jsonl(tc_pipeline *pipeline, const tc_write_options *options)
{
    tc_outline *outline;
    TC_TRY(tc_add_outline(pipeline, &outline));
    TC_TRY(tc_add_slice_order(pipeline, options->selection, outline, TC_SLICE_KINDS, true));
    return tc_add_table_writer(pipeline, outline, options->input_names);
}

static tc_status add_dump(tc_pipeline *pipeline, const tc_write_options *options)
{
    (void)options;
    return tc_add_dump_writer(pipeline);
}

#define EXTENSIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const tc_output_format fxt = {"fxt", EXTENSIONS(".fxt", ".ftf"), true,
                                     .add_stages = add_fxt};
static const tc_output_format json = {"json", EXTENSIONS(".json"), false, .add_stages = add_json};
static const tc_output_format perfetto = {
    "perfetto", EXTENSIONS(".pftrace", ".perfetto-trace", ".pb"), true, .add_stages = add_perfetto};
static const tc_output_format folded = {"folded", EXTENSIONS(".folded"), false,
                                        .add_stages = add_folded, .is_summary = true};
static const tc_output_format svg = {"svg", EXTENSIONS(".svg"), false, .add_stages = add_svg,
                                     .is_summary = true};
static const tc_output_format jsonl = {"jsonl", EXTENSIONS(".jsonl"), false,
                                       .add_stages = add_jsonl, .is_summary = true};

const tc_output_format *const tc_output_formats[] = {&fxt, &json,  &perfetto, &folded,
                                                     &svg, &jsonl, NULL};
const tc_output_format tc_output_dump = {"dump", EXTENSIONS(NULL), false, .add_stages = add_dump};
