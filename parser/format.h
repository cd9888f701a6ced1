/* What the reader of an input format provides. */
#ifndef TC_PARSER_FORMAT_H
#define TC_PARSER_FORMAT_H

#include "core/input.h"
#include "core/limits.h"
#include "core/pipeline.h"
#include "core/properties.h"

/* How much of the input a format is told by. */
enum {
    TC_PROBE_SIZE = 1 << 17
};

typedef struct tc_input_format tc_input_format;

/* Zeroed options are the defaults. */
typedef struct tc_read_options {
    const tc_input_format *format; /* NULL to tell it by content */
    uint64_t tick_rate;            /* ticks a second where the trace states none */
    /* For probes, as --columns and --pair take them. The text outlives the reader. */
    const char *columns; /* with these, an input of no known format is read as probes */
    const char *pairs[TC_MAX_PROBE_PAIRS];
    size_t pair_count;
    const char *weight; /* see passes/samples/choice.h; it also makes summaries prefer samples */
    bool prefers_samples;
    bool charts_samples;      /* they become slices */
    bool keeps_json_text;     /* as TC_JSON_TEXT records, beside the others */
    bool ignores_json_losses; /* only that text is written, so what records lack is not lost */
} tc_read_options;

struct tc_input_format {
    const char *name; /* as --from takes it */
    tc_properties properties;
    bool has_no_signature; /* so the first few bytes of another format may look like it */
    /* Whether an input that starts so is of this format. `start` is shorter than TC_PROBE_SIZE
     * only if it is the whole input, or all that has come of a live one. */
    tc_status (*probe)(tc_bytes start, bool *matches);
    /* Appends the stages that read `input`, which outlives them. */
    tc_status (*add_reader)(tc_pipeline *pipeline, tc_input *input, const tc_read_options *options);
};

/* For a reader that has filled a batch. */
void tc_count_progress(tc_progress *progress, const tc_batch *batch);

/* NULL if there is none of that name. */
const tc_input_format *tc_find_input_format(const char *name);

/* Sets *format to the one in `options` or else to that of the content. Fails with TC_ERR_FORMAT,
 * saying what the input is instead. */
tc_status tc_choose_input_format(tc_context *context, tc_input *input,
                                 const tc_read_options *options, const tc_input_format **format);

#endif
