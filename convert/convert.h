/* Whole jobs: a reader, the passes that the output needs, and a writer, wired together and run. */
#ifndef TC_CONVERT_CONVERT_H
#define TC_CONVERT_CONVERT_H

#include "core/pipeline.h"
#include "core/stream.h"
#include "parser/format.h"
#include "passes/analysis/walk.h"
#include "passes/merge/merge.h"
#include "passes/select/select.h"
#include "writers/json/excerpt.h"
#include "writers/json/writer.h"
#include "writers/tables/tables.h"

typedef struct tc_output_format tc_output_format;

/* Zeroed options are the defaults. */
typedef struct tc_write_options {
    const tc_output_format *format; /* required */
    tc_compression compression;
    bool sort;                      /* go through the timeline instead of making a copy */
    bool stream;                    /* write JSON in the order of the input */
    bool repair;                    /* write the trace anew instead of reproducing it */
    bool no_rebase;                 /* keep JSON times as they are, however large */
    const tc_selection *selection;  /* NULL to keep everything */
    const tc_table_kind *table;     /* NULL for that of slices */
    const char *const *input_names; /* by tc_source_of() an offset; or NULL */
} tc_write_options;

/* What an output is written from, beside its options. */
typedef struct tc_origin {
    tc_properties properties;
    /* For a piece of a split, whose times have been shifted already: what all pieces share. */
    tc_json_base *pieces_base;
    bool has_json_text;             /* and so is to be copied */
    const tc_json_excerpt *excerpt; /* for a piece of such a copy */
} tc_origin;

struct tc_output_format {
    const char *name;              /* as --to takes it */
    const char *const *extensions; /* lower case, with the dot; ends with NULL */
    bool binary;
    bool is_summary; /* and so applies the selection itself */
    bool is_table;
    /* Appends the passes and the writer; private to convert/. */
    tc_status (*add_stages)(tc_pipeline *pipeline, const tc_write_options *options,
                            tc_origin origin);
    /* NULL unless it is a summary that takes samples as well as slices. */
    tc_status (*add_stack_writer)(tc_pipeline *pipeline, tc_subject subject);
    tc_compression compression; /* where none is asked for */
};

/* Ends with NULL. */
extern const tc_output_format *const tc_output_formats[];
/* One line of text for each record. */
extern const tc_output_format tc_output_dump;

/* These all return TC_OK, with findings in context->report, or a failure that context->error
 * describes. */
tc_status tc_convert(tc_context *context, tc_byte_source source, const tc_read_options *reading,
                     tc_byte_sink sink, const tc_write_options *writing);

/* Decodes all of the input, and for FXT proves that re-encoding gives the same bytes. */
tc_status tc_check(tc_context *context, tc_byte_source source, const tc_read_options *reading);

/* The same, and reports what passes/analysis/audit.h does. */
tc_status tc_check_timeline(tc_context *context, tc_byte_source source,
                            const tc_read_options *reading);

/* Reads the next input of a merge; see passes/merge/merge.h. */
tc_status tc_merge_input(tc_context *context, tc_merger *merger, tc_byte_source source,
                         const tc_read_options *reading, const char *label, int64_t shift);
tc_status tc_write_merged(tc_context *context, tc_merger *merger, tc_byte_sink sink,
                          const tc_write_options *writing);

#endif
